"""Wagers, from a row a wager or a column a bet, with who made each and what it was paid."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.text import printable

from .amounts import Amounts
from .hints import hint, listed
from .rows import Layout, Reading, RecordError, WagerColumns
from .wager_columns import bet_key as bet_key, bet_name
from .words import SHEET_ERROR, Unreadable, check_it_is_not_rounded, is_missing, plain

_FEWEST_ODD_PAYMENTS = 3  # that can show a column to be no net win
_LEAST_PAID, _MOST_PAID = 0.4, 1.25  # for each unit on a winning hand, under any usual rules
_NOT_MADE = re.compile(r"void|cancel|refund|reject|rolled back|anulad|取消|作[废廢]|[无無]效")


def take_wagers(
    rows: Mapping[str, Array], layout: Layout, texts: Sequence[str], reading: Reading
) -> dict[str, Array] | str | None:
    """The wagers, or why they cannot be read. That refusal is kept for those who ask for them.

    `rows` has each row's "line", its coup's "row" and "winner" as a letter, and for each column of wagers, under
    "cell" and its place, each cell's place in `texts`.
    """
    if not layout.wagers.stakes:
        return None
    try:
        if layout.wagers.refusal:
            raise RecordError(None, layout.wagers.refusal)
        return _read(rows, layout, texts, reading)
    except RecordError as error:
        reading.notes.append(f"the wagers are not read{reading.explain(error)}")
        return printable(f"{reading.source}{reading.explain(error)}")


def _read(rows: Mapping[str, Array], layout: Layout, texts: Sequence[str], reading: Reading) -> dict[str, Array]:
    roles, lines = layout.wagers, rows["line"]
    stakes = np.stack([rows[f"cell {place}"] for place in roles.stakes], axis=1)
    paid = stakes[:, :0] if roles.paid is None else rows[f"cell {roles.paid}"][:, None]
    amounts = Amounts([texts[text] for text in np.union1d(stakes, paid)], reading.decimal)
    staked = _amounts(stakes, amounts.stake, texts, lines)
    bets = _bets(rows, roles, staked, texts, reading)
    _check_the_other_columns(rows, staked.sum(axis=1) > 0, layout, texts)

    row, column = np.nonzero(staked)
    wagers = {
        "row": rows["row"][row],
        "line": lines[row],
        "bet": bets[row, column].astype(str),
        "stake": staked[row, column],
    }
    if roles.bettor is not None:
        try:
            bettors = _each(rows[f"cell {roles.bettor}"][row], texts, _bettor)
        except Unreadable as error:
            raise RecordError(None, f"the bettor {error}") from None
        if (bettors != "").any():
            remedy = f"Fill it in, as with 'unrated', or use {hint(bettor=None)} if the wagers are all one bettor's"
            _refuse(bettors == "", wagers["line"], f"the wager has no bettor. {remedy}")
            wagers["bettor"] = bettors
    if roles.paid is not None:
        leave_out = f"leave that column out with {hint(paid=None)}"
        net = _amounts(paid, amounts.net_win, texts, lines, f". Correct it, or {leave_out}")[:, 0]
        for_nothing = (np.nan_to_num(net) != 0) & ~staked.any(axis=1)
        _refuse(for_nothing, lines, f"the row has an amount paid but no stake. Fill it in, or {leave_out}")
        # A row's first wager carries what the row was paid.
        is_first = np.diff(row, prepend=-1) != 0
        wagers["paid"] = np.where(is_first | np.isnan(net[row]), net[row], 0.0)
        if "paid" not in reading.names.given:
            _check_it_is_a_net_win(wagers, np.flatnonzero(is_first), rows["winner"][row], layout.header[roles.paid])
    return wagers


def _check_the_other_columns(rows: Mapping[str, Array], has_stake: Array, layout: Layout, texts: Sequence[str]) -> None:
    """Refuses wagers that may be several bettors', are in several currencies, or were called off."""
    roles, header = layout.wagers, layout.header

    def written_in(place: int) -> list[str]:
        cells = (texts[text] for text in np.unique(rows[f"cell {place}"][has_stake]).tolist())
        return sorted({cell.strip() for cell in cells if not is_missing(cell)})

    candidates = [header[place] for place in roles.maybe_bettors if len(written_in(place)) > 1]
    if candidates:
        raise RecordError(
            None,
            f"no column is known as the bettor, but {listed(candidates, 'or')} could be. Say so with "
            f"{hint(bettor=candidates[0])}, or use {hint(bettor=None)} if the wagers are all one bettor's",
        )
    for place in roles.currencies:
        currencies = written_in(place)
        if len({*map(plain, currencies)}) > 1:
            raise RecordError(
                None,
                f"{shown(header[place])} has {listed(currencies)}, so the stakes differ in currency. "
                "Convert them to one and remove that column, or keep the rows of one currency",
            )
    for place in roles.statuses:
        called_off = _each(rows[f"cell {place}"], texts, lambda cell: bool(_NOT_MADE.search(plain(cell))))
        cause = f"{shown(header[place])} says that the wager was called off. Clear its bet and stake, or remove the row"
        _refuse(called_off & has_stake, rows["line"], cause)


def _refuse(wrong: Array, lines: Array, cause: str) -> None:
    if wrong.any():
        raise RecordError(int(lines[wrong].min()), cause)


def _each(cells: Array, texts: Sequence[str], read: Callable[[str], object]) -> Array:
    """Reads each distinct cell once."""
    used = np.zeros(len(texts), bool)
    used[cells] = True
    values = np.array([read(texts[text]) for text in np.flatnonzero(used).tolist()])
    return np.asarray(values[used.cumsum()[cells] - 1])


def _bettor(cell: str) -> str:
    """Empty if it is missing. "Nan" and "Na" are names, so only the spellings of a program count as that."""
    if cell.strip() in ("NA", "N/A", "NaN", "nan", "NULL", "null", "None") or re.fullmatch(SHEET_ERROR, plain(cell)):
        return ""
    check_it_is_not_rounded(cell)
    return cell.strip()


def _amounts(
    cells: Array, read: Callable[[str], float], texts: Sequence[str], lines: Array, advice: str = ""
) -> Floats:
    """Reads each distinct cell once, in the order of the rows."""
    used, first = np.unique(cells, return_index=True)
    worth = np.zeros(len(texts))
    for place, text in sorted(zip(first.tolist(), used.tolist(), strict=True)):
        try:
            worth[text] = read(texts[text])
        except Unreadable as error:
            raise RecordError(int(lines[place // cells.shape[1]]), f"{error}{advice}") from None
    return np.asarray(worth[cells])


def _bets(
    rows: Mapping[str, Array], roles: WagerColumns, staked: Floats, texts: Sequence[str], reading: Reading
) -> Array:
    """The bet that each cell of stakes is on."""
    bets = np.empty(staked.shape, object)
    for column, (place, name) in enumerate(roles.stakes.items()):
        if name:
            bets[:, column] = bet_name(name, reading.winners)
            continue
        cells = rows[f"cell {roles.bet}"]
        names = _each(cells, texts, lambda cell: bet_name(cell, reading.winners))
        is_error = _each(cells, texts, lambda cell: bool(re.fullmatch(SHEET_ERROR, plain(cell))))
        has_stake = _each(rows[f"cell {place}"], texts, lambda cell: bool(re.search(r"\d", cell)))
        for cause, wrong in (
            ("a bet whose cell has no value", is_error),
            ("a stake but no bet", (names == "") & (staked[:, column] > 0)),
            ("a bet but no stake", (names != "") & ~has_stake),
        ):
            _refuse(wrong, rows["line"], f"the row has {cause}. Fill it in, or clear both")
        bets[:, column] = names
    return bets


def _check_it_is_a_net_win(wagers: Mapping[str, Array], firsts: Array, winners: Array, name: str) -> None:
    """A column such as "Profit" may be a running total, the house's win, or what was handed over, with 0 for a loss.

    Many wagers would then pass for mispaid. So most rows that won on a hand must have been paid roughly as usual, and
    so must most that lost. `firsts` are the places of each row's first wager.
    """
    if not len(firsts):
        return
    bets, stakes = wagers["bet"], wagers["stake"]
    on_a_hand = ((bets == "banker") | (bets == "player")) & (winners != "")
    won = on_a_hand & (winners == np.where(bets == "banker", "B", "P"))
    pushed = on_a_hand & (winners == "T")
    lost = on_a_hand & ~won & ~pushed
    lost_on_the_tie = (bets == "tie") & (winners != "T")

    # Any other bet may have lost its stake, or won any amount.
    least = np.add.reduceat(stakes * np.select([won, pushed], [_LEAST_PAID, 0], -1), firsts)
    most = np.add.reduceat(
        stakes * np.select([won, pushed, lost | lost_on_the_tie], [_MOST_PAID, 0, -1], np.inf), firsts
    )
    paid = wagers["paid"][firsts]
    is_odd = ((paid < least) & ~np.isclose(paid, least)) | ((paid > most) & ~np.isclose(paid, most))
    for kind, among in (("wagers", on_a_hand), ("losing wagers", lost), ("winning wagers", won)):
        judged = np.logical_or.reduceat(among, firsts) & ~np.isnan(paid)
        odd = int((judged & is_odd).sum())
        if odd >= _FEWEST_ODD_PAYMENTS and 2 * odd > judged.sum():
            raise RecordError(
                None,
                f"{shown(name)} is not the bettor's net win on {odd:,} of {judged.sum():,} {kind} on the player or the "
                "banker, so it may be a running total, the house's win or a return that includes the stake. Leave it "
                f"out with {hint(paid=None)}, or if it is the net win, say so with {hint(paid=name)}",
            )
