"""How a section is laid down. A profile's top level, an environment, an overlay and a variant are each one.

A section is a row of steps, in the order of `Section.steps`. A new key of sections is a new kind of step.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ParamPath, non_map_above
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.steps import (
    Append,
    Effect,
    Remove,
    SetFile,
    SetParams,
    SetSources,
    Step,
    Unset,
    Values,
)
from profile_compiler.diagnostics import KeyPath, Place
from profile_loader._shared import lay_step

S = TypeVar("S", bound=Step)


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    path: ParamPath
    place: Place
    # None for a policy's.
    document: Document | None
    # As written, and the same schema among the linked ones.
    schema: Any
    node: Place


@dataclass(slots=True, eq=False)
class Section:
    place: Place
    params: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    unset: tuple[Unset, ...] = ()
    # They bind values, and lay none down.
    rules: tuple[Rule, ...] = ()
    remove: tuple[Remove, ...] = ()
    files: tuple[SetFile, ...] = ()
    append: tuple[Append, ...] = ()
    shape: Shape | None = None

    def steps(self) -> tuple[Step, ...]:
        """The one place that says in which order a section's keys take effect."""
        params = (SetParams(self.params, self.place, self.shape),) if self.params else ()
        sources = (SetSources(self.sources),) if self.sources else ()
        return self.unset + self.remove + params + self.files + self.append + sources

    @property
    def edits(self) -> tuple[Unset | Remove | SetFile | Append, ...]:
        """The steps that take a dotted path. A layer with none can be stored in format 1."""
        return self.unset + self.remove + self.files + self.append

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

    def under(self, later: Step) -> "Section | None":
        """What is left of an overlay or a variant once a descendant's step is laid beneath it.

        None if nothing would give what the step gives when it comes after.
        """
        params, edits = later.left_of(self.params), self.edits
        if params is self.params and not edits:
            return self
        kept = [edit for edit in edits if not later.covers(edit.path)]
        if params is None or any(later.touches(edit.path) for edit in kept):
            return None
        if len(kept) < len(edits):
            return section_of(self.place, [*kept, SetParams(params, self.place)])
        return self if params is self.params else replace(self, params=params)


def section_of(place: Place, steps: Sequence[Step]) -> Section:
    """A layer's section, from settled steps. Files that `params` could hold as well are put there."""
    params = next((step.params for step in steps if isinstance(step, SetParams)), {})
    files = _only(SetFile, steps)
    if all(_fits_in(params, step) for step in files):
        for step in files:
            params = lay_step(params, step.stored)
        files = ()
    unset, remove, append = _only(Unset, steps), _only(Remove, steps), _only(Append, steps)
    return Section(place, params, unset=unset, remove=remove, files=files, append=append)


def _fits_in(params: dict[str, Any], step: SetFile) -> bool:
    return not (step.file.has_order or isinstance(step.file.value, dict) or non_map_above(params, step.path))


def _only(kind: type[S], steps: Sequence[Step]) -> tuple[S, ...]:
    return tuple(step for step in steps if isinstance(step, kind))
