"""One side of a change, as words on one line; and a list's changed item."""

import json
from collections.abc import Iterator

from profile_compiler.diff.model import Item, Value

_WORDS = {"secret": "(secret)", "hidden": "(hidden)", "invalid": "(invalid)"}


def value_text(value: Value | None) -> str:
    if value is None:
        return "(not set)"
    if value.form in _WORDS:
        return _WORDS[value.form]
    data = value.data
    if value.form == "expression":
        return " ".join(line.strip() for line in data.splitlines())
    if value.form == "function":
        arguments = (
            f"{name}={json.dumps(given, ensure_ascii=False)}" for name, given in data["args"].items()
        )
        return f"{data['function']}({', '.join(arguments)})"
    if value.form == "integration":
        flags = [flag for flag in ("external", "optional") if data.get(flag)]
        return f"{data['integration']}.{data['field']}" + (f" ({', '.join(flags)})" if flags else "")
    return str(data) if value.form == "profile" else json.dumps(data, ensure_ascii=False)


def text_lines(before: Value | None, after: Value | None) -> tuple[list[str], list[str]] | None:
    """None unless both are text, and one has a line break."""
    if not (
        before and after and all(side.form == "value" and side.text[0] == '"' for side in (before, after))
    ):
        return None
    old, new = before.data.split("\n"), after.data.split("\n")
    return (old, new) if old[1:] or new[1:] else None


def item_lines(item: Item, key: str | None) -> Iterator[str]:
    """One that keeps its `x-key` shows only the fields that differ."""
    maps = [side.data for side in item if side and isinstance(side.data, dict) and key in side.data]
    if len(maps) < 2:
        yield from (f"{sign} {value_text(side)}" for sign, side in zip("-+", item, strict=True) if side)
        return
    olds, news = ({field: Value.of(value) for field, value in each.items()} for each in maps)
    name = value_text(news[key])
    for field in (field for field in news | olds if olds.get(field) != news.get(field)):
        sides = zip("-+", (olds, news), strict=True)
        yield from (
            f"{sign} {name}: {field} = {value_text(side[field])}" for sign, side in sides if field in side
        )
    if olds == news:
        yield f"  {name}: the order of its keys, or a hidden part"
