"""Inheritance: laying a profile over its ancestors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, narrowed
from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.sections import Rule, Section, Step, Unset, Values
from profile_compiler.diagnostics import Place, Problem, did_you_mean, dotted


class _Laid(NamedTuple):
    values: Values
    rules: tuple[Rule, ...] = ()
    layers: tuple[Layer, ...] = ()


class Inheritance:
    """Resolves one agent's profiles in one environment. Each list of parents is worked out once."""

    def __init__(self, defaults: dict[str, Any], env: str | None) -> None:
        self._env = env
        self._inherited: dict[tuple[Node, ...], _Laid] = {(): _Laid(Values(defaults, {}))}
        # What each `unset` or opt-out found nothing to remove for, in its own file's ancestry.
        self.idle: dict[Place, Problem] = {}

    def resolve(self, node: Node) -> Resolved:
        """Its parents must have been resolved."""
        if node.parents not in self._inherited:
            self._inherited[node.parents] = self._inherit(node)
        laid = self._inherited[node,] = self._lay(self._inherited[node.parents], node, is_own=node.is_whole)
        return Resolved(node, self._env, *laid.values, laid.rules, laid.layers)

    def _inherit(self, node: Node) -> _Laid:
        laid = self._inherited[node.parents[:1]]
        for ancestor in node.ancestors[len(node.parents[0].ancestors) + 1 :]:
            laid = self._lay(laid, ancestor, is_own=False)
        return laid

    def _lay(self, below: _Laid, node: Node, *, is_own: bool) -> _Laid:
        values, rules, layers = below
        for section in node.sections_in(self._env):
            rules += section.rules
            for step in section.steps():
                laid, left = step.lay(values), layers and narrowed(layers, step)
                if is_own and laid is values and left is layers:
                    self._note_idle(node, step, values)
                values, layers = laid, left
        if is_own and node.layers:
            self.idle |= {problem.place: problem for problem in _idle_opt_outs(node)}
        return _Laid(values, rules, _with_layers_of(node, layers) if node.layers else layers)

    def _note_idle(self, node: Node, step: Step, values: Values) -> None:
        if isinstance(step, Unset) and step.path[0] not in node.excused:
            self.idle[step.place] = _nothing_to_unset(values, step.path, step.place)


def resolve_alone(node: Node, defaults: dict[str, Any], env: str | None) -> Resolved:
    inheritance = Inheritance(defaults, env)
    return [inheritance.resolve(each) for each in node.lineage][-1]


def resolve_below(node: Node, defaults: dict[str, Any], env: str | None) -> Resolved:
    """As it would be without its section for `env`; with None, without the one for all environments."""
    common = node.sections[None] if env else Section(Place(node.document.path))
    return resolve_alone(replace(node, sections={None: common}), defaults, env)


def _with_layers_of(node: Node, inherited: tuple[Layer, ...]) -> tuple[Layer, ...]:
    kept = (layer for layer in inherited if (layer.kind, layer.name) not in node.layers)
    return (*kept, *filter(None, node.layers.values()))


def _idle_opt_outs(node: Node) -> Iterator[Problem]:
    for (kind, name), layer in node.layers.items():
        if layer is None and not _may_inherit(node, kind, name):
            place = Place(node.document.path).key_of(f"{kind}s", name)
            names = (key[1] for ancestor in node.ancestors for key in ancestor.layers if key[0] == kind)
            hint = did_you_mean(name, names) or "remove this line, or fill it in"
            yield Problem("nothing-to-unset", f"no {kind} `{name}` is inherited here", place, hint)


def _may_inherit(node: Node, kind: str, name: str) -> bool:
    return any(
        above.layers.get((kind, name)) or f"{kind}s" in above.document.lost for above in node.ancestors
    )


def _nothing_to_unset(values: Values, path: ParamPath, place: Place) -> Problem:
    holder = value_at(values.params, path[:-1])
    guess = did_you_mean(path[-1], holder) if len(path) > 1 and isinstance(holder, dict) else None
    message = f"nothing above gives `{dotted(path)}`, so there is nothing to unset"
    return Problem("nothing-to-unset", message, place, guess or "remove it from `unset`")


def idle_everywhere(passes: Sequence[Inheritance]) -> Iterator[Problem]:
    """A removal that is written for all environments need only find something in one of them."""
    for inheritance in passes:
        for place, problem in inheritance.idle.items():
            if place.path[0] == "environments" or all(place in other.idle for other in passes):
                yield problem
