"""What an application must pass for an agent's runs to work: functions, integrations and inputs."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.prompts.parameters import texts_in
from profile_compiler.compile.prompts.parsing import parse
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.compile.source_kinds import FunctionSource, IntegrationSource
from profile_compiler.diagnostics import Place, Refusal


class Supply(NamedTuple):
    kind: Literal["function", "integration", "input"]
    name: str


def supplies_of(agent: CompiledAgent, env: str | None) -> dict[Supply, Place | None]:
    """Each with a line that asks for it, where one is at hand."""
    served = agent.active(env)
    inputs = _inputs_read(served, agent.schema, agent.sources.file.inputs) if agent.schema else ()
    return {Supply("input", name): None for name in inputs} | dict(_by_sources(served))


def _by_sources(profiles: list[Resolved]) -> Iterator[tuple[Supply, Place | None]]:
    for source in (source for profile in profiles for source in profile.sources.values()):
        if isinstance(source, FunctionSource):
            yield Supply("function", source.function), source.place
        elif isinstance(source, IntegrationSource) and source.is_external and not source.is_optional:
            yield Supply("integration", source.integration), source.place


def _inputs_read(profiles: list[Resolved], schema: Schema, inputs: list[str]) -> Iterator[str]:
    """By a template that has no value of its own for them, and no guard."""
    syntaxes = {name: flag.syntax for name, flag in template_flags(schema).items()}
    texts = {
        (text, syntax, name)
        for profile in (profiles if syntaxes and inputs else ())
        for text, syntax in _templates_of(profile, syntaxes)
        for name in inputs
        if name in text and name not in profile.params and name not in profile.sources
    }
    return (name for text, syntax, name in texts if _needs(text, syntax, name))


def _templates_of(profile: Resolved, syntaxes: dict[str, str]) -> Iterator[tuple[str, str]]:
    patches = (each for each in patches_of(profile.layers) if not each.section.names.isdisjoint(syntaxes))
    for params in (profile.params, *(profile.stack.values_with([each]).params for each in patches)):
        for name, syntax in syntaxes.items():
            yield from ((text, syntax) for _, text in texts_in(params.get(name), ()))


def _needs(text: str, syntax: str, name: str) -> bool:
    try:
        return any(use.name == name for use in parse("", text, syntax, []).needed)
    except Refusal:  # Only in a base that does not compile.
        return False
