"""JSON as it comes out of a database."""

import json
from typing import Any

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources import strict_json

# A profile's file adds up to three levels of its own to the 64 that it may have.
MAX_DEPTH = 60
_MAX_INTEGER = 10**299


def embedded(value: Any) -> Any:
    """A JSON column, which an export may hold as text or as the value itself."""
    try:
        return strict_json.loads(value, MAX_DEPTH) if isinstance(value, str) else value
    except json.JSONDecodeError as error:
        raise strict_json.Unreadable(
            Phrase("cell.json", position=error.pos + 1), Phrase("advice.strict-json")
        ) from None


def checked(value: Any) -> Any:
    """The same value, if a profile's file can hold it."""
    return strict_json.checked(value, MAX_DEPTH, _MAX_INTEGER)
