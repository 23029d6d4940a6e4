"""Inheritance: laying a profile over its ancestors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from profile_compiler.compile.model import Layer, Node, ParamPath, Resolved, Section
from profile_compiler.compile.paths import spelt_in, uncovered, value_at, without
from profile_compiler.diagnostics import Place, Problem, did_you_mean, dotted
from profile_loader._shared import merge


class Inheritance:
    """Resolves one agent's profiles in one environment. Each list of parents is worked out once."""

    def __init__(self, defaults: dict[str, Any], env: str | None) -> None:
        self._defaults = defaults
        self._env = env
        self._inherited: dict[tuple[Node, ...], Resolved] = {}
        self.resolved: dict[Node, Resolved] = {}
        # What each `unset` or opt-out found nothing to remove for, in its own file's ancestry.
        self.idle: dict[Place, Problem] = {}

    def resolve(self, node: Node) -> Resolved:
        """Its parents must have been resolved."""
        if node.parents not in self._inherited:
            self._inherited[node.parents] = self._inherit(node)
        below = self._inherited[node.parents]
        profile = Resolved(node, self._env, below.params, below.sources, below.rules, below.layers)
        self._lay(profile, node, is_own=node.is_whole)
        self.resolved[node] = profile
        return profile

    def _inherit(self, node: Node) -> Resolved:
        if not node.parents:
            return Resolved(node, self._env, self._defaults, {}, (), ())
        state = replace(self.resolved[node.parents[0]])
        for ancestor in node.ancestors[len(node.parents[0].ancestors) + 1 :]:
            self._lay(state, ancestor, is_own=False)
        return state

    def _lay(self, state: Resolved, node: Node, *, is_own: bool) -> None:
        for section in node.sections_in(self._env):
            for path, place in section.unset:
                if not _unset(state, path) and is_own and path[0] not in node.excused:
                    self.idle[place] = _nothing_to_unset(state, path, place)
            _set(state, section)
        for (kind, name), layer in node.layers.items():
            state.layers = tuple(old for old in state.layers if (old.kind, old.name) != (kind, name))
            if layer is not None:
                state.layers += (layer,)
            elif is_own and not _may_inherit(node, kind, name):
                place = Place(node.document.path).key_of(f"{kind}s", name)
                names = (key[1] for ancestor in node.ancestors for key in ancestor.layers if key[0] == kind)
                hint = did_you_mean(name, names) or "remove this line, or fill it in"
                self.idle[place] = Problem(
                    "nothing-to-unset", f"no {kind} `{name}` is inherited here", place, hint
                )


def _may_inherit(node: Node, kind: str, name: str) -> bool:
    return any(
        above.layers.get((kind, name)) or f"{kind}s" in above.document.lost for above in node.ancestors
    )


def _unset(state: Resolved, path: ParamPath) -> bool:
    before = state.params, state.sources, state.layers
    state.params = without(state.params, spelt_in(state.params, path))
    state.sources = without(state.sources, path)
    state.layers = _narrowed(state.layers, lambda patch: _without_branch(patch, spelt_in(patch, path)))
    return any(
        old is not new for old, new in zip(before, (state.params, state.sources, state.layers), strict=True)
    )


def _without_branch(patch: dict[str, Any], path: ParamPath) -> dict[str, Any]:
    """Maps that the removal empties go too, or a patch that does nothing would still count as one."""
    rest = without(patch, path)
    while rest is not patch and (path := path[:-1]) and value_at(rest, path) == {}:
        rest = without(rest, path)
    return rest


def _set(state: Resolved, section: Section) -> None:
    if section.params:
        state.params = merge(state.params, section.params)
        if state.sources and not state.sources.keys().isdisjoint(section.params):
            state.sources = {
                name: source for name, source in state.sources.items() if name not in section.params
            }
    if section.sources:
        state.sources = state.sources | section.sources
        if not state.params.keys().isdisjoint(section.sources):
            state.params = {
                name: value for name, value in state.params.items() if name not in section.sources
            }
    if state.layers and (section.params or section.sources):
        cover = section.params | section.sources
        state.layers = _narrowed(state.layers, lambda patch: uncovered(patch, cover))
    state.rules += section.rules


def _narrowed(
    layers: tuple[Layer, ...], narrow: Callable[[dict[str, Any]], dict[str, Any]]
) -> tuple[Layer, ...]:
    """A layer with nothing left to change is dropped. The same tuple if none is touched."""
    kept = []
    is_changed = False
    for layer in layers:
        patches = {variant: narrow(patch) for variant, patch in layer.patches.items()}
        if all(patches[variant] is patch for variant, patch in layer.patches.items()):
            kept.append(layer)
            continue
        is_changed = True
        if any(patches.values()):
            kept.append(Layer(layer.kind, layer.name, layer.place, patches, layer.terms))
    return tuple(kept) if is_changed else layers


def _nothing_to_unset(state: Resolved, path: ParamPath, place: Place) -> Problem:
    holder = value_at(state.params, path[:-1])
    guess = did_you_mean(path[-1], holder) if len(path) > 1 and isinstance(holder, dict) else None
    message = f"nothing above gives `{dotted(path)}`, so there is nothing to unset"
    return Problem("nothing-to-unset", message, place, guess or "remove it from `unset`")


def idle_everywhere(passes: Sequence[Inheritance]) -> Iterator[Problem]:
    """A removal that is written for all environments need only find something in one of them."""
    for inheritance in passes:
        for place, problem in inheritance.idle.items():
            if place.path[0] == "environments" or all(place in other.idle for other in passes):
                yield problem
