"""The command `table`: sit down and play, or watch others."""

import importlib
import io
import random
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.options import (
    Limits,
    RuleOptions,
    Seed,
    bet_of,
    could_be_thousands,
    numeric,
    short_name,
    warn_ignored,
)
from puntobanco._game.outcomes import WINNER_NAMES
from puntobanco._game.rules import describe
from puntobanco._odds.catalogue import SPANISH
from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import printable
from puntobanco._table.croupier import LANGUAGES, Croupier

ROAD_COLUMNS = 26  # three characters each still fit 80

_PHRASES = {
    "you": ("Jugador", "Guest"),
    "bettors": ("Norte Este Sur Oeste", "North East South West"),
    "welcome": ("Punto y Banca. Reglas: {rules}. Semilla: {seed}.", "Punto y Banca. Rules: {rules}. Seed: {seed}."),
    "help": (
        "Apueste con «banca 20» o «punto 10 empate 5», y se dan las cartas.\n"
        "Intro las da sin apostar más. Apuestas: {bets}.\n"
        "Otras órdenes: retirar, paso (cede el sabot), ayuda, salir.",
        'Bet with "banker 20" or "player 10 tie 5", and the cards are dealt.\n'
        "Enter deals with no new bet. Bets: {bets}.\n"
        "Other orders: withdraw, decline (passes the shoe), help, quit.",
    ),
    "short": ("solo tiene {chips} fichas.", "you have only {chips} chips."),
    "limits": ("los límites de la mesa son {least} y {most}.", "the table's limits are {least} and {most}."),
    "nothing": ("la apuesta debe ser mayor que 0.", "a stake must be above 0."),
    "broke": (
        "No le quedan fichas. Puede seguir mirando, o salir.",
        "You have no chips left. You may watch on, or quit.",
    ),
    "status": ("Fichas: {chips}. Tiene el sabot {dealer}.", "Chips: {chips}. The shoe is with {dealer}."),
    "staked": (" y {amount} en {bet}", " and {amount} on {bet}"),
    "bets": ("{name} apuesta {amount} a {bet}.", "{name} bets {amount} on {bet}."),
    "refused": ("No se admite: {cause}", "Refused: {cause}"),
    "unclear": ("no se entiende {order}. Escriba «ayuda».", '{order} is unclear. Type "help".'),
    "leaves": ("{name} se levanta con {chips} fichas.", "{name} leaves with {chips} chips."),
}
_BETS = {"p": "player", "b": "banker", "t": "tie", "e": "tie"} | SPANISH
QUIT, HELP = ("q", "quit", "exit", "salir"), ("?", "h", "help", "ayuda")
_WITHDRAW, _DECLINE = ("withdraw", "retirar"), ("decline", "pass", "paso")


class Screen:
    """What a person at the terminal sees of the table. Nothing shown is ever read as markup."""

    def __init__(self, table: "pb.Table", language: str) -> None:
        from rich.console import Console

        self._table, self._language = table, LANGUAGES.index(language)
        self._croupier = Croupier(language)
        self._console = Console(soft_wrap=True)
        self.bet_name = self._croupier.bet_name

    def say(self, phrase: str, **parts: object) -> str:
        return _PHRASES[phrase][self._language].format(**parts)

    def show(self, phrase: str, **parts: object) -> None:
        print(self.say(phrase, **parts))

    def welcome(self) -> None:
        self.show("welcome", rules=describe(self._table.rules), seed=self._table.seed)

    def status(self) -> None:
        table = self._table
        purses = (
            f"{printable(name)} {table.chips(name):f}"
            + "".join(
                self.say("staked", amount=f"{stake:f}", bet=self.bet_name(bet))
                for bet, stake in table.stakes(name).items()
            )
            for name in table.seated.values()
        )
        self.show("status", chips=", ".join(purses), dealer=self._croupier.holder(table.dealer, table.seated))

    def round(self, round_: "pb.Round") -> None:
        for call in round_.calls:
            self._print(f"  {call}", {r"\w+[♦♥]": "bold red", r"\w+[♣♠]": "bold"})
        road = pb.roads(self._table.results).text(columns=ROAD_COLUMNS)
        self._print(f"\n{road}\n", {"B": "bold red", "P": "bold blue", "[T⁰¹²³⁴-⁹]": "green", "·": "dim"})

    def _print(self, words: str, styles: dict[str, str]) -> None:
        from rich.text import Text

        if not self._console.is_terminal:
            print(words)
            return
        text = Text(words)
        for pattern, style in styles.items():
            text.highlight_regex(pattern, style)
        self._console.print(text)


def table(
    game: RuleOptions,
    name: Annotated[str | None, Option(help="Your name at the table.")] = None,
    seat: Annotated[Any, numeric("Your seat, 1 to 12; 1 by default.")] = None,
    chips: Annotated[Any, numeric("The chips that each person brings.")] = 1000,
    bet: Annotated[
        list[str] | None,
        Option(help="A side bet to offer, such as dragon7, lucky6:12,23 or file.py:name. May be repeated."),
    ] = None,
    limits: Limits = None,
    commission_step: Annotated[Any, numeric("Round the commission up to a multiple of this.")] = None,
    language: Annotated[str, Option(help="es or en.")] = "es",
    seed: Seed = None,
    watch: Annotated[Any, numeric("Watch this many coups, played by automatic bettors.")] = None,
) -> None:
    """Sit down at a Spanish table and play."""
    # By the word that stakes on each. Another paytable for a main bet takes its place.
    by_word = {name: bet_of(name) for name in WINNER_NAMES}
    for text in bet or []:
        if (word := short_name(text).lower()) not in WINNER_NAMES and by_word.get(word) not in (None, bet_of(text)):
            raise BadValueError(f"--bet gives two different bets that would both be typed as {word!r}")
        by_word[word] = bet_of(text)
    bets, words = list(by_word.values()), {word: offered.name for word, offered in by_word.items()}
    at = pb.Table(game.rules(), bets=bets, limits=limits, commission_step=commission_step, seed=seed, language=language)
    screen = Screen(at, language)
    if watch is not None:
        warn_ignored("--watch takes no seat", name=name, seat=seat)
        _watch(at, screen, whole_number("watch", watch, 1, 10**9), chips, [offered.name for offered in bets], limits)
        return
    name = screen.say("you") if name is None else name
    at.sit(name, seat, chips)
    screen.welcome()
    screen.show("help", bets=", ".join(map(screen.bet_name, words)))
    _sit(at, screen, name, words, limits)
    screen.show("leaves", name=printable(name), chips=f"{at.leave(name):f}")


def _sit(at: "pb.Table", screen: Screen, name: str, bets: Mapping[str, str], limits: Any) -> None:
    screen.status()
    for line in typed_lines():
        order = line.strip().lower()
        try:
            if order in QUIT:
                return
            if order in HELP:
                screen.show("help", bets=", ".join(map(screen.bet_name, bets)))
                continue
            if order in _WITHDRAW:
                at.withdraw(name)
            elif order in _DECLINE:
                if at.dealer is not None:
                    at.decline()
            else:
                _stake(at, screen, name, _stakes(order, screen, bets), limits)
                screen.round(at.play())
        except ValueError as error:
            screen.show("refused", cause=printable(str(error)))
            continue
        screen.status()
        if not at.chips(name) and not at.stakes(name):
            screen.show("broke")


def typed_lines() -> Iterator[str]:
    """What is typed or piped in, until it ends. Piped lines are shown, so that a transcript reads whole."""
    if sys.stdin is None:
        return
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            importlib.import_module("readline")  # which gives `input` its editing keys
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("> ").removeprefix("\ufeff")
            if not sys.stdin.isatty():
                print(printable(line.strip()))
            yield line
    print()


def _stakes(order: str, screen: Screen, bets: Mapping[str, str]) -> dict[str, Decimal]:
    """Such as "banca 20 empate 5". The amount may come first, and may have a decimal comma."""
    words = re.findall(r"[^\s,]+(?:,\d+\b)?", order)
    stakes: dict[str, Decimal] = {}
    for start in range(0, len(words), 2):
        bet, *amounts = sorted(words[start : start + 2], key=lambda word: not word[0].isalpha())
        bet, amount = bet if bet in bets else _BETS.get(bet, bet), "".join(amounts)
        if (
            bet not in bets
            or bets[bet] in stakes
            or not re.fullmatch(r"\d{1,15}([.,]\d+)?", amount)
            or could_be_thousands(amount)
        ):
            raise BadValueError(screen.say("unclear", order=repr(order)))
        stakes[bets[bet]] = Decimal(amount.replace(",", "."))
    return stakes


def _stake(at: "pb.Table", screen: Screen, name: str, stakes: dict[str, Decimal], limits: Any) -> None:
    """Puts these in place of any stakes left from a tie. If one is refused, none is placed."""
    if not stakes:
        return
    available = at.chips(name) + sum(at.stakes(name).values())
    if sum(stakes.values()) > available:
        raise BadValueError(screen.say("short", chips=f"{available:f}"))
    least, most = (Decimal(str(end)) for end in limits or (0, available))
    if not all(stake and least <= stake <= most for stake in stakes.values()):
        raise BadValueError(screen.say("limits", least=least, most=most) if limits else screen.say("nothing"))
    at.withdraw(name)
    for bet, stake in stakes.items():
        at.bet(name, bet, stake)


def _watch(at: "pb.Table", screen: Screen, coups: int, chips: Any, bets: Sequence[str], limits: Any) -> None:
    names = screen.say("bettors").split()
    for name, seat in zip(names, (2, 5, 8, 11), strict=True):
        at.sit(name, seat, chips)
    least, most = (Decimal(str(end)) for end in limits or (5, 500))
    whims = random.Random(at.seed)  # only its random() is the same in every Python
    screen.welcome()
    screen.status()
    for _ in range(coups):
        for name in names:
            choices = bets[2:] if whims.random() < 0.1 else bets[:2]
            bet = choices[int(whims.random() * len(choices))]
            stake = min((least or 1) * (1 + int(whims.random() * 6)), most)
            if not at.stakes(name) and stake <= at.chips(name):
                at.bet(name, bet, stake)
                screen.show("bets", name=name, amount=f"{stake:f}", bet=screen.bet_name(bet))
        screen.round(at.play())
        screen.status()
