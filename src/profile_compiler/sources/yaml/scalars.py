"""What an unquoted YAML scalar means: YAML 1.2's core schema, but a leading zero keeps a string."""

import re
from functools import lru_cache
from typing import Any

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"""(?P<integer>[-+]?(?:0|[1-9][0-9]*))
      | (?P<based>0o[0-7]+|0x[0-9a-fA-F]+)
      | (?P<float>[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)
      | (?P<infinite>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))""",
    re.VERBOSE,
)
_CURLY_QUOTES = {"“": "”“", "‘": "’‘", "„": "“”", "”": "”", "’": "’"}
_MAX_DIGITS = 300
NULL_WORDS = ("", "~", "null")
# A scalar that starts with any other character is a string.
SPECIAL_STARTS = frozenset(["", *"0123456789+-.~nNtTfF", *_CURLY_QUOTES])


class BadScalar(ValueError):
    """Its argument is the kind of problem."""


def plain_text(text: str) -> str:
    closers = _CURLY_QUOTES.get(text[:1])
    if closers and len(text) > 1 and text[-1] in closers and not any(c in closers for c in text[1:-1]):
        raise BadScalar("yaml-syntax.curly-text")
    return text


@lru_cache(maxsize=4096)
def plain_value(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    match = _NUMBER.fullmatch(text)
    if match is None:
        return plain_text(text)
    if len(text) <= _MAX_DIGITS:
        if match.lastgroup in ("integer", "based"):
            return int(text, 0)
        if match.lastgroup == "float" and abs(number := float(text)) != float("inf"):
            return number
    raise BadScalar("invalid-value.number")
