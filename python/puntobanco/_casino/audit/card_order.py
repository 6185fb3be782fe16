"""Which tests of the order of the cards the records can bear: against the shoe before, and against a new pack."""

from puntobanco._records.history import Records

from .card_sequences import MIN_CARDS, CardSequences
from .checks import NO_CARDS, Check, Untested
from .factory_order import factory_order_test
from .neighbours import neighbours_test
from .runs import shared_runs_test

_AGAINST_THE_SHOE_BEFORE = ("shared runs", "neighbours")
_ALL_TESTS = (*_AGAINST_THE_SHOE_BEFORE, "factory order")
# Leaving out the ties adds up to about 0.1% to a count of neighbours. This share is allowed for.
_ALLOWANCE_WITHOUT_TIES = 0.003


def card_order_tests(records: Records, unsorted: Records | None = None, lacks_ties: bool = False) -> list[Check]:
    """If each hand's first two cards are written sorted, `unsorted` has the same records with those in random order.

    Runs are then sought in the cards as written, and allow for being likelier. Neighbours are counted in `unsorted`.
    """
    if records.coups is None:
        return [Untested(name, NO_CARDS) for name in _ALL_TESTS]
    as_written = CardSequences(records, openings_are_sorted=unsorted is not None)
    cards = as_written if unsorted is None else CardSequences(unsorted, openings_are_sorted=False)
    is_long_enough = cards.neighbours_counted > 0
    if not is_long_enough.any():
        return [Untested(name, f"no shoe has {MIN_CARDS} cards") for name in _ALL_TESTS]

    allowance = _ALLOWANCE_WITHOUT_TIES if lacks_ties else 0.0
    checks: list[Check]
    if (is_long_enough[1:] & is_long_enough[:-1]).any():
        checks = [shared_runs_test(as_written), neighbours_test(cards, allowance)]
    else:
        reason = f"no two shoes in a row have {MIN_CARDS} cards" if len(records) > 1 else "there is only one shoe"
        checks = [Untested(name, reason) for name in _AGAINST_THE_SHOE_BEFORE]
    return [*checks, factory_order_test(as_written, cards, allowance)]
