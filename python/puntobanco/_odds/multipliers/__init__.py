"""Bets whose wins are multiplied by cards that are drawn at random before each coup.

    game.py      `Multipliers`, the public class that makes the bets
    deck.py      the separate deck: how many cards are drawn from it, and the chance of each multiplier
    win.py       the function of one such bet: which coups win, which of their cards count, and what it pays
    patterns.py  the draws of six cards, by which of the cards are identical
    prizes.py    the exact law of what some bets win, given that pattern

payoff/multiplied.py joins these into a `Payoff`. The random stream is in csrc/kernels/multipliers.hpp.

The six places of a coup are here the player's first two cards, the banker's first two, and the fifth and sixth cards.
"""
