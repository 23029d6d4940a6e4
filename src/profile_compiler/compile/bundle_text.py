"""A bundle's bytes, from the pieces that were emitted for its profiles, in one process or several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from profile_loader._shared import canonical, digest_of

# The company whose part holds it, or None for the top level; and its canonical JSON.
Entry = tuple[str | None, str]
# By the bundle's key, such as `values`, and then the entry's own. That of a profile is its slug.
Tables = dict[str, dict[str, Entry]]

_POINT_ZERO = re.compile(r"\.0(?=[,\]}])")
_ALWAYS_THERE = ("profiles", "layers", "values", "secret_files")


def at_top_level(texts: Mapping[str, str]) -> dict[str, Entry]:
    return {key: (None, text) for key, text in texts.items()}


def joined(pieces: Iterable[Tables]) -> Tables:
    """What two companies use belongs at the top level."""
    tables: Tables = defaultdict(dict)
    for piece in pieces:
        for name, entries in piece.items():
            table = tables[name]
            shared = [key for key in entries.keys() & table.keys() if entries[key][0] != table[key][0]]
            table |= entries
            table |= {key: (None, table[key][1]) for key in shared}
    return tables


def bundle_text(header: dict[str, Any], tables: Tables) -> bytes:
    parts = _by_owner(tables)
    members = _members({name: {} for name in _ALWAYS_THERE} | parts.pop(None, {}))
    if header["format"] > 1:
        members["parts"] = canonical({owner: _map(_members(part)) for owner, part in parts.items()})
    text = _map(members | {name: canonical(value) for name, value in header.items()})
    return f'{{"digest":"sha256:{digest_of(_without_whole_floats(text))}",{text[1:]}\n'.encode()


def _by_owner(tables: Tables) -> dict[str | None, dict[str, dict[str, str]]]:
    parts: dict[str | None, dict[str, dict[str, str]]] = defaultdict(dict)
    for name, table in tables.items():
        for key, (owner, text) in table.items():
            parts[owner].setdefault(name, {})[key] = text
    return parts


def _members(part: dict[str, dict[str, str]]) -> dict[str, str]:
    return {name: _list(texts) if name == "profiles" else _map(texts) for name, texts in part.items()}


def _list(texts: dict[str, str]) -> str:
    return f"[{','.join([texts[key] for key in sorted(texts)])}]"


def _map(texts: dict[str, str]) -> str:
    return "{" + ",".join([f"{canonical(key)}:{texts[key]}" for key in sorted(texts)]) + "}"


def _without_whole_floats(text: str) -> str:
    """1.0 as 1, outside strings. `digest_of` would get there too, but by parsing the whole bundle again."""
    unescaped = text.replace("\\\\", "__").replace('\\"', "__")
    pieces, kept_from, counted_to, quotes = [], 0, 0, 0
    for match in _POINT_ZERO.finditer(unescaped):
        quotes += unescaped.count('"', counted_to, match.start())
        counted_to = match.start()
        if quotes % 2 == 0 and not unescaped.endswith("-0", 0, counted_to):
            pieces.append(text[kept_from:counted_to])
            kept_from = match.end()
    return "".join([*pieces, text[kept_from:]])
