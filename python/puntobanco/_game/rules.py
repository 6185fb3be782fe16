"""How a shoe is dealt and what the three main bets pay: as fields, and as a manager or a regulator would read them."""

import inspect
import warnings
from dataclasses import dataclass
from typing import Any, TypeAlias

from puntobanco._support.arguments import exact_number, is_number, one_of, pair, shown, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.public import public
from puntobanco._support.text import counted

from .procedure import Procedure, Step, Wash, as_document, check_pack, from_document

# The fewest cards that each ending needs behind the cut card.
LEAST_CUT_CARD = {"finish": 6, "stop": 6, "one_more": 11, "always_one_more": 12}
DEALS = ("pairs", "alternate")
VARIANTS = ("standard", "ez", "half_on_six")
MOST_COUPS = 156  # twelve decks, four cards a coup
MOST_PAYOUT = 10**12

_FIRST_FIELDS = {"decks", "cut_card", "last_coup", "burn", "deal", "max_coups", "variant", "commission", "tie_pays"}

PRESETS: dict[str, dict[str, Any]] = {
    "spain": {},
    "las_vegas": {"cut_card": 14, "last_coup": "one_more", "deal": "alternate"},
    "macau": {"cut_card": 12, "deal": "alternate"},
    "online": {"cut_card": 52, "deal": "alternate"},
}
_LAST_COUP = {
    "finish": "The coup in which it comes out is the last.",
    "stop": "The coup in which it comes out is the last, but no coup starts with it.",
    "one_more": "One more coup follows the one in which it comes out, unless it started that coup.",
    "always_one_more": "One more coup always follows the one in which it comes out.",
}
_DEAL = {
    "pairs": "The player gets two cards, and then the banker two.",
    "alternate": "The first four cards go to the player and the banker in turn.",
}
_NO_COMMISSION = {"ez": "a win with a three-card 7 pushes", "half_on_six": "a win with a 6 pays half"}


@public
@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """The rules of a game, as a frozen value. The defaults are those of Spanish casinos.

    Wherever rules are taken, a preset's name or None will do too.

    Args:
        decks: 1 to 12.
        cut_card: The cards behind the cut card. A pair (low, high) places it anew in each shoe.
        last_coup: "finish" ends with the coup in which the cut card comes out, and "stop" does too, but starts no coup
            with it. "one_more" deals another, unless the cut card started its coup; "always_one_more" always does.
        burn: "first_card" turns one up and discards as many more as its index. A number burns that many unseen.
        deal: "pairs" gives the player two cards and then the banker two; "alternate" gives one each in turn.
        max_coups: Reshuffle after this many coups at most. 1 is a continuous shuffler.
        variant: "standard", or one with no commission: under "ez" a banker win with a three-card 7 pushes, and under
            "half_on_six" one with a 6 pays half.
        commission: The share of the banker's winnings that the house keeps, in the standard variant.
        tie_pays: The odds to 1 on the tie bet.
        shuffle: A casino's own `shuffles.Procedure`, or None for a perfect shuffle of every shoe.

    Raises:
        TypeError, ValueError: If a field is not as above, or a shoe could run dry or give no coup.

    >>> import puntobanco as pb
    >>> round(float(pb.exact(pb.Rules(decks=6, tie_pays=9)).house_edge("tie")), 4)
    0.0493
    """

    decks: int = 8
    cut_card: int | tuple[int, int] = 7
    last_coup: str = "finish"
    burn: int | str = "first_card"
    deal: str = "pairs"
    max_coups: int | None = None
    variant: str = "standard"
    commission: float = 0.05
    tie_pays: float = 8
    shuffle: Procedure | None = None

    def __post_init__(self) -> None:
        checked = {
            "decks": whole_number("decks", self.decks, 1, 12),
            "cut_card": _cut_card(self.cut_card),
            "last_coup": one_of("last_coup", self.last_coup, LEAST_CUT_CARD),
            "burn": _burn(self.burn),
            "deal": one_of("deal", self.deal, DEALS),
            "max_coups": None if self.max_coups is None else whole_number("max_coups", self.max_coups, 1, 2**63 - 1),
            "variant": one_of("variant", self.variant, VARIANTS),
            "commission": _commission(self.commission),
            "tie_pays": _tie_pays(self.tie_pays),
        }
        vars(self).update(checked)
        _check_room(self)
        _check_shuffle(self.shuffle, self.decks)
        if self.variant != "standard" and self.commission not in (0, Rules.commission):
            _warn_the_maker(f'commission={self.commission} is ignored, since variant="{self.variant}" has none')

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in as_fields(self))})"

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Rules":
        """The rules that have this `name`: "spain", "las_vegas", "macau" or "online". `changes` replace their fields.

        Raises:
            TypeError, ValueError: If the name is none of those, or `Rules` refuses a change.

        >>> import puntobanco as pb
        >>> rules = pb.Rules.preset("las_vegas", decks=6)
        >>> rules.decks, rules.cut_card, rules.last_coup
        (6, 14, 'one_more')
        """
        return cls(**PRESETS[one_of("preset", name, PRESETS)] | changes)


RulesLike: TypeAlias = Rules | str | None


def _warn_the_maker(message: str) -> None:
    """Warns at the line that made the rules, unless it is ours: those rules were made earlier, and warned of then."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__") in (__name__, "dataclasses", "copy"):
        frame, level = frame.f_back, level + 1
    if frame and frame.f_globals.get("__name__", "").partition(".")[0] != "puntobanco":
        warnings.warn(message, stacklevel=level)


def _cut_card(value: object) -> int | tuple[int, int]:
    if is_number(value):
        return whole_number("cut_card", value, 0, 624)
    ends = pair("cut_card", value, "a number of cards or a pair (low, high)")
    low, high = (whole_number("cut_card", end, 0, 624) for end in ends)
    if low > high:
        raise BadValueError(f"cut_card={value!r} must be (low, high): did you mean ({high}, {low})?")
    return low if low == high else (low, high)


def _burn(value: object) -> int | str:
    if not isinstance(value, str):
        return whole_number("burn", value, 0, 624)
    if value != "first_card":
        raise BadValueError(f"burn must be 'first_card' or a number of cards, not {shown(value)}")
    return "first_card"


def _commission(value: object) -> float:
    share = exact_number("commission", value)
    if not 0 <= share < 1:
        raise BadValueError(f"commission must be at least 0 and below 1 (0.05 is 5%), not {shown(value)}")
    return float(share)


def _tie_pays(value: object) -> float:
    odds = exact_number("tie_pays", value)
    if not 0 < odds <= MOST_PAYOUT:
        raise BadValueError(f"tie_pays must be odds above 0 and at most 10**12, such as 8, not {shown(value)}")
    return int(odds) if odds.denominator == 1 else float(odds)


def _check_room(rules: Rules) -> None:
    low, high = cut_range(rules)
    least = LEAST_CUT_CARD[rules.last_coup]
    if low < least:
        raise BadValueError(
            f'cut_card={rules.cut_card} leaves too few cards for last_coup="{rules.last_coup}": the last coup may '
            f"need {least}. Raise cut_card" + (' or use "finish".' if low >= 6 else ".")
        )
    longest_burn = rules.burn if isinstance(rules.burn, int) else 11
    if longest_burn + high + (rules.last_coup == "stop") > 52 * rules.decks:
        raise BadValueError(
            f"cut_card={rules.cut_card} and burn={rules.burn!r} can leave no coup in a shoe of {52 * rules.decks} "
            f"cards, since the burn may take {longest_burn}. Lower cut_card or burn, or raise decks."
        )


def _check_shuffle(value: object, decks: int) -> None:
    if isinstance(value, Procedure):
        check_pack(value.steps, 52 * decks)
    elif value is not None:
        hint = " Put the steps in one: Procedure([...])." if isinstance(value, Step | list | tuple) else ""
        raise BadTypeError(f"shuffle must be a puntobanco.shuffles.Procedure or None, not {shown(value)}.{hint}")


def hand_places(rules: Rules, player_drew: bool, banker_drew: bool) -> tuple[list[int], list[int]]:
    """Of each hand's cards in the dealing order."""
    second, third = (2, 1) if rules.deal == "alternate" else (1, 2)
    return [0, second, *[4] * player_drew], [third, 3, *[4 + player_drew] * banker_drew]


def chain_length(rules: Rules) -> int:
    """Shoe n is in chain n // this. Chains are independent of each other."""
    return rules.shuffle.change_every if rules.shuffle else 1


def shoes_are_independent(rules: Rules) -> bool:
    """Whether every shoe is in uniform order and owes nothing to the last, just as with no procedure."""
    procedure = rules.shuffle
    if procedure is None or Wash() in procedure.steps:
        return True
    return procedure.start == "washed" and procedure.change_every == 1


def each_shoe_is_uniform(rules: Rules) -> bool:
    """Whether every shoe, taken alone, is in uniform order. It may still repeat stretches of the last.

    No step looks at a card, so washed cards stay uniform unless the way that they are picked up depends on the play.
    """
    if rules.shuffle is None or shoes_are_independent(rules):
        return True
    return rules.shuffle.start == "washed" and rules.shuffle.pickup == "dealt"


def require_uniform_shoes(rules: Rules, question: str, way_out: str) -> None:
    """For a figure about one coup, which holds if the unseen cards are in uniform order."""
    if not each_shoe_is_uniform(rules):
        raise _rests_on_a_perfect_shuffle(question, "can change the odds", way_out)


def require_independent_shoes(rules: Rules, question: str, way_out: str) -> None:
    """For a figure about many coups together, such as a band or a chance of ruin."""
    if not shoes_are_independent(rules):
        flaw = "can repeat one shoe's results in the next" if each_shoe_is_uniform(rules) else "can change the odds"
        raise _rests_on_a_perfect_shuffle(question, flaw, way_out)


def _rests_on_a_perfect_shuffle(question: str, flaw: str, way_out: str) -> ValueError:
    return BadValueError(
        f"{question} rests on a perfect shuffle, and the procedure in these rules {flaw}. {way_out} "
        "For a perfect shuffle's figures, give rules with shuffle=None."
    )


def cut_range(rules: Rules) -> tuple[int, int]:
    return rules.cut_card if isinstance(rules.cut_card, tuple) else (rules.cut_card, rules.cut_card)


def most_coups(rules: Rules) -> int:
    """No shoe has more coups than this."""
    return min(rules.max_coups or MOST_COUPS, (52 * rules.decks - cut_range(rules)[0]) // 4 + 2)


def as_fields(rules: Rules) -> dict[str, Any]:
    """For storing. A field that is newer than version 1 is left out while it has its default."""
    fields = {
        name: value for name, value in vars(rules).items() if name in _FIRST_FIELDS or value != getattr(Rules, name)
    }
    return fields | ({"shuffle": as_document(rules.shuffle)} if rules.shuffle else {})


def from_fields(fields: dict[str, Any]) -> Rules:
    """Undoes `as_fields`."""
    if odd := (_FIRST_FIELDS - fields.keys()) | (fields.keys() - vars(Rules()).keys()):
        raise BadValueError(f"its rules have missing or unknown fields: {shown(sorted(odd))}")
    try:
        if fields.get("shuffle") is not None:
            fields = fields | {"shuffle": from_document(fields["shuffle"])}
        return Rules(**fields)
    except TypeError as error:
        raise BadValueError(str(error)) from None


def describe(rules: Rules) -> str:
    """The rules in a few words: the nearest preset, and how these differ from it."""

    def written(field: str) -> str:
        if field == "commission" and rules.commission and rules.variant != "standard":
            return f"commission={rules.commission!r} (not taken)"  # or the figures would pass for a game that takes it
        return f"{field}={getattr(rules, field)!r}"

    def differences(name: str) -> list[str]:
        return [written(field) for field, value in vars(rules).items() if value != getattr(_BY_NAME[name], field)]

    nearest = min(PRESETS, key=lambda name: len(differences(name)))
    return " with ".join(filter(None, [nearest, ", ".join(differences(nearest))]))


_BY_NAME = {name: Rules.preset(name) for name in PRESETS}


def as_rules(rules: object) -> Rules:
    if isinstance(rules, Rules):
        return rules
    if rules is not None and not isinstance(rules, str):
        raise BadTypeError(f"rules must be a Rules, a preset's name or None, not {shown(rules)}")
    return _BY_NAME["spain" if rules is None else one_of("rules", rules, PRESETS)]


def cut_words(rules: Rules) -> str:
    return " to ".join(map(str, dict.fromkeys(cut_range(rules))))


def in_words(rules: Rules) -> list[str]:
    """A line for the shoe, the cut card, the deal and the payouts."""
    shoe = f"The shoe has {counted(rules.decks, 'deck')}."
    if isinstance(rules.burn, str):
        shoe += " The first card is turned up, and as many more as its index are burnt unseen."
    else:
        shoe += f" The burn is {counted(rules.burn, 'card')}, unseen." if rules.burn else " No card is burnt."
    if rules.shuffle:
        shoe += f" A set procedure shuffles it, and the cards last {counted(rules.shuffle.change_every, 'shoe')}."
    cut = f"The cut card has {cut_words(rules)} cards behind it"
    cut += "." if isinstance(rules.cut_card, int) else ", and is placed at random in each shoe."
    cut += f" {_LAST_COUP[rules.last_coup]}"
    if rules.max_coups:
        cut += f" The cards are shuffled after {counted(rules.max_coups, 'coup')} at most."
    if rules.variant == "standard":
        banker = f"less {100 * rules.commission:.6g}% commission" if rules.commission else "with no commission"
    else:
        banker = f"with no commission, but {_NO_COMMISSION[rules.variant]}"
    pays = f"The player pays 1 to 1, the tie {rules.tie_pays:,.12g} to 1, and the banker 1 to 1 {banker}."
    return [shoe, cut, f"{_DEAL[rules.deal]} Third cards follow the usual tableau.", pays]
