"""The commands `simulate`, `odds`, `count`, `perfect-play`, `par-sheet` and `known-cards`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._game.cards import RANK_NAMES
from .._game.outcomes import WINNER_NAMES
from .._game.rules import each_shoe_is_uniform
from .._odds.bet import UNLISTED
from .._odds.catalogue import CATALOGUE
from .._odds.distribution import Distribution
from .._odds.exact import law_off_the_top, paytable_grid, paytable_of
from .._odds.par import Par
from .._odds.par_workbook import check_can_write
from .._support.arguments import exact_number
from .._support.display import Grid, printable
from .._support.estimate import percent
from .options import BET_FORMS, AsJson, Checkpoint, OneBet, RuleOptions, RunOptions, Shoes, bet_of, numbers, numeric
from .output import print_json, study_fields


def simulate(
    game: RuleOptions,
    run: RunOptions,
    shoes: Shoes = 10**7,
    bet: Annotated[list[str] | None, Option(help="A bet to price, beside its exact edge. May be repeated.")] = None,
    checkpoint: Checkpoint = None,
    precision: Annotated[
        Any, numeric("Stop before --shoes once the banker's edge has this standard error, such as 1e-4.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play shoes, and estimate each bet's house edge."""
    rules, bets = game.rules(), [bet_of(text) for text in bet or []]
    shown = dict.fromkeys([*map(bet_of, WINNER_NAMES), *bets])
    if twice := [name for name, times in Counter(each.name for each in shown).items() if times > 1]:
        raise ValueError(f"two different bets are called {twice[0]!r}. Give each its own name.")
    result = run.call(pb.simulate, shoes, rules, bets=bets, checkpoint=checkpoint, precision=precision)
    if not bets and not as_json:
        print(result)
        return

    has_exact_odds, figures = each_shoe_is_uniform(rules), dict[str, tuple[Any, ...]]()
    for each in shown:
        # The long sum is for the command `odds`. A name finds such a bet without sampling its payoff again.
        key = each.name if each.sees in UNLISTED else each
        found = law_off_the_top(each, rules) if has_exact_odds and each.sees not in UNLISTED else None
        exact = (float(found.chance), float(-found.mean)) if found else (None, None)
        figures[each.name] = (result.probability(key), result.house_edge(key), *exact)
    if as_json:
        keys = ("probability", "house_edge", "exact_probability", "exact_house_edge")
        estimates = {name: dict(zip(keys, row, strict=True)) for name, row in figures.items()}
        print_json("result", json.loads(result.to_json()) | {"estimates": estimates})
        return
    if has_exact_odds:
        header = ["Bet", "Probability", "Exact", "House edge", "Exact"]
        rows = [
            [name, percent(chance), _exactly(exact_chance), percent(edge), _exactly(exact_edge)]
            for name, (chance, edge, exact_chance, exact_edge) in figures.items()
        ]
    else:
        header = ["Bet", "Probability", "House edge"]
        rows = [[name, percent(chance), percent(edge)] for name, (chance, edge, *_) in figures.items()]
    print(Grid(result._caption(), header, rows).text())


def _exactly(share: float | None) -> str:
    return "-" if share is None else f"{share:.4%}"


def odds(
    game: RuleOptions,
    bet: Annotated[str | None, Argument(help="One bet, for its paytable. By default, the whole catalogue.")] = None,
    removed: Annotated[str | None, Option(help='The cards that have gone, such as "5 5 K".')] = None,
    remaining: Annotated[str | None, Option(help="The cards that are left.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out exact odds, for a full shoe or what is left of one."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "deal", "max_coups")
    exact = pb.exact(game.rules(), removed=removed, remaining=remaining)
    shoe = {"rules": exact.rules, "counts": exact.counts}
    if bet is None:
        unknown = [name for name, listed in CATALOGUE.items() if listed.sees == "opening" and exact._cards is None]
        priced = [name for name in CATALOGUE if name not in unknown]
        if as_json:
            figures = {name: _figures(exact._distribution(name)) for name in priced}
            print_json("odds", shoe | {"bets": figures, "needs_suits": unknown})
            return
        print(exact._grid(priced).text())
        for name in unknown:
            print(f"\n{printable(name)} is left out: it needs suits, and some cards were named without one.")
        return

    found = exact._distribution(chosen := bet_of(bet))
    effects = exact.effects_of_removal(chosen) if sum(exact.counts) > 6 else ()
    if as_json:
        paytable = [{name: float(value) for name, value in row._asdict().items()} for row in paytable_of(found)]
        print_json(
            "paytable",
            shoe | {"bet": chosen.name, **_figures(found), "paytable": paytable, "effects_of_removal": effects},
        )
        return
    print(exact._grid_of([(chosen.name, found)]).text(), paytable_grid(found).text(), sep="\n\n")
    if effects:
        rows = [
            [rank, f"{effect:+.5%}" if left else "-"]
            for rank, effect, left in zip(RANK_NAMES, effects, exact.counts, strict=True)
        ]
        print("", Grid([], ["Card", "Effect of removal"], rows).text(), sep="\n")


def _figures(found: Distribution) -> dict[str, object]:
    chance, edge = found.chance, -found.mean
    fractions = {"probability_fraction": str(chance), "house_edge_fraction": str(edge)}
    return {"probability": float(chance), "house_edge": float(edge), "std": found.std, **fractions}


def count(
    game: RuleOptions,
    run: RunOptions,
    bet: OneBet,
    tags: Annotated[
        Any,
        Option(
            parser=numbers, metavar="TAGS", help="10 or 13 tags, such as 0,0,0,-1,-1,-1,-1,2,2,0. By default, the best."
        ),
    ] = None,
    level: Annotated[Any, numeric("The largest tag, if --tags are left to be worked out; 2 by default.")] = None,
    trigger: Annotated[Any, numeric("The true count to bet from. By default, the best.")] = None,
    running_count: Annotated[Any, numeric("The running count to bet from, for an unbalanced count.")] = None,
    shoes: Shoes = 10**7,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Count cards against a bet."""
    if trigger is not None and running_count is not None:
        raise ValueError("give --trigger or --running-count, not both")
    if tags is not None and level is not None:
        raise ValueError("--level works out the tags, so give --tags or --level, not both")
    exact_number("the trigger", trigger or running_count or 0)
    rules, counted = game.rules(), bet_of(bet)
    tags = pb.best_tags(counted, 2 if level is None else level, rules) if tags is None else tags
    study = run.call(pb.count, counted, tags, shoes, rules, checkpoint=checkpoint)
    chosen = trigger is not None or running_count is not None
    if as_json:
        best = study._winning_trigger  # None if no count wins, or if none can be chosen
        play = study.at(trigger if chosen else study.best_trigger, running_count=running_count)
        fields = {"bet": study.bet, "tags": study.tags, "shoes": study.shoes}
        triggers = {"trigger": trigger if chosen else best, "running_count": running_count, "best_trigger": best}
        table = {"by_true_count": study.by_true_count()}
        print_json("count", study_fields(study) | fields | triggers | vars(play) | table)
    elif chosen:
        play = study.at(trigger, running_count=running_count)
        when = f"a running count of {running_count:+}" if trigger is None else f"a true count of {trigger:+}"
        print(play._grid()._replace(caption=[*study._caption(), f"Betting from {when}."]).text())
    else:
        print(study)


def perfect_play(
    game: RuleOptions,
    run: RunOptions,
    bet: OneBet,
    shoes: Shoes = 10**5,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Bet whenever the unseen cards favour a bet."""
    chosen, rules = bet_of(bet), game.rules()
    study = run.call(pb.perfect_play, chosen, shoes, rules, checkpoint=checkpoint)
    if as_json:
        saved = json.loads(study.to_json())  # which has this format's name
        print_json("perfect-play", saved | study_fields(study) | vars(study.at()))
    else:
        print(study)


def par_sheet(
    game: RuleOptions,
    bets: Annotated[list[str], Argument(help=f"The bets: {BET_FORMS}.")],
    out: Annotated[Path | None, Option(help="The .xlsx workbook to write. By default, the sheet is printed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write the par sheet of some bets."""
    if out:
        check_can_write(out)
    sheet = pb.par_sheet([bet_of(bet) for bet in bets], game.rules())
    if out:
        sheet.save(out)
    if as_json:
        print_json("par-sheet", {"rules": sheet._rules, "bets": [_fields(page) for page in sheet._pages]})
    else:
        print(f"Wrote {str(out)!r}." if out else sheet)


def _fields(page: Par) -> dict[str, object]:
    """Counts are text, since JavaScript would round them."""
    events = [
        {"label": row.label, "combinations": str(row.combinations)}
        | {name: float(getattr(row, name)) for name in ("payout", "probability", "expected_return")}
        for row in page.events
    ]
    figures = {name: float(getattr(page, name)) for name in ("stake", "hit_frequency", "return_to_player")}
    edge = {"house_edge": float(-page.mean), "house_edge_fraction": str(-page.mean), "std": page.sd}
    top = {"top_prize": page.top.label, "break_even": float(page.break_even)}
    bands = [{"coups": coups, "low": low, "high": high} for coups, (low, high) in page.bands.items()]
    return {"name": page.name, "events": events, **figures, **edge, **top, "bands": bands}


def known_cards(
    game: RuleOptions,
    cards: Annotated[
        Any, Option(parser=numbers, metavar="PLACES", help="The places in the deal that are known, such as 1,2,3,4.")
    ] = "1",
    group: Annotated[
        list[str] | None,
        Option("--group", help='Cards that look alike, such as "6 7 8 9". May be repeated.'),
    ] = None,
    bet: Annotated[
        list[str] | None, Option(help="A bet on offer. May be repeated. By default, player, banker and tie.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Work out what a glimpse of the next cards is worth."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "max_coups")
    offered = [bet_of(text) for text in bet or WINNER_NAMES]
    known = pb.known_cards(cards, group or None, offered, game.rules())
    if not as_json:
        print(known)
        return
    figures = {"edge": known.edge, "frequency": known.frequency}
    print_json(
        "known-cards",
        {"rules": known._rules, "cards": known._cards, "bets": [each.name for each in offered]}
        | {name: float(value) for name, value in figures.items()}
        | {f"{name}_fraction": str(value) for name, value in figures.items()}
        | {"table": known.table},
    )
