"""Whether `run.render` can fill in the templates that a run gets. No text or case is checked twice."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.prompts.coverage import explained, is_reported_already, lacking, secret_reads
from profile_compiler.compile.prompts.parameters import Finding, at_its_line, finding_of, texts_in
from profile_compiler.compile.prompts.parsing import parse
from profile_compiler.compile.prompts.template import Template, Use, with_placeholders
from profile_compiler.compile.proof.changes import Part, Path, Tie
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.standby import StandbyProver
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flag_faults, template_flags
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import KeyPath, Problem, Refusal, dotted
from profile_loader import TemplateError
from profile_loader._shared import Placeholder, Templates, templates


class _Texts(NamedTuple):
    """The templates of some values, and what is wrong with them whatever they are filled in with."""

    held: dict[str, Any]
    parsed: dict[KeyPath, Template]
    findings: list[Finding]
    reads: list[str]
    # Each text's path, with the paths that one of its statements reads.
    statements: frozenset[tuple[KeyPath, frozenset[KeyPath]]]


def check_templates(agent: CompiledAgent) -> Iterator[Problem]:
    """Of every run of each profile."""
    yield from template_flag_faults(agent.schema) if agent.schema else ()
    if agent.schema is None or not template_flags(agent.schema) or not agent.sources.is_whole:
        return
    prover = StandbyProver(TemplateCheck(agent.schema, agent.sources.file.inputs), Population(agent.common))
    for env, profiles in agent.profiles.items():
        for profile in (each for each in profiles.values() if each.document not in agent.common.trusted):
            slug = None if profile.document.is_abstract else profile.slug
            for problem in prover.prove(profile):
                yield replace(problem, profile=slug, agent=agent.name, env=env)


class TemplateCheck(RunCheck):
    """For one agent."""

    keeps_places = True

    def __init__(self, schema: Schema, inputs: list[str]) -> None:
        self._schema, self._inputs = schema, inputs
        flags = template_flags(schema)
        self._templates = Templates({name: {"template": flag.syntax} for name, flag in flags.items()}, set())
        self._parsed: dict[tuple[str, str], Template | Problem] = {}
        self._texts: dict[Hashable, _Texts] = {}
        # The values are kept, since the keys hold their identities.
        self._findings: dict[Hashable, tuple[Values, list[Finding]]] = {}
        self._runaways: set[Template] = set()

    def problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> list[Problem]:
        return list(self._problems(profile, patches, values))

    def _problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> Iterator[Problem]:
        for name in sorted(self._templates.names & values.sources.keys()):
            yield values.sources[name].place.error("invalid-value.template-source", name=name)
        texts = self._texts_of(values.params)
        is_served = profile.node.is_whole and not profile.document.is_abstract
        for finding in texts.findings + (self._filled_with(values, texts) if is_served else []):
            variable = finding[1].fields.get("variable")
            if not (variable and is_reported_already(variable, profile, self._schema)):
                problem = at_its_line(finding, profile, patches, self._schema)
                yield explained(problem, variable, profile) if variable else problem

    def ties(self, profile: Resolved, root: Part) -> Iterator[Tie]:
        """A text is tied to what each statement of it reads. Those that read texts may form a cycle."""
        yield from (tie for name in self._templates.syntaxes for tie in root.at(name).pieces())
        chained: set[Path] = set()
        for path, reads in sorted(self._statements_in(profile), key=repr):
            text = root.down(_keys(path)).whole
            yield from (text | tie for tie in _read_together(root, reads))
            chained |= text if any(read[0] in self._templates.names for read in reads) else set()
        yield frozenset(chained)

    def _statements_in(self, profile: Resolved) -> set[tuple[KeyPath, frozenset[KeyPath]]]:
        """Of every text that a run can have."""
        stack = profile.stack
        laid = (patch.section.lay(stack.base) for patch in patches_of(profile.layers))
        texts = (self._texts_of(values.params) for values in (stack.values, stack.base, *laid))
        return {statement for each in texts for statement in each.statements}

    def kind_of(self, profile: Resolved) -> Hashable:
        return self._texts_of(profile.params).statements

    def bearing_on(self, profile: Resolved) -> Hashable:
        optional = tuple(name for name, source in profile.sources.items() if source.may_give_nothing)
        return profile.node.is_whole, profile.document.is_abstract, profile.node.excused, optional

    def _texts_of(self, params: dict[str, Any]) -> _Texts:
        held = {name: params[name] for name in self._templates.syntaxes if name in params}
        key = tuple((name, _identity(value)) for name, value in held.items())
        if key not in self._texts:
            self._texts[key] = self._read(held)
        return self._texts[key]

    def _read(self, held: dict[str, Any]) -> _Texts:
        parsed: dict[KeyPath, Template] = {}
        findings: list[Finding] = []
        for path, text in (found for name, value in held.items() for found in texts_in(value, (name,))):
            template = self._parse(text, self._templates.syntaxes[str(path[0])])
            if isinstance(template, Problem):
                findings.append((path, template))
            else:
                parsed[path] = template
                findings += ((path, problem) for problem in secret_reads(template, self._schema))
        reads = sorted({name for template in parsed.values() for name in template.reads})
        statements = frozenset((path, each) for path in parsed for each in parsed[path].statements)
        return _Texts(held, parsed, [*findings, *_cycles(held, parsed)], reads, statements)

    def _parse(self, text: str, syntax: str) -> Template | Problem:
        if (text, syntax) not in self._parsed:
            try:
                self._parsed[text, syntax] = parse("", text, syntax, self._inputs)
            except Refusal as refusal:
                self._parsed[text, syntax] = refusal.problem
        return self._parsed[text, syntax]

    def _filled_with(self, values: Values, texts: _Texts) -> list[Finding]:
        read = (values.sources.get(name) or values.params.get(name, ABSENT) for name in texts.reads)
        key = id(texts), *map(_identity, read)
        if key not in self._findings:
            findings = [
                (path, problem)
                for path, template in texts.parsed.items()
                for problem in lacking(template, Stack(values), self._schema)
            ]
            self._findings[key] = values, findings or ([] if texts.findings else self._trial(values, texts))
        return self._findings[key][1]

    def _trial(self, values: Values, texts: _Texts) -> list[Finding]:
        """Fills them in as the loader does, with placeholders for what only a real run has."""
        if not self._runaways.isdisjoint(texts.parsed.values()):
            return []  # It is reported, and would be as slow for every other profile.
        sourced = {
            name: Placeholder(f"<{name}>") for name in values.sources.keys() - self._schema.secret_names
        }
        data = with_placeholders(values.params | sourced, self._inputs)
        is_exact = values.params.keys() >= data.keys() & texts.reads
        return [finding for name in texts.held for finding in self._failure(name, data, texts, is_exact)]

    def _failure(self, name: str, data: dict[str, Any], texts: _Texts, is_exact: bool) -> Iterator[Finding]:
        try:
            templates.filling.render(self._templates, name, data, {})
        except TemplateError as error:
            path, problem = finding_of(error, texts.held)
            if problem.code == "limit-exceeded" and path in texts.parsed:
                self._runaways.add(texts.parsed[path])
            # A placeholder may be the value that has the wrong type.
            if (
                is_exact
                or problem.code == "limit-exceeded"
                or problem.fields["failure"].kind != "failure.type"
            ):
                yield path, problem


def _read_together(root: Part, reads: frozenset[KeyPath]) -> Iterator[Tie]:
    """A list's items and a map's entries are taken one at a time, unless one is asked for by its position."""
    parts = [root.down(_keys(path)) for path in reads]
    indexed = (root.down(_keys(path)).whole for path in reads if _keys(path) != path)
    held = frozenset[Path]().union(*(part.presence for part in parts), *indexed)
    return (held | piece for part in parts for piece in part.pieces())


def _keys(path: KeyPath) -> tuple[str, ...]:
    """Up to the first position in a list."""
    return tuple(map(str, takewhile(lambda step: isinstance(step, str), path)))


def _identity(value: Any) -> Hashable:
    return (type(value).__name__, value) if isinstance(value, str | int | float) else id(value)


def _cycles(held: dict[str, Any], parsed: dict[KeyPath, Template]) -> Iterator[Finding]:
    reads = {
        path: {other: use for use in reversed(template.uses) for other in _texts_read(held, use)}
        for path, template in parsed.items()
    }
    try:
        TopologicalSorter(reads).prepare()
    except CycleError as error:
        chain = error.args[1][::-1]
        names = list(map(dotted, chain))
        yield chain[-2], reads[chain[-2]][chain[-1]].place.error("prompt-variable.cycle", names=names)


def _texts_read(held: dict[str, Any], use: Use) -> Iterator[KeyPath]:
    for depth in range(1, len(use.path) + 1):
        value = value_at(held, use.path[:depth])
        if isinstance(value, str) or depth == len(use.path):
            yield from (path for path, _ in texts_in(value, use.path[:depth]))
            return
