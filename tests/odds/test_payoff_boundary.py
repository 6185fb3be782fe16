"""No source outside `_odds` asks what a bet sees. It asks the `Payoff`, so a new kind of bet stays in one place."""

import ast
from pathlib import Path

import puntobanco as pb

PACKAGE = Path(pb.__file__).parent
FORBIDDEN = {"sees", "domain", "LISTED", "UNLISTED", "ListedPayoff", "CalledPayoff", "_in_catalogue"}


def forbidden_names(source):
    """Those that it reads as attributes, names or imports, or by `getattr`."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr=name) | ast.alias(name=name):
                found.add(name)
            case ast.Name(id="LISTED" | "UNLISTED" as name):
                found.add(name)
            case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=name), *_]):
                found.add(name)
    return found & FORBIDDEN


def test_each_way_of_asking_is_noticed():
    source = "from x import UNLISTED\nif bet.sees in LISTED: getattr(form, 'domain')"
    assert forbidden_names(source) == {"UNLISTED", "sees", "LISTED", "domain"}
    assert forbidden_names("Bet('mine', pays, sees='ranks')  # bet.sees") == set()


def test_no_source_outside_odds_asks_what_a_bet_sees():
    sources = {path.relative_to(PACKAGE): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    outside = {path: source for path, source in sources.items() if path.parts[0] != "_odds"}
    assert len(outside) > 100
    found = {str(path): forbidden_names(source) for path, source in outside.items()}
    assert {path: names for path, names in found.items() if names} == {}
