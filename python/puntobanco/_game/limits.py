"""The largest shoe. It is apart from cards.py, so that the rules and the reference need no NumPy."""

MAX_CARDS = 12 * 52  # twelve decks
