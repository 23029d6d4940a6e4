"""Parameters that come from a company's integration records."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.checks.secrets import check_value
from profile_compiler.compile.inputs import Common, Record
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Declarations, Schema
from profile_compiler.compile.source_kinds import (
    IntegrationSource,
)
from profile_compiler.diagnostics import Note, Place, Problem, UserValue, closest
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.layout import unknown_environment
from profile_compiler.sources.wrong_type import what_to_write
from profile_loader._shared import fold, has_type


class Field(NamedTuple):
    """A record's field: a plain value, or an entry of a secrets file."""

    place: Place
    value: Any = None
    secrets_file: SecretsFile | None = None


def _written(record: Record, name: str, env: str | None) -> Iterator[Field]:
    section = record.file if env is None else record.file.environments.get(env)
    if section is not None and name in section.fields:
        path = ("fields", name) if env is None else ("environments", env, "fields", name)
        yield Field(Place(record.path, path), section.fields[name])
    if env in record.secrets and name in record.secrets[env].entries:
        yield Field(Place(record.secrets[env].path, (name,), key=True), secrets_file=record.secrets[env])


def field_in(record: Record, name: str, env: str | None) -> Field | None:
    """The environment's own wins. A null takes the field away."""
    found = [*_written(record, name, None), *(_written(record, name, env) if env else ())]
    return found[-1] if found and (found[-1].secrets_file or found[-1].value is not None) else None


def _field_names(record: Record) -> set[str]:
    plain = (section.fields for section in (record.file, *record.file.environments.values()))
    names: set[str] = set().union(*plain, *(secrets.entries for secrets in record.secrets.values()))
    return {name for name in names if ":" not in name and "=" not in name}  # `APIKey:value` is no name.


def external_name(integration: str, common: Common) -> str | None:
    return next(
        (name for name in common.settings.external_integrations if fold(name) == fold(integration)), None
    )


def records_for(source: IntegrationSource, company: str | None, common: Common) -> list[Record]:
    """The records that callers of a profile owned by `company` can reach through a source."""
    by_company = common.records.get(fold(source.integration), {})
    if company is None:
        return list(by_company.values())
    return [by_company[company]] if company in by_company else []


def check_records(common: Common) -> Iterator[Problem]:
    declared = common.settings.environments
    for record in (record for by_company in common.records.values() for record in by_company.values()):
        if external_name(record.name, common):
            yield Place(record.path, at=(1, 1)).error("conflicting-source.external-record", name=record.name)
        for stray in record.file.environments.keys() - set(declared):
            yield unknown_environment(stray, declared, Place(record.path).key_of("environments", stray))
        for env, secrets in record.secrets.items():
            for name in secrets.entries:
                for field in (*_written(record, name, None), *(_written(record, name, env) if env else ())):
                    if field.secrets_file is None and field.value is not None:
                        yield field.place.error("plaintext-secret.field", subject=(name,))


def check_source(source: IntegrationSource, common: Common, schema: Declarations) -> Iterator[Problem]:
    integration, name = source.integration, source.field
    is_secret = schema.secret(source.name) is not None
    if source.is_external:
        if not is_secret and name not in common.settings.external_integrations[integration].public:
            yield _unmarked(source)
        return
    records = records_for(source, source.document.company, common)
    fields = [
        field
        for record in records
        for env in (None, *common.settings.environments)
        for field in _written(record, name, env)
    ]
    if not fields and common.only_company is None and all(record.is_whole for record in records):
        yield from _never_found(source, records, common)
    types = schema.types_of(source.name)
    for field in fields:
        if field.secrets_file and not is_secret:
            yield _unmarked(source, field.place.note("note.secret-field"))
            return
        if field.value is not None and is_secret:
            yield field.place.error("plaintext-secret.field", subject=(name,))
        elif field.value is not None and not has_type(field.value, types):
            note, path = source.place.note("note.feeds", name=source.name), (source.name,)
            given, advice = UserValue(field.value, path), what_to_write(types, field.value, path)
            yield field.place.error(
                "invalid-value.field", note, name=name, types=types, value=given, advice=advice
            )
        elif isinstance(schema, Schema):
            yield from check_value((source.name,), field.value, field.place, schema)


def _unmarked(source: IntegrationSource, *notes: Note) -> Problem:
    return source.place.child("field").error(
        "unmarked-secret.external-field" if source.is_external else "unmarked-secret.field",
        *notes,
        integration=source.integration,
        field=source.field,
        name=source.name,
    )


def _never_found(source: IntegrationSource, records: list[Record], common: Common) -> Iterator[Problem]:
    """No record has the field. That may be a typo, or only that no company is connected yet."""
    integration, name = source.integration, source.field
    is_optional = source.is_optional
    if fold(integration) not in common.records:
        stored = (next(iter(by_company.values())).name for by_company in common.records.values())
        guess = closest(integration, [*stored, *common.settings.external_integrations])
        problem = source.place.child("integration").error("unknown-integration.name", name=integration)
    elif records and source.document.company is None:
        guess = closest(name, set().union(*map(_field_names, records)))
        problem = source.place.child("field").error("unknown-integration.field", name=integration, field=name)
        problem = problem if guess else problem.as_warning()
    else:
        return
    if guess or not is_optional:
        yield (problem.as_warning() if is_optional else problem).with_fields(guess=guess)


def check_own_records(profile: Resolved, common: Common, schema: Schema) -> Iterator[Problem]:
    """A company's own profile has only one possible record, so a gap shows before run time."""
    company = profile.document.company
    absent = set()
    for source in profile.sources.values():
        if not isinstance(source, IntegrationSource) or source.is_external or source.is_optional:
            continue
        integration, name = source.integration, source.field
        record = next(iter(records_for(source, company, common)), None)
        secret = name if schema.secret(source.name) else None
        if record is None and integration not in absent:
            absent.add(integration)
            place, notes = _gap(profile, source, "integration")
            yield place.error(
                "missing-integration.record",
                *notes,
                company=company,
                name=integration,
                stem=fold(integration),
                secret=secret,
            )
        elif record is not None and record.is_whole and field_in(record, name, profile.env) is None:
            place, notes = _gap(profile, source, "field")
            problem = place.error(
                "missing-integration.field",
                *notes,
                company=company,
                name=integration,
                field=name,
                file=record.path,
                stem=record.path.partition(".")[0],
                secret=secret,
            )
            yield problem.with_fields(guess=closest(name, _field_names(record) - {name}))


def _gap(profile: Resolved, source: IntegrationSource, key: str) -> tuple[Place, list[Note]]:
    """The line that the company can edit."""
    if source.document.company:
        return source.place.child(key), []
    return profile.document.place_of_parent(), [source.place.key_of().note("note.needs", name=source.name)]
