"""Parameters that come from a company's integration records."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.checks.secrets import check_value
from profile_compiler.compile.inputs import Common, Record
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Declarations, Schema, plaintext_secret
from profile_compiler.compile.source_kinds import (
    IntegrationSource,
)
from profile_compiler.diagnostics import Note, Place, Problem, Severity, did_you_mean
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.layout import unknown_environment
from profile_compiler.sources.wrong_type import must_be, what_to_write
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
            message = (
                f"`{record.name}` is one of the external_integrations, so this record would never be read"
            )
            yield Problem("conflicting-source", message, Place(record.path, at=(1, 1)), "keep one of the two")
        for stray in record.file.environments.keys() - set(declared):
            yield unknown_environment(stray, declared, Place(record.path).key_of("environments", stray))
        for env, secrets in record.secrets.items():
            for name in secrets.entries:
                for field in (*_written(record, name, None), *(_written(record, name, env) if env else ())):
                    if field.secrets_file is None and field.value is not None:
                        yield _plain_field(name, field)


def _plain_field(name: str, field: Field) -> Problem:
    return plaintext_secret(name, field.place, "move it to the record's secrets file with `secrets set`")


def check_source(source: IntegrationSource, common: Common, schema: Declarations) -> Iterator[Problem]:
    integration, name = source.integration, source.field
    is_secret = source.name in schema.secret_names
    if source.is_external:
        if not is_secret and name not in common.settings.external_integrations[integration].public:
            yield _unmarked(source, f", or list `{name}` as `public` in external_integrations", ())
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
            yield _unmarked(source, "", (Note(field.place, "it is a secret in"),))
            return
        if field.value is not None and is_secret:
            yield _plain_field(name, field)
        elif field.value is not None and not has_type(field.value, types):
            message, hint = f"{name} {must_be(types, field.value)}", what_to_write(types, field.value)
            yield Problem(
                "invalid-value",
                message,
                field.place,
                hint,
                (Note(source.place, f"it feeds `{source.name}` at"),),
            )
        elif isinstance(schema, Schema):
            yield from check_value((source.name,), field.value, field.place, schema)


def _unmarked(source: IntegrationSource, other_cure: str, notes: tuple[Note, ...]) -> Problem:
    origin = f"{source.integration}.{source.field}"
    message = f"{origin} is a secret, but `{source.name}` is not marked as one"
    hint = f"add `x-secret: true` to `{source.name}` in the schema{other_cure}"
    return Problem("unmarked-secret", message, source.place.child("field"), hint, notes)


def _never_found(source: IntegrationSource, records: list[Record], common: Common) -> Iterator[Problem]:
    """No record has the field. That may be a typo, or only that no company is connected yet."""
    integration, name = source.integration, source.field
    is_optional = source.is_optional
    if fold(integration) not in common.records:
        stored = (next(iter(by_company.values())).name for by_company in common.records.values())
        guess = did_you_mean(integration, [*stored, *common.settings.external_integrations])
        hint = guess or "add a record under profiles/_integrations/, or list it in external_integrations"
        message, key = f"there is no integration `{integration}`", "integration"
        severity: Severity = "warning" if is_optional else "error"
    elif records and source.document.company is None:
        guess = did_you_mean(name, sorted(set().union(*map(_field_names, records))))
        hint = guess or "until one has, every run of this profile fails"
        message, key = f"no record of {integration} has the field `{name}`", "field"
        severity = "error" if guess and not is_optional else "warning"
    else:
        return
    if guess or not is_optional:
        yield Problem("unknown-integration", message, source.place.child(key), hint, severity=severity)


def check_own_records(profile: Resolved, common: Common) -> Iterator[Problem]:
    """A company's own profile has only one possible record, so a gap shows before run time."""
    company = profile.document.company
    absent = set()
    for source in profile.sources.values():
        if not isinstance(source, IntegrationSource) or source.is_external or source.is_optional:
            continue
        integration, name = source.integration, source.field
        record = next(iter(records_for(source, company, common)), None)
        if record is None and integration not in absent:
            absent.add(integration)
            hint = f"add profiles/_integrations/companies/{company}/{fold(integration)}.yaml"
            yield _gap(profile, source, "integration", f"`{company}` has no record of {integration}", hint)
        elif record is not None and record.is_whole and field_in(record, name, profile.env) is None:
            hint = did_you_mean(name, _field_names(record) - {name}) or f"add it to {record.path}"
            message = f"the {integration} record of `{company}` has no `{name}`"
            yield _gap(profile, source, "field", message, hint)


def _gap(profile: Resolved, source: IntegrationSource, key: str, message: str, hint: str) -> Problem:
    if source.document.company:
        return Problem("missing-integration", message, source.place.child(key), hint)
    note = Note(source.place._replace(key=True), f"`{source.name}` needs it at")
    return Problem("missing-integration", message, Place(profile.document.path, ("extends",)), hint, (note,))
