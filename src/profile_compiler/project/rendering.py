"""A run's prompts and templates filled in, as the commands may show them."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import applied_patches
from profile_compiler.compile.prompts.parameters import at_its_line, finding_of, texts_in
from profile_compiler.compile.prompts.template import with_placeholders
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.diagnostics import Problem, Refusal, dotted
from profile_compiler.project.project import Project
from profile_compiler.project.prompts import read_prompts
from profile_loader import Run, TemplateError


class Rendered(NamedTuple):
    # A prompt's file, or the dotted path of a template's text.
    path: str
    text: str
    problem: Problem | None = None


def rendered(project: Project, agent: CompiledAgent, run: Run) -> Iterator[Rendered]:
    assert agent.schema is not None
    shown = copy(run)
    shown.data = with_placeholders(
        project.redaction(agent.name).run_data(agent, run), agent.sources.file.inputs
    )
    for template in read_prompts(project.tree, agent):
        try:
            yield Rendered(template.path, template.render(shown.data))
        except Refusal as refusal:
            yield Rendered(template.path, "", refusal.problem)
    for name in filter(run.data.__contains__, template_flags(agent.schema)):
        try:
            yield from (Rendered(dotted(path), text) for path, text in texts_in(shown.render(name), (name,)))
        except TemplateError as error:
            yield Rendered(name, "", _problem(error, agent, shown))


def _problem(error: TemplateError, agent: CompiledAgent, run: Run) -> Problem:
    assert agent.schema is not None and run.profile is not None
    profile = agent.profiles[run.record["env"]][run.profile.slug]
    patches = applied_patches(profile.layers, run.record)
    return at_its_line(finding_of(error, run.data), profile, patches, agent.schema)
