"""In a list with `x-key`, each item has that key, and no two have the same."""

from collections.abc import Hashable, Iterator
from typing import Any

from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.sections import Section
from profile_compiler.diagnostics import KeyPath, Place, Problem
from profile_compiler.traversal import entries_of
from profile_loader._shared import item_identity


def item_faults(section: Section, shape: Shape) -> Iterator[Problem]:
    yield from keyless_items(section.params, shape, (), section.place.child("params"))
    for step in section.append:
        yield from keyless_items(step.items, shape.at(step.path), step.path, step.place)


def keyless_items(value: Any, shape: Shape, path: KeyPath, place: Place) -> Iterator[Problem]:
    if not isinstance(value, dict | list) or not shape.has_item_keys:
        return
    if isinstance(value, list) and shape.item_key:
        yield from _list_faults(value, shape.item_key, path, place)
    for key, inner in entries_of(value):
        inner_shape = shape.items if isinstance(key, int) else shape.of(key)
        yield from keyless_items(inner, inner_shape, (*path, key), place.child(key))


def _list_faults(items: list[Any], key: str, path: KeyPath, place: Place) -> Iterator[Problem]:
    firsts: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        if not isinstance(item, dict) or item.get(key) is None:
            yield place.child(index).error("missing-key.of-item", path=path, key=key)
        elif (first := firsts.setdefault(item_identity(item, key), index)) != index:
            twin = place.child(first, key).note("note.item-twin")
            yield place.child(index, key).error("duplicate-name.of-item", twin, path=path, key=key)
