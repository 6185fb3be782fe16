"""The test "next cards": did the stakes suit cards that had not yet been shown?

Each card of the opening has a worth to the stakes: what knowing its rank would add to their expected win. The test of
evidence.py asks whether the cards that came were worth more than those that they were drawn from.
"""

import math
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._game.rules import Rules
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.opening_ranks import chance_of_no_tie, gain_from_ranks
from puntobanco._support.arrays import Array, Flags, Floats

from .cards import Cards
from .evidence import TILTS, equal_weights, log_likelihood_ratios, p_value_of, weights_by_stake, z_score
from .ledger import Ledger

_PLACE_NAMES = ("player's first", "player's second", "banker's first", "banker's second")
_EVERY_PLACE = (0, 1, 2, 3)
# One who sees a card picks the best ranks every time, so larger tilts are tried here than for the winnings.
_TILTS = np.append([4.0, 2.0], TILTS)


@dataclass(frozen=True)
class NextCards:
    test: AuditTest
    places: tuple[int, ...]  # These are the places of the opening that the stakes suited, or all if none stands out.


@dataclass(frozen=True)
class _Evidence:
    """The evidence from one bet, under one way of weighting its coups. The lists have an entry for each place."""

    bet_name: str
    log_ratios: list[Floats]  # Each of these has an entry for each tilt.
    z_scores: list[float]


def next_cards_test(ledgers: list[Ledger], cards: Cards, level: float) -> NextCards:
    """Each ledger has one bet. A place stands out if it would fail at `level` by itself.

    The cards are compared with those that were left. But they may really have come from a continuous shuffler, so any
    evidence must also hold against a full shoe. The weaker of the two results is returned.
    """
    against_the_unseen = _test(ledgers, cards, level, from_a_full_shoe=False)
    if against_the_unseen.test.p_value >= 1:
        return against_the_unseen
    against_a_full_shoe = _test(ledgers, cards, level, from_a_full_shoe=True)
    return max(against_the_unseen, against_a_full_shoe, key=lambda found: found.test.p_value)


def _test(ledgers: list[Ledger], cards: Cards, level: float, from_a_full_shoe: bool) -> NextCards:
    """Pools the evidence of every bet, for each place by itself and for all four together."""
    evidence: list[_Evidence] = []
    for ledger in ledgers:
        evidence += _evidence_of_bet(ledger, cards, from_a_full_shoe)
    # The axes are the piece of evidence, the place and the tilt.
    by_place = np.array([piece.log_ratios for piece in evidence])
    of_all_places = by_place.sum(axis=1, keepdims=True)
    pooled = np.concatenate([by_place, of_all_places], axis=1)

    standing_out = tuple(place for place in _EVERY_PLACE if p_value_of(by_place[:, place]) < level)
    places = standing_out or _EVERY_PLACE
    strongest = evidence[int(pooled.max(axis=(1, 2)).argmax())]
    statistic = sum(strongest.z_scores[place] for place in places) / math.sqrt(len(places))
    description = f"the stakes on {strongest.bet_name} against {_describe(places)}"
    return NextCards(AuditTest("next cards", statistic, p_value_of(pooled), description), places)


def _describe(places: tuple[int, ...]) -> str:
    if places == _EVERY_PLACE:
        return "the first four cards"
    names = " and the ".join(_PLACE_NAMES[place] for place in places)
    return f"the {names} card"


def _evidence_of_bet(ledger: Ledger, cards: Cards, from_a_full_shoe: bool) -> list[_Evidence]:
    """Weights the coups by their stakes; and, if the stakes vary, also equally."""
    payoff = ledger.payoffs[0]
    stakes = ledger.stakes[:, 0]
    ties_kept = ledger.ties_kept
    opening = cards.opening_ranks(ledger.rows)
    every_coup = np.arange(len(stakes))
    # Either way this is a new array, from which each card is taken as it comes.
    unseen = np.full((len(stakes), 13), 4 * cards.rules.decks) if from_a_full_shoe else cards.unseen[ledger.rows]

    weightings = [weights_by_stake, equal_weights] if np.ptp(stakes) else [weights_by_stake]
    evidence = [_Evidence(payoff.bet.name, [], []) for _ in weightings]
    for place in _EVERY_PLACE:
        ranks = opening[:, place]
        worth_of_each_rank = np.outer(stakes, gain_from_ranks(payoff, (place,)))
        chances = chances_of_next_rank(unseen, opening[:, :place], ties_kept, cards.rules)
        possible = Terms.of_rows(worth_of_each_rank, chances)
        seen = worth_of_each_rank[every_coup, ranks]
        for piece, weighting in zip(evidence, weightings, strict=True):
            weights = weighting(possible)
            piece.log_ratios.append(log_likelihood_ratios(seen, possible, weights, _TILTS))
            piece.z_scores.append(z_score(seen, possible, weights))
        unseen[every_coup, ranks] -= 1
    return evidence


def chances_of_next_rank(unseen: Array, earlier_ranks: Array, ties_kept: Flags, rules: Rules) -> Floats:
    """Returns, for each coup, the chance of each rank in the next place of its opening.

    Where ties are not recorded, a coup is on record only because it was no tie. By Bayes's rule, each rank is then
    weighted by the chance that it leads to no tie.
    """
    weights = unseen.astype(np.float64)
    lacks_ties = ~ties_kept
    if lacks_ties.any():
        no_tie_by_ranks = chance_of_no_tie(rules, earlier_ranks.shape[1] + 1)
        weights[lacks_ties] *= no_tie_by_ranks[tuple(earlier_ranks[lacks_ties].T)]
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
