"""Which line gave a value. Worked out when asked, so that a build keeps no record of it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from profile_compiler.compile.model import Layer, Node, Resolved, Source
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import KeyPath, Place

# An overlay, with None; or an experiment, with one of its variants.
Patch = tuple[Layer, str | None]


class Origin(NamedTuple):
    """`replace` is a value above the path that leaves nothing at it, such as null in place of a map."""

    action: Literal["default", "set", "replace", "source", "unset"]
    place: Place
    # None for the schema's default.
    node: Node | None
    value: Any = ABSENT
    source: Source | None = None


def _set_in(params: dict[str, Any], path: KeyPath, place: Place, node: Node | None) -> Origin | None:
    value: Any = params
    for depth, step in enumerate(path):
        if not isinstance(value, dict):
            inner = value_at(value, path[depth:])
            if inner is ABSENT:
                return Origin("replace", place.child(*path[:depth]), node, value)
            return Origin("set", place.child(*path), node, inner)
        if step not in value:
            return None
        value = value[step]
    return Origin("set", place.child(*path), node, value)


def origins(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Iterator[Origin]:
    """Everything that was laid down at a parameter or a path into one. The last is what holds."""
    name = str(path[0])
    declared = schema.parameters.get(name)
    if declared and declared.default_place and (value := value_at(schema.defaults, path)) is not ABSENT:
        yield Origin("default", declared.default_place.child(*path[1:]), None, value)
    for node in profile.node.lineage:
        for section in node.sections_in(profile.env):
            for removed, place in section.unset:
                if any(".".join(map(str, path[: end + 1])) == ".".join(removed) for end in range(len(path))):
                    yield Origin("unset", place, node)
            if origin := _set_in(section.params, path, section.place.child("params"), node):
                yield origin
            if source := section.sources.get(name):
                yield Origin("source", source.place, node, source=source)
    for layer, variant in patches:
        author = next(node for node in profile.node.lineage if node.document.path == layer.place.file)
        if origin := _set_in(layer.patches[variant], path, layer.place_of(variant), author):
            yield origin


def last_origin(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Origin | None:
    return [None, *origins(profile, path, schema, patches)][-1]
