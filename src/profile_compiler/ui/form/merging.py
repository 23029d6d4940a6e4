"""Two people's edits of one value, made into one. Where they clash, mine stands and theirs is noted."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.shapes import Shape
from profile_loader._shared import item_identity

# The keys within a value, and the names of a list's items.
Where = tuple[str, ...]


class Clash(NamedTuple):
    where: Where
    mine: Any
    theirs: Any


class Merge:
    def __init__(self, base: Any, mine: Any, theirs: Any, shape: Shape | None = None) -> None:
        self.clashes: list[Clash] = []
        self.value = self._merged(base, mine, theirs, shape, ())

    def _merged(self, base: Any, mine: Any, theirs: Any, shape: Shape | None, where: Where) -> Any:
        if is_same(base, theirs) or is_same(mine, theirs):
            return mine
        if is_same(base, mine):
            return theirs
        found = self._combined(base, mine, theirs, shape, where) if type(mine) is type(theirs) else None
        if found is None:
            self.clashes.append(Clash(where, mine, theirs))
        return mine if found is None else found

    def _combined(self, base: Any, mine: Any, theirs: Any, shape: Shape | None, where: Where) -> Any:
        """None if the two edits cannot both be made."""
        if isinstance(mine, dict):
            return self._maps(base if isinstance(base, dict) else {}, mine, theirs, shape, where)
        if isinstance(mine, list):
            return self._lists(base if isinstance(base, list) else [], mine, theirs, shape, where)
        return _texts(base, mine, theirs) if isinstance(mine, str) and isinstance(base, str) else None

    def _maps(self, base: Any, mine: Any, theirs: Any, shape: Shape | None, where: Where) -> Any:
        merged = {}
        for key in mine | theirs:
            old, own, other = (side.get(key, ABSENT) for side in (base, mine, theirs))
            merged[key] = self._merged(old, own, other, shape and shape.of(key), (*where, key))
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _lists(self, base: Any, mine: Any, theirs: Any, shape: Shape | None, where: Where) -> Any:
        key = shape.item_key if shape else None
        sides = [{item_identity(item, key): item for item in side} for side in (base, mine, theirs)]
        if list(map(len, sides)) != list(map(len, (base, mine, theirs))):
            return None
        if (order := _order(*sides)) is None or (key is None and _replace_the_same(*sides)):
            return None
        items = []
        for name in order:
            old, own, other = (side.get(name, ABSENT) for side in sides)
            items.append(self._merged(old, own, other, shape and shape.items, (*where, str(name))))
        return [item for item in items if item is not ABSENT]


def is_same(one: Any, other: Any) -> bool:
    return item_identity(one) == item_identity(other)


_Items = dict[Hashable, Any]


def _replace_the_same(base: _Items, mine: _Items, theirs: _Items) -> bool:
    """Both have reworded one item. To keep both wordings would be neither's wish."""
    added = [side.keys() - base.keys() for side in (mine, theirs)]
    return bool(base.keys() - mine.keys() - theirs.keys() and added[0] - added[1] and added[1] - added[0])


def _order(base: _Items, mine: _Items, theirs: _Items) -> list[Hashable] | None:
    """Of all the items that either has. None if each has rearranged them in another way."""
    common = base.keys() & mine.keys() & theirs.keys()
    old, own, other = ([name for name in side if name in common] for side in (base, mine, theirs))
    if old not in (own, other) and own != other:
        return None
    leading, following = (theirs, mine) if own == old else (mine, theirs)
    before: dict[Hashable, list[Hashable]] = {}
    waiting: list[Hashable] = []
    for name in following:
        if name in leading:
            before[name], waiting = waiting, []
        else:
            waiting.append(name)
    return [each for name in leading for each in (*before.get(name, ()), name)] + waiting


def _texts(base: str, mine: str, theirs: str) -> str | None:
    """Edits of different lines are both made."""
    lines = f"{base}\n".splitlines(keepends=True)
    edits = sorted({*_line_edits(lines, mine), *_line_edits(lines, theirs)})
    if any(later[0] < earlier[1] or later[0] == earlier[0] for earlier, later in pairwise(edits)):
        return None
    for start, end, text in reversed(edits):
        lines[start:end] = [text]
    return "".join(lines).removesuffix("\n")


def _line_edits(lines: Sequence[str], text: str) -> Iterator[tuple[int, int, str]]:
    new = f"{text}\n".splitlines(keepends=True)
    for action, start, end, first, last in SequenceMatcher(None, lines, new).get_opcodes():
        if action != "equal":
            yield start, end, "".join(new[first:last])
