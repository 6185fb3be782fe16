"""The par sheet: each bet's events and figures, as a test laboratory asks for them."""
