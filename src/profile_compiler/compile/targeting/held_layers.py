"""An agent as a bundle holds it: with nothing that is aimed only at companies that it does not serve."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.stack import Always, Stack, distinct_layers
from profile_compiler.compile.targeting.audience import structure
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.sources.companies import Companies
from profile_loader._shared import targets as t


def as_held(agent: CompiledAgent, env: str | None) -> CompiledAgent:
    """The same object if no layer has to change."""
    common, profiles = agent.common, agent.profiles[env]
    if company := common.only_company:
        narrow: Callable[[Layer], Layer | None] = _Narrowing(company, common.companies, env).layer
    else:
        narrow = partial(_if_for_anyone, common)
    layers = distinct_layers(stack for each in profiles.values() for stack in (each.stack, each.inherited))
    held = {layer: narrow(layer) for layer in layers if not isinstance(layer, Always)}
    if all(before is after for before, after in held.items()):
        return agent
    return replace(agent, profiles={env: {slug: _with(held, each) for slug, each in profiles.items()}})


def _with(held: Mapping[Layer, Layer | None], profile: Resolved) -> Resolved:
    return replace(profile, stack=_stack(held, profile.stack), inherited=_stack(held, profile.inherited))


def _stack(held: Mapping[Layer, Layer | None], stack: Stack) -> Stack:
    layers = (each if isinstance(each, Always) else held[each] for each in stack.layers)
    return stack._replace(layers=tuple(filter(None, layers)))


def _if_for_anyone(common: Common, layer: Layer) -> Layer | None:
    return None if _is_for_switched_off(common, layer.audience.target) else layer


def _is_for_switched_off(common: Common, target: t.Target) -> bool:
    if isinstance(target, t.Test):
        return target.fact == "company" and all(common.is_switched_off(str(name)) for name in target.values)
    parts = [_is_for_switched_off(common, part) for part in target.parts]
    return any(parts) if isinstance(target, t.AllOf) else isinstance(target, t.AnyOf) and all(parts)


class _Narrowing:
    """For one company's own bundle."""

    def __init__(self, company: str, companies: Companies, env: str | None) -> None:
        self._company, self._reach = company, Reach(companies, env)

    def layer(self, layer: Layer) -> Layer | None:
        (found,) = self._reach.classes([layer], [self._company])
        return self._with_rest(layer, found.layers[0].rest) if found.layers else None

    def _with_rest(self, layer: Layer, rest: t.Target) -> Layer:
        """Any other caller gets it only if a caller without a company would."""
        target = layer.audience.target
        if structure(rest) == structure(target):
            return layer
        others, is_own = (
            target.given(t.company_facts(None, {})),
            t.Test("company", frozenset([self._company])),
        )
        if structure(others) != structure(rest):
            rest = t.any_of([t.all_of([is_own, rest]), t.all_of([t.negation(is_own), others])])
        return replace(layer, audience=replace(layer.audience, target=rest))
