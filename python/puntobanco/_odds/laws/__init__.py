"""Probability laws of amounts of money. Nothing here knows of cards.

    distribution.py  `Distribution`: one listed amount or a sum of independent ones, and all that can be asked of it
    moments.py       a stand-in for a law of which only three moments are known

A sum is held as `Terms` (terms.py), in whole steps of one size (lattice.py). Its chances are asked of quantiles.py.
That asks tails.py, which chooses between listing every sum (sums.py) and a Fourier transform (convolution.py,
tilted_view.py).

The chance of ruin (ruin.py) treats a bankroll as a random walk. walk_ruin.py solves that by a linear system or step by
step (walk.py), or by a contour integral if there are very many steps (passage.py).
"""
