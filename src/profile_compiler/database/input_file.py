"""The file of records, and diagnostics that point into it. None quotes a line: any may hold a secret."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, BinaryIO

from profile_compiler.database.json_columns import MAX_DEPTH, embedded
from profile_compiler.database.model import Fault
from profile_compiler.diagnostics import Diagnostic, InvalidSources, Refusal, RequestError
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
            problem = refusal.problem
            raise self._refusal(
                problem.code, problem.message, problem.place.at or (1, 1), problem.hint
            ) from None

    def _refusal(self, code: str, message: str, at: tuple[int, int], hint: str | None) -> InvalidSources:
        return InvalidSources([Diagnostic(code, "error", message, self.name, *at, hint)], NOTHING_WRITTEN)

    def document(self) -> Any:
        try:
            document = loads(self._text, MAX_DEPTH)
            if (joined := _joined_pieces(document)) is not None:
                return self._inner_document(joined)
            return document
        except json.JSONDecodeError as error:
            message, hint = _cause(self._text, error)
            raise self._refusal("json-syntax", message, (error.lineno, error.colno), hint) from None
        except Unreadable as fault:
            raise self._refusal("limit-exceeded", f"the file {fault}", (1, 1), None) from None

    def _inner_document(self, text: str) -> Any:
        """Its faults all point at the file's start, since its places are not the file's."""
        self._text = "[]"
        try:
            return embedded(text)
        except Unreadable as fault:
            hint = "the tool that saved it may have cut each piece short"
            raise self._refusal("json-syntax", f"the result of FOR JSON {fault}", (1, 1), hint) from None

    def diagnose(self, faults: Sequence[Fault]) -> list[Diagnostic]:
        offsets = Offsets(self._text)
        starts = list(accumulate((len(line) + 1 for line in self._text.split("\n")), initial=0))
        diagnostics = []
        for origin, message, hint, code in dict.fromkeys(faults):
            offset = offsets.of(origin.path)
            line = bisect_right(starts, offset)
            at = line, offset - starts[line - 1] + 1
            diagnostics.append(Diagnostic(code, "error", f"{origin.label}: {message}", self.name, *at, hint))
        return sorted(diagnostics, key=lambda found: (found.line, found.column))


def _joined_pieces(document: Any) -> str | None:
    """SQL Server returns FOR JSON as rows of text in one column, and a tool may save those as JSON."""
    rows = document if isinstance(document, list) else []
    if rows and all(isinstance(row, dict) and isinstance(row.get(_FOR_JSON_COLUMN), str) for row in rows):
        return "".join(row[_FOR_JSON_COLUMN] for row in rows)
    return None


def _cause(text: str, error: json.JSONDecodeError) -> tuple[str, str]:
    here, before = text[error.pos : error.pos + 1], text[: error.pos].rstrip()[-1:]
    if not text.strip():
        return "the file is empty", "it should hold one record as JSON, or a list of them"
    if text.lstrip()[0] not in "[{":
        return (
            "the file does not start with JSON",
            "export the rows as JSON, not CSV, with no heading or fence above them",
        )
    if error.msg == "Extra data":
        return "more follows the end of the JSON", "put all the records in one list, with nothing after it"
    if "control character" in error.msg:
        return "a line break or a tab is inside a string", "if a tool wrapped the lines, join them again"
    if not here or "Unterminated" in error.msg:
        return "the JSON ends before it is complete", "the export may have been cut short"
    if "trailing comma" in error.msg or (before == "," and here in "]}"):
        return "JSON allows no comma before a closing bracket", "remove the last comma"
    return "this is not valid JSON", "keys and text need straight double quotes, with commas between entries"
