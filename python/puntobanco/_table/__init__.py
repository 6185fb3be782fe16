"""The Spanish table: people, chips and a croupier."""
