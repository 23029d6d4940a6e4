"""A table that is searched, sorted and downloaded."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

# What a spreadsheet would run as a formula. Some trim a cell first, and some take the wide forms.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f]*[-=+@\uff0d\uff1d\uff0b\uff20]")


@dataclass(frozen=True, slots=True)
class Column:
    # Names it in an address, and heads it in a download.
    key: str
    title: str
    # From a row: what is downloaded, which may be None; and what is shown.
    value: Callable[[Any], Any]
    text: Callable[[Any], str]
    is_number: bool = False
    # A heading that it shares with its neighbours.
    group: str = ""
    link: Callable[[Any], str | None] = lambda _: None


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: list[Column]
    rows: Sequence[Any]

    def searched(self, query: str) -> Self:
        """The rows that have every word."""
        wanted, named = query.casefold().split(), [each for each in self.columns if not each.is_number]
        if not wanted:
            return self
        texts = (
            " ".join(f"{c.value(row) or ''} {c.text(row)}" for c in named).casefold() for row in self.rows
        )
        rows = zip(self.rows, texts, strict=True)
        return replace(self, rows=[row for row, text in rows if all(word in text for word in wanted)])

    def sorted_by(self, key: str, *, is_falling: bool) -> Self:
        """A row without the value comes last either way."""
        column = next((each for each in self.columns if each.key == key), None)
        if column is None:
            return self
        having = [row for row in self.rows if column.value(row) is not None]
        having.sort(
            key=column.value if column.is_number else lambda row: column.text(row).casefold(),
            reverse=is_falling,
        )
        return replace(self, rows=having + [row for row in self.rows if column.value(row) is None])

    def as_csv(self) -> bytes:
        """With a byte order mark, without which Excel guesses the encoding."""
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_inert(column.key) for column in self.columns)
        writer.writerows([_inert(column.value(row)) for column in self.columns] for row in self.rows)
        return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
