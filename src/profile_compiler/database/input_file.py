"""The file of records, and diagnostics that point into it. None quotes a line: any may hold a secret."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, BinaryIO

from profile_compiler.database.json_columns import MAX_DEPTH, embedded
from profile_compiler.database.model import Fault
from profile_compiler.diagnostics import Diagnostic, InvalidSources, Place, Problem, Refusal, RequestError
from profile_compiler.report import wording
from profile_compiler.sources.strict_json import Offsets, Unreadable, loads
from profile_compiler.sources.text import decode

MAX_BYTES = 100 * 1024 * 1024
NOTHING_WRITTEN = "nothing was written"
_FOR_JSON_COLUMN = "JSON_F52E2B61-18A1-11d1-B105-00805F49916B"


class InputFile:
    def __init__(self, name: str, stream: BinaryIO) -> None:
        self.name = name
        content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise RequestError(f"{name} is larger than 100 MB; export it in parts")
        try:
            self._text = decode(name, content)
        except Refusal as refusal:
            raise _invalid(refusal.problem) from None

    def document(self) -> Any:
        try:
            document = loads(self._text, MAX_DEPTH)
            if (joined := _joined_pieces(document)) is not None:
                return self._inner_document(joined)
            return document
        except json.JSONDecodeError as error:
            raise _invalid(
                Place(self.name, at=(error.lineno, error.colno)).error(_cause(self._text, error))
            ) from None
        except Unreadable as fault:
            raise _invalid(Place(self.name).error("limit-exceeded.records", fault=fault.phrase)) from None

    def _inner_document(self, text: str) -> Any:
        """Its faults all point at the file's start, since its places are not the file's."""
        self._text = "[]"
        try:
            return embedded(text)
        except Unreadable as fault:
            raise _invalid(Place(self.name).error("json-syntax.for-json", fault=fault.phrase)) from None

    def diagnose(self, faults: Sequence[Fault]) -> list[Diagnostic]:
        offsets = Offsets(self._text)
        starts = list(accumulate((len(line) + 1 for line in self._text.split("\n")), initial=0))
        diagnostics = []
        for fault in dict.fromkeys(faults):
            problem, offset = fault.problem, offsets.of(fault.origin.path)
            line = bisect_right(starts, offset)
            at = line, offset - starts[line - 1] + 1
            hint = wording.hint(problem) if fault.has_hint else None
            diagnostics.append(Diagnostic(problem, fault.sentence, self.name, *at, hint))
        return sorted(diagnostics, key=lambda found: (found.line, found.column))


def _invalid(problem: Problem) -> InvalidSources:
    return InvalidSources([wording.unquoted(problem)], NOTHING_WRITTEN)


def _joined_pieces(document: Any) -> str | None:
    """SQL Server returns FOR JSON as rows of text in one column, and a tool may save those as JSON."""
    rows = document if isinstance(document, list) else []
    if rows and all(isinstance(row, dict) and isinstance(row.get(_FOR_JSON_COLUMN), str) for row in rows):
        return "".join(row[_FOR_JSON_COLUMN] for row in rows)
    return None


def _cause(text: str, error: json.JSONDecodeError) -> str:
    here, before = text[error.pos : error.pos + 1], text[: error.pos].rstrip()[-1:]
    if not text.strip():
        return "json-syntax.no-records"
    if text.lstrip()[0] not in "[{":
        return "json-syntax.not-records"
    if error.msg == "Extra data":
        return "json-syntax.more-records"
    if "control character" in error.msg:
        return "json-syntax.wrapped-records"
    if not here or "Unterminated" in error.msg:
        return "json-syntax.cut-records"
    if "trailing comma" in error.msg or (before == "," and here in "]}"):
        return "json-syntax.last-comma"
    return "json-syntax.records"
