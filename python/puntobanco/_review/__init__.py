"""Whether a bettor's recorded wagers show more than luck."""
