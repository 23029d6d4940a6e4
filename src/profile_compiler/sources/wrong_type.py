"""Words for a value of the wrong type, and a hint that shows what to write. Nothing is coerced."""

import re
from collections.abc import Sequence
from typing import Any

from profile_compiler.diagnostics import AS_WRITTEN, brief
from profile_loader._shared import type_name

TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
    "null": "null",
}
_BOOLEAN_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "true", "1"), "true"),
    **dict.fromkeys(("no", "n", "off", "false", "0"), "false"),
}


def describe(value: Any) -> str:
    kind = type_name(value)
    if kind in ("array", "object"):
        return TYPE_WORDS[kind]
    noun = {"string": "the text ", "integer": "the number ", "number": "the number "}.get(kind, "")
    return noun + brief(value)


def must_be(types: Sequence[str], value: Any) -> str:
    return f"must be {' or '.join(TYPE_WORDS[name] for name in types)}, not {describe(value)}"


def what_to_write(types: Sequence[str], value: Any) -> str | None:
    if value is None:
        return "give it a value, or remove the line"
    if isinstance(value, dict | list):
        is_split_text = "string" in types and isinstance(value, dict)
        return "if this is text, put all of it in quotes" if is_split_text else None
    if "boolean" in types and (word := _BOOLEAN_WORDS.get(str(value).strip().lower())):
        return f"write `{word}`"
    if isinstance(value, str) and ("number" in types or "integer" in types):
        return _number_hint(value.strip())
    if "string" in types:
        return f'write `"{AS_WRITTEN}"`'
    return f"write `[{AS_WRITTEN}]`" if "array" in types else None


def _number_hint(text: str) -> str | None:
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d+([_ ]\d+)*(\.\d+)?", text, re.ASCII) and len(text) < 40:
        digits = re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub("[,_ ]", "", text))
        return f"write `{digits}`" + (", without quotes" if digits == text else "")
    if re.search(r"\d", text):
        return "write only digits, with `.` before any decimals"
    return None
