"""Diagnostics as JSON."""

from typing import Any

from profile_compiler.diagnostics import Diagnostic


def as_json(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "file": diagnostic.file,
        "line": diagnostic.line,
        "column": diagnostic.column,
        "hint": diagnostic.hint,
        "related": [
            {"file": each.file, "line": each.line, "column": each.column, "message": each.sentence}
            for each in diagnostic.related
        ],
        "profiles": list(diagnostic.profiles),
    }
