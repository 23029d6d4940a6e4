"""Where each value of a resolved profile came from, and what it overrode."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.origins import Origin, origins
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place
from profile_compiler.redaction import Redaction


class Story(NamedTuple):
    """One parameter, or one leaf of a map. It never holds a secret's value."""

    path: ParamPath
    # What holds. Its action is "unset" for a value that was removed.
    origin: Origin
    # The nearest first.
    overridden: list[Origin]


class LayerStory(NamedTuple):
    """An overlay or experiment of the ancestry. `ended_by` says why it plays no part in this profile."""

    layer: Layer
    author: Node
    ended_by: tuple[str, Place] | None


def leaves(value: Any, path: ParamPath = ()) -> Iterator[ParamPath]:
    if isinstance(value, dict) and (value or not path):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    else:
        yield path


def in_schema_order(paths: Iterable[ParamPath], schema: Schema) -> list[ParamPath]:
    rank = {name: index for index, name in enumerate(schema.parameters)}
    return sorted(paths, key=lambda path: rank.get(path[0], len(rank)))


def shown_leaves(params: dict[str, Any], redaction: Redaction) -> list[tuple[ParamPath, Any]]:
    shown = redaction.params(params)
    return [(path, value_at(shown, path)) for path in leaves(shown)]


def value_stories(profile: Resolved, schema: Schema, redaction: Redaction) -> list[Story]:
    """In the schema's order."""
    paths = [*leaves(redaction.params(profile.params)), *((name,) for name in profile.sources)]
    removed = (unset.path for _, section in profile.sections() for unset in section.unset)
    paths += [
        path
        for path in removed
        if value_at(profile.params, path) is ABSENT and path[0] not in profile.sources
    ]
    stories = []
    for path in in_schema_order(sorted(set(paths)), schema):
        if history := [_shown(path, origin, redaction) for origin in origins(profile, path, schema)]:
            stories.append(Story(path, history[-1], history[-2::-1]))
    return stories


def _shown(path: ParamPath, origin: Origin, redaction: Redaction) -> Origin:
    if origin.source is not None:
        return origin._replace(source=redaction.source(origin.source))
    return origin._replace(value=redaction.masked(path, origin.value))


def layer_stories(profile: Resolved) -> list[LayerStory]:
    """The live ones hold only the values that no descendant has set since."""
    live = {layer.place: layer for layer in profile.layers}
    lineage = profile.node.lineage
    stories = []
    for index, author in enumerate(lineage):
        for key, layer in author.layers.items():
            if layer is not None:
                ended_by = None if layer.place in live else _ending(key, lineage[index + 1 :], profile)
                stories.append(LayerStory(live.get(layer.place, layer), author, ended_by))
    return stories


def _ending(key: tuple[str, str], later: tuple[Node, ...], profile: Resolved) -> tuple[str, Place]:
    for node in later:
        if key in node.layers:
            deed = "replaces it" if node.layers[key] else "opts out of it"
            return f"{node.document.slug} {deed}", Place(node.document.path).key_of(f"{key[0]}s", key[1])
    return "everything that it changes is set after it", Place(profile.document.path).key_of("params")
