"""Which parts of a profile's values its layers change."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.sections import Section
from profile_compiler.compile.steps import ListEdit, Remove
from profile_loader._shared import item_identity


@dataclass(frozen=True, slots=True)
class Item:
    """In a path: one item of a list, wherever it stands."""

    identity: Hashable
    value: Any = field(compare=False)
    is_keyed: bool = field(compare=False)


# In a path: the keys or items that no layer changes by themselves.
REST = None
Path = tuple[str | Item | None, ...]
# The paths whose values decide one constraint.
Tie = frozenset[Path]

# What a change leaves when that depends on what was there.
MERGED: Any = object()


class Change(NamedTuple):
    path: Path
    # ABSENT for a removal.
    value: Any


def changes_of(section: Section) -> Iterator[Change]:
    yield from (Change(step.path, ABSENT) for step in section.unset)
    yield from (Change(step.path, step.file.value) for step in section.files)
    yield from (change for step in section.remove + section.append for change in _item_changes(step))
    yield from _merges((), section.params) if section.params else ()


def _item_changes(step: ListEdit) -> Iterator[Change]:
    key = step.key
    for item in step.items:
        left = ABSENT if isinstance(step, Remove) else MERGED if key else item
        yield Change((*step.path, Item(item_identity(item, key), item, bool(key))), left)


def _merges(path: Path, value: Any) -> Iterator[Change]:
    if not isinstance(value, dict):
        yield Change(path, value)
    elif not value:
        yield Change((*path, REST), MERGED)
    else:
        yield from (change for key, inner in value.items() for change in _merges((*path, key), inner))


def is_under(path: Path, other: Path) -> bool:
    """Or equal to it."""
    return path[: len(other)] == other


def keys_of(path: Path) -> tuple[str, ...]:
    """The path of the map or the list that holds a last step which is no key."""
    return tuple(step for step in path if isinstance(step, str))


class Part:
    """One path in a profile's values. `starts` are the values that it can be given whole."""

    def __init__(self, path: Path, starts: list[Any], changes_inside: Iterable[Change]) -> None:
        self.path, self.starts = path, starts
        self.inside: dict[str | Item | None, list[Change]] = {}
        for change in changes_inside:
            self.inside.setdefault(change.path[len(path)], []).append(change)
        self._parts: dict[str | Item | None, Part] = {}

    def at(self, key: str | Item | None) -> "Part":
        if key not in self._parts:
            path, changes = (*self.path, key), self.inside.get(key, [])
            starts = [value_at(start, [key]) for start in self.starts] if isinstance(key, str) else []
            starts += (change.value for change in changes if change.path == path)
            self._parts[key] = Part(path, starts, (change for change in changes if change.path != path))
        return self._parts[key]

    def down(self, path: Iterable[str]) -> "Part":
        return reduce(Part.at, path, self)

    @cached_property
    def kind(self) -> type | None:
        """dict or list, if layers change parts of it and it is never anything else than that or absent."""
        kinds = {list if isinstance(key, Item) else dict for key in self.inside}
        is_alike = len(kinds) == 1 and all(start is ABSENT or type(start) in kinds for start in self.starts)
        return kinds.pop() if is_alike else None

    @property
    def is_always_there(self) -> bool:
        """As its `kind`."""
        return self.kind is not None and not any(start is ABSENT for start in self.starts)

    @property
    def whole(self) -> Tie:
        return frozenset([self.path])

    @property
    def presence(self) -> Tie:
        """What decides whether it has a value."""
        return self.at(REST).whole if self.is_always_there else self.whole

    def pieces(self) -> Iterator[Tie]:
        """The smallest parts that change apart from each other."""
        if self.kind is None:
            yield self.whole
        else:
            yield from (tie for key in {**self.inside, REST: None} for tie in self.at(key).pieces())
