"""What the croupier says, in Spanish or in English."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from puntobanco._game.cards import SUIT_SYMBOLS, card_name
from puntobanco._game.columns import HANDS
from puntobanco._game.coups import Coup, dealt_codes
from puntobanco._game.outcomes import WINNER_NAMES, Winner
from puntobanco._game.rules import Rules
from puntobanco._game.tableau import is_natural
from puntobanco._support.money import as_decimal
from puntobanco._support.text import printable

from .settlement import Settlement
from .shoes import DealtShoe

LANGUAGES = ("es", "en")
_OPENING_CARDS = 4  # two to each hand

# Each phrase has its words in the order of LANGUAGES.
_PHRASES = {
    "shuffle": ("Se baraja y se corta. Nuevo sabot.", "The cards are shuffled and cut. A new shoe."),
    "turned": ("Primera carta: {card}.", "First card: {card}."),
    "burn_one": ("Se quema 1 carta.", "1 card is burnt."),
    "burn": ("Se queman {cards} cartas.", "{cards} cards are burnt."),
    "closed": ("No va más", "No more bets"),
    "cards": ("Cartas", "Cards"),
    "shows": (
        "{hand}: {cards}, {total}{natural}. Descubre {holder}.",
        "{hand}: {cards}, {total}{natural}. Turned by {holder}.",
    ),
    "natural": (" natural", " natural"),
    "draws": ("{hand} pide carta: {card}. Tiene {total}.", "{hand} draws: {card}. That makes {total}."),
    "stands": ("{hand} se planta con {total}.", "{hand} stands on {total}."),
    "wins": ("Gana {hand}, {high} a {low}.", "{hand} wins, {high} to {low}."),
    "tied": ("Empate a {total}. Jugada nula.", "A tie on {total}. The coup is void."),
    "loses": ("{name} pierde {amount} en {bet}.", "{name} loses {amount} on {bet}."),
    "is_paid": ("{name} cobra {amount} en {bet}{less}.", "{name} is paid {amount} on {bet}{less}."),
    "commission": (", descontada la comisión de {amount}", ", after commission of {amount}"),
    "pushes": ("{name} recupera {amount} de {bet}.", "{name} has {amount} back from {bet}."),
    "stays": ("{name} mantiene {amount} en {bet}.", "{name} still has {amount} on {bet}."),
    "cut_card": ("Sale la carta de corte.", "The cut card is out."),
    "one_more": ("Queda una jugada.", "One coup remains."),
    "ended": (
        "Fin del sabot. Se recogen las cartas para barajar.",
        "The shoe is over. The cards are gathered to be shuffled.",
    ),
    "passes": ("El sabot pasa a {holder}.", "The shoe passes to {holder}."),
    "holder": ("{name} (asiento {seat})", "{name} (seat {seat})"),
    "croupier": ("el crupier", "the croupier"),
    "player": ("punto", "player"),
    "banker": ("banca", "banker"),
    "tie": ("empate", "tie"),
}


class Croupier:
    def __init__(self, language: str) -> None:
        self._language = language

    def say(self, phrase: str, **parts: object) -> str:
        return in_language(_PHRASES[phrase], self._language).format(**parts)

    def bet_name(self, bet: str) -> str:
        """The three main bets have a name in each language. Any other keeps its own."""
        return self.say(bet) if bet in WINNER_NAMES else printable(bet)

    def holder(self, seat: int | None, names: Mapping[int, str]) -> str:
        """Words for whoever is in the seat. None is the croupier."""
        if seat is None:
            return self.say("croupier")
        return self.say("holder", name=printable(names[seat]), seat=seat)

    def before_coup(self, shoe: DealtShoe, coup_number: int) -> Iterator[str]:
        """The shuffle and the burn, if this is the shoe's first coup."""
        if coup_number > 0:
            return
        yield self.say("shuffle")
        if shoe.turned_card is not None:
            yield self.say("turned", card=_card(shoe.turned_card))
        if shoe.burnt_unseen == 1:
            yield self.say("burn_one")
        elif shoe.burnt_unseen > 1:
            yield self.say("burn", cards=shoe.burnt_unseen)

    def during_coup(self, coup: Coup, holders: Mapping[str, str], cards_before_cut_card: int) -> Iterator[str]:
        """From "No va más" to the winner.

        `holders` has the words for who holds each hand. `cards_before_cut_card` is counted from the coup's first card,
        so it is negative once the cut card is out.
        """
        yield self.say("closed")
        yield self.say("cards")
        if 0 <= cards_before_cut_card < _OPENING_CARDS:
            yield self.say("cut_card")
        for hand in HANDS:
            yield self._opening_of(coup, hand, holders[hand])

        cards_dealt = _OPENING_CARDS
        for hand in HANDS:
            hand_name = self.say(hand).capitalize()
            total = getattr(coup, f"{hand}_total")
            if getattr(coup, f"{hand}_drew"):
                if cards_dealt == cards_before_cut_card:
                    yield self.say("cut_card")
                yield self.say("draws", hand=hand_name, card=_card(dealt_codes(coup, hand)[2]), total=total)
                cards_dealt += 1
            else:
                yield self.say("stands", hand=hand_name, total=total)
        yield self._result_of(coup)

    def payments(self, settled: Sequence[Settlement]) -> list[str]:
        """Losing stakes are collected first, then wins are paid, and pushes come last."""
        losses = [settlement for settlement in settled if settlement.net_win < 0]
        wins = [settlement for settlement in settled if settlement.net_win > 0]
        pushes = [settlement for settlement in settled if settlement.net_win == 0]
        return [self._payment(settlement) for settlement in (*losses, *wins, *pushes)]

    def after_coup(self, shoe: DealtShoe, coup_number: int, rules: Rules) -> Iterator[str]:
        """The calls that end a shoe, if it is ending."""
        cards_dealt = shoe.coup_starts[coup_number + 1]
        coups_dealt = coup_number + 1
        if coups_dealt < len(shoe.coups):
            if cards_dealt > shoe.before_cut_card:
                yield self.say("one_more")
            return
        # Under "stop", a cut card that would be the next coup's first card ends the shoe, and has not yet been called.
        stopped_by_cut_card = rules.last_coup == "stop" and coups_dealt != rules.max_coups
        if stopped_by_cut_card and cards_dealt == shoe.before_cut_card:
            yield self.say("cut_card")
        yield self.say("ended")

    def _opening_of(self, coup: Coup, hand: str, holder: str) -> str:
        total = getattr(coup, f"{hand}_opening")
        return self.say(
            "shows",
            hand=self.say(hand).capitalize(),
            cards=" ".join(map(_card, dealt_codes(coup, hand)[:2])),
            total=total,
            natural=self.say("natural") if is_natural(total) else "",
            holder=holder,
        )

    def _result_of(self, coup: Coup) -> str:
        low, high = sorted([coup.player_total, coup.banker_total])
        if coup.winner == Winner.TIE:
            return self.say("tied", total=high)
        return self.say("wins", hand=self.say(WINNER_NAMES[coup.winner]), high=high, low=low).capitalize()

    def _payment(self, settlement: Settlement) -> str:
        name = printable(settlement.name)
        bet = self.bet_name(settlement.bet.name)
        if settlement.net_win < 0:
            return self.say("loses", name=name, bet=bet, amount=_amount(-settlement.net_win))
        if settlement.net_win > 0:
            less = self.say("commission", amount=_amount(settlement.commission)) if settlement.commission else ""
            return self.say("is_paid", name=name, bet=bet, amount=_amount(settlement.net_win), less=less)
        phrase = "stays" if settlement.stays else "pushes"
        return self.say(phrase, name=name, bet=bet, amount=_amount(settlement.stake))


def in_language(translations: Sequence[str], language: str) -> str:
    return translations[LANGUAGES.index(language)]


def _card(code: int) -> str:
    return card_name(code, SUIT_SYMBOLS)


def _amount(amount: Fraction) -> str:
    return f"{as_decimal(amount):f}"
