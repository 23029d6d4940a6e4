"""What a bundle newly needs of its loaders, and of the applications that call them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.needs import format_for, needs_of
from profile_compiler.compile.supplies import supplies_of
from profile_compiler.diagnostics import Place
from profile_compiler.diff.before_after import EnvPair, Sides
from profile_compiler.diff.findings import Cause, Finding, Findings

T = TypeVar("T")


def compare_needs(
    sides: Sides, whole_base: Callable[[], CompiledAgent], environments: Sequence[EnvPair], findings: Findings
) -> None:
    """A profile that was not compared may have had the need already, so `whole_base` has the last word."""
    whole_base = cache(whole_base)
    for old_env, env in environments:
        if old_env not in sides.old.profiles:
            continue
        for name, place in _new(_needs, sides, whole_base, (old_env, env)):
            findings.add(_finding(name, place, _is_declared(sides.old, name)), env)
        for supply, place in _new(supplies_of, sides, whole_base, (old_env, env)):
            finding = Finding("loader", "added", supply.name, supply.kind, cause=place and Cause(place))
            findings.add(finding.marked("needs-passing"), env)


def _new(
    needs_in: Callable[[CompiledAgent, str | None], dict[T, Place | None]],
    sides: Sides,
    whole_base: Callable[[], CompiledAgent],
    envs: EnvPair,
) -> list[tuple[T, Place | None]]:
    needs = needs_in(sides.new, envs[1])
    if new := needs.keys() - needs_in(sides.old, envs[0]).keys():
        had_profiles = whole_base().profiles[envs[0]]
        new = new - needs_in(whole_base(), envs[0]).keys() if had_profiles else set()
    return [(need, place) for need, place in needs.items() if need in new]


def _needs(agent: CompiledAgent, env: str | None) -> dict[str, Place | None]:
    """Each with the first line that asks for it. None if only the settings do."""
    needs = needs_of(agent.shipped(env), agent.schema) if agent.schema else []
    needs.sort(key=lambda need: need.place.file, reverse=True)
    found: dict[str, Place | None] = {need.extra: need.place for need in needs if need.extra}
    if (number := format_for(needs, agent.common.settings)) > 1:
        found[f"format {number}"] = next((n.place for n in reversed(needs) if n.format == number), None)
    return found


def _is_declared(agent: CompiledAgent, extra: str) -> bool:
    """Whether the base's settings say that production has it."""
    return extra in (agent.common.settings.loaders.extras or ())


def _finding(name: str, place: Place | None, is_declared: bool) -> Finding:
    finding = Finding("loader", "added", name, cause=place and Cause(place))
    return finding if is_declared else finding.marked("stops-loaders")
