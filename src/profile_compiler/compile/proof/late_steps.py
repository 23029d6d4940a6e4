"""A profile as its layers were written, with its descendants' steps after them.

Inheritance narrows the layers for each heir, so few heirs have the same. As written, all of them do.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from profile_compiler.compile.layers import Layer, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ParamPath, value_at
from profile_compiler.compile.proof.groups import Group
from profile_compiler.compile.sections import Section, section_of
from profile_compiler.compile.stack import Always, Stack
from profile_compiler.compile.steps import Remove, SetParams, SetSources, Step, Unset
from profile_compiler.diagnostics import Place


class AsWritten:
    """A late step leaves no map or list emptier than it was, so it does not change what layers tie."""

    def __init__(self, profile: Resolved) -> None:
        stack, origin = profile.stack, profile.stack.origin
        # The first has the same runs as the given one. The second leaves out the late steps.
        self.profile, self.layers = profile, stack.layers
        self._steps: tuple[Step, ...] = ()
        self._last = _agents_layers(profile)
        if origin and not any(isinstance(step, Unset | Remove) for step in stack.later):
            self._steps, self.layers = stack.later, origin.layers + self._last
            layers = *origin.layers, *(Always(_section(step)) for step in stack.later), *self._last
            self.profile = replace(profile, stack=Stack(stack.values, layers, origin.base.params))
        # The parameters that late steps change, and those that they replace whole.
        self.touched = {name for step in self._steps for name in step.names}
        self._replaced = {name for step in self._steps for name in _replaced_by(step)}
        # Those of them that no layer changes afterwards, so that every run has the same value.
        self.final = self._replaced.difference(*(patch.section.names for patch in patches_of(self._last)))

    def overrides(self, group: Group) -> bool:
        """Whether nothing is left of what its layers do to its values."""
        if self.touched.isdisjoint(group.names) or group.layers[-1] in self._last:
            return False
        return group.names <= self._replaced or all(map(self._covers, group.paths))

    def _covers(self, path: ParamPath) -> bool:
        return any(step.covers(path) for step in self._steps)

    def key_at(self, paths: Iterable[ParamPath]) -> Iterator[Hashable]:
        """What lies beneath the layers, and what comes after them. A long text is not copied."""
        for path in paths:
            value = value_at(self.profile.stack.base.params, path)
            yield (value,) if isinstance(value, str) else repr(value)
            yield self.effects_at(path)

    def effects_at(self, path: ParamPath) -> Hashable:
        return tuple(filter(None, [_effect_at(step, path) for step in self._steps]))


# Each check asks for the same profile in turn.
as_written = lru_cache(maxsize=1)(AsWritten)


def _agents_layers(profile: Resolved) -> tuple[Layer, ...]:
    file = profile.last and profile.last.document.path
    return tuple(layer for layer in profile.layers if layer.place.file == file) if file else ()


def _section(step: Step) -> Section:
    if isinstance(step, SetSources):
        return Section(Place(""), sources=step.sources)
    return Section(step.place, step.params) if isinstance(step, SetParams) else section_of(step.place, [step])


def _replaced_by(step: Step) -> list[str]:
    if isinstance(step, SetParams):
        return [name for name, value in step.params.items() if not isinstance(value, dict)]
    return [name for name in step.names if step.covers((name,))]


def _effect_at(step: Step, path: ParamPath) -> Hashable:
    """Equal for steps that do the same there."""
    if isinstance(step, SetParams):
        is_touched = step.touches(path) or step.covers(path)
        return is_touched and repr(value_at(step.params, path))
    if isinstance(step, SetSources):
        return tuple(step.sources)
    return step.touches(path) and repr(step.stored)
