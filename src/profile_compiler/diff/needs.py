"""What a bundle newly needs of its loaders. One that lacks it refuses the bundle, and stops reloading."""

from collections.abc import Callable, Sequence
from functools import cache

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.needs import format_for, needs_of
from profile_compiler.diagnostics import Place
from profile_compiler.diff.before_after import EnvPair, Sides
from profile_compiler.diff.findings import Cause, Finding, Findings


def compare_needs(
    sides: Sides, whole_base: Callable[[], CompiledAgent], environments: Sequence[EnvPair], findings: Findings
) -> None:
    """A profile that was not compared may have had the need already, so `whole_base` has the last word."""
    whole_base = cache(whole_base)
    for old_env, env in environments:
        if not sides.old.profiles.get(old_env):
            continue
        needs = _needs(sides.new, env)
        if new := needs.keys() - _needs(sides.old, old_env).keys():
            for name in new - _needs(whole_base(), old_env).keys():
                findings.add(_finding(name, needs[name], _is_declared(sides.old, name)), env)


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
