"""Which line gave a value. Worked out when asked, so that a build keeps no record of it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.paths import ABSENT, ParamPath, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.steps import LIST_EDITS, Action, Effect, ListEdit
from profile_compiler.diagnostics import KeyPath, Note, Place
from profile_loader._shared import item_identity


class Origin(NamedTuple):
    """A step's `Effect`, and whose step it was."""

    action: Action
    place: Place
    value: Any
    source: Source | None
    # None for the schema's default.
    node: Node | None
    # None for what every run of the profile gets.
    patch: Patch | None = None
    in_file: Place | None = None


def origins(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Iterator[Origin]:
    """Everything that was laid down at a parameter or a path into one. The last is what holds."""
    declared = schema.parameters.get(str(path[0]))
    if (end := next((i for i, key in enumerate(path) if isinstance(key, int)), None)) is not None:
        items = item_origins(profile, tuple(map(str, path[:end])), schema, patches)
        for item in items[int(path[end]) :][:1]:
            yield from filter(None, (_within(origin, path[end + 1 :]) for origin in item))
        return
    if declared and declared.default_place and (value := value_at(schema.defaults, path)) is not ABSENT:
        yield Origin("default", declared.default_place.child(*path[1:]), value, None, None)
    for node, section, patch in profile.history(patches):
        yield from (_origin(effect, node, patch) for effect in section.effects_at(path))


def _origin(effect: Effect, node: Node, patch: Patch | None) -> Origin:
    return Origin(effect.action, effect.place, effect.value, effect.source, node, patch, effect.in_file)


def _within(origin: Origin, path: KeyPath) -> Origin | None:
    if (value := value_at(origin.value, path)) is ABSENT:
        return None
    if origin.in_file:
        return origin._replace(value=value, in_file=origin.in_file.child(*path))
    return origin._replace(value=value, place=origin.place.child(*path))


def item_origins(
    profile: Resolved, path: ParamPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> list[list[Origin]]:
    """For each item of a list: what put it there, and then each `append` that merged into it."""
    edits = (edit for _, section, _ in profile.history(patches) for edit in section.edits)
    key = next((e.key for e in edits if isinstance(e, ListEdit) and e.effect_at(path)), None)
    items: list[list[Origin]] = []
    for origin in origins(profile, path, schema, patches):
        items = _items_after(items, origin, key)
    return items


def _items_after(items: list[list[Origin]], origin: Origin, key: str | None) -> list[list[Origin]]:
    count = len(origin.value) if isinstance(origin.value, list) and origin.action != "replace" else 0
    given = [item for index in range(count) if (item := _within(origin, (index,)))]
    if origin.action == "remove":
        unwanted = {item_identity(item.value, key) for item in given}
        return [item for item in items if item_identity(item[0].value, key) not in unwanted]
    return _appended(items, given, key) if origin.action == "append" else [[item] for item in given]


def _appended(items: list[list[Origin]], given: list[Origin], key: str | None) -> list[list[Origin]]:
    known = {item_identity(item[0].value, key): item for item in reversed(items)}
    for origin in given:
        item = known.setdefault(item_identity(origin.value, key), [])
        items += [] if item else [item]
        item += [origin] if key or not item else []
    return items


def still_holding(history: Iterable[Origin]) -> list[Origin]:
    """What last set a value whole, and then each `append` and `remove` since."""
    found = list(history)
    wholes = (index for index, origin in enumerate(found) if origin.action not in LIST_EDITS)
    return found[max(wholes, default=0) :]


def last_origin(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Origin | None:
    return [None, *origins(profile, path, schema, patches)][-1]


def file_notes(origin: Origin | None) -> tuple[Note, ...]:
    """For a problem with a value from `files`."""
    return (origin.in_file.note("note.in-the-file"),) if origin and origin.in_file else ()
