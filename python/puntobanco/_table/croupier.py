"""The croupier's shoes and calls. The core deals each shoe whole, and its coups are turned over one by one."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from puntobanco import _core
from puntobanco._game.cards import SUIT_SYMBOLS, card_name
from puntobanco._game.coups import HANDS, Coup, Coups
from puntobanco._game.outcomes import WINNER_NAMES, Winner
from puntobanco._game.rules import Rules
from puntobanco._run.deal import play, shuffle
from puntobanco._support.arrays import Bytes
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import as_decimal
from puntobanco._support.text import printable

LANGUAGES = ("es", "en")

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


class DealtShoe(NamedTuple):
    coups: Coups
    turned: int | None  # the card that set the burn
    hidden: int  # the cards burnt unseen
    starts: list[int]  # each coup's first position, and then the position after the last
    in_front: int  # the cards in front of the cut card


def dealt_shoe(rules: Rules, seed: int, given: Bytes | None, number: int) -> DealtShoe:
    if given is None:
        cards = shuffle(1, rules, seed=seed, first_shoe=number)[0]
    elif number < len(given):
        cards = given[number]
    else:
        raise BadValueError(f"the table has played all {len(given)} of the shoes that it was given in cards")
    coups = play(cards, rules, seed=seed, first_shoe=number)
    turned, starts = None if isinstance(rules.burn, int) else int(cards[0]), coups.position.tolist()
    end = starts[-1] + 4 + coups[-1].player_drew + coups[-1].banker_drew
    in_front = len(cards) - _core.cards_behind(rules, seed, number)
    return DealtShoe(coups, turned, starts[0] - (turned is not None), [*starts, end], in_front)


class Settled(NamedTuple):
    """What became of one stake."""

    name: str
    bet: str
    stake: Fraction
    net: Fraction
    commission: Fraction
    stays: bool


class Croupier:
    def __init__(self, language: str) -> None:
        self._language = LANGUAGES.index(language)

    def say(self, phrase: str, **parts: object) -> str:
        return _PHRASES[phrase][self._language].format(**parts)

    def bet_name(self, bet: str) -> str:
        return self.say(bet) if bet in WINNER_NAMES else printable(bet)

    def holder(self, seat: int | None, names: dict[int, str]) -> str:
        return self.say("croupier") if seat is None else self.say("holder", name=printable(names[seat]), seat=seat)

    def opening(self, shoe: DealtShoe) -> Iterator[str]:
        yield self.say("shuffle")
        if shoe.turned is not None:
            yield self.say("turned", card=card_name(shoe.turned, SUIT_SYMBOLS))
        if shoe.hidden:
            yield self.say("burn_one" if shoe.hidden == 1 else "burn", cards=shoe.hidden)

    def coup(self, coup: Coup, holders: tuple[str, str], cut_card_at: int) -> Iterator[str]:
        """From "No va más" to the winner. `cut_card_at` counts the cards that this coup takes before the cut card."""
        yield self.say("closed")
        yield self.say("cards")
        if 0 <= cut_card_at < 4:
            yield self.say("cut_card")
        for hand, holder in zip(HANDS, holders, strict=True):
            cards, total = coup._codes(hand)[:2], sum(getattr(coup, f"{hand}_values")[:2]) % 10
            yield self.say(
                "shows",
                hand=self.say(hand).capitalize(),
                cards=" ".join(card_name(card, SUIT_SYMBOLS) for card in cards),
                total=total,
                natural=self.say("natural") * (coup.natural and total >= 8),
                holder=holder,
            )
        taken = 4
        for hand in HANDS:
            third, total = coup._codes(hand)[2:], getattr(coup, f"{hand}_total")
            if third and cut_card_at == taken:
                yield self.say("cut_card")
            card = card_name(third[0], SUIT_SYMBOLS) if third else ""
            yield self.say("draws" if third else "stands", hand=self.say(hand).capitalize(), card=card, total=total)
            taken += len(third)
        low, high = sorted([coup.player_total, coup.banker_total])
        if coup.winner == Winner.TIE:
            yield self.say("tied", total=high)
        else:
            yield self.say("wins", hand=self.say(WINNER_NAMES[coup.winner]), high=high, low=low).capitalize()

    def payments(self, stakes: list[Settled]) -> Iterator[str]:
        """Losing bets are collected first."""
        for stake in sorted(stakes, key=lambda stake: (stake.net >= 0, stake.net == 0)):
            phrase = "loses" if stake.net < 0 else "is_paid" if stake.net else "stays" if stake.stays else "pushes"
            yield self.say(
                phrase,
                name=printable(stake.name),
                amount=f"{as_decimal(abs(stake.net) or stake.stake):f}",
                bet=self.bet_name(stake.bet),
                less=self.say("commission", amount=f"{as_decimal(stake.commission):f}") if stake.commission else "",
            )

    def closing(self, shoe: DealtShoe, number: int, rules: Rules) -> Iterator[str]:
        """What follows coup `number`, if the shoe is ending."""
        end, left = shoe.starts[number + 1], len(shoe.coups) - number - 1
        if left == 0 and end == shoe.in_front and rules.last_coup == "stop" and number + 1 != rules.max_coups:
            yield self.say("cut_card")
        if left == 0:
            yield self.say("ended")
        elif end > shoe.in_front:
            yield self.say("one_more")
