"""Inheritance: laying a profile over its ancestors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any, NamedTuple

from profile_compiler.compile.checks.steps import idle_empty_maps, idle_removals, misfits, unset_sources
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node, Part, Resolved
from profile_compiler.compile.places import is_for_one_agent, is_in_environment
from profile_compiler.compile.sections import Rule, Section, section_of
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import SetFile, SetParams, SetSources, Step, Unset, Values
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.sources.layout import PACKS
from profile_loader._shared import targets


class _Laid(NamedTuple):
    stack: Stack
    rules: tuple[Rule, ...] = ()
    ordered_files: tuple[SetFile, ...] = ()


class Inheritance:
    """Resolves one agent's profiles in one environment. Each list of parents is worked out once."""

    def __init__(self, defaults: dict[str, Any], env: str | None) -> None:
        self._env = env
        self._inherited: dict[tuple[Node, ...], _Laid] = {(): _Laid(Stack(Values(defaults, {})))}
        # What each `unset`, `remove` or opt-out found nothing to remove for, in its own file's ancestry.
        self.idle: dict[Place, Problem] = {}
        # The steps that do not fit what they were laid on.
        self.problems: list[Problem] = []
        # The places of the layers that are for nobody in this environment.
        self._left_out: set[Place] = set()

    def finds_nothing_at(self, place: Place) -> bool:
        layer = place.path[: 4 if is_for_one_agent(place) else 2]
        return place in self.idle or Place(place.file, layer) in self._left_out

    def resolve(self, node: Node) -> Resolved:
        """Its parents must have been resolved."""
        if node.parents not in self._inherited:
            self._inherited[node.parents] = self._inherit(node)
        # What a company's default file removes is looked for where it is served, over the agent's default.
        is_own = node.is_whole and not (node.document.is_abstract and node.document.is_company_default)
        laid = self._inherited[node,] = self._lay(self._inherited[node.parents], node, is_own=is_own)
        return Resolved(node, self._env, *laid, self._inherited[node.parents].stack)

    def _inherit(self, node: Node) -> _Laid:
        laid = self._inherited[node.parents[:1]]
        for ancestor in node.ancestors[len(node.parents[0].ancestors) + 1 :]:
            laid = self._lay(laid, ancestor, is_own=False)
        return laid

    def _lay(self, laid: _Laid, node: Node, *, is_own: bool) -> _Laid:
        for part in node.parts:
            laid = self._lay_part(laid, node, part, is_own)
        return laid

    def _lay_part(self, below: _Laid, node: Node, part: Part, is_own: bool) -> _Laid:
        stack, rules, ordered = below
        for section in part.sections_in(self._env):
            rules += section.rules
            if section.files:
                ordered += tuple(step for step in section.files if step.file.has_order)
            for step in section.steps():
                for settled in self._settled(step, stack, node, is_own):
                    stack = stack.lay(settled)
        return _Laid(self.with_layers(stack, node, is_own, part) if part.layers else stack, rules, ordered)

    def with_layers(self, stack: Stack, node: Node, is_own: bool, part: Part | None = None) -> Stack:
        part = part or node.parts[0]
        if is_own:
            self.idle |= {problem.place: problem for problem in _idle_opt_outs(node, part)}
        stack = stack.without_layers(part.layers)
        for layer in self._in_this_environment(part):
            stack = stack.with_layers([self._settled_layer(layer, stack, node, is_own)])
        return stack

    def _in_this_environment(self, part: Part) -> Iterator[Layer]:
        for layer in filter(None, part.layers.values()):
            audience = layer.audience.given(in_environment(self._env))
            if audience.target is targets.NOBODY:
                self._left_out.add(layer.place)
            else:
                yield layer if audience is layer.audience else replace(layer, audience=audience)

    def _settled_layer(self, layer: Layer, stack: Stack, node: Node, is_own: bool) -> Layer:
        settle = partial(self._settled_section, stack=stack, node=node, is_own=is_own)
        return layer.with_sections({variant: settle(section) for variant, section in layer.sections.items()})

    def _settled_section(self, section: Section, stack: Stack, node: Node, is_own: bool) -> Section:
        """A layer's. The same object if it only merges."""
        if section.unset:
            self.problems += unset_sources(section.unset, stack.values, section.lay(stack.values))
        steps: list[Step] = []
        latest: list[Step] = []
        for step in section.steps():
            stack = reduce(Stack.lay, latest, stack)
            below = stack if isinstance(step, Unset) else _without_nested_secrets(stack)
            latest = self._settled(step, below, node, is_own)
            steps += latest
        return section_of(section.place, steps) if section.edits or len(steps) > 1 else section

    def _settled(self, step: Step, stack: Stack, node: Node, is_own: bool) -> list[Step]:
        if isinstance(step, SetSources):
            return [step]
        if not isinstance(step, SetParams):
            return self._settled_edit(step, stack, node, is_own)
        if is_own and not node.document.slug.startswith(PACKS):
            self.problems += idle_empty_maps(step, stack, node.excused)
        may_switch = step.shape and step.shape.has_choices
        return list(step.settled(partial(stack.alternatives, step.names))) if may_switch else [step]

    def _settled_edit(self, written: Step, stack: Stack, node: Node, is_own: bool) -> list[Step]:
        below = cache(partial(stack.alternatives, written.names))
        *dropped, step = written.settled(below)
        if faults := list(misfits(step, below)):
            self.problems += faults
            return []
        if is_own and node.excused.isdisjoint(step.names):
            self.idle |= {problem.place: problem for problem in idle_removals(step, below)}
        return [*dropped, step]


def _without_nested_secrets(stack: Stack) -> Stack:
    """They are the profile's, so a layer that switches a branch cannot drop one."""
    plain = {name: source for name, source in stack.values.sources.items() if not source.spot}
    return stack._replace(values=stack.values._replace(sources=plain))


def resolve_alone(node: Node, defaults: dict[str, Any], env: str | None) -> Resolved:
    inheritance = Inheritance(defaults, env)
    return [inheritance.resolve(each) for each in node.lineage][-1]


def resolve_below(node: Node, defaults: dict[str, Any], env: str | None) -> Resolved:
    """As it would be without its last part's section for `env`, or with None for all environments."""
    *earlier, last = node.parts
    common = last.sections[None] if env else Section(last.place)
    return resolve_alone(
        replace(node, parts=(*earlier, last._replace(sections={None: common}))), defaults, env
    )


def _idle_opt_outs(node: Node, part: Part) -> Iterator[Problem]:
    for (kind, name), layer in part.layers.items():
        if layer is None and not (_may_inherit(node, kind, name) or node.parts[0].layers.get((kind, name))):
            place = part.place.key_of(f"{kind}s", name)
            names = (key[1] for ancestor in node.ancestors for key in ancestor.layers if key[0] == kind)
            yield place.error("nothing-to-unset.layer", layer=kind, name=name, guess=closest(name, names))


def _may_inherit(node: Node, kind: str, name: str) -> bool:
    return any(
        above.layers.get((kind, name)) or f"{kind}s" in above.document.lost for above in node.ancestors
    )


def idle_everywhere(passes: Sequence[Inheritance]) -> Iterator[Problem]:
    """A removal that is written for all environments need only find something in one of them."""
    for inheritance in passes:
        for place, problem in inheritance.idle.items():
            if is_in_environment(place) or all(other.finds_nothing_at(place) for other in passes):
                yield problem
