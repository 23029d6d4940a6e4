"""Whether every profile has what a prompt reads."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import names_in
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.prompts.template import Template, Use
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.stack import Stack
from profile_compiler.diagnostics import KeyPath, Problem, Refusal, closest, dotted
from profile_loader._shared import Placeholder


class _Has(Enum):
    ALWAYS = auto()
    # An overlay, an experiment or an optional integration decides.
    SOMETIMES = auto()
    NEVER = auto()


def check_template(template: Template, agent: CompiledAgent, schema: Schema) -> Iterator[Problem]:
    yield from secret_reads(template, schema)
    if not agent.sources.is_whole:  # Its inputs may be among what was lost.
        return
    undeclared = (use for use in template.needed if not (use.when or schema.allows(use.name)))
    yield from (_fault(use, template, schema) for use in undeclared)
    for env in agent.profiles:
        for profile in agent.concrete(env):
            for fault in lacking(template, profile.stack, schema) if profile.node.is_whole else ():
                if not is_reported_already(name := fault.fields["variable"], profile, schema):
                    fault = explained(fault, name, profile)
                    yield replace(fault, profile=profile.slug, agent=agent.name, env=env)


def secret_reads(template: Template, schema: Schema) -> Iterator[Problem]:
    for name, use in {_secret_read(use, schema): use for use in reversed(template.uses)}.items():
        if name:
            yield use.place.error("prompt-variable.secret", name=name)


def _secret_read(use: Use, schema: Schema) -> str | None:
    names = (".".join(map(str, use.path[: end + 1])) for end in range(len(use.path)))
    return next(filter(schema.secret, names), None)


def is_reported_already(name: str, profile: Resolved, schema: Schema) -> bool:
    is_required = name in schema.parameters and schema.parameters[name].is_required
    is_missing = name not in profile.params and name not in profile.sources
    return name in profile.node.excused or (is_required and is_missing)


def _fault(use: Use, template: Template, schema: Schema) -> Problem:
    if schema.allows(use.name):
        name = dotted(use.path)
        fault = use.place.error("prompt-variable.lacking", name=name, guard=template.guard_for(name))
    else:
        guess = _closest(use.name, frozenset(schema.plain_names | template.inputs))
        fault = use.place.error("prompt-variable.unknown", name=use.name, guess=guess)
    return fault.with_fields(variable=use.name)


@lru_cache(maxsize=256)  # A misspelt name is lacking from every profile.
def _closest(name: str, choices: frozenset[str]) -> str | None:
    return closest(name, sorted(choices))


def explained(fault: Problem, name: str, profile: Resolved) -> Problem:
    if source := profile.sources.get(name):
        return replace(fault, notes=(source.place.note("note.optional"),))
    for layer in profile.layers:
        if name in names_in(layer):
            return replace(fault, notes=(layer.place.note("note.some-runs", layer=layer.kind),))
    return fault


def lacking(template: Template, stack: Stack, schema: Schema) -> Iterator[Problem]:
    """Only the first read of each thing that is lacking, since one edit mends them all."""
    params, reported = stack.values.params, set[KeyPath]()
    for use in template.needed:
        path = use.path
        if len(path) == 1 and path[0] in params or _has(stack, path) is _Has.ALWAYS:
            continue
        absent = next(path[:n] for n in range(1, len(path) + 1) if _has(stack, path[:n]) != _Has.ALWAYS)
        if absent in reported or _secret_read(use, schema):
            continue
        if _is_reached(use, stack, template.inputs) and not _is_covered(use, stack):
            reported.add(absent)
            yield _fault(use, template, schema)


def _is_reached(use: Use, stack: Stack, inputs: frozenset[str]) -> bool:
    return all(
        path[0] in inputs or _may_be(stack, path, is_defined=is_defined) for path, is_defined in use.when
    )


def _may_be(stack: Stack, path: KeyPath, *, is_defined: bool) -> bool:
    is_unknowable = len(path) > 1 and path[0] in stack.values.sources
    return is_unknowable or _has(stack, path) is not (_Has.NEVER if is_defined else _Has.ALWAYS)


def _is_covered(use: Use, stack: Stack) -> bool:
    """Whether a guard on one thing vouches for another, as when one overlay sets both."""
    guards = [path for path, is_defined in use.when if is_defined]
    if use.name in stack.values.sources:
        return any(path[0] == use.name for path in guards)
    if not guards or any(path[0] in stack.values.sources for path in guards):
        return False
    reached = [
        values
        for values in stack.alternatives({use.name, *(str(path[0]) for path in guards)})
        if all(_holds(values.params, path) for path in guards)
    ]
    return bool(reached) and all(_holds(values.params, use.path) for values in reached)


def _has(stack: Stack, path: KeyPath) -> _Has:
    name = str(path[0])
    if source := stack.values.sources.get(name):
        return _Has.SOMETIMES if source.may_give_nothing else _Has.ALWAYS
    answers = {_holds(values.params, path) for values in stack.alternatives({name})}
    if len(answers) > 1:
        return _Has.SOMETIMES
    return _Has.ALWAYS if True in answers else _Has.NEVER


def _holds(values: dict[str, Any], path: KeyPath) -> bool:
    if value_at(values, path) is not ABSENT:
        return True
    holder, step = value_at(values, path[:-1]), path[-1]
    # Nunjucks has `items.length`, and text can be indexed.
    return isinstance(holder, list | str) and (step == "length" or step in range(len(holder)))


def trial(template: Template, agent: CompiledAgent) -> Iterator[Problem]:
    """Fills the prompt in for one profile, to find a template that would run away for all of them."""
    profile = next((each for each in agent.every_profile() if not each.document.is_abstract), None)
    data: dict[str, Any] = {name: Placeholder(f"<{name}>") for name in template.reads}
    try:
        template.render(data | profile.params if profile else data)
    except Refusal as refusal:
        if refusal.problem.code == "limit-exceeded":
            yield refusal.problem
