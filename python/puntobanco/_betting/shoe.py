"""A shoe that the Python loop plays: its results, and what follows from its cards where those are known.

Each thing is worked out for the whole shoe when it is first wanted, so that a shoe takes time in proportion to its
length. What is by coup is as it was before that coup. The native twin is csrc/analysis/betting/watcher.hpp.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups, cells_of, winner_letters
from puntobanco._game.outcomes import BY_CELL, WINNER_LETTERS, Winner
from puntobanco._game.rules import Rules, require_uniform_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.payoff import EngineForm, Payoff, Payoffs, as_fraction
from puntobanco._run.deal import coups_of
from puntobanco._run.engines import Money, Shoes, Workers
from puntobanco._support.arrays import Array, Floats, Ints, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import plain

from .patterns import with_result

PARTS = 200  # of a unit, in which payouts and a bankroll are held: most are then ints, which are much the faster

_ROADS = 3


class Runs(NamedTuple):
    """The runs of one winner so far, ties skipped."""

    last: Winner
    streak: int
    red: tuple[Winner, ...]  # for each derived road, the winner that would make its next mark red


_NO_RUNS = Runs(Winner.TIE, 0, (Winner.TIE,) * _ROADS)
_OTHER_HAND = {Winner.PLAYER: Winner.BANKER, Winner.BANKER: Winner.PLAYER}
_WINNER_BY_LETTER = dict(zip(WINNER_LETTERS, Winner, strict=True))


@lru_cache(maxsize=4096)
def _in_parts(payout: float) -> Money:
    return plain(as_fraction(payout) * PARTS)


@lru_cache(maxsize=256)
def _payout_by_cell(form: EngineForm) -> list[Money]:
    by_kind = [plain(payout * PARTS) for payout in form.payouts]
    return [by_kind[kind] for kind in form.kind_by_cell.tolist()]


def fee_to_cover(payoff: Payoff) -> Fraction:
    """What the bankroll must have for each unit staked, besides the unit, so that no coup can take it below 0.

    That is a game's fee. A sum or a multiple of bets, which can lose more than one unit, is covered in the same way.
    """
    form = payoff.settling_form
    largest_loss = payoff.put_down if form is None else -min(form.payouts)
    return max(largest_loss - 1, Fraction(0))


def require_known_odds(rules: Rules) -> None:
    require_uniform_shoes(rules, "table.advantage", "Bet by a count instead, with tags=.")


class Shoe:
    def __init__(
        self,
        results: str,
        payoffs: Payoffs,
        workers: Workers,
        *,
        coups: Coups | None = None,
        cells: Array | None = None,
        source: Shoes | None = None,
    ) -> None:
        """Besides its winners, a shoe may be known by any of these.

        Args:
            coups: Its cards. Those of a record may be incomplete, or contradict its winners.
            cells: Its outcomes, which must be sound.
            source: The shuffled shoe that it is.
        """
        self.results = results
        self.payoffs = payoffs
        self.fees: dict[Bet, Money] = {}  # in PARTS for one unit, of those bets with a fee whose payouts are known
        self._workers = Workers(workers.engine, 1)
        self._coups = coups
        self._cells = cells
        self._source = source
        self._payouts: dict[Bet, list[Money]] = {}
        # A bet's id is quicker to look up than its hash. Each entry keeps its bet alive, so no id is used twice.
        self._payouts_by_id: dict[int, tuple[Bet, list[Money]]] = {}
        self._counts: dict[tuple[int, ...], tuple[list[int], list[float]]] = {}
        self._advantages: dict[Bet, list[float]] = {}
        self._outcomes: dict[str, list[Any]] = {}

    # What the bets pay

    def payout(self, bet: Bet, coup: int) -> Money:
        """What one unit wins, in PARTS."""
        known = self._payouts_by_id.get(id(bet))
        if known is None:
            if bet not in self._payouts:
                self._payouts[bet] = self._work_out_payouts(bet)
                fee = fee_to_cover(self.payoffs[bet])
                if fee:
                    self.fees[bet] = plain(fee * PARTS)
            known = self._payouts_by_id[id(bet)] = bet, self._payouts[bet]
        return known[1][coup]

    def _work_out_payouts(self, bet: Bet) -> list[Money]:
        payoff = self.payoffs[bet]
        if self._cells is not None and payoff.is_priced_by_tally:
            by_cell = _payout_by_cell(payoff.engine_form)
            return [by_cell[cell] for cell in self._cells.tolist()]
        if self._coups is not None and self._source is not None:
            paid = payoff.on_shoe(self._coups, self._source.turn, self._workers)
            return [_in_parts(payout) for payout in paid.tolist()]
        if self._coups is not None and winner_letters(self._coups) == self.results:
            return [_in_parts(payout) for payout in payoff.on_coups(self._coups).tolist()]
        by_winner = payoff.by_winner
        if by_winner is None:
            raise self._cards_are_needed_by(bet)
        by_letter = {letter: plain(payout * PARTS) for letter, payout in zip(WINNER_LETTERS, by_winner, strict=True)}
        return [by_letter[result] for result in self.results]

    def _cards_are_needed_by(self, bet: Bet) -> BadValueError:
        variant = self.payoffs.rules.variant
        under = "" if variant == "standard" else f' under variant="{variant}"'
        if self._coups is None:
            trouble = "are unknown: only winners were given"
        else:
            trouble = "contradict a recorded winner: run audit on the records"
        return BadValueError(f"bet {bet.name!r}{under} depends on the cards, which {trouble}")

    # What follows from the winners

    @cached_property
    def winners(self) -> Ints:
        return frozen(np.array([_WINNER_BY_LETTER[result] for result in self.results], np.int64))

    @cached_property
    def recent(self) -> list[int]:
        """By coup: the latest results, as patterns.py holds them."""
        by_coup = [0]
        for result in self.results:
            by_coup.append(by_coup[-1] if result == "T" else with_result(by_coup[-1], result))
        return by_coup

    @cached_property
    def runs(self) -> list[Runs]:
        """By coup."""
        by_coup = [_NO_RUNS]
        lengths: list[int] = []
        for result in self.results:
            winner = _WINNER_BY_LETTER[result]
            if winner is Winner.TIE:
                by_coup.append(by_coup[-1])
                continue
            if winner is by_coup[-1].last:
                lengths[-1] += 1
            else:
                lengths.append(1)
            by_coup.append(_runs_ending(winner, tuple(lengths[-_ROADS - 1 :])))
        return by_coup

    # What follows from the cards

    def outcome(self, column: str) -> list[Any]:
        """A column of `Coups` that a coup's cell settles, such as "natural"."""
        if column not in self._outcomes:
            values = getattr(self._with_cards, column) if self._cells is None else BY_CELL[column][self._cells]
            self._outcomes[column] = values.tolist()
        return self._outcomes[column]

    @property
    def _with_cards(self) -> Coups:
        if self._coups is None:
            raise UnknownError("the system watches the cards, which are unknown: only winners were given")
        return self._coups

    @cached_property
    def unseen(self) -> Ints:
        """By coup and rank."""
        unseen = self._with_cards.unseen.astype(np.int64)
        if unseen.min(initial=0) < 0 or unseen.sum(axis=1).min(initial=6) < 6:
            raise BadValueError(
                f"the system watches the cards, but these cannot be one shoe of {self.payoffs.rules.decks} decks: "
                "run audit on the records"
            )
        return frozen(unseen)

    @cached_property
    def cards_unseen(self) -> list[int]:
        """By coup."""
        return list(self.unseen.sum(axis=1).tolist())

    def running_counts(self, tags: tuple[int, ...]) -> list[int]:
        """By coup."""
        return self._count(tags)[0]

    def true_counts(self, tags: tuple[int, ...]) -> list[float]:
        """By coup."""
        return self._count(tags)[1]

    def _count(self, tags: tuple[int, ...]) -> tuple[list[int], list[float]]:
        if tags not in self._counts:
            running = (4 * self.payoffs.rules.decks - self.unseen) @ np.array(tags)
            self._counts[tags] = running.tolist(), (52 * running / self.unseen.sum(axis=1)).tolist()
        return self._counts[tags]

    def expectations(self, bet: Bet, coups: list[int]) -> Floats:
        """The bet's exact expectation before each of some coups."""
        require_known_odds(self.payoffs.rules)
        return self.payoffs[bet].expectations(self.unseen[coups], self._workers)

    def advantage(self, bet: Bet, coup: int) -> float:
        """The same, for one coup."""
        if self._workers.engine == "reference":  # which takes so long that only what is asked for is worth it
            return float(self.expectations(bet, [coup])[0])
        if bet not in self._advantages:
            self._advantages[bet] = self.expectations(bet, list(range(len(self.results)))).tolist()
        return self._advantages[bet][coup]

    def next_ranks(self, coup: int, cards: int) -> Ints:
        """The ranks of so many cards from the start of a coup. A recorded shoe has only those that were dealt."""
        ranks, starts = self._in_dealing_order
        return ranks[starts[coup] : starts[coup] + cards]

    @cached_property
    def _in_dealing_order(self) -> tuple[Ints, list[int]]:
        """The ranks, and each coup's place among them."""
        coups = self._with_cards
        if self._source is not None:
            cards = self._workers.backend.shuffle(self._source, self._workers)[0]
            return cards.astype(np.int64) // 4, coups.position.tolist()
        order = [0, 3, 1, 4, 2, 5] if coups.rules.deal == "alternate" else [0, 1, 3, 4, 2, 5]
        ranks = np.hstack([coups.player_ranks, coups.banker_ranks])[:, order].astype(np.int64)
        was_dealt = ranks >= 0
        cards_by_coup = was_dealt.sum(axis=1)
        return ranks[was_dealt], (cards_by_coup.cumsum() - cards_by_coup).tolist()


@lru_cache(maxsize=4096)
def _runs_ending(last: Winner, lengths: tuple[int, ...]) -> Runs:
    """`lengths` are those of the latest runs, as far back as any road looks."""
    return Runs(last, lengths[-1], _marking_red(last, lengths))


def _marking_red(last: Winner, lengths: tuple[int, ...]) -> tuple[Winner, ...]:
    """A derived road compares the current run with the one 1, 2 or 3 columns back.

    If that run ended at the current length, a change of winner marks red. Otherwise a repeat does.
    """
    red = [Winner.TIE] * _ROADS
    for back in range(1, min(len(lengths), _ROADS + 1)):
        red[back - 1] = _OTHER_HAND[last] if lengths[-1 - back] == lengths[-1] else last
    return tuple(red)


def shoes_of(chain: Shoes, payoffs: Payoffs, workers: Workers) -> Iterator[Shoe]:
    """The shoes of one trial."""
    if chain.recorded is not None:
        for recorded in chain.recorded.shoes_of_trial():
            results = "".join(WINNER_LETTERS[winner] for winner in BY_CELL["winner"][recorded.cells].tolist())
            cells = None if recorded.only_winners else recorded.cells
            yield Shoe(results, payoffs, workers, coups=recorded.coups, cells=cells)
        return
    dealer = Workers("reference" if workers.engine == "reference" else "scalar", 1)  # lanes are no use for one shoe
    for turn in count():
        source = chain._replace(turn=turn)
        coups = coups_of(source, dealer)
        yield Shoe(winner_letters(coups), payoffs, workers, coups=coups, cells=cells_of(coups), source=source)
