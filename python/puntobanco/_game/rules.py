"""The rules of a game: how a shoe is dealt and what the three main bets pay, and what follows from them.

Shuffle procedures are imported only where some rules have one, since their classes are a tenth of the time to start.
"""

import dataclasses
import inspect
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ForwardRef, Optional, TypeAlias

import puntobanco
from puntobanco._support.arguments import (
    exact_number,
    number_or_range,
    one_of,
    set_fields,
    shown,
    whole_number,
    wrong_type,
    wrong_value,
)
from puntobanco._support.errors import BadValueError, Message
from puntobanco._support.public import public

from .limits import MAX_CARDS

if TYPE_CHECKING:
    _ProcedureOrNone: TypeAlias = puntobanco.shuffles.Procedure | None
else:
    # This is the same type, but it imports nothing until `typing.get_type_hints` asks for it.
    _ProcedureOrNone = Optional[ForwardRef("puntobanco.shuffles.Procedure", module=__name__)]  # noqa: UP045

# The fewest cards that each ending needs behind the cut card.
MIN_CUT_CARD = {"finish": 6, "stop": 6, "one_more": 11, "always_one_more": 12}
DEALS = ("pairs", "alternate")
VARIANTS = ("standard", "ez", "half_on_six")
MAX_COUPS = 156  # twelve decks, four cards a coup
MAX_PAYOUT = 10**12
_LONGEST_TURNED_BURN = 11  # a ten or a face, and ten more

# Stored rules always have these fields. Any other is stored only when it differs from its default.
_FIRST_FIELDS = {"decks", "cut_card", "last_coup", "burn", "deal", "max_coups", "variant", "commission", "tie_pays"}

PRESETS: dict[str, dict[str, Any]] = {
    "spain": {},
    "las_vegas": {"cut_card": 14, "last_coup": "one_more", "deal": "alternate"},
    "macau": {"cut_card": 12, "deal": "alternate"},
    "online": {"cut_card": 52, "deal": "alternate"},
}


@public
@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """The rules of a baccarat game, as an immutable value. The defaults are those of Spanish casinos.

    Any function that takes rules also accepts the name of a preset, or None for the defaults. A coup is one round.

    Args:
        decks: The number of decks, from 1 to 12.
        cut_card: The number of cards behind the cut card, which sets the penetration. A pair (low, high) places the cut
            card at random in each shoe.
        last_coup: Which coup ends the shoe. "finish" ends it with the coup in which the cut card comes out. "stop" does
            the same, but does not deal a coup that the cut card would start. "one_more" deals one more coup, unless the
            cut card started its coup. "always_one_more" always deals one more.
        burn: "first_card" turns up the first card and discards that many more, or 10 for a ten or a picture card. A
            number burns that many cards unseen.
        deal: "pairs" deals two cards to the player and then two to the banker. "alternate" deals one to each in turn.
        max_coups: The maximum number of coups before a reshuffle, or None. 1 models a continuous shuffling machine.
        variant: "standard", or a no-commission game. Under "ez" (EZ Baccarat), a banker win with a three-card 7 pushes.
            Under "half_on_six" or "super6" (Super 6), a banker win with 6 pays half.
        commission: The share of a banker bet's winnings that the house keeps, in the standard variant.
        tie_pays: The odds to 1 on the tie bet.
        shuffle: A casino's own `shuffles.Procedure`, or None for a perfectly random shuffle of every shoe.

    Raises:
        TypeError, ValueError: If an argument is invalid, or a shoe could run out of cards or give no coup.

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
    shuffle: _ProcedureOrNone = None

    def __post_init__(self) -> None:
        set_fields(
            self,
            decks=whole_number("decks", self.decks, 1, 12),
            cut_card=_checked_cut_card(self.cut_card),
            last_coup=one_of("last_coup", self.last_coup, MIN_CUT_CARD),
            burn=_checked_burn(self.burn),
            deal=one_of("deal", self.deal, DEALS),
            max_coups=None if self.max_coups is None else whole_number("max_coups", self.max_coups, 1, 2**63 - 1),
            variant=_checked_variant(self.variant),
            commission=_checked_commission(self.commission),
            tie_pays=_checked_tie_pays(self.tie_pays),
        )
        _check_room_for_the_last_coup(self)
        _check_room_for_the_first_coup(self)
        _check_shuffle(self.shuffle, self.decks)
        if self.variant != "standard" and self.commission not in (0, Rules.commission):
            _warn_at_the_users_line(f'commission={self.commission} is ignored, since variant="{self.variant}" has none')

    def __repr__(self) -> str:
        arguments = [f"{name}={getattr(self, name)!r}" for name in as_fields(self)]
        return f"{type(self).__name__}({', '.join(arguments)})"

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Rules":
        """The preset rules called `name`: "spain", "las_vegas", "macau" or "online".

        Keyword arguments in `changes` replace the preset's fields.

        Raises:
            TypeError, ValueError: If there is no such preset, or `Rules` refuses a change.

        >>> import puntobanco as pb
        >>> rules = pb.Rules.preset("las_vegas", decks=6)
        >>> rules.decks, rules.cut_card, rules.last_coup
        (6, 14, 'one_more')
        """
        fields = PRESETS[one_of("preset", name, PRESETS)] | changes
        return cls(**fields)


RulesLike: TypeAlias = Rules | str | None


def _warn_at_the_users_line(message: str) -> None:
    """Warns at the line that made the rules.

    If that line is in this package, it only copies or loads rules that were warned of when the user first made them.
    """
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__") in (__name__, "dataclasses", "copy"):
        frame = frame.f_back
        level += 1
    if frame is None:
        return
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    if package != "puntobanco":
        warnings.warn(message, stacklevel=level)


def _checked_cut_card(value: object) -> int | tuple[int, int]:
    return number_or_range("cut_card", value, "a number of cards", 0, MAX_CARDS)


def _checked_burn(value: object) -> int | str:
    if not isinstance(value, str):
        return whole_number("burn", value, 0, MAX_CARDS)
    if value != "first_card":
        raise wrong_value("burn", f"must be 'first_card' or a number of cards, not {shown(value)}")
    return "first_card"


def _checked_variant(variant: object) -> str:
    """Casinos know "half_on_six" as Super 6."""
    if isinstance(variant, str) and variant.lower() in ("super6", "super 6", "super_6"):
        return "half_on_six"
    return one_of("variant", variant, VARIANTS)


def _checked_commission(value: object) -> float:
    share = exact_number("commission", value)
    if not 0 <= share < 1:
        raise wrong_value("commission", f"must be at least 0 and below 1 (0.05 is 5%), not {shown(value)}")
    return float(share)


def _checked_tie_pays(value: object) -> float:
    odds = exact_number("tie_pays", value)
    if not 0 < odds <= MAX_PAYOUT:
        raise wrong_value("tie_pays", f"must be odds above 0 and at most 10**12, such as 8, not {shown(value)}")
    return int(odds) if odds.denominator == 1 else float(odds)


def _check_room_for_the_last_coup(rules: Rules) -> None:
    fewest_behind, _ = cut_range(rules)
    needed = MIN_CUT_CARD[rules.last_coup]
    if fewest_behind >= needed:
        return
    finish_would_fit = fewest_behind >= MIN_CUT_CARD["finish"]
    raise BadValueError(
        f'cut_card={rules.cut_card} leaves too few cards for last_coup="{rules.last_coup}": the last coup may '
        f"need {needed}",
        argument="cut_card",
        remedy='Raise cut_card or use "finish".' if finish_would_fit else "Raise cut_card.",
    )


def _check_room_for_the_first_coup(rules: Rules) -> None:
    _, most_behind = cut_range(rules)
    longest_burn = rules.burn if isinstance(rules.burn, int) else _LONGEST_TURNED_BURN
    cards = 52 * rules.decks
    in_front = cards - longest_burn - most_behind
    needed_in_front = 1 if rules.last_coup == "stop" else 0  # Under "stop", no coup starts with the cut card.
    if in_front < needed_in_front:
        raise BadValueError(
            f"cut_card={rules.cut_card} and burn={rules.burn!r} can leave no coup in a shoe of {cards} "
            f"cards, since the burn may take {longest_burn}",
            remedy="Lower cut_card or burn, or raise decks.",
        )


def _check_shuffle(value: object, decks: int) -> None:
    if value is None:
        return
    from .procedure import Procedure
    from .steps import Step, check_pack

    if isinstance(value, Procedure):
        check_pack(value.steps, 52 * decks)
        return
    complaint = f"must be a puntobanco.shuffles.Procedure or None, not {shown(value)}"
    if isinstance(value, Step | list | tuple):
        raise wrong_type("shuffle", complaint, "Put the steps in one: Procedure([...]).")
    raise wrong_type("shuffle", f"{complaint}.")


def as_rules(rules: object) -> Rules:
    """The argument `rules`, which may also be a preset's name or None."""
    if isinstance(rules, Rules):
        return rules
    if rules is None:
        return _PRESET_RULES["spain"]
    if not isinstance(rules, str):
        raise wrong_type("rules", f"must be a Rules, a preset's name or None, not {shown(rules)}")
    return _PRESET_RULES[one_of("rules", rules, PRESETS)]


def cut_range(rules: Rules) -> tuple[int, int]:
    """The fewest cards behind the cut card, and the most."""
    return rules.cut_card if isinstance(rules.cut_card, tuple) else (rules.cut_card, rules.cut_card)


def most_coups(rules: Rules) -> int:
    """No shoe has more coups than this."""
    fewest_behind, _ = cut_range(rules)
    in_front = 52 * rules.decks - fewest_behind
    # A coup takes at least four cards. The cut card comes out in one more coup, and another may follow that.
    return min(rules.max_coups or MAX_COUPS, in_front // 4 + 2)


def hand_places(rules: Rules, player_drew: bool, banker_drew: bool) -> tuple[list[int], list[int]]:
    """Where the player's cards and the banker's come in a coup's dealing order, from 0."""
    player, banker = ([0, 2], [1, 3]) if rules.deal == "alternate" else ([0, 1], [2, 3])
    if player_drew:
        player.append(4)
    if banker_drew:
        banker.append(5 if player_drew else 4)
    return player, banker


def chain_length(rules: Rules) -> int:
    """The shoes from one change of cards to the next. Shoe n is in chain n // this, and chains are independent."""
    return rules.shuffle.change_every if rules.shuffle else 1


def shoes_are_independent(rules: Rules) -> bool:
    """Whether every shoe is in uniform order and owes nothing to the last, just as with no procedure."""
    procedure = rules.shuffle
    if procedure is None:
        return True
    from .steps import Wash

    return Wash() in procedure.steps or (procedure.start == "washed" and procedure.change_every == 1)


def each_shoe_is_uniform(rules: Rules) -> bool:
    """Whether every shoe, taken alone, is in uniform order. It may still repeat stretches of the last.

    No step looks at a card, so washed cards stay uniform unless the way that they are picked up depends on the play.
    """
    if rules.shuffle is None or shoes_are_independent(rules):
        return True
    return rules.shuffle.start == "washed" and rules.shuffle.pickup == "dealt"


def require_uniform_shoes(rules: Rules, question: str, way_out: str | Message) -> None:
    """Guards a figure about one coup, which holds only if the unseen cards are in uniform order.

    Args:
        question: The subject of the error's first sentence, such as "A par sheet".
        way_out: A sentence that says what to use instead.
    """
    if not each_shoe_is_uniform(rules):
        raise _rests_on_a_perfect_shuffle(question, "can change the odds", way_out)


def require_independent_shoes(rules: Rules, question: str, way_out: str | Message) -> None:
    """As `require_uniform_shoes`, for a figure about many coups together, such as a band or a chance of ruin."""
    require_uniform_shoes(rules, question, way_out)
    if not shoes_are_independent(rules):
        raise _rests_on_a_perfect_shuffle(question, "can repeat one shoe's results in the next", way_out)


def _rests_on_a_perfect_shuffle(question: str, flaw: str, way_out: str | Message) -> BadValueError:
    return BadValueError(
        f"{question} rests on a perfect shuffle, and the procedure in these rules {flaw}",
        argument="rules",
        remedy=Message(way_out, " For a perfect shuffle's figures, give rules with shuffle=None."),
    )


def as_fields(rules: Rules) -> dict[str, Any]:
    """Plain data for storing. A field that is newer than version 1 is left out while it has its default."""
    stored = {}
    for field in dataclasses.fields(rules):
        value = getattr(rules, field.name)
        if field.name in _FIRST_FIELDS or value != field.default:
            stored[field.name] = value
    if rules.shuffle:
        from .procedure import procedure_as_data

        stored["shuffle"] = procedure_as_data(rules.shuffle)
    return stored


def from_fields(stored: dict[str, Any]) -> Rules:
    """Undoes `as_fields`. Whatever is wrong with the data is a ValueError, since the fault is in a file."""
    missing = _FIRST_FIELDS - stored.keys()
    unknown = stored.keys() - set(_FIELD_NAMES)
    if missing or unknown:
        raise BadValueError(f"its rules have missing or unknown fields: {shown(sorted(missing | unknown))}")
    try:
        if stored.get("shuffle") is not None:
            from .procedure import procedure_from_data

            stored = stored | {"shuffle": procedure_from_data(stored["shuffle"])}
        return Rules(**stored)
    except TypeError as error:
        raise BadValueError(str(error)) from None


def nearest_preset(rules: Rules) -> str:
    """The name of the preset from which the rules differ in the fewest fields."""
    return min(PRESETS, key=lambda name: len(differing_fields(rules, _PRESET_RULES[name])))


def describe(rules: Rules) -> str:
    """The rules in a few words: the nearest preset, and how these differ from it."""
    nearest = nearest_preset(rules)
    changes = [_field_as_text(rules, name) for name in differing_fields(rules, _PRESET_RULES[nearest])]
    return f"{nearest} with {', '.join(changes)}" if changes else nearest


def differing_fields(rules: Rules, other: Rules) -> list[str]:
    """The names of the fields in which two sets of rules differ."""
    return [name for name in _FIELD_NAMES if getattr(rules, name) != getattr(other, name)]


def _field_as_text(rules: Rules, name: str) -> str:
    text = f"{name}={getattr(rules, name)!r}"
    if name == "commission" and rules.commission and rules.variant != "standard":
        return f"{text} (not taken)"  # Otherwise the figures would pass for those of a game that takes it.
    return text


_FIELD_NAMES = tuple(field.name for field in dataclasses.fields(Rules))
_PRESET_RULES = {name: Rules.preset(name) for name in PRESETS}
