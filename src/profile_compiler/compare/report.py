"""What `compare` prints."""

from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Any

from profile_compiler.compare.columns import Column
from profile_compiler.compare.rows import Cell, Row
from profile_compiler.diagnostics import counted, shortened
from profile_compiler.explain import shown, where_as_json
from profile_compiler.project.project import Project
from profile_compiler.report.terminal import table

_WIDEST = 40


def paragraphs(columns: Sequence[Column], rows: Sequence[Row]) -> Iterator[str]:
    """One table, so that the columns line up."""
    different, same = [row for row in rows if row.differs], [row for row in rows if not row.differs]
    lines = [*_about(columns), *_part("DIFFERENT", different), *_part("SAME", same)]
    width = len(columns) + 1
    yield table((), [[*line, *[""] * (width - len(line))] for line in lines])
    verb = "differs" if len(different) == 1 else "differ"
    yield f"{len(different):,} of {counted(len(rows), 'value')} {verb}."


def _about(columns: Sequence[Column]) -> Iterator[list[str]]:
    records = [column.run.record for column in columns]
    facts: dict[str, Sequence[str | None]] = {
        "profile": [_title(column) for column in columns],
        "company": [column.company for column in columns],
        "environment": [column.env for column in columns],
        "overlays": [", ".join(record["overlays"]) for record in records],
        "experiments": [", ".join(map(": ".join, record["experiments"].items())) for record in records],
    }
    return ([name, *(each or "-" for each in values)] for name, values in facts.items() if any(values))


def _title(column: Column) -> str:
    if column.profile is None:
        return "(none)"
    return column.profile.slug if column.is_served else f"{column.profile.slug} (not served)"


def _part(title: str, rows: list[Row]) -> Iterator[list[str]]:
    yield from ([], [title]) if rows else ()
    yield from ([_label(row), *_texts(row)] for row in rows)


def _label(row: Row) -> str:
    return ".".join(row.path) + (" (order of keys)" if row.is_key_order else "")


def _texts(row: Row) -> list[str]:
    """Long texts are cut to where they begin to differ."""
    texts = [_text(cell) for cell in row.cells]
    long = {text for text in texts if len(text) > _WIDEST}
    alike = len(commonprefix(list(long))) if len(long) > 1 else 0
    if alike > _WIDEST // 2:
        texts = [f"…{text[alike - 10 :]}" if text in long else text for text in texts]
    return [shortened(text, _WIDEST) for text in texts]


def _text(cell: Cell) -> str:
    if cell.given is None:
        return "-"
    if cell.given.is_secret:
        return "<another secret>" if cell.differs else "<secret>"
    return shown(cell.given.value, whole=True)


def as_json(project: Project, columns: Sequence[Column], rows: Sequence[Row]) -> dict[str, Any]:
    return {
        "columns": list(map(_column_json, columns)),
        "rows": [
            {
                "path": ".".join(row.path),
                "differs": row.differs,
                "key_order": row.is_key_order,
                "cells": [_cell_json(project, cell) for cell in row.cells],
            }
            for row in rows
        ],
    }


def _column_json(column: Column) -> dict[str, Any]:
    record = column.run.record
    who = {"profile": column.profile and column.profile.slug, "company": column.company, "env": column.env}
    return who | {"served": column.is_served} | {key: record[key] for key in ("overlays", "experiments")}


def _cell_json(project: Project, cell: Cell) -> dict[str, Any] | None:
    if (given := cell.given) is None:
        return None
    what = {"secret": True} if given.is_secret else {"value": given.value}
    place = given.origins[-1].place if given.origins else None
    return what | {"differs": cell.differs} | where_as_json(project, place)
