"""Whether every profile has what a prompt reads."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import names_in, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.prompts.template import Template, Use
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import KeyPath, Problem, Refusal, closest, dotted
from profile_loader._shared import Placeholder


class _Has(Enum):
    ALWAYS = auto()
    # An overlay, an experiment or an optional integration decides.
    SOMETIMES = auto()
    NEVER = auto()


def check_template(template: Template, agent: CompiledAgent, schema: Schema) -> Iterator[Problem]:
    for use in {use.name: use for use in reversed(template.uses)}.values():
        if use.name in schema.secret_names:
            yield use.place.error("prompt-variable.secret", name=use.name)
    if not agent.sources.is_whole:  # Its inputs may be among what was lost.
        return
    settled = template.inputs | schema.secret_names
    needed = [use for use in template.uses if not (use.is_guarded or use.name in settled)]
    faults = {use: _fault(use, template, schema) for use in needed}
    yield from (faults[use] for use in needed if not (use.when or schema.allows(use.name)))
    for env in agent.profiles:
        for profile in agent.concrete(env):
            for use in _lacking(needed, profile, template.inputs) if profile.node.is_whole else ():
                if not _is_reported_already(use.name, profile, schema):
                    fault = _explained(faults[use], use, profile)
                    yield replace(fault, profile=profile.slug, agent=agent.name, env=env)
    yield from _trial(template, agent)


def _is_reported_already(name: str, profile: Resolved, schema: Schema) -> bool:
    is_required = name in schema.parameters and schema.parameters[name].is_required
    is_missing = name not in profile.params and name not in profile.sources
    return name in profile.node.excused or (is_required and is_missing)


def _fault(use: Use, template: Template, schema: Schema) -> Problem:
    if schema.allows(use.name):
        variable = dotted(use.path)
        return use.place.error("prompt-variable.lacking", name=variable, guard=template.guard_for(variable))
    guess = closest(use.name, [*schema.plain_names, *template.inputs])
    return use.place.error("prompt-variable.unknown", name=use.name, guess=guess)


def _explained(fault: Problem, use: Use, profile: Resolved) -> Problem:
    if source := profile.sources.get(use.name):
        return replace(fault, notes=(source.place.note("note.optional"),))
    for layer in profile.layers:
        if use.name in names_in(layer):
            return replace(fault, notes=(layer.place.note("note.some-runs", layer=layer.kind),))
    return fault


def _lacking(uses: list[Use], profile: Resolved, inputs: frozenset[str]) -> Iterator[Use]:
    """Only the first read of each thing that is lacking, since one edit mends them all."""
    params, reported = profile.params, set[KeyPath]()
    for use in uses:
        path = use.path
        if len(path) == 1 and path[0] in params or _has(profile, path) is _Has.ALWAYS:
            continue
        lacking = next(path[:n] for n in range(1, len(path) + 1) if _has(profile, path[:n]) != _Has.ALWAYS)
        if lacking in reported:
            continue
        if _is_reached(use, profile, inputs) and not _is_covered(use, profile):
            reported.add(lacking)
            yield use


def _is_reached(use: Use, profile: Resolved, inputs: frozenset[str]) -> bool:
    return all(
        path[0] in inputs or _may_be(profile, path, is_defined=is_defined) for path, is_defined in use.when
    )


def _may_be(profile: Resolved, path: KeyPath, *, is_defined: bool) -> bool:
    is_unknowable = len(path) > 1 and path[0] in profile.sources
    return is_unknowable or _has(profile, path) is not (_Has.NEVER if is_defined else _Has.ALWAYS)


def _is_covered(use: Use, profile: Resolved) -> bool:
    """Whether a guard on one thing vouches for another, as when one overlay sets both."""
    guards = [path for path, is_defined in use.when if is_defined]
    if use.name in profile.sources:
        return any(path[0] == use.name for path in guards)
    if not guards or any(path[0] in profile.sources for path in guards):
        return False
    reached = [
        values
        for values in _alternatives(profile, {use.name, *(str(path[0]) for path in guards)})
        if all(_holds(values, path) for path in guards)
    ]
    return bool(reached) and all(_holds(values, use.path) for values in reached)


def _has(profile: Resolved, path: KeyPath) -> _Has:
    name = str(path[0])
    if source := profile.sources.get(name):
        return _Has.SOMETIMES if source.may_give_nothing else _Has.ALWAYS
    answers = {_holds(values, path) for values in _alternatives(profile, {name})}
    return _Has.SOMETIMES if len(answers) > 1 else _Has.ALWAYS if True in answers else _Has.NEVER


def _alternatives(profile: Resolved, names: set[str]) -> Iterator[dict[str, Any]]:
    """The profile's own values, and then those under each overlay or variant that touches the names."""
    yield profile.params
    for patch in patches_of(profile.layers):
        if not names.isdisjoint(patch.section.names):
            yield profile.values_with([patch]).params


def _holds(values: dict[str, Any], path: KeyPath) -> bool:
    if value_at(values, path) is not ABSENT:
        return True
    holder, step = value_at(values, path[:-1]), path[-1]
    # Nunjucks has `items.length`, and text can be indexed.
    return isinstance(holder, list | str) and (step == "length" or step in range(len(holder)))


def _trial(template: Template, agent: CompiledAgent) -> Iterator[Problem]:
    """Fills the prompt in for one profile, to find a template that would run away for all of them."""
    profiles = (p for by_slug in agent.profiles.values() for p in by_slug.values())
    profile = next((p for p in profiles if not p.document.is_abstract), None)
    data: dict[str, Any] = {name: Placeholder(f"<{name}>") for name in template.reads}
    try:
        template.render(data | profile.params if profile else data)
    except Refusal as refusal:
        if refusal.problem.code == "limit-exceeded":
            yield refusal.problem
