"""Wagers, from a row a wager or a column a bet, with who made each and what it was paid."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .._support.arguments import shown
from .._support.arrays import Array, Floats
from .._support.display import printable
from .amounts import Amounts
from .hints import hint
from .rows import Layout, Reading, RecordError, WagerColumns
from .wager_columns import bet_key as bet_key, bet_name
from .words import SHEET_ERROR, Unreadable, check_it_is_not_rounded, plain

_FEWEST_ODD_PAYMENTS = 3  # that can show a column to be no net win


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
            remedy = f"Fill it in, or use {hint(bettor=None)} if the wagers are all one bettor's"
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
            alone = np.count_nonzero(staked, axis=1)[row] == 1
            _check_it_is_a_net_win(wagers, alone, rows["winner"][row], layout.header[roles.paid])
    return wagers


def _refuse(wrong: Array, lines: Array, cause: str) -> None:
    if wrong.any():
        raise RecordError(int(lines[wrong].min()), cause)


def _each(cells: Array, texts: Sequence[str], read: Callable[[str], object]) -> Array:
    """Reads each distinct cell once."""
    used, which = np.unique(cells, return_inverse=True)
    return np.array([read(texts[text]) for text in used.tolist()])[which]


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


def _check_it_is_a_net_win(wagers: Mapping[str, Array], alone: Array, winners: Array, name: str) -> None:
    """A column such as "Profit" may be a running total, the house's win, or a return with the stake in it.

    Every wager would then pass for mispaid. So most of those on the two hands must have been paid roughly as usual.
    """
    on_banker = wagers["bet"] == "banker"
    judged = alone & (on_banker | (wagers["bet"] == "player")) & ~np.isnan(wagers["paid"]) & (winners != "")
    per_unit = wagers["paid"] / wagers["stake"]
    won = winners == np.where(on_banker, "B", "P")
    is_usual = np.where(won, (per_unit > 0) & (per_unit < 1.25), per_unit == np.where(winners == "T", 0, -1))
    odd = int((judged & ~is_usual).sum())
    if odd >= _FEWEST_ODD_PAYMENTS and 2 * odd > judged.sum():
        raise RecordError(
            None,
            f"{shown(name)} is not the bettor's net win on {odd:,} of {judged.sum():,} wagers on the player or the "
            "banker, so it may be a running total, the house's win or a return that includes the stake. Leave it out "
            f"with {hint(paid=None)}, or if it is the net win, say so with {hint(paid=name)}",
        )
