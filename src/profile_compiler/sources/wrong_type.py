"""Advice on what to write for a value of the wrong type. Nothing is coerced."""

import re
from collections.abc import Sequence
from typing import Any

from profile_compiler.diagnostics import KeyPath, Phrase, UserValue

_BOOLEAN_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "true", "1"), "true"),
    **dict.fromkeys(("no", "n", "off", "false", "0"), "false"),
}


def what_to_write(types: Sequence[str], value: Any, path: KeyPath = ()) -> Phrase | None:
    if value is None:
        return Phrase("advice.give-a-value")
    if isinstance(value, dict | list):
        return Phrase("advice.quote-all") if "string" in types and isinstance(value, dict) else None
    if "boolean" in types and (word := _BOOLEAN_WORDS.get(str(value).strip().lower())):
        return Phrase("advice.write", text=UserValue(word, path))
    if isinstance(value, str) and ("number" in types or "integer" in types):
        return _number_advice(value.strip(), path)
    if "string" in types:
        return Phrase("as-written.in-quotes")
    return Phrase("as-written.in-brackets") if "array" in types else None


def _number_advice(text: str, path: KeyPath) -> Phrase | None:
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d+([_ ]\d+)*(\.\d+)?", text, re.ASCII) and len(text) < 40:
        digits = re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub("[,_ ]", "", text))
        return Phrase("advice.unquote" if digits == text else "advice.write", text=UserValue(digits, path))
    if re.search(r"\d", text):
        return Phrase("advice.only-digits")
    return None
