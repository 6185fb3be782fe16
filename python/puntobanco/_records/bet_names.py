"""The name of a bet."""

from .wager_columns import bet_key


def canonical_bet(name: str) -> str:
    """The same text for every way to write one bet. For a bet of the catalogue, that is its name there."""
    from .words import Winners

    return bet_key(name, Winners(None))
