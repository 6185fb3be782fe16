"""A search: some systems, each ready to be played, and the shoes on which they are all tried."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from puntobanco._betting.prepared import PreparedBacktest, without_recorded_cards
from puntobanco._betting.system import System, lineup_of
from puntobanco._betting.terms import Terms
from puntobanco._run.engines import Shoes
from puntobanco._run.options import Run
from puntobanco._support.text import printable


@dataclass(frozen=True)
class Search:
    """What `compare` was asked.

    Attributes:
        names, backtests: One for each system.
        seed: That from which the fair and the fresh shoes get theirs.
    """

    names: Sequence[str]
    backtests: Sequence[PreparedBacktest]
    terms: Terms
    run: Run
    seed: int

    @property
    def shoes(self) -> Shoes:
        return self.run.shoes

    def seed_for(self, purpose: str) -> int:
        """A seed whose shoes are unrelated to those of the search, and to those of any other purpose."""
        return seed_from(f"{purpose} {self.seed} {self.shoes.first}".encode())

    def later_run(self, shoes: Shoes, unit: str) -> Run:
        """A run of other shoes, with the same options. It does without the executor if that has been shut down."""
        executor = self.run.executor
        if executor is not None:
            try:
                executor.submit(int).result()
            except Exception:  # Each kind of executor refuses with a class of its own.
                executor = None
        return self.run._replace(shoes=shoes, executor=executor, unit=unit)


def prepare_search(systems: Mapping[str, System], terms: Terms, run: Run, seed: int) -> Search:
    backtests = []
    for name, system in systems.items():
        with naming_the_system(name):
            backtests.append(PreparedBacktest(system, lineup_of(system, terms, run.shoes.rules), run))
    if all(backtest.natively is not None for backtest in backtests):
        run = without_recorded_cards(run)
    return Search(list(systems), backtests, terms, run, seed)


def naming_the_system(name: str) -> AbstractContextManager[None]:
    """Adds a note to any error, to say which of the systems it came from."""
    return noting(f"in the system {printable(name)}")


@contextmanager
def noting(note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise


def seed_from(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8])
