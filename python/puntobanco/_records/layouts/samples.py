"""A column as the first rows of a file show it, from which its role is judged."""

from collections.abc import Callable, Sequence

from puntobanco._records.rows import Row

CELLS_JUDGED = 200


class SampledColumn:
    def __init__(self, index: int, name: str) -> None:
        self.index = index
        self.name = name
        self.cells: list[str] = []  # those of its first cells that are not blank

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether more than half of its first cells pass the test."""
        judged = self.cells[:CELLS_JUDGED]
        passed = sum(1 for cell in judged if test(cell))
        return 2 * passed > len(judged)

    def is_equivalent_to(self, other: "SampledColumn") -> bool:
        """Whether the two columns' values correspond one to one, as a patron's number and name do."""
        if len(self.cells) != len(other.cells):
            return False
        pairs = set(zip(self.cells, other.cells, strict=True))
        return len(pairs) == len(set(self.cells)) == len(set(other.cells))


def sample_columns(names: Sequence[str], rows: Sequence[Row]) -> list[SampledColumn]:
    """A column for each name of the header, with its cells from these rows."""
    columns = [SampledColumn(index, name) for index, name in enumerate(names)]
    for _, cells in rows:
        for column, cell in zip(columns, cells, strict=False):
            if cell.strip():
                column.cells.append(cell)
    return columns


def names_of(columns: Sequence[SampledColumn]) -> list[str]:
    return [column.name for column in columns]
