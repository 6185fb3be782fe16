"""A procedure is answered as a perfect shuffle only where that cannot change the answer."""

import pytest

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco._game.rules import each_shoe_is_uniform, shoes_are_independent

RIFFLES = [sh.Riffle(2), sh.Cut()]


@pytest.mark.parametrize(
    "procedure, uniform, independent",
    [
        (None, True, True),
        (sh.Procedure([sh.Wash(), sh.Cut()], start="new", pickup="hands"), True, True),
        (sh.Procedure(RIFFLES, change_every=1), True, True),
        (sh.Procedure(RIFFLES), True, False),
        (sh.Procedure([sh.Slug(50)]), True, False),
        (sh.Procedure(RIFFLES, pickup="hands"), False, False),
        (sh.Procedure(RIFFLES, pickup="basket"), False, False),
        (sh.Procedure(RIFFLES, start="new", change_every=1), False, False),
        (sh.Procedure([sh.Zones(steps=[sh.Wash()])], start="new"), False, False),
    ],
)
def test_which_procedures_are_as_good_as_perfect(procedure, uniform, independent):
    rules = pb.Rules(shuffle=procedure)
    assert (each_shoe_is_uniform(rules), shoes_are_independent(rules)) == (uniform, independent)
