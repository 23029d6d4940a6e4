"""Decrypted values against their types, schemas and rules.

A message names the keyword that failed and nothing of the value, not even a key inside it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.run_time_values import Certainty, with_stand_ins, with_value
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.model import Resolved, Rule
from profile_compiler.compile.paths import ABSENT, ParamPath, faulty_path, nested, spelt_in, value_at
from profile_compiler.compile.policies import Policy, policies_of, rules_for
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import kind_of
from profile_compiler.compile.source_kinds import (
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import owner_of
from profile_loader import SecretError
from profile_loader._shared import parse_secret


class Use(NamedTuple):
    """A parameter that an entry feeds, in one profile and environment."""

    schema: Schema
    name: str
    profile: Resolved | None
    # The profile's, and those of the policies that may bind its callers.
    rules: tuple[Rule, ...] = ()


class ValueChecker:
    """For the secrets of `agents`, or of all. It passes over whatever does not compile."""

    def __init__(self, project: Project, agents: Iterable[str] | None = None) -> None:
        self._project = project
        self._uses: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for name in project.agent_names if agents is None else agents:
            agent = project.agent(name)
            if agent.schema:
                self._add_uses(agent, agent.schema)
                self._add_overridden(agent.schema, agent.sources.documents.values())
        self._shared_files = {
            file.path for document in project.common.shared.values() for file in document.secrets.values()
        }

    def _add_uses(self, agent: CompiledAgent, schema: Schema) -> None:
        policies = list(policies_of(self._project.common, agent.name))
        for profile in agent.every_profile():
            for source in (each for each in profile.sources.values() if schema.secret(each.name)):
                for entry in self._entries_behind(source, profile):
                    rules = self._rules(profile, policies, entry[0])
                    self._uses[entry].append(Use(schema, source.name, profile, rules))

    def _rules(self, profile: Resolved, policies: list[Policy], path: str) -> tuple[Rule, ...]:
        if profile.document.is_abstract:
            return profile.rules
        company = profile.document.company or owner_of(path)
        return *profile.rules, *rules_for(policies, self._project.common, profile.env, company)

    def _entries_behind(self, source: Source, profile: Resolved) -> Iterator[tuple[str, str]]:
        if isinstance(source, SecretSource):
            yield source.file.path, source.name
        elif isinstance(source, IntegrationSource):
            for record in records_for(source, profile.document.company, self._project.common):
                field = field_in(record, source.field, profile.env)
                if field and field.secrets_file:
                    yield field.secrets_file.path, source.field

    def _add_overridden(self, schema: Schema, documents: Iterable[Document]) -> None:
        """An entry that every environment replaces must still fit its schema."""
        for file in (file for document in documents for file in document.secrets.values()):
            for name in file.entries:
                if schema.secret(name):
                    self._uses.setdefault((file.path, name), [Use(schema, name, None)])

    def check(self, path: str, entries: Mapping[str, str]) -> list[Problem]:
        """The project's tree must hold the file, with these names in it."""
        problems = []
        for name, text in entries.items():
            place = Place(path, (name,), key=True)
            if (path, name) in self._uses:
                found = (problem for use in self._uses[path, name] for problem in _check(use, text, place))
                problems += list(dict.fromkeys(found))
            elif path in self._shared_files:
                problems += self._check_for_any_agent(name, text, place)
        return problems

    def _check_for_any_agent(self, name: str, text: str, place: Place) -> list[Problem]:
        """While no profile extends a shared file, its value need only suit one agent."""
        schemas = [s for s in self._project.common.schemas.values() if s and s.secret(name)]
        return min(
            (list(_check(Use(schema, name, None), text, place)) for schema in schemas), key=len, default=[]
        )


def _check(use: Use, text: str, place: Place) -> Iterator[Problem]:
    parameter = use.schema.secret(use.name)
    assert parameter is not None
    declared = parameter.described_by[0].key_of().note("note.declared")
    try:
        value = parse_secret(use.name, text, parameter.types)
    except SecretError:
        yield place.error("invalid-value.secret-type", declared, name=use.name, types=parameter.types)
        return
    errors = [
        error for node in parameter.nodes for error in use.schema.links.validator(node).iter_errors(value)
    ]
    if errors := errors or _conditional_errors(use, value):
        yield place.error("invalid-value.secret", declared, name=use.name, keywords=_keywords(errors))
    else:
        yield from _check_rules(use, value, place)


def _conditional_errors(use: Use, value: Any) -> list[Any]:
    """What the schema asks of the secret only beside this profile's other values, as under an `if`."""
    profile = use.profile
    if profile is None or profile.document.is_abstract or not profile.node.is_whole:
        return []
    source = profile.sources[use.name]
    others, unknown = with_stand_ins(profile.params, profile.sources.values(), use.schema)
    if use.name not in unknown:
        return []
    instance = with_value(others, source, value)
    certainty = Certainty(use.schema, instance, [name for name in unknown if name != use.name])
    errors = _certain(use.schema.validator.iter_errors(instance), certainty, source.path)
    return [error for error in errors if faulty_path(instance, error)[0][: len(source.path)] == source.path]


def _certain(errors: Iterable[Any], certainty: Certainty, path: ParamPath) -> Iterator[Any]:
    """A choice around a nested secret, such as an optional model, gives its branches' errors."""
    for error in filter(certainty.is_certain, errors):
        if kind_of(error) in ("AnyOf", "OneOfNotValid") and 0 < len(error.instance_path) < len(path):
            yield from _certain(chain(*error.kind.context), certainty, path)
        else:
            yield error


def _check_rules(use: Use, value: Any, place: Place) -> Iterator[Problem]:
    if use.profile is None:
        return
    path = use.profile.sources[use.name].path
    params = nested(path, value)
    for rule in use.rules:
        part = value_at(params, ruled := spelt_in(params, rule.path))
        found = () if part is ABSENT else use.schema.links.validator(rule.node).iter_errors(part)
        if errors := [error for error in found if len(ruled) + len(error.instance_path) >= len(path)]:
            note = rule.place.key_of().note("note.required")
            yield place.error("rule-violation.secret", note, path=rule.path, keywords=_keywords(errors))


def _keywords(errors: Iterable[Any]) -> list[str]:
    names = {str(error.schema_path[-1]) if error.schema_path else "false" for error in errors}
    return [f"`{name}`" for name in sorted(names)]
