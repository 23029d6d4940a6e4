"""Changing `yaml.schemas` in VS Code's settings, which are JSON with comments and trailing commas."""

import json
import re
from collections.abc import Mapping
from typing import Any

from profile_compiler.diagnostics import RequestError
from profile_compiler.sources import strict_json
from profile_compiler.sources.strict_json import Member
from profile_compiler.sources.yaml.splice import newline_of

SETTINGS = ".vscode/settings.json"
_KEY = "yaml.schemas"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


def with_schemas(text: str, schemas: Mapping[str, list[str]], own_prefix: str) -> str:
    """The settings with these as the only entries that start with `own_prefix`. All else stays."""
    newline = newline_of(text)
    if not _blank(_COMMENT, text).strip():
        text += (newline if text and not text.endswith("\n") else "") + "{}" + newline
    _check(text)
    if _section(text) is None:
        text = _put(text, _blank(_COMMENT, text).index("{"), _KEY, {}, 1)
    for key in [str(member.key) for member in _members(text, _section(text) or 0)]:
        if key.startswith(own_prefix) and key not in schemas:
            text = _remove(text, _section(text) or 0, key)
    for key, patterns in schemas.items():
        text = _put(text, _section(text) or 0, key, patterns, 2)
    return text


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of what the pattern finds outside strings, so that offsets hold."""
    return pattern.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def _as_json(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _check(text: str) -> None:
    try:
        settings = json.loads(_as_json(text))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise RequestError(
            f"{SETTINGS}:{line}: this is not valid JSON; mend it, and run this again"
        ) from None
    if not isinstance(settings, dict) or not isinstance(settings.get(_KEY, {}), dict):
        raise RequestError(f"{SETTINGS} must hold an object, and so must its `{_KEY}`")


def _members(text: str, opening: int) -> list[Member]:
    return list(strict_json.members(_as_json(text), opening))


def _named(members: list[Member], key: str) -> Member | None:
    """Of two with one name, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _section(text: str) -> int | None:
    member = _named(_members(text, _as_json(text).index("{")), _KEY)
    return member.value_start if member else None


def _put(text: str, opening: int, key: str, value: Any, depth: int) -> str:
    newline = newline_of(text)
    first = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    step = first[0] if first else "  "
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + step * depth)
    members = _members(text, opening)
    if old := _named(members, key):
        is_same = json.loads(_as_json(text[old.value_start : old.end])) == value
        return text if is_same else text[: old.value_start] + written + text[old.end :]
    plain = _blank(_COMMENT, text)
    last_end = members[-1].end if members else opening + 1
    closing = plain.index("}", last_end)
    comma = "," if members and "," not in plain[last_end:closing] else ""
    at = len(text[:closing].rstrip())
    line = f"{newline}{step * depth}{json.dumps(key, ensure_ascii=False)}: {written}"
    before_closing = "" if "\n" in text[at:closing] else newline + step * (depth - 1)
    return text[:last_end] + comma + text[last_end:at] + line + before_closing + text[at:]


def _remove(text: str, opening: int, key: str) -> str:
    members, plain = _members(text, opening), _blank(_COMMENT, text)
    index = next(index for index, member in enumerate(members) if member.key == key)
    start, end = members[index].start, members[index].end
    if text[end:].lstrip(" \t,").startswith(("\r", "\n")):
        start = len(text[:start].rstrip())
    if plain[end:].lstrip().startswith(","):
        comma = plain.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if index:
        comma = plain.index(",", members[index - 1].end)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    return text[:start] + text[end:]
