"""What a shuffle procedure leaks to a bettor who wrote down the last shoe."""
