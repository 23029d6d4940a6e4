"""Values under layers. A descendant's step comes after the layers, but is laid beneath them if it can be."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import chain
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.sections import Section, section_of
from profile_compiler.compile.steps import SetParams, SetSources, Step, Values
from profile_compiler.diagnostics import Place


@dataclass(frozen=True, slots=True, eq=False)
class Always:
    """A nameless layer that every run gets: a step that must wait for the layers before it."""

    section: Section

    @property
    def sections(self) -> dict[str | None, Section]:
        return {None: self.section}

    def with_sections(self, sections: dict[str | None, Section]) -> "Always":
        return self if sections[None] is self.section else Always(sections[None])

    def stored(self, pack: Callable[[Section], dict[str, Any]]) -> dict[str, Any]:
        return pack(self.section)


class Stack(NamedTuple):
    # What a run gets when no overlay or variant applies.
    values: Values
    layers: tuple[Layer | Always, ...] = ()
    # The parameters beneath the layers, if one of them is `Always`; otherwise they are those of `values`.
    beneath: dict[str, Any] | None = None
    # This stack before steps were laid beneath its layers, and those steps.
    origin: "Stack | None" = None
    later: tuple[Step, ...] = ()

    @property
    def base(self) -> Values:
        return self.values if self.beneath is None else Values(self.beneath, self.values.sources)

    @property
    def named_layers(self) -> tuple[Layer, ...]:
        if self.beneath is None:
            return self.layers  # type: ignore[return-value]
        return tuple(layer for layer in self.layers if not isinstance(layer, Always))

    def lay(self, step: Step) -> "Stack":
        if not self.layers:
            return Stack(step.lay(self.values))
        return Stack(*self._lay(step)[:3], self.origin or self, (*self.later, step))

    def _lay(self, step: Step) -> "Stack":
        if (layers := _narrowed(self.layers, step)) is None:
            return self._lay_after(step)
        has_always = self.beneath is not None and any(isinstance(layer, Always) for layer in layers)
        return Stack(step.lay(self.values), layers, step.lay(self.base).params if has_always else None)

    def _lay_after(self, step: Step) -> "Stack":
        assert not isinstance(step, SetSources), "a source covers whatever it touches"
        if isinstance(step, SetParams) and len(step.params) > 1:
            singles = (step._replace(params={name: value}) for name, value in step.params.items())
            return reduce(Stack._lay, singles, self)
        always = Always(section_of(step.place, [step]))
        return Stack(step.lay(self.values), (*self.layers, always), self.base.params)

    def with_layers(self, layers: Iterable[Layer]) -> "Stack":
        return Stack(self.values, (*self.layers, *layers), self.beneath)

    def without_layers(self, keys: Collection[tuple[str, str]]) -> "Stack":
        """By kind and name. A step that waited only for those is then laid beneath the rest."""
        kept = [
            each for each in self.layers if isinstance(each, Always) or (each.kind, each.name) not in keys
        ]
        if len(kept) == len(self.layers):
            return self
        stack = Stack(self.base)
        for layer in kept:
            if isinstance(layer, Always):
                stack = reduce(Stack.lay, layer.section.steps(), stack)
            else:
                stack = stack.with_layers([layer])
        return stack

    def values_with(self, patches: Iterable[Patch]) -> Values:
        """Those of a run to which these overlays and variants apply."""
        values = self.base
        for patch in patches if self.beneath is None else self._in_order(patches):
            values = patch.section.lay(values)
        return values

    def _in_order(self, patches: Iterable[Patch]) -> list[Patch | Always]:
        by_layer = {patch.layer: patch for patch in patches}
        applying = (layer if isinstance(layer, Always) else by_layer.get(layer) for layer in self.layers)
        return [each for each in applying if each is not None]

    def alternatives(self, names: Collection[str]) -> list[Values]:
        """The values without any layer, and then with each overlay or variant that touches the names."""
        touching = (p for p in patches_of(self.named_layers) if not p.section.names.isdisjoint(names))
        return [self.values, *(self.values_with([patch]) for patch in touching)]


def distinct_layers(stacks: Iterable[Stack]) -> list[Layer | Always]:
    rows = dict.fromkeys(stack.layers for stack in stacks)
    return list(dict.fromkeys(chain.from_iterable(rows)))


@lru_cache(maxsize=64)  # Thousands of profiles inherit the same layers.
def _names_in(layers: tuple[Layer | Always, ...]) -> frozenset[str]:
    return frozenset().union(*(section.names for layer in layers for section in layer.sections.values()))


def _narrowed(layers: tuple[Layer | Always, ...], later: Step) -> tuple[Layer | Always, ...] | None:
    """A layer with nothing left to change is dropped. The same tuple if none is touched."""
    if _names_in(layers).isdisjoint(later.names):
        return layers
    outlines = dict(_outline(later.params)) if isinstance(later, SetParams) else {}
    names, rests = set(later.names), []
    for layer, own in _with_names(layers):
        if names.isdisjoint(own):
            rests.append(layer)
            continue
        rest = _left_by_outlines(layer, *map(outlines.get, own)) if outlines else _left(layer, later)
        if rest is None:
            return None
        rests += rest
    return layers if tuple(rests) == layers else tuple(rests)


@lru_cache(maxsize=64)
def _with_names(layers: tuple[Layer | Always, ...]) -> list[tuple[Layer | Always, tuple[str, ...]]]:
    return [(layer, _names(layer)) for layer in layers]


@lru_cache(maxsize=4096)
def _names(layer: Layer | Always) -> tuple[str, ...]:
    return tuple(sorted({name for section in layer.sections.values() for name in section.names}))


def _outline(value: Any) -> Any:
    """Its keys at every depth, which is all that narrowing looks at."""
    if not isinstance(value, dict):
        return True
    return tuple([(key, _outline(inner)) for key, inner in value.items()])


def _from_outline(outline: Any) -> Any:
    return True if outline is True else {key: _from_outline(inner) for key, inner in outline}


@lru_cache(maxsize=4096)
def _left_by_outlines(layer: Layer | Always, *outlines: Any) -> list[Layer | Always] | None:
    """Thousands of heirs set the same names, each to values of its own."""
    named = zip(_names(layer), outlines, strict=True)
    params = {name: _from_outline(outline) for name, outline in named if outline is not None}
    return _left(layer, SetParams(params, Place("")))


def _left(layer: Layer | Always, later: Step) -> list[Layer | Always] | None:
    if (rest := _under(layer, later)) is None:
        return None
    return [rest] if rest is layer or _names(rest) else []


def _under(layer: Layer | Always, later: Step) -> Layer | Always | None:
    rests = {}
    for variant, section in layer.sections.items():
        if (rest := section.under(later)) is None:
            return None
        rests[variant] = rest
    return layer.with_sections(rests)
