"""A name that lives in `cells.winners`."""

from .cells.winners import WinnerReader

Winners = WinnerReader
