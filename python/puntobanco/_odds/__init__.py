"""Bets, and their exact odds.

A `Bet` (bet.py) is a function from coups to payouts. It may be made of named events (events.py), as every bet in the
catalogue is (catalogue.py). It is always called through a view that limits what it reads (view.py), and with checks on
what it returns (calling.py).

A bet under some rules is a `Payoff` (payoff/), which is all that other packages ask about it. Its odds count the
ordered draws of six cards (draws.py) that give each coup in a fixed list (listing.py). The answer is a `Distribution`
(laws/), which knows nothing of cards. exact.py, known_cards.py and tags.py are the public calls on top of these.

A bet on randomly multiplied cards (multipliers/) depends on a draw as well as on the coup.
"""
