"""The parts of `context` that an expression can reach, so that the rest costs nothing."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

# By key; None is the whole value.
Parts: TypeAlias = "dict[str, Parts] | None"

# `.key`, unless that is a method, or `["key"]`.
_STEP = r"""\s*\.\s*(\w+)\b(?!\s*(?:\(|//))|\s*\[\s*(?:"([^"\\\n]*)"|'([^'\\\n]*)')\s*\]"""
# `"key" in context`, where neither side is a part of something longer.
_MEMBER = r"""(?:^|(?<=[(&|?:,])) *(?:"([\w-]+)"|'([\w-]+)') +in +context(?=\s*(?:$|[)&|?:,]))"""
_MENTION = re.compile(rf"{_MEMBER}|\bcontext\b(?=((?:{_STEP})*))")


@lru_cache(maxsize=4096)
def context_parts(source: str) -> Parts:
    """Never too few: a mention that goes on in any other way reaches all that is below it."""
    parts: Parts = {}
    for double, single, steps, *_ in _MENTION.findall(source):
        path = [double or single] if double or single else list(map("".join, re.findall(_STEP, steps)))
        parts = _with_path(parts, path)
    return parts


def _with_path(parts: Parts, path: list[str]) -> Parts:
    if parts is None or not path:
        return None
    return parts | {path[0]: _with_path(parts.get(path[0], {}), path[1:])}


def only(parts: Parts, values: Mapping[str, Any]) -> Mapping[str, Any]:
    if parts is None:
        return values
    found = ((key, inner, values[key]) for key, inner in parts.items() if key in values)
    return {key: only(inner, value) if isinstance(value, dict) else value for key, inner, value in found}
