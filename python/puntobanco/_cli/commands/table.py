"""The command `table`: sit down and play, or watch others."""

import importlib
import io
import random
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.bets import bet_of, short_name
from puntobanco._cli.groups import warn_ignored
from puntobanco._cli.numbers import could_be_thousands, numeric
from puntobanco._cli.options import Limits, RuleOptions, Seed
from puntobanco._cli.table_screen import Screen
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._odds.catalogue import catalogue_name
from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import printable

ROAD_COLUMNS = 26  # At three characters each, they still fit a terminal of 80.

# What may be typed for each order, and for a bet besides its own name.
QUIT = ("q", "quit", "exit", "salir")
HELP = ("?", "h", "help", "ayuda")
_WITHDRAW = ("withdraw", "retirar")
_DECLINE = ("decline", "pass", "paso")
_BET_SYNONYMS = {"p": "player", "b": "banker", "t": "tie", "e": "tie"}

_WORD = re.compile(r"[^\s,]+(?:,\d+\b)?")  # A comma parts two words, unless it is a decimal comma.
_AMOUNT = re.compile(r"\d{1,15}([.,]\d+)?")

# How the automatic bettors of --watch play.
_AUTOMATIC_SEATS = (2, 5, 8, 11)
_AUTOMATIC_LIMITS = (5, 500)  # if the table has none
_SIDE_BET_CHANCE = 0.1
_MAX_MULTIPLE = 6  # A stake is from one to this many times the table's minimum.


def table(
    game: RuleOptions,
    name: Annotated[str | None, Option(help="Your name at the table.")] = None,
    seat: Annotated[Any, numeric("Your seat, 1 to 12; 1 by default.")] = None,
    chips: Annotated[Any, numeric("The buy-in: the chips that each person starts with.")] = 1000,
    bet: Annotated[
        list[str] | None,
        Option(
            metavar="BET", help="A side bet to offer, such as dragon7, lucky6:12,23 or file.py:name. May be repeated."
        ),
    ] = None,
    limits: Limits = None,
    commission_step: Annotated[Any, numeric("Round the commission up to a multiple of this.")] = None,
    language: Annotated[str, Option(help="The language: es for Spanish or en for English.")] = "es",
    seed: Seed = None,
    watch: Annotated[Any, numeric("Instead of playing, watch automatic bettors play this many coups.")] = None,
) -> None:
    """Play at a Spanish table, in the terminal."""
    by_word = _bets_by_word(bet or [])
    bets = list(by_word.values())
    at_table = pb.Table(
        game.rules(), bets=bets, limits=limits, commission_step=commission_step, seed=seed, language=language
    )
    screen = Screen(at_table, language, ROAD_COLUMNS)
    if watch is not None:
        warn_ignored("you have no seat with --watch", name=name, seat=seat)
        coups = whole_number("watch", watch, 1, 10**9)
        _watch(at_table, screen, coups, chips, [offered.name for offered in bets], limits)
        return
    if name is None:
        name = screen.say("you")
    at_table.sit(name, seat, chips)
    bet_names = {word: offered.name for word, offered in by_word.items()}
    _Guest(name, at_table, screen, bet_names, limits).play()


def _bets_by_word(side_bets: Sequence[str]) -> dict[str, "pb.Bet"]:
    """The bets on offer, by the word that stakes on each. Another paytable for a main bet takes that bet's place."""
    by_word = {name: bet_of(name) for name in WINNER_NAMES}
    for written in side_bets:
        word = short_name(written).lower()
        bet = bet_of(written)
        if word in by_word and word not in WINNER_NAMES and by_word[word] != bet:
            raise BadValueError(f"--bet gives two different bets that would both be typed as {word!r}", argument="bet")
        by_word[word] = bet
    return by_word


@dataclass(frozen=True)
class _Guest:
    """The person at the terminal, who has a seat and types orders."""

    name: str
    table: "pb.Table"
    screen: Screen
    bet_names: Mapping[str, str]  # by the word that is typed for each
    limits: Any

    def play(self) -> None:
        """Takes orders until the guest quits or the input ends."""
        self.screen.show_welcome()
        self._show_help()
        self.screen.show_status()
        for line in typed_lines():
            order = line.strip().lower()
            if order in QUIT:
                break
            if order in HELP:
                self._show_help()
                continue
            try:
                self._obey(order)
            except ValueError as error:
                self.screen.show("refused", cause=printable(str(error)))
                continue
            self.screen.show_status()
            if not self.table.chips(self.name) and not self.table.stakes(self.name):
                self.screen.show("broke")
        self.screen.show("leaves", name=printable(self.name), chips=f"{self.table.leave(self.name):f}")

    def _show_help(self) -> None:
        self.screen.show("help", bets=", ".join(map(self.screen.bet_name, self.bet_names)))

    def _obey(self, order: str) -> None:
        if order in _WITHDRAW:
            self.table.withdraw(self.name)
        elif order in _DECLINE:
            if self.table.dealer is not None:
                self.table.decline()
        else:
            stakes = self._read_stakes(order)
            if stakes:
                self._place(stakes)
            self.screen.show_round(self.table.play())

    def _read_stakes(self, order: str) -> dict[str, Decimal]:
        """Reads an order such as "banca 20 empate 5". An amount may come first, and may have a decimal comma."""
        unclear = BadValueError(self.screen.say("unclear", order=repr(order)))
        words = _WORD.findall(order)
        if len(words) % 2:
            raise unclear
        stakes: dict[str, Decimal] = {}
        for word, amount in zip(words[::2], words[1::2], strict=True):
            if amount[0].isalpha() and not word[0].isalpha():
                word, amount = amount, word
            if word not in self.bet_names:
                word = _BET_SYNONYMS.get(word) or catalogue_name(word) or word
            bet = self.bet_names.get(word)
            if bet is None or bet in stakes or not _AMOUNT.fullmatch(amount) or could_be_thousands(amount):
                raise unclear
            stakes[bet] = Decimal(amount.replace(",", "."))
        return stakes

    def _place(self, stakes: Mapping[str, Decimal]) -> None:
        """Puts these in place of any stakes left from a tie. If one is refused, none is placed."""
        available = self.table.chips(self.name) + sum(self.table.stakes(self.name).values())
        if sum(stakes.values()) > available:
            raise BadValueError(self.screen.say("short", chips=f"{available:f}"))
        if self.limits:
            minimum, maximum = _as_decimals(self.limits)
            if not all(stake > 0 and minimum <= stake <= maximum for stake in stakes.values()):
                raise BadValueError(self.screen.say("limits", minimum=minimum, maximum=maximum))
        elif 0 in stakes.values():
            raise BadValueError(self.screen.say("nothing"))
        self.table.withdraw(self.name)
        for bet, stake in stakes.items():
            self.table.bet(self.name, bet, stake)


def typed_lines() -> Iterator[str]:
    """What is typed or piped in, until it ends. Piped lines are shown, so that a transcript reads whole."""
    if sys.stdin is None:
        return
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            importlib.import_module("readline")  # Importing it gives `input` its editing keys.
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("> ").removeprefix("\ufeff")
            if not sys.stdin.isatty():
                print(printable(line.strip()))
            yield line
    print()


def _as_decimals(limits: Any) -> tuple[Decimal, Decimal]:
    minimum, maximum = limits
    return Decimal(str(minimum)), Decimal(str(maximum))


def _watch(table: "pb.Table", screen: Screen, coups: int, chips: Any, bets: Sequence[str], limits: Any) -> None:
    """Shows some coups played by automatic bettors. `bets` starts with the player and the banker."""
    names = screen.say("bettors").split()
    for name, seat in zip(names, _AUTOMATIC_SEATS, strict=True):
        table.sit(name, seat, chips)
    minimum, maximum = _as_decimals(limits or _AUTOMATIC_LIMITS)
    main_bets = bets[:2]
    side_bets = bets[2:]
    generator = random.Random(table.seed)  # Only its random() is the same in every Python, so nothing else is used.
    screen.show_welcome()
    screen.show_status()
    for _ in range(coups):
        for name in names:
            choices = side_bets if generator.random() < _SIDE_BET_CHANCE else main_bets
            bet = choices[int(generator.random() * len(choices))]
            multiple = 1 + int(generator.random() * _MAX_MULTIPLE)
            stake = min((minimum or 1) * multiple, maximum)
            if not table.stakes(name) and stake <= table.chips(name):
                table.bet(name, bet, stake)
                screen.show("bets", name=name, amount=f"{stake:f}", bet=screen.bet_name(bet))
        screen.show_round(table.play())
        screen.show_status()
