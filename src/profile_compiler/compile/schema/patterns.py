"""Regular expressions as JavaScript and Python read them, spelt for the validator's stricter engine."""

import re
from functools import lru_cache
from typing import Any

import jsonschema_rs

_ESCAPE = r"""
    \\u[dD][89abAB][0-9a-fA-F]{2} \\u[dD][c-fC-F][0-9a-fA-F]{2}
    | \\[pPux]\{[\w=^ :-]{1,80}\} | \\k<\w{1,80}> | \\.
"""
_ANY_CHARACTER = r"\[\^\] (?![^\]]*\])"
_CLASS = r"\[ \^? \]? (?: \\. | [^\]\\] )*+ \]?"
_REPEAT = r"\{ [ ]*+ \d++ [ ]*+ (?: , [ ]*+ \d*+ [ ]*+ )? \}"
# Python reads {,3} as a repeat, and JavaScript as text. It is left for the engine to refuse.
_DISPUTED = r"\{ , \d++ \}"
_PYTHON_GROUP = r"\(\?P (?: < | =\w{1,80}\) )"
_PARTS = (_ESCAPE, _ANY_CHARACTER, _CLASS, _REPEAT, _DISPUTED, _PYTHON_GROUP, "[{}]")
_TOKEN = re.compile("|".join(_PARTS), re.VERBOSE | re.DOTALL)
# Beside \w and its like, a dash makes no range.
_IN_CLASS = re.compile(rf"\\[dDsSwW]- (?!\]) | -\\[dDsSwW]-? | {_ESCAPE}", re.VERBOSE | re.DOTALL)
_RESPELT = {"{": r"\{", "}": r"\}", "[^]": r"[\s\S]", r"\Z": "$", "(?P<": "(?<"}


def for_validator(pattern: str) -> str:
    return _TOKEN.sub(lambda token: _outside_class(token[0]), pattern)


def is_pattern(pattern: str) -> bool:
    try:
        matcher(pattern)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> jsonschema_rs.Validator:
    return jsonschema_rs.validator_for({"pattern": for_validator(pattern)})


def patterns_in(schema: dict[str, Any]) -> list[str]:
    keys = schema.get("patternProperties")
    written = [schema.get("pattern"), *(keys if isinstance(keys, dict) else ())]
    return [pattern for pattern in written if isinstance(pattern, str)]


def needs_respelling(schema: dict[str, Any]) -> bool:
    return any(for_validator(pattern) != pattern for pattern in patterns_in(schema))


def respell(schema: dict[str, Any]) -> None:
    if isinstance(pattern := schema.get("pattern"), str):
        schema["pattern"] = for_validator(pattern)
    if isinstance(keys := schema.get("patternProperties"), dict):
        schema["patternProperties"] = {new: keys[old] for new, old in respelt_keys(keys).items()}


def respelt_keys(patterns: dict[str, Any]) -> dict[str, str]:
    """The keys of `patternProperties` as written, by the validator's spelling. Two never become one."""
    written: dict[str, str] = {}
    for pattern in patterns:
        spelling = for_validator(pattern)
        while spelling in written:
            spelling += "(?:)"
        written[spelling] = pattern
    return written


def _outside_class(token: str) -> str:
    if token in _RESPELT:
        return _RESPELT[token]
    if token.startswith("["):
        return _IN_CLASS.sub(lambda inner: _inside_class(inner[0]), token)
    if token.startswith("(?P="):
        return rf"\k<{token[4:-1]}>"
    return _unescaped(token)


def _inside_class(token: str) -> str:
    return token.replace("-", r"\-") if re.search(r"\\[dDsSwW]", token) else _unescaped(token)


def _unescaped(token: str) -> str:
    """To the engine, \\< is the start of a word, and half of a surrogate pair is no character."""
    if token.count(r"\u") == 2:
        return bytes.fromhex(token.replace(r"\u", "")).decode("utf-16-be")
    return token[1] if token in (r"\<", r"\>") or (len(token) == 2 and not token.isascii()) else token
