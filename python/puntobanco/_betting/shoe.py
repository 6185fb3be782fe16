"""A shoe that Python steps through: its results, and what follows from its cards where those are known."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import count
from typing import Any

import numpy as np

from puntobanco import _core
from puntobanco._game.coups import Coups, UnknownError
from puntobanco._game.outcomes import BY_CELL, WINNER_LETTERS
from puntobanco._game.rules import Rules, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.listing import possible_cells
from puntobanco._odds.payoff import Payoff, as_fraction, payoff_of
from puntobanco._odds.spread import Spread, spread_of
from puntobanco._run.deal import coups_of
from puntobanco._run.engines import Money, Shoes, Workers
from puntobanco._support.arrays import Array, Floats, Ints, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import plain

LISTED = ("outcome", "ranks", "opening")  # what a bet may see for the engines to settle it

PARTS = 200  # of a unit, in which payouts and a bankroll are held: most are then ints, which are much the faster

_in_parts = lru_cache(maxsize=4096)(lambda payout: plain(as_fraction(payout) * PARTS))


class Prices(dict[Bet, Payoff]):
    """The payoffs of one call's bets, each compiled when it is first wanted."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._spreads: dict[Bet, Spread] = {}

    def __missing__(self, bet: Bet) -> Payoff:
        payoff = self[bet] = payoff_of(bet, self.rules)
        return payoff

    def follows_ranks(self, bet: Bet) -> bool:
        """Whether its expectation is known on any unseen ranks."""
        return bet.sees in LISTED and self[bet].domain != "suited opening"

    def spread(self, bet: Bet) -> Spread:
        if bet not in self._spreads:
            listed = bet.sees in LISTED
            self._spreads[bet] = Spread.of(self[bet].off_the_top) if listed else spread_of(bet, self.rules)
        return self._spreads[bet]

    def covariance(self, bet: Bet, other: Bet) -> float:
        """Off the top. Two different bets are taken as independent unless both see only the outcome."""
        if bet == other:
            return self.spread(bet).variance
        return _covariance(self[bet], self[other]) if bet.sees == other.sees == "outcome" else 0


@lru_cache(maxsize=1024)
def _covariance(*payoffs: Payoff) -> float:
    """Half of what the variance of their sum has beyond their own two."""
    ways = _core.exact_ways([4 * payoffs[0].rules.decks] * 13).reshape(-1)[possible_cells()]
    first, second = (np.array(payoff.floats)[payoff.kinds] for payoff in payoffs)
    apart = sum(float(payoff.off_the_top.variance) for payoff in payoffs)
    return (float(Distribution(first + second, ways).variance) - apart) / 2


@lru_cache(maxsize=256)
def _by_cell(payoff: Payoff) -> dict[int, Money]:
    return dict(zip(possible_cells().tolist(), (_in_parts(payoff.floats[kind]) for kind in payoff.kinds), strict=True))


def require_known_odds(rules: Rules) -> None:
    require_uniform_shoes(rules, "table.advantage", "Bet by a count instead, with tags=.")


class Shoe:
    def __init__(
        self, results: str, prices: Prices, workers: Workers, coups: Coups | None = None, source: Shoes | None = None
    ) -> None:
        """`source` is the shuffled shoe that it is, if it is one."""
        self.results, self.prices, self.workers, self._coups, self._source = results, prices, workers, coups, source
        self._payouts: dict[Bet, list[Money]] = {}
        self._by_identity: dict[int, tuple[object, list[Money]]] = {id(None): (None, [0] * len(results))}
        self._counts: dict[tuple[int, ...], tuple[list[int], list[float]]] = {}

    def payouts(self, bets: list[Bet | None], coup: int) -> list[Money]:
        """In parts."""
        found = []
        for bet in bets:
            if (known := self._by_identity.get(id(bet))) is None:  # which is quicker than a bet's hash
                assert bet
                self._payouts[bet] = payouts = self._payouts.get(bet) or self._work_out(bet)
                known = self._by_identity[id(bet)] = bet, payouts
            found.append(known[1][coup])
        return found

    def _work_out(self, bet: Bet) -> list[Money]:
        if self._source and self._coups and bet._in_catalogue and bet.sees == "outcome":
            return list(map(_by_cell(self.prices[bet]).__getitem__, self._coups._cells.tolist()))
        if self._coups is not None and self._coups._results() == self.results:
            return list(map(_in_parts, bet.pays(self._coups).tolist()))
        if (pays := payouts_by_winner(bet, self.prices)) is None:
            rules = self.prices.rules
            variant = "" if rules.variant == "standard" else f' under variant="{rules.variant}"'
            unknown = "are unknown: only winners were given"
            cause = unknown if self._coups is None else "contradict a recorded winner: see audit"
            raise BadValueError(f"bet {bet.name!r}{variant} depends on the cards, which {cause}")
        return [pays[result] for result in self.results]

    @cached_property
    def winners(self) -> Ints:
        return frozen(np.array([WINNER_LETTERS.index(result) for result in self.results], np.int64))

    @property
    def _with_cards(self) -> Coups:
        if self._coups is None:
            raise UnknownError("the system watches the cards, which are unknown: only winners were given")
        return self._coups

    @cached_property
    def unseen(self) -> Ints:
        """By coup and rank."""
        unseen, decks = self._with_cards.unseen.astype(np.int64), self.prices.rules.decks
        if unseen.min(initial=0) < 0 or unseen.sum(axis=1).min(initial=6) < 6:
            raise BadValueError(
                f"the system watches the cards, but these cannot be one shoe of {decks} decks: see audit"
            )
        return frozen(unseen)

    def counts(self, tags: tuple[int, ...]) -> tuple[list[int], list[float]]:
        """The running count and the true count before each coup."""
        if tags not in self._counts:
            running = (4 * self.prices.rules.decks - self.unseen) @ np.array(tags)
            self._counts[tags] = running.tolist(), (52 * running / self.unseen.sum(axis=1)).tolist()
        return self._counts[tags]

    def advantages(self, bet: Bet, coups: Any) -> Floats:
        """The bet's exact expectation before each of some coups."""
        require_known_odds(self.prices.rules)
        payoff, backend = self.prices[bet], self.workers.backend
        values = backend.expectations(payoff.polynomial(backend), self.unseen[coups], Workers(self.workers.engine, 1))
        return np.asarray(values / float(payoff.scale))

    @cached_property
    def in_dealing_order(self) -> tuple[Ints, Array]:
        """The ranks, and each coup's place among them. Of a recorded shoe, there are only those that were dealt."""
        coups = self._with_cards
        if self._source:
            cards = self.workers.backend.shuffle(self._source, Workers(self.workers.engine, 1))[0]
            return frozen(cards.astype(np.int64) // 4), coups.position
        order = [0, 3, 1, 4, 2, 5] if coups.rules.deal == "alternate" else [0, 1, 3, 4, 2, 5]
        ranks = np.hstack([coups.player_ranks, coups.banker_ranks])[:, order].astype(np.int64)
        dealt = ranks >= 0
        return frozen(ranks[dealt]), dealt.sum(axis=1).cumsum() - dealt.sum(axis=1)


def payouts_by_winner(bet: Bet, prices: Prices) -> dict[str, Money] | None:
    """None unless the winner alone settles the bet."""
    if bet.sees != "outcome":
        return None
    payoff, winners = prices[bet], BY_CELL["winner"][possible_cells()]
    found = [{payoff.payouts[kind] for kind in np.unique(payoff.kinds[winners == side])} for side in range(3)]
    return (
        None
        if max(map(len, found)) > 1
        else {w: plain(min(p) * PARTS) for w, p in zip(WINNER_LETTERS, found, strict=True)}
    )


def shoes_of(chain: Shoes, prices: Prices, workers: Workers) -> Iterator[Shoe]:
    """The shoes of one trial."""
    if chain.recorded:
        results = "".join(WINNER_LETTERS[winner] for winner in BY_CELL["winner"][chain.recorded.cells].tolist())
        yield Shoe(results, prices, workers, chain.recorded.coups)
        return
    dealer = Workers("reference" if workers.engine == "reference" else "scalar", 1)  # lanes are no use for one shoe
    for turn in count():
        coups = coups_of(source := chain._replace(turn=turn), dealer)
        yield Shoe(coups._results(), prices, workers, coups, source)
