"""The kinds of step that a section is made of. The loader's `lay_step` does the laying."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

from profile_compiler.compile.paths import (
    ABSENT,
    ParamPath,
    nested,
    non_map_above,
    overlap,
    spelt_in,
    spelt_so_far,
    uncovered,
    value_at,
    without,
)
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import KeyPath, Place
from profile_compiler.sources.value_files import FileValue
from profile_compiler.traversal import grouped
from profile_loader._shared import item_identity, lay_step, merge

# `replace` is a value above the path that leaves nothing at it, such as null in place of a map.
Action = Literal["default", "set", "replace", "source", "unset", "append", "remove"]
LIST_EDITS = ("append", "remove")


class Values(NamedTuple):
    """What has been laid down so far. A name is in `params` or `sources`, never both."""

    params: dict[str, Any]
    sources: dict[str, Source]


# Gives what a step may be laid on: the values without any layer, and then with each overlay or variant.
Below = Callable[[], Sequence[Values]]


class Effect(NamedTuple):
    """What one step does at one path."""

    action: Action
    place: Place
    value: Any = ABSENT
    source: Source | None = None
    # For a value from `files`: where it is in that file.
    in_file: Place | None = None


@dataclass(frozen=True, slots=True, eq=False)
class _AtPath:
    path: ParamPath
    place: Place

    @property
    def names(self) -> Collection[str]:
        """The parameters that it may change."""
        return self.path[:1]

    def covers(self, path: ParamPath) -> bool:
        """Whether what it leaves at a path is the same whatever was there."""
        return path[: len(self.path)] == self.path

    def touches(self, path: ParamPath) -> bool:
        return overlap(self.path, path)

    def _spelt(self, below: Below) -> Self:
        """With the keys that the values have, since a key may itself hold a dot."""
        spellings = (spelt_so_far(values.params, self.path) for values in below())
        path = min(spellings, key=len) if len(self.path) > 1 else self.path
        return self if path == self.path else replace(self, path=path)

    def _switched(self, shape: Shape, value: Any, below: Below) -> Iterator["Unset"]:
        """For the keys beside its path that are left behind, if this value switches a branch."""
        paths = _left_behind(shape, nested(self.path, value), below)
        return (Unset(path, self.place) for path in paths if not overlap(self.path, path))

    def _rest(self, path: KeyPath) -> KeyPath | None:
        """What a path goes on with after this step's own. None if it is not at or under that."""
        own = ".".join(self.path)
        ends = (end for end in range(1, len(path) + 1) if ".".join(map(str, path[:end])) == own)
        return next((path[end:] for end in ends), None)

    def takes_away(self, source: Source) -> bool:
        """Whether a nested secret lies at or under the step's path."""
        return source.spot is not None and self._rest(source.path) is not None


@dataclass(frozen=True, slots=True, eq=False)
class Unset(_AtPath):
    """One item of `unset`, or a key that a switch of branch leaves behind."""

    @property
    def names(self) -> Collection[str]:
        return [".".join(self.path[: end + 1]) for end in range(len(self.path))]

    @property
    def stored(self) -> dict[str, Any]:
        return {"op": "unset", "path": self.path}

    def path_in(self, params: dict[str, Any]) -> ParamPath:
        return spelt_in(params, self.path)

    def settled(self, below: Below) -> Iterator["Step"]:
        """The steps that it comes to, given what it is laid on."""
        yield self._spelt(below)

    def lay(self, below: Values) -> Values:
        """The values after it. It changes nothing that it is given, and shares what it does not touch."""
        params, sources = without(below.params, self.path_in(below.params)), without(below.sources, self.path)
        sources = _except(sources, [name for name, source in sources.items() if self.takes_away(source)])
        return below if params is below.params and sources is below.sources else Values(params, sources)

    def effect_at(self, path: KeyPath) -> Effect | None:
        """Asked only for an origin, so a clean build never calls it."""
        return None if self._rest(path) is None else Effect("unset", self.place)

    def left_of(self, params: dict[str, Any]) -> dict[str, Any] | None:
        """An earlier layer's values, made fit to be laid after this step. None if they cannot be."""
        return _pruned(params, self.path_in(params))


@dataclass(frozen=True, slots=True, eq=False)
class SetFile(_AtPath):
    """One entry of `files`. It replaces whole, also with a map."""

    file: FileValue
    # Of all the parameters.
    shape: Shape

    @property
    def stored(self) -> dict[str, Any]:
        return {"op": "set", "path": self.path, "value": self.file.value}

    def settled(self, below: Below) -> Iterator["Step"]:
        step = self._spelt(below)
        yield from step._switched(self.shape, self.file.value, below)
        yield step

    def lay(self, below: Values) -> Values:
        gone = [name for name, source in below.sources.items() if self.takes_away(source)]
        return Values(lay_step(below.params, self.stored), _except(below.sources, [*self.names, *gone]))

    def effect_at(self, path: KeyPath) -> Effect | None:
        if (rest := self._rest(path)) is None:
            is_above = self.path[: len(path)] == path
            return (
                Effect("set", self.place, nested(self.path[len(path) :], self.file.value))
                if is_above
                else None
            )
        value = value_at(self.file.value, rest)
        if value is ABSENT:
            return Effect("replace", self.place, self.file.value)
        return Effect("set", self.place, value, in_file=Place(self.file.path, rest))

    def left_of(self, params: dict[str, Any]) -> dict[str, Any] | None:
        return None if non_map_above(params, self.path) else _pruned(params, self.path)


@dataclass(frozen=True, slots=True, eq=False)
class ListEdit(_AtPath):
    action: ClassVar[Literal["append", "remove"]]

    items: list[Any]
    # Of all the parameters.
    shape: Shape

    @property
    def key(self) -> str | None:
        return self.shape.at(self.path).item_key

    @property
    def stored(self) -> dict[str, Any]:
        return {"op": self.action, "path": self.path, "value": self.items} | (
            {"key": self.key} if self.key else {}
        )

    def covers(self, path: ParamPath) -> bool:
        return False

    def lay(self, below: Values) -> Values:
        return Values(lay_step(below.params, self.stored), below.sources)

    def left_of(self, params: dict[str, Any]) -> dict[str, Any] | None:
        """A layer that sets the list gets the edit in its own value."""
        if non_map_above(params, self.path):
            return None
        return params if value_at(params, self.path) is ABSENT else lay_step(params, self.stored)

    def effect_at(self, path: KeyPath) -> Effect | None:
        if len(path) < len(self.path) and self.path[: len(path)] == path:
            return Effect(self.action, self.place, nested(self.path[len(path) :], self.items))
        return Effect(self.action, self.place, self.items) if self._rest(path) == () else None

    def held_items(self, below: Below) -> Iterator[Any]:
        """All that the list may hold before this step."""
        lists = (value_at(values.params, self.path) for values in below())
        return (item for items in lists if isinstance(items, list) for item in items)


@dataclass(frozen=True, slots=True, eq=False)
class Remove(ListEdit):
    """One entry of `remove`."""

    action = "remove"

    def settled(self, below: Below) -> Iterator["Step"]:
        yield self._spelt(below)


@dataclass(frozen=True, slots=True, eq=False)
class Append(ListEdit):
    """One entry of `append`."""

    action = "append"

    # For each item, what the one that it merges into loses by a switch of branch. Empty if none does.
    dropped: tuple[tuple[ParamPath, ...], ...] = ()

    @property
    def stored(self) -> dict[str, Any]:
        return super(Append, self).stored | ({"drop": self.dropped} if self.dropped else {})

    def settled(self, below: Below) -> Iterator["Step"]:
        step = self._spelt(below)
        yield from step._switched(self.shape, self.items, below)
        may_switch = step.key and step.shape.at(step.path).items.has_choices
        dropped = tuple(step._left_behind(below)) if may_switch else ()
        yield replace(step, dropped=dropped) if any(dropped) else step

    def _left_behind(self, below: Below) -> Iterator[tuple[ParamPath, ...]]:
        twins = grouped(self.held_items(below), lambda held: item_identity(held, self.key))
        for item in self.items:
            olds = twins.get(item_identity(item, self.key), []).copy
            paths = self.shape.at(self.path).items.left_behind(item, olds) if isinstance(item, dict) else ()
            yield tuple(sorted(set(paths)))


class SetParams(NamedTuple):
    """`params`: maps merge, and all else replaces."""

    params: dict[str, Any]
    # Of the section.
    place: Place
    shape: Shape | None = None

    @property
    def names(self) -> Collection[str]:
        return self.params.keys()

    @property
    def stored(self) -> dict[str, Any]:
        return {"op": "merge", "path": (), "value": self.params}

    def settled(self, below: Below) -> Iterator["Step"]:
        for path in _left_behind(self.shape, self.params, below) if self.shape else ():
            yield Unset(path, self.place.key_of("params", *path[:-1]))
        yield self

    def lay(self, below: Values) -> Values:
        sources = _except(below.sources, self.params)
        if gone := [name for name, each in sources.items() if each.spot and self.covers(each.path)]:
            sources = _except(sources, gone)
        return Values(merge(below.params, self.params), sources)

    def covers(self, path: ParamPath) -> bool:
        return non_map_above(self.params, (*path, "")) is not None

    def touches(self, path: ParamPath) -> bool:
        return value_at(self.params, path) is not ABSENT

    def effect_at(self, path: KeyPath) -> Effect | None:
        value: Any = self.params
        for depth, key in enumerate(path):
            if not isinstance(value, dict):
                if value_at(value, path[depth:]) is ABSENT:
                    return Effect("replace", self.place.child("params", *path[:depth]), value)
                break
            if key not in value:
                return None
            value = value[key]
        return Effect("set", self.place.child("params", *path), value_at(self.params, path))

    def left_of(self, params: dict[str, Any]) -> dict[str, Any]:
        return uncovered(params, self.params)


class SetSources(NamedTuple):
    """`integrations`, `computed` and the secrets file: each replaces a parameter or a nested secret."""

    sources: dict[str, Source]

    @property
    def names(self) -> Collection[str]:
        return self.sources.keys()

    def lay(self, below: Values) -> Values:
        return Values(_except(below.params, self.sources), below.sources | self.sources)

    def settled(self, below: Below) -> Iterator["Step"]:
        yield self

    def covers(self, path: ParamPath) -> bool:
        return path[0] in self.sources

    def touches(self, path: ParamPath) -> bool:
        return self.covers(path)

    def effect_at(self, path: KeyPath) -> Effect | None:
        source = next((each for each in self.sources.values() if path[: len(each.path)] == each.path), None)
        return Effect("source", source.place, source=source) if source else None

    def left_of(self, params: dict[str, Any]) -> dict[str, Any]:
        return _except(params, self.sources)


Step = Unset | Remove | SetParams | SetFile | Append | SetSources


def _left_behind(shape: Shape, patch: dict[str, Any], below: Below) -> list[ParamPath]:
    if not shape.has_choices:
        return []
    return sorted(set(shape.left_behind(patch, lambda: [p for each in below() for p in _as_served(each)])))


def _as_served(values: Values) -> Iterator[dict[str, Any]]:
    """Its parameters; and again with the nested secrets, which belong to a branch as other keys do."""
    yield (params := values.params)
    for source in values.sources.values():
        if source.spot and source.spot.fits(params):
            params = source.spot.put(params, "")
    if params is not values.params:
        yield params


def _except(held: dict[str, Any], taken: Collection[str]) -> dict[str, Any]:
    if held.keys().isdisjoint(taken):
        return held
    return {name: value for name, value in held.items() if name not in taken}


def _pruned(params: dict[str, Any], path: ParamPath) -> dict[str, Any]:
    """Maps that the removal empties go too, or a layer that does nothing would still count as one."""
    rest = without(params, path)
    while rest is not params and (path := path[:-1]) and value_at(rest, path) == {}:
        rest = without(rest, path)
    return rest
