"""The review: whether a bettor's recorded wagers show more than luck."""
