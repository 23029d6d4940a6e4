"""Decrypted values against their types, schemas and rules.

A message names the keyword that failed and nothing of the value, not even a key inside it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from profile_compiler.compile.checks.run_time_values import Certainty
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ABSENT, spelt_in, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.project.project import Project
from profile_loader import SecretError
from profile_loader._shared import parse_secret


class Use(NamedTuple):
    """A parameter that an entry feeds, in one profile and environment."""

    schema: Schema
    name: str
    profile: Resolved | None


class ValueChecker:
    """For the secrets of `agents`, or of all. It passes over whatever does not compile."""

    def __init__(self, project: Project, agents: Iterable[str] | None = None) -> None:
        self._project = project
        self._uses: dict[tuple[str, str], list[Use]] = defaultdict(list)
        for name in project.agent_names if agents is None else agents:
            agent = project.agent(name)
            profiles = (profile for by_slug in agent.profiles.values() for profile in by_slug.values())
            for profile in profiles:
                for source in profile.sources.values():
                    if agent.schema and source.name in agent.schema.secret_names:
                        for entry in self._entries_behind(source, profile):
                            self._uses[entry].append(Use(agent.schema, source.name, profile))
            self._add_overridden(agent.schema, agent.sources.documents.values())
        self._shared_files = {
            file.path for document in project.common.shared.values() for file in document.secrets.values()
        }

    def _entries_behind(self, source: Source, profile: Resolved) -> Iterator[tuple[str, str]]:
        if isinstance(source, SecretSource):
            yield source.file.path, source.name
        elif isinstance(source, IntegrationSource):
            for record in records_for(source, profile.document.company, self._project.common):
                field = field_in(record, source.field, profile.env)
                if field and field.secrets_file:
                    yield field.secrets_file.path, source.field

    def _add_overridden(self, schema: Schema | None, documents: Iterable[Document]) -> None:
        """An entry that every environment replaces must still fit its schema."""
        for file in (file for document in documents for file in document.secrets.values()):
            for name in file.entries:
                if schema and name in schema.secret_names:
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
        schemas = [s for s in self._project.common.schemas.values() if s and name in s.secret_names]
        return min(
            (list(_check(Use(schema, name, None), text, place)) for schema in schemas), key=len, default=[]
        )


def _check(use: Use, text: str, place: Place) -> Iterator[Problem]:
    parameter = use.schema.parameters[use.name]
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
    unknown = [name for name in profile.sources if name != use.name]
    instance = profile.params | dict.fromkeys(unknown) | {use.name: value}
    errors = [
        error for error in use.schema.validator.iter_errors(instance) if error.instance_path[:1] == [use.name]
    ]
    return list(filter(Certainty(use.schema, instance, unknown).is_certain, errors)) if errors else []


def _check_rules(use: Use, value: Any, place: Place) -> Iterator[Problem]:
    params = {use.name: value}
    for rule in use.profile.rules if use.profile else ():
        part = value_at(params, spelt_in(params, rule.path))
        if part is not ABSENT and (errors := list(use.schema.links.validator(rule.node).iter_errors(part))):
            note = rule.place.key_of().note("note.required")
            yield place.error("rule-violation.secret", note, path=rule.path, keywords=_keywords(errors))


def _keywords(errors: Iterable[Any]) -> list[str]:
    names = {str(error.schema_path[-1]) if error.schema_path else "false" for error in errors}
    return [f"`{name}`" for name in sorted(names)]
