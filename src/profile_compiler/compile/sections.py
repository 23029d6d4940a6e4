"""How a section is laid down. A profile's top level, an environment, an overlay and a variant are each one.

A section is a row of steps, in the order of `Section.steps`. A new key of sections is a new kind of step.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ABSENT, ParamPath, spelt_in, uncovered, value_at, without
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import KeyPath, Place
from profile_loader._shared import merge

# `replace` is a value above the path that leaves nothing at it, such as null in place of a map.
Action = Literal["default", "set", "replace", "source", "unset"]


class Values(NamedTuple):
    """What has been laid down so far. A name is in `params` or `sources`, never both."""

    params: dict[str, Any]
    sources: dict[str, Source]


class Effect(NamedTuple):
    """What one step does at one path."""

    action: Action
    place: Place
    value: Any = ABSENT
    source: Source | None = None


class Step(Protocol):
    @property
    def names(self) -> Collection[str]:
        """The parameters that it may change."""

    def lay(self, below: Values) -> Values:
        """The values after it. It changes nothing that it is given, and shares what it does not touch."""

    def effect_at(self, path: KeyPath) -> Effect | None:
        """Asked only for an origin, so a clean build never calls it."""

    def left_of(self, params: dict[str, Any]) -> dict[str, Any]:
        """What still shows of an earlier layer's values. The same object if it has no bearing."""


class Unset(NamedTuple):
    """One item of `unset`."""

    path: ParamPath
    place: Place

    @property
    def names(self) -> Collection[str]:
        return [".".join(self.path[: end + 1]) for end in range(len(self.path))]

    def path_in(self, params: dict[str, Any]) -> ParamPath:
        return spelt_in(params, self.path)

    def lay(self, below: Values) -> Values:
        params, sources = without(below.params, self.path_in(below.params)), without(below.sources, self.path)
        return below if params is below.params and sources is below.sources else Values(params, sources)

    def effect_at(self, path: KeyPath) -> Effect | None:
        above = (".".join(map(str, path[: end + 1])) for end in range(len(path)))
        return Effect("unset", self.place) if ".".join(self.path) in above else None

    def left_of(self, params: dict[str, Any]) -> dict[str, Any]:
        """Maps that the removal empties go too, or a layer that does nothing would still count as one."""
        path = self.path_in(params)
        rest = without(params, path)
        while rest is not params and (path := path[:-1]) and value_at(rest, path) == {}:
            rest = without(rest, path)
        return rest


class SetParams(NamedTuple):
    """`params`: maps merge, and all else replaces."""

    params: dict[str, Any]
    # Of the section.
    place: Place

    @property
    def names(self) -> Collection[str]:
        return self.params.keys()

    def lay(self, below: Values) -> Values:
        return Values(merge(below.params, self.params), _except(below.sources, self.params))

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
    """`integrations`, `computed` and the secrets file: each replaces a parameter whole."""

    sources: dict[str, Source]

    @property
    def names(self) -> Collection[str]:
        return self.sources.keys()

    def lay(self, below: Values) -> Values:
        return Values(_except(below.params, self.sources), below.sources | self.sources)

    def effect_at(self, path: KeyPath) -> Effect | None:
        source = self.sources.get(str(path[0]))
        return Effect("source", source.place, source=source) if source else None

    def left_of(self, params: dict[str, Any]) -> dict[str, Any]:
        return _except(params, self.sources)


def _except(held: dict[str, Any], taken: dict[str, Any]) -> dict[str, Any]:
    if held.keys().isdisjoint(taken):
        return held
    return {name: value for name, value in held.items() if name not in taken}


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    path: ParamPath
    place: Place
    document: Document
    # As written, and the same schema among the linked ones.
    schema: Any
    node: Place


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    place: Place
    params: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    unset: tuple[Unset, ...] = ()
    # They bind values, and lay none down.
    rules: tuple[Rule, ...] = ()

    def steps(self) -> Iterator[Step]:
        """The one place that says in which order a section's keys take effect."""
        yield from self.unset
        if self.params:
            yield SetParams(self.params, self.place)
        if self.sources:
            yield SetSources(self.sources)

    @property
    def names(self) -> set[str]:
        """The parameters that it may change."""
        return {name for step in self.steps() for name in step.names}

    def lay(self, below: Values) -> Values:
        for step in self.steps():
            below = step.lay(below)
        return below

    def effects_at(self, path: KeyPath) -> Iterator[Effect]:
        return filter(None, (step.effect_at(path) for step in self.steps()))

    def under(self, later: Step) -> "Section":
        """What is left of an overlay or a variant once a descendant's step is laid over it."""
        params = later.left_of(self.params)
        return self if params is self.params else replace(self, params=params)
