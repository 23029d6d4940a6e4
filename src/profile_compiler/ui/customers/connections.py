"""A company's records of integrations, such as its Salesforce: the fields that are read, as a form."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from profile_compiler.compile import integrations
from profile_compiler.compile.inputs import Document, Record
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import COMPANIES, INTEGRATIONS, stem_of
from profile_compiler.sources.models import IntegrationSource, RecordFile
from profile_compiler.ui import words
from profile_compiler.ui.form.controls import control_for
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.secrets import change_secret, note_stored
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import fold


class Use(NamedTuple):
    """A parameter that a field feeds."""

    agent: str
    schema: Schema
    parameter: str


class Connection(NamedTuple):
    company: str
    name: str
    record: Record | None
    # By field.
    uses: dict[str, Use]

    @property
    def path(self) -> str:
        """Of the plain file, which need not exist."""
        if self.record is None:
            return f"profiles/{INTEGRATIONS}/{COMPANIES}/{self.company}/{fold(self.name)}.yaml"
        return f"{stem_of(self.record.path)}.yaml" if ".sops." in self.record.path else self.record.path

    def fields(self, project: Project, env: str | None) -> list[Field]:
        """With None, as they are for all environments."""
        return [self._field(project, name, use, env) for name, use in self.uses.items()]

    def _field(self, project: Project, name: str, use: Use, env: str | None) -> Field:
        held = self.record and integrations.field_in(self.record, name, env)
        about = f"Read by {words.spaced(use.agent)}, as {words.label(use.schema, (use.parameter,))}."
        if use.schema.secret(use.parameter) or (held and held.secrets_file):
            field = Field((name,), words.spaced(name), None, description=about, is_secret=True)
            note_stored(field, self._record, env)
            field.aside = "One is stored, and stays unless you replace it." if held else "None is stored."
            return field
        value = project.redaction().masked((name,), held.value) if held else ABSENT
        control = control_for(use.schema.types_of(use.parameter) or ["string"], (), None, value)
        return Field(
            (name,), words.spaced(name), control, value, about, elsewhere=self._elsewhere(project, name, env)
        )

    def _elsewhere(self, project: Project, name: str, env: str | None) -> dict[str, Any]:
        sections = self.record.file.environments if self.record and env is None else {}
        found = {each: section.fields[name] for each, section in sections.items() if name in section.fields}
        return {each: project.redaction().masked((name,), value) for each, value in found.items()}

    def has(self, name: str, env: str | None) -> bool:
        return bool(self.record and integrations.field_in(self.record, name, env))

    def plan(self, env: str | None, plan: Plan, touched: list[Field]) -> None:
        with plan.editing(self.path, RecordFile.as_text) as data:
            section = WrittenSection(data, ("environments", env) if env else ())
            for field in (each for each in touched if not each.is_secret):
                section.put_or_remove(
                    ("fields", *field.path), None if field.new in (ABSENT, "") else field.new
                )
        for field in (each for each in touched if each.is_secret):
            change_secret(plan, self._record, env, field)

    @property
    def _record(self) -> Record:
        return self.record or Record(
            self.path, self.name, self.company, RecordFile.model_construct(), {}, True
        )


def connections_of(project: Project, company: str) -> list[Connection]:
    """Those that some profile which the company can get reads, unless the application supplies them."""
    found: dict[str, Connection] = {}
    for source, use in _sources(project, company):
        if not integrations.external_name(source.integration, project.common):
            record = project.common.records.get(key := fold(source.integration), {}).get(company)
            connection = found.setdefault(key, Connection(company, source.integration, record, {}))
            connection.uses.setdefault(source.field, use)
    return list(found.values())


def _sources(project: Project, company: str) -> Iterator[tuple[IntegrationSource, Use]]:
    for agent in project.agent_names:
        schema, index = project.common.schemas.get(agent), project.index(agent)
        visible = (each for each in index.documents.values() if each.company in (None, company))
        for document in index.with_ancestors(visible):
            for name, source in _written_in(document, agent):
                if schema and (name in schema.parameters or schema.secret(name)):
                    yield source, Use(agent, schema, name)


def _written_in(document: Document, agent: str) -> Iterator[tuple[str, IntegrationSource]]:
    for body in filter(None, (document.file, document.agents.get(agent))):
        for section in (body, *body.environments.values()):
            yield from section.integrations.items()
