"""What the command `table` shows in the terminal, in Spanish or in English."""

import puntobanco as pb
from puntobanco._game.rules import describe
from puntobanco._support.text import printable
from puntobanco._table.croupier import Croupier, in_language

# Each phrase is in Spanish and then in English.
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
        "Other commands: withdraw, decline (passes the shoe), help, quit.",
    ),
    "short": ("solo tiene {chips} fichas.", "you have only {chips} chips."),
    "limits": (
        "el mínimo de la mesa es {minimum} y el máximo {maximum}.",
        "the table minimum is {minimum} and the maximum is {maximum}.",
    ),
    "nothing": ("la apuesta debe ser mayor que 0.", "a stake must be above 0."),
    "broke": (
        "No le quedan fichas. Puede seguir mirando, o salir.",
        "You have no chips left. You may keep watching, or quit.",
    ),
    "status": ("Fichas: {chips}. Tiene el sabot {dealer}.", "Chips: {chips}. The shoe is with {dealer}."),
    "staked": (" y {amount} en {bet}", " and {amount} on {bet}"),
    "bets": ("{name} apuesta {amount} a {bet}.", "{name} bets {amount} on {bet}."),
    "refused": ("No se admite: {cause}", "Refused: {cause}"),
    "unclear": ("no se entiende {order}. Escriba «ayuda».", '{order} is unclear. Type "help".'),
    "leaves": ("{name} se levanta con {chips} fichas.", "{name} leaves with {chips} chips."),
}

# The style of the text that matches each pattern.
_CARD_STYLES = {r"\w+[♦♥]": "bold red", r"\w+[♣♠]": "bold"}
_ROAD_STYLES = {"B": "bold red", "P": "bold blue", "[T⁰¹²³⁴-⁹]": "green", "·": "dim"}


class Screen:
    """What a person at the terminal sees of the table. Nothing shown is ever read as markup."""

    def __init__(self, table: "pb.Table", language: str, road_columns: int) -> None:
        from rich.console import Console

        self._table = table
        self._language = language
        self._road_columns = road_columns
        self._croupier = Croupier(language)
        self._console = Console(soft_wrap=True)

    def say(self, phrase: str, **parts: object) -> str:
        """The words of one of the `_PHRASES`, in the table's language. `show` prints them."""
        return in_language(_PHRASES[phrase], self._language).format(**parts)

    def bet_name(self, bet: str) -> str:
        return self._croupier.bet_name(bet)

    def show(self, phrase: str, **parts: object) -> None:
        print(self.say(phrase, **parts))

    def show_welcome(self) -> None:
        self.show("welcome", rules=describe(self._table.rules), seed=self._table.seed)

    def show_status(self) -> None:
        """Everyone's chips and stakes, and who has the shoe."""
        seated = self._table.seated
        chips = ", ".join(map(self._money_of, seated.values()))
        self.show("status", chips=chips, dealer=self._croupier.holder(self._table.dealer, seated))

    def show_round(self, played: "pb.Round") -> None:
        """The croupier's calls, and then the big road."""
        for call in played.calls:
            self._print_in_colour(f"  {call}", _CARD_STYLES)
        road = pb.roads(self._table.results).text(columns=self._road_columns)
        self._print_in_colour(f"\n{road}\n", _ROAD_STYLES)

    def _money_of(self, name: str) -> str:
        """A bettor's name, chips and stakes, such as "Guest 80 and 20 on banker"."""
        words = f"{printable(name)} {self._table.chips(name):f}"
        for bet, stake in self._table.stakes(name).items():
            words += self.say("staked", amount=f"{stake:f}", bet=self.bet_name(bet))
        return words

    def _print_in_colour(self, words: str, styles: dict[str, str]) -> None:
        from rich.text import Text

        if not self._console.is_terminal:
            print(words)
            return
        text = Text(words)
        for pattern, style in styles.items():
            text.highlight_regex(pattern, style)
        self._console.print(text)
