"""What the rules pay on each recorded wager. A wager that the record cannot settle is refused."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from puntobanco._game.cards import NO_CARD, SOME_TEN, SUITLESS
from puntobanco._game.columns import UnknownError
from puntobanco._game.coups import Coups, both_hands, with_rules
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import CATALOGUE, as_bet
from puntobanco._odds.listing import results_are_possible
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._records.bet_names import canonical_bet
from puntobanco._records.history import Records, coup_lines, recorded_totals, recorded_winners, require_wagers
from puntobanco._records.messages import printable_message
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Flags, Floats
from puntobanco._support.errors import Argument, BadTypeError, BadValueError, Message
from puntobanco._support.text import printable

# This stands in place of a bet's index, for a wager that the user does not want reviewed.
_LEFT_OUT = -1


@dataclass(frozen=True)
class SettledWagers:
    """Wagers in the order of the records. Each array has an entry for every wager.

    Attributes:
        payoffs: One for each distinct bet.
        bet: The index of the wager's bet among `payoffs`. It means nothing unless the wager `is_reviewed`.
        row: The row of its coup in the records.
        line: Where the file has it. Several wagers may share a line.
        stake: What was staked.
        payout: What the rules pay for one unit.
        paid: The net win as recorded, with NaN for a blank. It is None if the records have no such column.
    """

    payoffs: list[Payoff]
    bet: Array
    row: Array
    line: Array
    stake: Floats
    payout: Floats
    paid: Floats | None

    @property
    def is_reviewed(self) -> Flags:
        """Says for each wager whether it is reviewed. It is not if the user has left its bet out."""
        return np.asarray(self.bet != _LEFT_OUT)

    def only(self, wanted: Flags | Array) -> "SettledWagers":
        return SettledWagers(
            payoffs=self.payoffs,
            bet=self.bet[wanted],
            row=self.row[wanted],
            line=self.line[wanted],
            stake=self.stake[wanted],
            payout=self.payout[wanted],
            paid=None if self.paid is None else self.paid[wanted],
        )


def place_in_file(records: Records, line: int) -> str:
    """Says where a wager is, as in "line 5". A file that has no lines, such as JSON, counts records instead."""
    unit = "record" if coup_lines(records) is None else "line"
    return f"{unit} {line}"


class _CannotSettleError(Exception):
    """A wager cannot be settled. `settle` turns this into a refusal that says where the file has that wager."""

    def __init__(self, is_at_fault: Flags, cause: str, remedy: str) -> None:
        """`is_at_fault` has an entry for each of the wagers on one bet."""
        self.first = int(is_at_fault.argmax())
        self.cause = cause
        self.remedy = remedy


def settle(records: Records, is_chosen: Flags, rules: Rules, bets_argument: object) -> SettledWagers:
    """Settles the chosen wagers. `is_chosen` has an entry for each wager in the records."""
    recorded = require_wagers(records)
    names = recorded.bet[is_chosen]
    rows = recorded.row[is_chosen]
    lines = recorded.line[is_chosen]

    known_bets = CATALOGUE | _bets_named_by_the_user(bets_argument, np.unique(recorded.bet).tolist())
    bets, bet_of_wager = _identify_bets(records, names, lines, known_bets)
    payoffs = [payoff_of(bet, rules) for bet in bets]
    for payoff in payoffs:
        payoff.require_settled_by_cards("a review")

    payouts = np.zeros(len(rows))
    for index, payoff in enumerate(payoffs):
        on_this_bet = np.flatnonzero(bet_of_wager == index)
        try:
            payouts[on_this_bet] = _payouts(payoff, records, rows[on_this_bet])
        except _CannotSettleError as fault:
            wager = on_this_bet[fault.first]
            raise _refusal(records, lines[wager], str(names[wager]), fault.cause, fault.remedy) from None

    paid = None if recorded.paid is None else recorded.paid[is_chosen]
    return SettledWagers(payoffs, bet_of_wager, rows, lines, recorded.stake[is_chosen], payouts, paid)


def _refusal(records: Records, line: int, bet_name: str, cause: str, remedy: str | Message) -> BadValueError:
    """Whatever is wrong with a wager, the user can also leave its bet out."""
    either_remedy = Message(remedy, ", or leave the bet out with ", Argument("bets", {bet_name: None}))
    return BadValueError(printable(f"{place_in_file(records, line)}: {cause}"), remedy=printable_message(either_remedy))


# Which bet each name stands for


def _bets_named_by_the_user(bets_argument: object, names_in_file: list[str]) -> dict[str, Bet | None]:
    """Checks the argument `bets`, and returns it by canonical name. None leaves a bet out.

    `names_in_file` has every name in the file, whoever made the wager.
    """
    if bets_argument is None:
        return {}
    if not isinstance(bets_argument, Mapping) or not all(isinstance(name, str) for name in bets_argument):
        raise BadTypeError(
            f'bets must map the file\'s names to bets, such as {{"Dragón": "dragon7"}}, not {shown(bets_argument)}',
            argument="bets",
        )

    in_the_file = set(map(canonical_bet, names_in_file))
    unused = [name for name in bets_argument if canonical_bet(name) not in in_the_file]
    if unused:
        raise BadValueError(
            f"bets names {shown(unused)}, on which the records have no wager. "
            f"The bets in the records are {shown(names_in_file)}",
            argument="bets",
            remedy="Correct the name, or take it out of bets",
        )

    bets: dict[str, Bet | None] = {}
    for name, bet in bets_argument.items():
        bets[canonical_bet(name)] = None if bet is None else as_bet(bet, "each of bets")
    return bets


def _identify_bets(
    records: Records, names: Array, lines: Array, known_bets: Mapping[str, Bet | None]
) -> tuple[list[Bet], Array]:
    """Returns the distinct bets that some wagers name, and the index of each wager's among them."""
    distinct_names, name_of_wager = np.unique(names, return_inverse=True)
    canonical_names = [canonical_bet(name) for name in distinct_names.tolist()]

    is_unknown = np.array([name not in known_bets for name in canonical_names])[name_of_wager]
    if is_unknown.any():
        wager = is_unknown.argmax()
        name = str(names[wager])
        remedy = Message("Say which bet it is, as in ", Argument("bets", {name: "dragon7"}))
        raise _refusal(records, lines[wager], name, f"{shown(name)} is not a known bet", remedy)

    bet_of_name = [known_bets[name] for name in canonical_names]
    bets = list(dict.fromkeys(bet for bet in bet_of_name if bet is not None))  # Two names may stand for one bet.
    if not bets:
        raise BadValueError("bets leaves out every wager, so there is nothing to review", argument="bets")
    index_of_name = np.array([_LEFT_OUT if bet is None else bets.index(bet) for bet in bet_of_name])
    return bets, index_of_name[name_of_wager]


# What a bet pays on the recorded coups


def _payouts(payoff: Payoff, records: Records, rows: Array) -> Floats:
    """Returns what one unit wins on the coups in these rows."""
    winners = recorded_winners(records)[rows]
    if records.coups is not None:
        return _payouts_by_cards(payoff, with_rules(records.coups, payoff.rules)[rows], winners)
    return _payouts_by_results(payoff, winners, _totals(records, "player", rows), _totals(records, "banker", rows))


def _totals(records: Records, hand: str, rows: Array) -> Array:
    """Returns one hand's recorded totals in these rows, with -1 for each that is not recorded."""
    totals = recorded_totals(records, hand)
    return np.full(len(rows), -1) if totals is None else totals[rows]


def _payouts_by_cards(payoff: Payoff, coups: Coups, winners: Array) -> Floats:
    try:
        payouts = payoff.on_coups(coups)
    except UnknownError as error:
        raise _CannotSettleError(_least_known(coups), str(error), "Record the cards") from None

    has_wrong_winner = coups.winner != winners
    if has_wrong_winner.any():
        cause = "the recorded winner does not match the cards, so the wager cannot be settled"
        raise _CannotSettleError(has_wrong_winner, cause, "Correct the coup")
    return payouts


def _least_known(coups: Coups) -> Flags:
    """Picks out the coups of whose cards least is recorded, which are those to blame if a bet needs to know more."""
    hands = both_hands(coups)
    # This is 0 for a card that is fully known, 1 if it lacks its suit, and 2 if it lacks its rank too.
    unknowns = np.where(hands == NO_CARD, 0, np.digitize(hands, [SUITLESS, SOME_TEN]))
    by_coup = unknowns.max(axis=1)
    return np.asarray(by_coup == by_coup.max())


def _payouts_by_results(payoff: Payoff, winners: Array, player_totals: Array, banker_totals: Array) -> Floats:
    """A wager is settled if every coup with that winner, and with any totals that are recorded, pays it the same."""
    is_impossible = ~results_are_possible(winners, player_totals, banker_totals)
    if is_impossible.any():
        cause = "the recorded winner does not match the totals, so the wager cannot be settled"
        raise _CannotSettleError(is_impossible, cause, "Correct the coup")

    payouts = payoff.on_results(winners, player_totals, banker_totals)
    is_unsettled = np.isnan(payouts)
    if is_unsettled.any():
        cause = f"the wager on {shown(payoff.bet.name)} cannot be settled without the cards"
        raise _CannotSettleError(is_unsettled, cause, "Record the cards")
    return payouts
