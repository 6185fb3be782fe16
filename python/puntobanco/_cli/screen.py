"""What a person at the terminal sees of the table. Nothing shown is ever read as markup."""

import puntobanco as pb

from .._game.rules import describe
from .._support.display import printable
from .._table.calls import LANGUAGES, Croupier

_ROAD_COLUMNS = 26  # three characters each still fit 80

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


class Screen:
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
        road = pb.roads(self._table.results).text(columns=_ROAD_COLUMNS)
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
