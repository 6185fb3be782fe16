"""Was this winner lucky? `review` asks it of one bettor, and `review_all` of every bettor in a file."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from puntobanco._casino.transcription import without_placeholders
from puntobanco._casino.verdict import as_significance, level_of_each
from puntobanco._game.rules import RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike
from puntobanco._odds.laws.convolution import Effort
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.tails import FULL_EFFORT
from puntobanco._records.history import Frame
from puntobanco._records.records import Records, as_records
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Flags, Floats
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.text import counted

from .bands import running_sums
from .cards import Cards
from .habits import refuse_habits_of_the_house
from .joint import distinct
from .knowledge import knowledge
from .ledger import LEFT_OUT, Ledger, Settled, settle
from .payments import find_mispayments, unchecked_wagers
from .review import Review
from .reviews import Reviews
from .ties import odds_as_recorded
from .winnings import Series, detectable_win, series_of, why_luck_misleads, winnings_tests

_LUCK_POINTS = 2**18
# The win from many coups at many different stakes has a smooth distribution. A coarser convolution then gives its
# chances to about a part in a thousand, and makes a floor of such bettors several times quicker to review.
_KINDS_FOR_SMOOTH, _COUPS_FOR_SMOOTH = 20, 200
_LESS_EFFORT = Effort(points=2**15, work=2 * 10**6)


def review(
    records: Records | Frame,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
    bettor: str | int | None = None,
) -> Review:
    """Settles one bettor's recorded wagers, checks what was paid, and tests them for more than luck.

    Args:
        records: What `read` returns for a file with wagers, or a data frame that it can read.
        rules: The table's decks, cut card and payouts. By default those that the records state, or else Spain's.
        bets: From the file's names for bets to what they are, such as {"Dragón": "dragon7"}. None leaves one out.
        significance: The most that an honest bettor's chance of failing the tests may be.
        bettor: Whose wagers, as the file names them. A file of several bettors needs it.

    Returns:
        A `Review`, which is the same every time.

    Raises:
        ValueError: If there are no wagers, or if a stake is unclear, a bet is unknown, or what is recorded of a coup
            cannot settle a wager on it. It names the line, and the argument that helps. Also if `bets` or `bettor` has
            a name that the records lack, the amounts paid are not net wins, a table pays all its bettors by other
            rules, or the rules' shuffle procedure could change the answer.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("bets.csv").write_text("Winner,Bet,Amount\\nBanker,Banker,100\\nTie,Tie,25\\n")
    >>> found = pb.review(pb.read("bets.csv"))
    >>> found.staked, found.won, round(found.luck, 4), found.passed
    (125.0, 295.0, 0.0436, True)
    """
    records = _as_records(records)
    name = _chosen_bettor(records, bettor)
    wagers = records._require_wagers()
    chosen = np.ones(len(wagers["row"]), bool) if name is None else wagers["bettor"] == name
    floor = _Floor(records, chosen, rules, bets, significance)
    return floor.review(floor.wagers, name, bettors=1)


def review_all(
    records: Records | Frame,
    rules: RulesLike = None,
    *,
    bets: Mapping[str, BetLike | None] | None = None,
    significance: float = 0.01,
) -> Reviews:
    """Reviews every bettor in the records, and ranks them.

    Args:
        records: What `read` returns for a file with wagers and a column of bettors, or a data frame that it can read.
        rules, bets: As for `review`. They hold for every table.
        significance: The most that the chance may be that any bettor of an honest floor fails the tests.

    Returns:
        `Reviews`: a mapping from each bettor to a `Review`, with the most suspect first.

    Raises:
        ValueError: If the records do not say who made the wagers, and wherever `review` does.

    >>> import pathlib, puntobanco as pb
    >>> _ = pathlib.Path("floor.csv").write_text(
    ...     "Hand,Winner,Patron,Bet,Amount,Win/Loss\\n1,Banker,Ana,Player,50,-50\\n1,Banker,Bo,Banker,200,200\\n"
    ... )
    >>> found = pb.review_all(pb.read("floor.csv"))
    >>> list(found), found.failed, found["Bo"].mispayments.due.tolist()
    (['Bo', 'Ana'], ['Bo'], [190.0])
    """
    records = _as_records(records)
    recorded = records._require_wagers()
    if "bettor" not in recorded:
        raise BadValueError(
            'no column of the records is known as the bettor. Name it when reading, as in columns={"bettor": "…"}. '
            "If the wagers are all one bettor's, use review"
        )
    floor = _Floor(records, np.ones(len(recorded["row"]), bool), rules, bets, significance)
    names, owner = np.unique(recorded["bettor"], return_inverse=True)
    places = np.split(owner.argsort(kind="stable"), np.bincount(owner).cumsum()[:-1])
    by_bettor = {name: floor.wagers.only(own) for name, own in zip(names.tolist(), places, strict=True)}
    by_bettor = {name: wagers for name, wagers in by_bettor.items() if (wagers.bet != LEFT_OUT).any()}
    return Reviews({name: floor.review(wagers, name, len(by_bettor)) for name, wagers in by_bettor.items()})


def bettors_of(records: Records) -> list[str]:
    """Those who made a wager. It is empty if the records do not name them."""
    names: list[str] = np.unique(records._require_wagers().get("bettor", [])).tolist()
    return names


def _as_records(records: object) -> Records:
    if isinstance(records, str | bytes | list | tuple):
        raise BadTypeError(f"records must be what read returns for a file with wagers, not {shown(records)}")
    return without_placeholders(as_records(records))


def _chosen_bettor(records: Records, bettor: object) -> str | None:
    """None if the records name no bettors."""
    if isinstance(bettor, float | np.floating) and float(bettor).is_integer():  # as a frame's column with blanks has it
        bettor = int(bettor)
    if isinstance(bettor, bool) or not isinstance(bettor, str | int | np.integer | None):
        raise BadTypeError(f"bettor must be a name or a number as the file has it, not {shown(bettor)}")
    names = bettors_of(records)
    if bettor is None:
        if len(names) > 1:
            raise BadValueError(
                f"the records have the wagers of {counted(len(names), 'bettor')}: {shown(names)}. "
                f"Choose one, as in bettor={shown(names[0])}, or review them all with review_all"
            )
        return names[0] if names else None
    if not names:
        raise BadValueError(
            f"no column of the records is known as the bettor, so {shown(bettor)} cannot be found. "
            'Name it when reading, as in columns={"bettor": "…"}'
        )
    name = str(bettor).strip()
    if name not in names:
        raise BadValueError(f"the records have no wager by {shown(name)}. Their bettors are {shown(names)}")
    return name


class _Floor:
    """What the reviews of one file share: its settled wagers, the odds of its bets, and its cards."""

    def __init__(
        self, records: Records, chosen: Flags, rules: RulesLike, bets: Mapping[str, object] | None, significance: object
    ) -> None:
        self._records = records
        self._rules = as_rules(records.rules if rules is None else rules)
        self._significance = as_significance(significance)
        require_independent_shoes(self._rules, "A review", "backtest shows what a way of betting wins on those shoes.")

        self.wagers = settle(records, chosen, self._rules, bets)
        refuse_habits_of_the_house(records, self.wagers, self._rules, bets)
        self._ties_kept, self._joints = odds_as_recorded(records, self.wagers, self._rules)
        self._cards = None if records.coups is None else Cards(records, self._rules, self._ties_kept)

    def review(self, wagers: Settled, bettor: str | None, bettors: int) -> Review:
        """Of one bettor's `wagers`, corrected for so many `bettors`."""
        ledger = Ledger.of(wagers, self._joints, self._ties_kept)
        whole, each_bet = series_of(ledger)
        tests = winnings_tests(whole, each_bet, self._significance)
        with_both_of_the_cards = len(tests) + 2
        known = knowledge(ledger, self._cards, level_of_each(self._significance, with_both_of_the_cards * bettors))
        tests += known.tests

        untested = dict(known.untested)
        reviewed, unchecked = int(np.count_nonzero(wagers.bet != LEFT_OUT)), unchecked_wagers(wagers)
        if unchecked:
            why = "some amounts paid are blank, or are also for a bet that is left out"
            untested[f"what was paid on {counted(unchecked, 'wager')}"] = why

        first, kind_of_coup = distinct([*ledger.stakes.T, ledger.ties_kept])  # coups of a kind have the same odds
        different, kind_of_coup = whole.amounts.only(np.sort(first)), first.argsort().argsort()[kind_of_coup]
        is_smooth = len(first) >= _KINDS_FOR_SMOOTH and len(kind_of_coup) >= _COUPS_FOR_SMOOTH
        law = Distribution.of_terms(different, np.bincount(kind_of_coup), _LESS_EFFORT if is_smooth else FULL_EFFORT)
        why_no_luck = why_luck_misleads(whole, each_bet)

        staked = _total(ledger.stakes.ravel())
        gains = [gain for gain in known.gains if gain is not None]
        level = level_of_each(self._significance, len(tests) * bettors)
        return Review(
            staked=staked,
            won=_total(whole.won),
            theoretical=law.mean,
            sd=law.std,
            luck=None if why_no_luck else law.at_least_as_drawn(whole.won, _LUCK_POINTS),
            edge=(law.mean + sum(gains)) / staked if len(gains) == len(ledger.bets) else None,
            by_bet=list(map(_row_of_bet, ledger.bets, each_bet or [whole], known.gains)),
            tests=tests,
            significance=self._significance,
            detectable_edge=detectable_win(whole.amounts, level) / staked,
            untested=untested,
            wagers=reviewed,
            coups=len(ledger.rows),
            shoes=len(np.unique(self._records._shoe_of(ledger.rows))),
            rules=self._rules,
            notes=self._records.notes,
            _running=running_sums(whole.won, whole.amounts),
            _terms=(different.starts, different.values, different.chances, kind_of_coup),
            _mispayments=tuple(find_mispayments(wagers, self._records)),
            _bettor=bettor,
            _bettors=bettors,
            _has_ties=bool(ledger.ties_kept.all()),
            _has_payments=wagers.paid is not None and unchecked < reviewed,
            _why_no_luck=why_no_luck,
        )


def _row_of_bet(bet: Bet, series: Series, gain: float | None) -> dict[str, Any]:
    staked, theoretical = _total(series.staked), math.fsum(series.amounts.mean)
    return {
        "bet": bet.name,
        "coups": len(series.staked),
        "staked": staked,
        "won": _total(series.won),
        "theoretical": theoretical,
        "edge": None if gain is None else (theoretical + gain) / staked,
    }


def _total(money: Floats) -> float:
    """To fourteen digits of all that changed hands, so that 0.1 and 0.2 make 0.3."""
    size = np.abs(money).sum()
    return round(math.fsum(money), 14 - math.ceil(math.log10(size))) + 0.0 if size else 0.0
