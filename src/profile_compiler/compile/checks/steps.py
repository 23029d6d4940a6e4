"""Whether a step fits what it is laid on."""

from collections.abc import Collection, Iterator
from typing import Any

from profile_compiler.compile.paths import ABSENT, ParamPath, non_map_above, value_at
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import Below, ListEdit, Remove, SetFile, SetParams, Step, Unset, Values
from profile_compiler.diagnostics import Problem, UserValue, closest
from profile_loader._shared import item_identity, type_name


def misfits(step: Step, below: Below) -> Iterator[Problem]:
    """A list's edit of what is no list, or a path through what is no map. Null counts as nothing."""
    if isinstance(step, ListEdit | SetFile):
        faults = (_misfit(step, values) for values in below())
        yield from [fault for fault in faults if fault][:1]


def _misfit(step: ListEdit | SetFile, values: Values) -> Problem | None:
    place, path = step.place._replace(key=True), step.path
    if (above := non_map_above(values.params, path)) and (held := value_at(values.params, above)) is not None:
        return place.error(
            "invalid-value.not-a-map", path=above, types=[type_name(held)], name=path[len(above)]
        )
    if isinstance(step, SetFile):
        return None
    if path[0] in values.sources:
        return place.error("invalid-value.list-at-run-time", name=path[0], key=step.action)
    held = value_at(values.params, path)
    if held is ABSENT or held is None or isinstance(held, list):
        return None
    return place.error("invalid-value.not-a-list", path=path, types=[type_name(held)], key=step.action)


def idle_removals(step: Step, below: Below) -> Iterator[Problem]:
    """What `unset` or `remove` names, and no run would have had."""
    if isinstance(step, Unset) and all(step.lay(values) is values for values in below()):
        holder = value_at(below()[0].params, step.path[:-1])
        guess = closest(step.path[-1], holder) if len(step.path) > 1 and isinstance(holder, dict) else None
        yield step.place.error("nothing-to-unset.path", path=step.path, guess=guess)
    elif isinstance(step, Remove):
        held = {item_identity(item, step.key) for item in step.held_items(below)}
        for index, item in enumerate(step.items):
            if item_identity(item, step.key) not in held:
                yield _no_such_item(step, index, [name for name in held if isinstance(name, str)])


def _no_such_item(step: Remove, index: int, held: list[str]) -> Problem:
    item, path = step.items[index], step.path
    near = closest(item, held) if isinstance(item, str) else None
    return step.place.child(index).error(
        "nothing-to-unset.item", path=path, item=UserValue(item, path), near=near and UserValue(near, path)
    )


def idle_empty_maps(step: SetParams, stack: Stack, excused: Collection[str]) -> Iterator[Problem]:
    """An `excused` parameter may have been emptied by the compiler, which leaves out a faulty key."""
    for path in _empty_maps(step.params):
        held = (value_at(values.params, path) for values in stack.alternatives(path[:1]))
        if path[0] not in excused and any(type(each) is dict and each for each in held):
            yield step.place.child("params", *path).warning("empty-map.changes-nothing", path=path)


def _empty_maps(patch: dict[str, Any]) -> Iterator[ParamPath]:
    for key, value in patch.items():
        if type(value) is dict:
            yield from ((key, *path) for path in _empty_maps(value)) if value else [(key,)]


def unset_sources(unset: tuple[Unset, ...], before: Values, after: Values) -> Iterator[Problem]:
    """A loader asks a source for whatever the layers leave without a value."""
    for step in unset:
        if (name := step.path[0]) in before.sources and name not in after.sources | after.params:
            yield step.place.error("invalid-value.unset-at-run-time", name=name)
        for name, source in before.sources.items():
            if source.spot and step.takes_away(source) and source.spot.fits(after.params):
                yield step.place.error("invalid-value.unset-at-run-time", name=name)
