"""The base of every result: it gives a document, and the renderers do the rest."""

from abc import ABC, abstractmethod
from typing import Any

from .document import Document


class Documented(ABC):
    """A result that prints, shows in a notebook and becomes a data frame, all from its `_document()`.

    Each renderer is imported when it is first used, so that a program pays only for those that it needs.
    """

    __slots__ = ()

    @abstractmethod
    def _document(self) -> Document: ...

    def __str__(self) -> str:
        from .text import as_text

        return as_text(self._document())

    def _repr_html_(self) -> str:
        from .html import as_notebook_html

        return as_notebook_html(self._document())

    def to_pandas(self) -> Any:
        """The result's printed table, as a pandas DataFrame.

        A simulated figure has a second column for its standard error, whose name ends in `_se`.

        Raises:
            ImportError: If the `pandas` extra is not installed.

        >>> import puntobanco as pb
        >>> list(pb.simulate(1000, seed=1).to_pandas())
        ['bet', 'hits', 'probability', 'probability_se', 'house_edge', 'house_edge_se']
        """
        from .frame import as_frame

        return as_frame(self._document())


def document_of(result: Documented) -> Document:
    """For the commands, and for a result that shows another inside itself."""
    return result._document()
