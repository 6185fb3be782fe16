"""What a casino asks: what an offer costs, and how exposed a table is."""
