"""Rules, cards and coups."""
