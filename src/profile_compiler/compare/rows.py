"""Each parameter, or each leaf of a map, across the columns."""

from collections.abc import Sequence
from typing import NamedTuple

from profile_compiler.compare.columns import Column
from profile_compiler.compile.model import ParamPath
from profile_compiler.explain import Given, in_schema_order


class Cell(NamedTuple):
    # None where the run has no such value.
    given: Given | None
    # From the first column.
    differs: bool


class Row(NamedTuple):
    path: ParamPath
    cells: list[Cell]
    # Its values are the keys of a map, which come in different orders.
    is_key_order: bool = False

    @property
    def differs(self) -> bool:
        return any(cell.differs for cell in self.cells)


def rows_of(columns: Sequence[Column]) -> list[Row]:
    """The differences first; each part in the schema's order."""
    paths = list(dict.fromkeys(path for column in columns for path in column.values))
    schema = columns[0].agent.schema if columns else None
    rows = [_row(path, columns) for path in in_schema_order(paths, schema)] if schema else []
    maps = dict.fromkeys(path[:end] for path in paths for end in range(1, len(path)))
    rows += (row for row in (_order_row(path, columns) for path in maps) if row.differs)
    return sorted(rows, key=lambda row: not row.differs)


def _row(path: ParamPath, columns: Sequence[Column]) -> Row:
    first = columns[0].identity(path)
    return Row(path, [Cell(each.values.get(path), each.identity(path) != first) for each in columns])


def _order_row(path: ParamPath, columns: Sequence[Column]) -> Row:
    orders = [each.key_order(path) for each in columns]
    cells = [Cell(Given(path, keys, None, False, []), _are_reordered(orders[0], keys)) for keys in orders]
    return Row(path, cells, is_key_order=True)


def _are_reordered(first: list[str], other: list[str]) -> bool:
    """A key that only one has is a row of its own."""
    common = set(first).intersection(other)
    return [key for key in first if key in common] != [key for key in other if key in common]
