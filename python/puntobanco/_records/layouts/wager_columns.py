"""Deciding which columns hold wagers. One holds stakes only if its name says so beyond doubt, or the user does.

Wagers come in two shapes. A column such as "Amount" has stakes whose bets are in another column, such as "Bet". A
column such as "Banker bet" has stakes on the bet that it is named for. One file may have both.
"""

import re
from collections.abc import Sequence

from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._records.bet_names import bet_in_header, canonical_bet, in_words, read_bet
from puntobanco._records.cells.column_names import usual_casino_role
from puntobanco._records.cells.winners import WinnerReader
from puntobanco._records.context import ReadContext
from puntobanco._records.refusals import ambiguous_role, columns_hint, listed
from puntobanco._records.schema import BET_IN_ANOTHER_COLUMN, WagerColumns
from puntobanco._support.errors import Message

from .samples import SampledColumn, names_of
from .wager_clues import (
    CURRENCY,
    POSSIBLE_BETTOR,
    STATUS,
    find_clues,
    holds_bets,
    holds_money,
    holds_nothing,
    last_step,
    names_a_known_bet,
    own_name,
)


def find_wager_columns(columns: Sequence[SampledColumn], context: ReadContext) -> WagerColumns:
    """The columns of wagers, among those that tell nothing of the coup."""
    return _WagerSearch(columns, context).result()


class _WagerSearch:
    """The search of one header for its columns of wagers."""

    def __init__(self, columns: Sequence[SampledColumn], context: ReadContext) -> None:
        names = context.column_names
        self._context = context
        self._winners = context.winners
        self._columns = columns
        # The columns that the user named for each role. The list is empty for a role that the user left out.
        self._given: dict[str, list[SampledColumn]] = {}
        for role in names.given:
            self._given[role] = [column for column in columns if names.role_of(column.name) == role]
        self._free = [column for column in columns if names.role_of(column.name) is None]
        self._clues = find_clues(self._free, context)
        self._bets = self._given.get("bet", self._clues.bets)
        self._bettors = self._given.get("bettor", self._usually_named("bettor"))

    def result(self) -> WagerColumns:
        stakes = self._stakes()
        return self._with_stakes(stakes) if stakes else self._without_stakes()

    def _stakes(self) -> dict[int, str]:
        """The name of the bet for each column of stakes, by its index. If there is any doubt, there are none."""
        clues = self._clues
        user_left_stakes_out = "stake" in self._given and not self._given["stake"]
        if user_left_stakes_out:
            return {}
        given = self._given.get("stake", [])
        if given and self._context.column_names.stakes_are_listed:
            return self._listed_stakes(given)

        amounts = given or clues.amounts
        if self._bets and amounts:
            # Another column may hold stakes too, and reading only some of the wagers would give wrong figures.
            if not given and (clues.on_unknown_bets or clues.about_bets):
                return {}
            stakes = {column.index: BET_IN_ANOTHER_COLUMN for column in amounts}
            return stakes | self._bets_named_by(clues.on_known_bets)
        return self._stakes_with_a_column_a_bet(given + clues.on_known_bets)

    def _listed_stakes(self, given: list[SampledColumn]) -> dict[int, str]:
        """Each column in the user's list is named for its bet, except a bare "Amount" beside a column of bets."""
        stakes = self._bets_named_by(given)
        if self._bets:
            for column in given:
                if bet_in_header(own_name(column.name, self._context)) == "":
                    stakes[column.index] = BET_IN_ANOTHER_COLUMN
        return stakes

    def _stakes_with_a_column_a_bet(self, certain: list[SampledColumn]) -> dict[int, str]:
        clues = self._clues
        if not certain or clues.doubtful or clues.about_bets:
            return {}
        stakes = self._bets_named_by(certain + clues.on_unknown_bets)
        bets = [canonical_bet(name, self._winners) for name in stakes.values()]
        if len(set(bets)) < len(bets):  # Of two columns for one bet, one may be the other in another currency.
            return {}
        # With no stakes on the banker, "Player bet" may be what a person staked on the bet that another column names.
        player_may_be_a_person = "player" in bets and "banker" not in bets
        if player_may_be_a_person and any(holds_bets(column, self._winners) for column in self._free + self._bets):
            return {}
        return stakes

    def _bets_named_by(self, columns: list[SampledColumn]) -> dict[int, str]:
        """The bet that each column is named for, by the column's index."""
        bets = {}
        for column in sorted(columns, key=lambda column: column.index):
            name = own_name(column.name, self._context)
            bets[column.index] = bet_in_header(name) or name.strip()
        return bets

    def _with_stakes(self, stakes: dict[int, str]) -> WagerColumns:
        bets = self._bets if BET_IN_ANOTHER_COLUMN in stakes.values() else []
        usual_paid = [column for column in self._usually_named("paid") if holds_money(column) or holds_nothing(column)]
        paid = self._given.get("paid", usual_paid)
        wagers = WagerColumns(
            stakes=_in_the_catalogues_order(stakes, self._winners),
            bet=_first_index(bets),
            bettor=_first_index(self._bettors),
            paid=_first_index(paid),
            has_bets=True,
            row_is_a_wager=bool(bets or self._bettors),
        )

        bettors_agree = all(self._bettors[0].is_equivalent_to(other) for other in self._bettors[1:])
        rivals_by_role = {
            "bet": bets,
            "stake": [column for column in self._columns if stakes.get(column.index) == BET_IN_ANOTHER_COLUMN],
            "bettor": [] if bettors_agree else self._bettors,
            "paid": paid,
        }
        for role, rivals in rivals_by_role.items():
            if len(rivals) > 1:
                wagers.refusal = ambiguous_role(None, role, names_of(rivals))

        unread = [column for column in self._free if column.index not in wagers.indices_read]
        if not self._bettors and "bettor" not in self._given:
            wagers.possible_bettors = self._possible_bettors(unread)
        wagers.currencies = [column.index for column in self._named_like(CURRENCY, unread)]
        wagers.statuses = [column.index for column in self._named_like(STATUS, unread)]
        return wagers

    def _possible_bettors(self, unread: list[SampledColumn]) -> list[int]:
        """The columns that could tell several bettors apart, who must not pass for one."""
        as_bets = {
            column.index: canonical_bet(own_name(column.name, self._context), self._winners) for column in unread
        }
        has_banker = "banker" in as_bets.values()  # Beside a column called "Banker", one called "Player" is a hand.
        columns = self._named_like(POSSIBLE_BETTOR, unread)
        return [column.index for column in columns if not (has_banker and as_bets[column.index] == "player")]

    def _without_stakes(self) -> WagerColumns:
        """No wagers are read. But the rows may still be wagers, of which several must not pass for several coups."""
        clues = self._clues
        likelier = [*clues.amounts, *clues.on_known_bets, *clues.on_unknown_bets, *clues.doubtful]
        suspected = [*likelier, *clues.about_bets]
        has_bets = bool(self._bets or suspected)
        return WagerColumns(
            bet=_first_index(self._bets),
            bettor=_first_index(self._bettors),
            has_bets=has_bets,
            row_is_a_wager=bool(self._bets and suspected) or bool(self._bettors and has_bets),
            advice=self._advice(suspected, likelier or suspected),
        )

    def _advice(self, suspected: list[SampledColumn], likelier: list[SampledColumn]) -> Message:
        """How to name the columns of stakes. It lists all that could be meant, and its example has the `likelier`."""
        given = self._context.column_names.given
        if "stake" in given and given["stake"] is None:
            return Message()
        suspected_indices = {column.index for column in suspected}
        candidates = []
        for column in self._free:
            if column.name.strip() and (column.index in suspected_indices or holds_money(column)):
                candidates.append(column)
        if not candidates:
            return Message()

        advice = (
            f"A column is taken for stakes only if its name says so beyond doubt. {listed(names_of(candidates))} "
            "could hold stakes, or else totals, scores or tallies. When reading, name all that hold stakes, as in "
        )
        stakes = self._stakes_for_an_example(candidates, likelier)
        bets = self._bets or [column for column in self._free if holds_bets(column, self._winners)]
        if not bets or self._are_named_for_their_bets(stakes):
            return Message(advice, columns_hint(stake=stakes))
        example = columns_hint(bet=bets[0].name, stake=stakes[0])
        return Message(advice, example, f", where the bet could be {listed(names_of(bets), 'or')}")

    def _stakes_for_an_example(self, candidates: list[SampledColumn], likelier: list[SampledColumn]) -> list[str]:
        names = [column.name for column in candidates if column in likelier]
        if not names:
            names = [column.name for column in candidates if names_a_known_bet(column.name, self._winners)]
        if not names:
            names = [candidates[0].name]
        already_given = self._context.column_names.given.get("stake")
        return [already_given, *names] if already_given else names

    def _are_named_for_their_bets(self, names: list[str]) -> bool:
        """Whether columns of these names need no column of bets. "Player" alone does, since it may mean a person."""
        bets = set()
        for full_name in names:
            name = own_name(full_name, self._context)
            bets.add(canonical_bet(bet_in_header(name) or last_step(name), self._winners))
        return bets <= CATALOGUE.keys() and bets != {"player"}

    def _usually_named(self, role: str) -> list[SampledColumn]:
        return [column for column in self._free if usual_casino_role(column.name) == role]

    def _named_like(self, pattern: re.Pattern[str], columns: list[SampledColumn]) -> list[SampledColumn]:
        return [column for column in columns if pattern.fullmatch(in_words(own_name(column.name, self._context)))]


def _first_index(columns: list[SampledColumn]) -> int | None:
    return columns[0].index if columns else None


def _in_the_catalogues_order(stakes: dict[int, str], winners: WinnerReader) -> dict[int, str]:
    """The stakes sorted, so that a coup's wagers are listed alike whatever the order of the file's columns.

    Stakes whose bet is in another column come first, and bets that the catalogue lacks come last, by name.
    """
    ranks = {name: rank for rank, name in enumerate([BET_IN_ANOTHER_COLUMN, *CATALOGUE])}

    def rank_and_name(index: int) -> tuple[int, str]:
        return ranks.get(read_bet(stakes[index], winners), len(ranks)), stakes[index]

    return {index: stakes[index] for index in sorted(stakes, key=rank_and_name)}
