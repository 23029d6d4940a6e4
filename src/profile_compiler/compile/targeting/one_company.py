"""An agent as one company's own bundle holds it: with nothing that is aimed at other companies."""

from dataclasses import replace

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.stack import Always, Stack
from profile_compiler.compile.targeting.audience import structure
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.sources.companies import Companies
from profile_loader._shared import targets as t


def for_one_company(agent: CompiledAgent, env: str | None) -> CompiledAgent:
    """The same object if the build is for every company, or if no layer has to change."""
    if not (company := agent.common.only_company):
        return agent
    narrowing, profiles = _Narrowing(company, agent.common.companies, env), agent.profiles[env]
    narrowed = {slug: narrowing.profile(profile) for slug, profile in profiles.items()}
    return replace(agent, profiles={env: narrowed}) if narrowing.has_changed_any else agent


class _Narrowing:
    def __init__(self, company: str, companies: Companies, env: str | None) -> None:
        self._company, self._reach = company, Reach(companies, env)
        self._narrowed: dict[Layer, Layer | None] = {}

    @property
    def has_changed_any(self) -> bool:
        return any(before is not after for before, after in self._narrowed.items())

    def profile(self, profile: Resolved) -> Resolved:
        return replace(profile, stack=self._stack(profile.stack), inherited=self._stack(profile.inherited))

    def _stack(self, stack: Stack) -> Stack:
        layers = (each if isinstance(each, Always) else self._layer(each) for each in stack.layers)
        return stack._replace(layers=tuple(filter(None, layers)))

    def _layer(self, layer: Layer) -> Layer | None:
        if layer not in self._narrowed:
            (found,) = self._reach.classes([layer], [self._company])
            self._narrowed[layer] = self._with_rest(layer, found.layers[0].rest) if found.layers else None
        return self._narrowed[layer]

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
