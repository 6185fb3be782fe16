"""Tests of a bettor's luck and knowledge that hold however the stakes follow earlier results.

The winnings and the next cards are tested by a likelihood ratio, built up coup by coup. Whatever the bettor does
without foresight, and whenever the play stops, it reaches 1/p at most p of the time (Ville's inequality). Counting is
tested against the same shoes with their coups reordered so that every result, and so every stake, stays as it was.
"""

import math
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from .._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF
from .._game.coups import HANDS, Places, UnknownError, starts_of
from .._game.rules import Rules
from .._odds.bet import UNLISTED
from .._odds.distribution import Distribution
from .._odds.exact import expectation
from .._odds.payoff import Payoff, payoff_of
from .._odds.terms import Terms
from .._records.fairness import AuditTest
from .._records.records import Records
from .._records.violations import misdealt_shoes
from .._support.arrays import Array, Bytes, Floats
from .._support.display import counted
from .joint import distinct, given_cards
from .ledger import Ledger

_TILTS = 2.0 ** -np.arange(8)  # the advantages tried, in standard deviations of a coup
_CARDS = ("player's first", "player's second", "banker's first", "banker's second")
_FOUR_IN_FIVE = 0.8416  # the normal quantile


def _unit(amounts: Terms) -> Floats:
    """One over the standard deviation of a typical coup so far, which is known before each is dealt."""
    typical = np.sqrt(amounts.variance.cumsum() / np.arange(1, len(amounts.mean) + 1))
    return np.asarray(1 / np.where(typical > 1e-9 * np.abs(amounts.values).max(), typical, np.inf))


def _log_ratios(seen: Floats, amounts: Terms) -> Floats:
    unit = _unit(amounts)
    return np.array([tilt * unit @ seen - amounts.tilted(tilt * unit)[1].sum() for tilt in _TILTS])


def _p_value(log_ratios: Floats) -> float:
    return math.exp(min(math.log(log_ratios.size) - np.logaddexp.reduce(log_ratios.ravel()), 0))


def _z(seen: Floats, amounts: Terms) -> float:
    if (amounts.least == amounts.most).all():
        return 0.0
    return float((seen - amounts.mean).sum() / math.sqrt(amounts.variance.sum()))


def winnings(won: Floats, amounts: Terms) -> AuditTest:
    p_value = _p_value(_log_ratios(won, amounts))
    return AuditTest("winnings", _z(won, amounts), p_value, "the win against the exact odds")


def detectable_win(amounts: Terms, level: float) -> float:
    """About the expected win that `winnings` would find four times in five; infinite if even a huge one could pass."""
    from scipy.optimize import brentq

    unit = _unit(amounts)

    def margin(tilt: float) -> float:
        tilted, log_means = amounts.tilted(tilt * unit)
        spread = tilt * math.sqrt(unit**2 @ tilted.variance)
        return float(
            tilt * unit @ tilted.mean - log_means.sum() - _FOUR_IN_FIVE * spread - math.log(len(_TILTS) / level)
        )

    if margin(_TILTS[0]) < 0:
        return math.inf
    tilt = brentq(margin, 0, _TILTS[0], rtol=1e-3)
    return float(amounts.tilted(tilt * unit)[0].mean.sum())


class Knowledge(NamedTuple):
    tests: list[AuditTest]
    untested: dict[str, str]
    gain: Floats | None  # what the cards added to the expected win of each bet, if they are known


def knowledge(ledger: Ledger, records: Records, rules: Rules, level: float) -> Knowledge:
    """The gain includes that from the next cards only if their test fails at `level`."""
    both = ("counting", "next cards")
    if records.coups is None:
        return Knowledge([], dict.fromkeys(both, "no cards are recorded"), None)
    listed = {n: payoff_of(bet, rules) for n, bet in enumerate(ledger.bets) if bet.sees not in UNLISTED}
    payoffs = {n: payoff for n, payoff in listed.items() if payoff.domain != "suited opening"}
    untested = {
        f"stakes on {bet.name}": "the tests of the cards follow only ranks"
        for n, bet in enumerate(ledger.bets)
        if n not in payoffs
    }
    tested = ledger.rows[ledger.stakes[:, [*payoffs]].any(axis=1)]
    played = np.unique(records._bounds.searchsorted(tested, "right") - 1)
    sound = np.setdiff1d(played, misdealt_shoes(records, rules.decks))
    if len(sound) < len(played):
        why = f"audit finds violations there with decks={rules.decks}"
        untested[f"the cards of {counted(len(played) - len(sound), 'shoe')}"] = why
    if not len(sound):
        return Knowledge([], untested | dict.fromkeys(both, "no wager is left to test"), None)

    cards = _Cards(ledger, records, rules, sound, payoffs)
    if cards.are_sorted():
        untested["next cards"] = "hands are not recorded in the order of dealing"
        return Knowledge([cards.counting()], untested, cards.gain(()))
    test, places = cards.next_cards(level)
    return Knowledge([cards.counting(), test], untested, cards.gain(places if test.p_value < level else ()))


class _Cards:
    """Every coup of some shoes, with the stakes on it of the bets that have `payoffs`."""

    def __init__(
        self, ledger: Ledger, records: Records, rules: Rules, shoes: Array, payoffs: dict[int, Payoff]
    ) -> None:
        assert records.coups is not None
        lengths = np.diff(records._bounds)
        rows = np.flatnonzero(np.isin(np.arange(len(lengths)), shoes).repeat(lengths))
        stakes = np.zeros((len(records.coups), len(ledger.bets)))
        stakes[ledger.rows] = ledger.stakes
        self._ledger, self._rules, self._stakes = ledger, rules, stakes[rows]
        self._payoffs = {bet: payoff for bet, payoff in payoffs.items() if self._stakes[:, bet].any()}
        self._coups, self._lengths = records.coups._under(rules)[rows], lengths[shoes]
        self._shoe = np.arange(len(shoes)).repeat(self._lengths)
        self._hands = _with_ranks(np.hstack([self._coups._hands[hand] for hand in HANDS]))
        self._unseen = self._unseen_before(self._hands)
        self._opening = RANK_OF[self._hands[:, [0, 1, 3, 4]]]

    def _unseen_before(self, hands: Bytes) -> Array:
        places = Places(hands[:, :3], hands[:, 3:], self._lengths, np.full(len(self._lengths), NO_CARD), None)
        return (4 * self._rules.decks - places.seen()).astype(np.int8)

    def _beyond_the_top(self, bet: int, unseen: Array) -> Floats:
        """A bet's exact expectation on each row of unseen cards, less that on a full shoe."""
        gains, enough = np.zeros(unseen.shape[:-1]), unseen.sum(axis=-1) >= 6
        expected = expectation(self._ledger.bets[bet], unseen[enough], self._rules)
        gains[enough] = expected - float(self._payoffs[bet].off_the_top.mean)
        return gains

    def gain(self, places: tuple[int, ...]) -> Floats:
        """For each bet: from the cards that were left, and from knowing these places of the opening."""
        gains = np.zeros(len(self._ledger.bets))
        for bet, payoff in self._payoffs.items():
            at = np.flatnonzero(self._stakes[:, bet])
            glimpse = given_cards(payoff, places)[tuple(self._opening[at][:, places].T)] if places else 0
            gains[bet] = self._stakes[at, bet] @ (self._beyond_the_top(bet, self._unseen[at]) + glimpse)
        return gains

    def counting(self) -> AuditTest:
        """For each bet, the correlation of its stakes with its advantage, summed over the shoes in which they vary."""
        starts = starts_of(self._lengths)
        varies = np.maximum.reduceat(self._stakes, starts) > np.minimum.reduceat(self._stakes, starts)
        if not (varied := [bet for bet in self._payoffs if varies[:, bet].any()]):
            return AuditTest("counting", 0.0, 1.0, "the stakes, which never vary within a shoe")
        unseen, found = np.stack([self._unseen, *self._reordered()], axis=1), []
        for bet in varied:
            at = np.flatnonzero(varies[self._shoe, bet])
            advantage = self._beyond_the_top(bet, unseen[at])
            by_shoe = _correlations(self._stakes[at, bet, None], advantage, self._lengths[varies[:, bet]])
            amounts = Terms.of_rows(by_shoe, 1 / by_shoe.shape[1])
            chance = Distribution.of_terms(amounts, np.ones(len(by_shoe), int)).at_least_as_drawn(by_shoe[:, 0], 2**12)
            found.append((chance, -_z(by_shoe[:, 0], amounts), self._ledger.bets[bet].name))
        chance, z, name = min(found)
        return AuditTest(
            "counting", 0.0 - z, min(chance * len(varied), 1), f"the stakes on {name} against its advantage"
        )

    def _reordered(self) -> list[Array]:
        """The unseen cards, had a shoe's coups with the same results changed places. The cut fixes the last two."""
        from_the_end = self._lengths.cumsum()[self._shoe] - np.arange(len(self._shoe))
        results = [self._shoe, from_the_end.clip(max=3), self._coups.winner]
        for bet in self._ledger.bets:
            with suppress(UnknownError):
                results.append(bet.pays(self._coups))
        kind = distinct(results)[1].astype(np.uint64)
        places, random, unseen = kind.argsort(), np.random.Philox(0), []
        for _ in range(min(max(1000 // len(self._lengths), 3), 499)):
            hands = np.empty_like(self._hands)
            hands[places] = self._hands[
                (kind << np.uint64(32) | random.random_raw(len(kind)) >> np.uint64(32)).argsort()
            ]
            unseen.append(self._unseen_before(hands))
        return unseen

    def are_sorted(self) -> bool:
        """Whether a hand's first card is higher than its second, or lower, far more often than chance allows."""
        cards = self._hands[:, [0, 3, 1, 4]]
        signs = (np.sign(order[cards[:, :2]].astype(int) - order[cards[:, 2:]]) for order in (RANK_OF, VALUE_OF))
        return any(sign.sum() ** 2 > 16 * np.abs(sign).sum() for sign in signs)

    def next_cards(self, level: float) -> tuple[AuditTest, tuple[int, ...]]:
        """Whether any card of the opening, or all four, suited some bet's stakes. It also gives the places that did."""
        ratios, scores = map(np.array, zip(*map(self._suited_by, self._payoffs), strict=True))  # by bet and place
        ratios = np.concatenate([ratios, ratios.sum(axis=1, keepdims=True)], axis=1)
        places = tuple(place for place in range(4) if _p_value(ratios[:, place]) < level) or (0, 1, 2, 3)
        best = ratios.max(axis=(1, 2)).argmax()
        name = self._ledger.bets[[*self._payoffs][best]].name
        which = (
            "the first four cards" if len(places) == 4 else f"the {' and the '.join(_CARDS[n] for n in places)} card"
        )
        z = float(scores[best, places].sum() / math.sqrt(len(places)))
        return AuditTest("next cards", z, _p_value(ratios), f"the stakes on {name} against {which}"), places

    def _suited_by(self, bet: int) -> tuple[list[Floats], list[float]]:
        """For each card in turn, how much more it was worth to the stakes than those that it was drawn from."""
        at = np.flatnonzero(self._stakes[:, bet])
        unseen, coups, ratios, scores = self._unseen[at], np.arange(len(at)), [], []
        for place, ranks in enumerate(self._opening[at].T):
            worth = np.outer(self._stakes[at, bet], given_cards(self._payoffs[bet], (place,)))
            amounts = Terms.of_rows(worth, unseen / unseen.sum(axis=1, keepdims=True))
            ratios.append(_log_ratios(worth[coups, ranks], amounts))
            scores.append(_z(worth[coups, ranks], amounts))
            unseen[coups, ranks] -= 1
        return ratios, scores


def _correlations(these: Floats, those: Floats, lengths: Array) -> Floats:
    """Of each column, within each run of rows. They are rounded, so that equal ones are equal."""
    total = partial(np.add.reduceat, indices=starts_of(lengths))
    these, those = (of - (total(of) / lengths[:, None]).repeat(lengths, axis=0) for of in (these, those))
    scale = np.sqrt(total(these**2) * total(those**2))
    return np.asarray(total(these * those) / np.where(scale > 0, scale, np.inf)).round(9)


def _with_ranks(hands: Bytes) -> Bytes:
    """If some tens are known only as 0, all are taken for tens, jacks, queens and kings by turns."""
    if (hands == SOME_TEN).any():
        tens = VALUE_OF[hands] == 0
        hands[tens] = SUITLESS + 9 + np.arange(tens.sum()) % 4
    return hands
