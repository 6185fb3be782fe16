"""`winnings` and `ruin`: what a run of flat bets can come to, without simulating."""

from puntobanco._game.rules import Rules, RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.exact import exact_under
from puntobanco._odds.laws import distribution
from puntobanco._odds.laws.ruin import chance_of_ruin
from puntobanco._odds.laws.walk import TooLargeError
from puntobanco._odds.payoff import payoff_of
from puntobanco._support.arguments import Number, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words, money
from puntobanco._support.text import counted

from .win_distribution import Distribution

MAX_COUPS = 10**9
MAX_PAYOUTS = 10_000
_MAX_STAKES = 10**18  # in a bankroll or a target


def winnings(bet: BetLike, coups: int, stake: Number = 1, rules: RulesLike = None) -> Distribution:
    """Calculates the probability distribution of the net win from flat betting, with no simulation.

    The coups (rounds) are treated as independent, each from a full shoe.

    Args:
        bet: Any bet with exact odds, or its name. The parts of a sum of bets are placed on the same coups.
        coups: The number of coups, including those that push. The maximum is 10**9.
        stake: The amount that is bet on each coup. The answers are in the same currency.
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.

    Returns:
        A `Distribution`, which gives the expected value, the quantiles and the probability of any win or loss.

    Raises:
        ValueError: If the bet has no exact odds or more than 10,000 different payouts, or the rules' shuffle procedure
            could change the answer.

    >>> import puntobanco as pb
    >>> win = pb.winnings("banker", coups=6000, stake=50_000)
    >>> win.quantile(0.99)
    5180000.0
    """
    bet = as_bet(bet)
    rules = as_rules(rules)
    coups = whole_number("coups", coups, 0, MAX_COUPS)
    exact_stake = money("stake", stake)
    one_coup = _payouts_of_one_coup(bet, rules, "The distribution of winnings")
    terms = f"{counted(coups, 'coup')} at {amount_words(float(exact_stake))} on {bet.name}"
    return Distribution(one_coup.repeated(coups).scaled(exact_stake), f"The net win from {terms}. {exact_under(rules)}")


def ruin(
    bet: BetLike,
    bankroll: Number,
    coups: int | None = None,
    target: Number | None = None,
    stake: Number = 1,
    rules: RulesLike = None,
) -> float:
    """Calculates the risk of ruin from flat betting, with no simulation.

    The bettor is ruined as soon as the bankroll cannot cover the bet's maximum loss on one coup (round). The coups are
    treated as independent, each from a full shoe. For the house's risk, give `-1 * bet`.

    Args:
        bet: Any bet with exact odds, or its name.
        bankroll: The starting bankroll. If it cannot cover the first coup, the risk is 1.
        coups: The maximum number of coups, up to 10**9, or None for no time limit. Ruin on the last coup counts.
        target: A win goal: the bettor leaves when the bankroll reaches this amount. None sets no goal.
        stake: The amount that is bet on each coup, in the same currency as the bankroll.
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.

    Returns:
        The probability of ruin, as a float.

    Raises:
        ValueError: If the target is not above the bankroll, the bet has no exact odds, the problem is too large to
            solve, or the rules' shuffle procedure could change the answer.

    >>> import puntobanco as pb
    >>> round(pb.ruin("player", bankroll=20, coups=250, target=30), 6)
    0.228495
    """
    bet = as_bet(bet)
    rules = as_rules(rules)
    exact_bankroll = money("bankroll", bankroll, allow_zero=True)
    exact_stake = money("stake", stake)
    most_coups = None if coups is None else whole_number("coups", coups, 0, MAX_COUPS)
    bankroll_in_stakes = exact_bankroll / exact_stake
    target_in_stakes = None if target is None else money("target", target) / exact_stake
    if target_in_stakes is not None and target_in_stakes <= bankroll_in_stakes:
        raise BadValueError(
            f"target is the bankroll at which to leave, so it must be above bankroll={shown(bankroll)}, "
            f"not {shown(target)}",
            argument="target",
        )
    if (target_in_stakes or bankroll_in_stakes) > _MAX_STAKES:
        raise BadValueError(
            f"stake={shown(stake)} is too small: the bankroll and the target may be up to 10**18 stakes",
            argument="stake",
        )
    one_coup = _payouts_of_one_coup(bet, rules, "The risk of ruin")
    try:
        return chance_of_ruin(one_coup, bankroll_in_stakes, most_coups, target_in_stakes)
    except TooLargeError as error:
        raise BadValueError(
            f"this risk of ruin on {bet.name!r} is too large to solve: {error}",
            remedy="Fewer coups, a nearer target or rounder payouts make it smaller, "
            "and backtest estimates it at any size.",
        ) from None


def _payouts_of_one_coup(bet: Bet, rules: Rules, question: str) -> distribution.Distribution:
    """`question` names what was asked, for the error if the rules' shuffle could change the answer."""
    require_independent_shoes(rules, question, "Use backtest to simulate a flat bet on those shoes.")
    payouts = payoff_of(bet, rules).off_the_top
    if len(payouts.ways) > MAX_PAYOUTS:
        raise BadValueError(
            f"bet {bet.name!r} has {len(payouts.ways):,} different payouts, and the limit is {MAX_PAYOUTS:,}",
            argument="bet",
            remedy="Round them.",
        )
    return payouts
