"""Changes to the fields of companies' integration records that profiles read."""

from typing import Any

from profile_compiler.compile.derived import readers_of
from profile_compiler.compile.inputs import Record
from profile_compiler.compile.integrations import Field, field_in
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.source_kinds import (
    IntegrationSource,
)
from profile_compiler.diff.before_after import Pair, Sides, is_same
from profile_compiler.diff.findings import Cause, Finding, Findings, action_between
from profile_compiler.diff.model import HIDDEN, SECRET, Value


def compare_records(sides: Sides, pairs: list[Pair], findings: Findings, *, owned_only: bool = False) -> None:
    """With `owned_only`, a profile that serves every company is not compared."""
    if not pairs:
        return
    old_env, env = pairs[0].old.env, pairs[0].new.env
    readers: dict[tuple[str, str], dict[str | None, list[str]]] = {}
    parameters: dict[tuple[str, str], set[str]] = {}
    fed: dict[tuple[str, str], set[str]] = {}
    for pair in pairs:
        for key, parameter in (*_fields(pair.old), *_fields(pair.new)):
            parameters.setdefault(key, set()).add(parameter)
        if (company := pair.new.document.company) or not owned_only:
            for key, parameter in _fields(pair.new):
                fed.setdefault(key, set()).update(
                    [parameter], readers_of({parameter}, pair.new.sources.values())
                )
                readers.setdefault(key, {}).setdefault(company, []).append(pair.new.slug)
    for (integration, name), by_owner in readers.items():
        olds, news = (agent.common.records.get(integration, {}) for agent in (sides.old, sides.new))
        for company in sorted(olds.keys() | news.keys()):
            if None not in by_owner and company not in by_owner:
                continue
            old, new = _field(olds.get(company), name, old_env), _field(news.get(company), name, env)
            if not is_same(_essence(old, name), _essence(new, name)):
                sides.moved |= fed[integration, name]
                subject = f"{(news.get(company) or olds[company]).name}.{name}"
                is_hidden = _may_be_secret(sides, parameters[integration, name], old, new)
                finding = _finding(subject, company, old, new, is_hidden)
                findings.add(finding, env, [*by_owner.get(None, ()), *by_owner.get(company, ())])


def _fields(profile: Resolved) -> list[tuple[tuple[str, str], str]]:
    return [
        (source.lookup, name)
        for name, source in profile.sources.items()
        if isinstance(source, IntegrationSource) and not source.is_external
    ]


def _field(record: Record | None, name: str, env: str | None) -> Field | None:
    return field_in(record, name, env) if record else None


def _essence(field: Field | None, name: str) -> Any:
    return field and (field.secrets_file.entries[name] if field.secrets_file else field.value)


def _may_be_secret(sides: Sides, parameters: set[str], *fields: Field | None) -> bool:
    """On either side, as the value of any parameter that reads it."""
    return any(
        field.secrets_file or sides.redaction.masked((parameter,), field.value) is not field.value
        for field in filter(None, fields)
        for parameter in parameters
    )


def _finding(subject: str, company: str, old: Field | None, new: Field | None, is_hidden: bool) -> Finding:
    before, after = (field and _shown(field, is_hidden) for field in (old, new))
    cause = Cause(new.place) if new else old and Cause(old.place, is_old=True)
    return Finding("record", action_between(old, new), subject, company, before, after, cause, new is None)


def _shown(field: Field, is_hidden: bool) -> Value:
    if field.secrets_file:
        return SECRET
    return HIDDEN if is_hidden else Value.of(field.value)
