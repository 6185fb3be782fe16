"""What a casino's offer costs."""
