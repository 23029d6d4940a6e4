"""Where each value of a resolved profile came from, and what it overrode."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.origins import Origin, item_origins, origins, still_holding
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Section
from profile_compiler.compile.steps import LIST_EDITS, Action, SetParams, SetSources
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.diagnostics import KeyPath, Place
from profile_compiler.redaction import Redaction
from profile_loader._shared import targets


class Story(NamedTuple):
    """One parameter, or one leaf of a map. It never holds a secret's value."""

    path: ParamPath
    # What holds. Its action is "unset" for a value that was removed.
    origin: Origin
    # The nearest first.
    overridden: list[Origin]
    # For each item of a list: what put it there, and then what merged into it.
    items: list[list[Origin]]
    # Each `append` and `remove` since the list was last set whole.
    edits: list[Origin]


class Change(NamedTuple):
    """One thing that an overlay or a variant does."""

    path: ParamPath
    action: Action
    value: Any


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


def value_stories(
    profile: Resolved, schema: Schema, redaction: Redaction, patches: tuple[Patch, ...] = ()
) -> list[Story]:
    """In the schema's order. With `patches`, of a run to which those overlays and variants apply."""
    params, sources = profile.values_with(patches) if patches else profile.stack.values
    paths = [*leaves(redaction.params(params)), *(source.path for source in sources.values())]
    removed = (unset.path for _, section, _ in profile.history(patches) for unset in section.unset)
    paths += [path for path in removed if value_at(params, path) is ABSENT and path[0] not in sources]
    stories = []
    for path in in_schema_order(sorted(set(paths)), schema):
        if history := [_shown(path, each, redaction) for each in origins(profile, path, schema, patches)]:
            value = redaction.masked(path, value_at(params, path))
            items = item_origins(profile, path, schema, patches) if isinstance(value, list) else []
            stories.append(_story(path, value, history, _shown_items(path, items, redaction)))
    return stories


def _shown_items(path: ParamPath, items: list[list[Origin]], redaction: Redaction) -> list[list[Origin]]:
    return [[_shown((*path, index), each, redaction) for each in item] for index, item in enumerate(items)]


def _story(path: ParamPath, value: Any, history: list[Origin], items: list[list[Origin]]) -> Story:
    edits = [origin for origin in still_holding(history) if origin.action in LIST_EDITS]
    if not isinstance(value, list):
        wholes = history[: len(history) - len(edits)] or history
        return Story(path, wholes[-1], wholes[-2::-1], [], [])
    overridden = history[: max(0, len(history) - len(edits) - 1)]
    return Story(path, history[-1]._replace(value=value), overridden[::-1], items, edits)


def changes_of(section: Section, redaction: Redaction) -> Iterator[Change]:
    for step in section.steps():
        if isinstance(step, SetParams):
            yield from (Change(path, "set", value) for path, value in shown_leaves(step.params, redaction))
        elif not isinstance(step, SetSources):
            stored = step.stored
            yield Change(step.path, stored["op"], redaction.masked(step.path, stored.get("value")))


def _shown(path: KeyPath, origin: Origin, redaction: Redaction) -> Origin:
    if origin.source is not None:
        return origin._replace(source=redaction.source(origin.source))
    return origin._replace(value=redaction.masked(path, origin.value))


def layer_stories(profile: Resolved) -> list[LayerStory]:
    """The live ones hold only the values that no descendant has set since."""
    live = {layer.place: layer for layer in profile.layers}
    lineage = profile.authors
    stories = []
    for index, author in enumerate(lineage):
        for layer in author.layers.values():
            if layer is not None:
                ended_by = None if layer.place in live else _ending(layer, lineage[index + 1 :], profile)
                stories.append(LayerStory(live.get(layer.place, layer), author, ended_by))
    return stories


def _ending(layer: Layer, later: tuple[Node, ...], profile: Resolved) -> tuple[str, Place]:
    key = layer.kind, layer.name
    for node in later:
        if key in node.layers:
            deed = "replaces it" if node.layers[key] else "opts out of it"
            return f"{node.document.slug} {deed}", node.place_of_layer(*key)
    if layer.audience.given(in_environment(profile.env)).target is targets.NOBODY:
        where = f" in {profile.env}" if profile.env else ""
        return f"it is for nobody{where}", layer.place.key_of("for")
    return "everything that it changes is set after it", Place(profile.document.path).key_of("params")
