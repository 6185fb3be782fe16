"""What a casino asks: whether a winner was lucky, and what an offer costs."""
