"""The test of the next cards: did the stakes suit cards that had not yet been shown?"""

import math
from typing import NamedTuple

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._game.rules import Rules
from puntobanco._odds.laws.terms import Terms
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.arrays import Array, Flags, Floats

from .cards import Cards
from .evidence import TILTS, equal_weights, log_ratios, p_value, weights_by_stake, z_score
from .joint import chance_of_no_tie, given_cards
from .ledger import Ledger

_PLACES = ("player's first", "player's second", "banker's first", "banker's second")
_TILTS = np.append([4.0, 2.0], TILTS)  # one who sees a card picks the best ranks every time, which is a large tilt


class NextCards(NamedTuple):
    test: AuditTest
    places: tuple[int, ...]  # those of the opening that the stakes suited; or all four, if none stands out


class _Trial(NamedTuple):
    """One bet's evidence, with or without regard to its stakes. It has an entry for each place of the opening."""

    bet: str
    log_ratios: list[Floats]
    z_scores: list[float]


def next_cards_test(ledgers: list[Ledger], cards: Cards, level: float) -> NextCards:
    """Each ledger has one bet. A place stands out if it would fail at `level` by itself.

    The cards are compared with those that were left. They may really have come from a continuous shuffler, so any
    evidence must also hold against a full shoe.
    """
    found = _test(ledgers, cards, level, from_a_full_shoe=False)
    if found.test.p_value < 1:
        second_opinion = _test(ledgers, cards, level, from_a_full_shoe=True)
        if second_opinion.test.p_value > found.test.p_value:
            return second_opinion
    return found


def _test(ledgers: list[Ledger], cards: Cards, level: float, from_a_full_shoe: bool) -> NextCards:
    trials = [trial for ledger in ledgers for trial in _trials(ledger, cards, from_a_full_shoe)]
    by_place = np.array([trial.log_ratios for trial in trials])  # by trial, place and tilt
    ratios = np.concatenate([by_place, by_place.sum(axis=1, keepdims=True)], axis=1)  # and then all four together

    places = tuple(place for place in range(4) if p_value(by_place[:, place]) < level) or (0, 1, 2, 3)
    if len(places) == 4:
        which = "the first four cards"
    else:
        which = f"the {' and the '.join(_PLACES[place] for place in places)} card"
    strongest = trials[int(ratios.max(axis=(1, 2)).argmax())]
    statistic = sum(strongest.z_scores[place] for place in places) / math.sqrt(len(places))
    description = f"the stakes on {strongest.bet} against {which}"
    return NextCards(AuditTest("next cards", statistic, p_value(ratios), description), places)


def _trials(ledger: Ledger, cards: Cards, from_a_full_shoe: bool) -> list[_Trial]:
    """For each card in turn, how much more it was worth to the stakes than those that it was drawn from."""
    bet, stakes = ledger.bets[0], ledger.stakes[:, 0]
    payoff, opening, coups = payoff_of(bet, cards.rules), cards.opening(ledger.rows), np.arange(len(stakes))
    unseen = np.full((len(stakes), 13), 4 * cards.rules.decks) if from_a_full_shoe else cards.unseen[ledger.rows]
    weightings = [weights_by_stake, equal_weights] if np.ptp(stakes) else [weights_by_stake]

    trials = [_Trial(bet.name, [], []) for _ in weightings]
    for place, ranks in enumerate(opening.T):
        worth = np.outer(stakes, given_cards(payoff, (place,)))
        chances = _chances(unseen, opening[:, :place], ledger.ties_kept, cards.rules)
        amounts, seen = Terms.of_rows(worth, chances), worth[coups, ranks]
        for trial, weighting in zip(trials, weightings, strict=True):
            weights = weighting(amounts)
            trial.log_ratios.append(log_ratios(seen, amounts, weights, _TILTS))
            trial.z_scores.append(z_score(seen, amounts, weights))
        unseen[coups, ranks] -= 1
    return trials


def _chances(unseen: Array, before: Array, ties_kept: Flags, rules: Rules) -> Floats:
    """Of each rank for the next card of an opening, of which the ranks `before` have come."""
    ways = unseen.astype(np.float64)
    if not ties_kept.all():
        ways[~ties_kept] *= chance_of_no_tie(rules, before.shape[1] + 1)[tuple(before[~ties_kept].T)]
    return np.asarray(ways / ways.sum(axis=1, keepdims=True))
