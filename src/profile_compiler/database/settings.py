"""What an import adds to the settings file, and to the agent's."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from profile_compiler.compile.source_kinds import (
    IntegrationSource,
)
from profile_compiler.database.model import ParamRow
from profile_compiler.diagnostics import KeyPath, listing
from profile_compiler.project.project import Project
from profile_compiler.sources.models import AgentFile, Settings
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.sources.yaml.edit import edit_yaml
from profile_loader._shared import fold


def settings_changes(
    project: Project,
    rows: Sequence[ParamRow],
    secret_names: Collection[str],
    companies: dict[str, Any],
    notes: list[str],
) -> dict[str, bytes]:
    edits: dict[KeyPath, Any] = {("companies",): companies} if companies else {}
    if project.settings.companies:
        edits = {("companies", name): entry for name, entry in companies.items()}
    for name, public in _external_integrations(project, rows, secret_names).items():
        edits["external_integrations", name] = {"public": public} if public else {}
        fields = f"; its public fields are {listing(public)}" if public else ""
        notes.append(f"{name} has no record in git, so the application must supply it{fields}")
    path = project.reader.settings_path or SETTINGS_FILES[0]
    return {path: edit_yaml(path, project.tree.read(path) or b"", edits, Settings.as_text)} if edits else {}


def _external_integrations(
    project: Project, rows: Sequence[ParamRow], secret_names: Collection[str]
) -> dict[str, list[str]]:
    """Those that are new or gain a public field, each with all its public fields."""
    before = {name: entry.public for name, entry in project.settings.external_integrations.items()}
    after = {name: list(public) for name, public in before.items()}
    spellings = {fold(name): name for name in before}
    lookups = [row for row in rows if row.source == "integration"]
    secure = {_field_of(row.value) for row in lookups if row.name in secret_names}
    secure |= set(_secret_fields(project) if lookups and before else ())
    for row in lookups:
        integration, field = _field_of(row.value)
        if integration not in project.common.records:
            public = after.setdefault(spellings.setdefault(integration, row.value["integration"]), [])
            # A field that anything treats as a secret stays one, and the compiler refuses the plain use.
            if (integration, field) not in secure and field not in public:
                public.append(field)
    return {name: public for name, public in after.items() if before.get(name) != public}


def _field_of(lookup: dict[str, Any]) -> tuple[str, str]:
    return fold(lookup["integration"]), lookup["field"]


def _secret_fields(project: Project) -> Iterator[tuple[str, str]]:
    for agent in map(project.agent, project.agent_names):
        for profile in agent.every_profile():
            for name, source in profile.sources.items():
                if isinstance(source, IntegrationSource) and agent.schema and agent.schema.secret(name):
                    yield source.lookup


def agent_file_changes(project: Project, agent: str, rows: Sequence[ParamRow]) -> dict[str, bytes]:
    """Expressions may read what callers pass, and the compiler must be told those names."""
    sources = project.agent(agent).sources if agent in project.layout.agents else None
    old = sources.file.inputs if sources else []
    inputs = list(dict.fromkeys([*old, *(name for row in rows for name in row.inputs)]))
    if set(inputs) == set(old):
        return {}
    path = (sources and sources.path) or f"profiles/{agent}/_agent.yaml"
    return {path: edit_yaml(path, project.tree.read(path) or b"", {("inputs",): inputs}, AgentFile.as_text)}
