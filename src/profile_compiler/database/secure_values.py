"""Secure values, from a record into a SOPS file. They are never written or shown in plaintext."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.database.cells import as_text
from profile_compiler.database.model import Fault, Findings, ParamRow
from profile_compiler.database.profile_paths import Placed
from profile_compiler.diagnostics import Place, Problem, RequestError, counted, listing
from profile_compiler.project.project import Project
from profile_compiler.secrets import ValueChecker
from profile_compiler.sops.calls import (
    check_name,
    check_value,
    encrypt_entries,
    require_rule,
)
from profile_compiler.sops.rules import SopsRules

_PARALLEL_CALLS = 8
# Anything shorter turns up in a description by chance.
_TELLING_LENGTH = 6


def _secret_rows(profile: Placed, secret_names: Collection[str]) -> list[ParamRow]:
    return [row for row in profile.row.params if row.name in secret_names and row.source == "manual"]


def _entries(profile: Placed, secret_names: Collection[str]) -> dict[str, str]:
    rows = _secret_rows(profile, secret_names)
    return {row.name: as_text(row.value) for row in rows if row.value not in (None, "")}


def check_secure_rows(
    profiles: Sequence[Placed], secret_names: Collection[str], schema: Schema | None, findings: Findings
) -> None:
    absent = []
    for profile in profiles:
        for row in profile.row.params:
            findings.faults += _faults(row, schema) if row.name in secret_names else ()
        entries = _entries(profile, secret_names)
        old = profile.replaces and profile.replaces.secrets.get(None)
        held = old.entries.keys() if old else set()
        blank = [row.name for row in _secret_rows(profile, secret_names) if row.name not in entries]
        absent += [f"{name} of {profile.slug}" for name in blank if name not in held]
        if entries and (lost := held - entries.keys()):
            fault = profile.row.origin.fault(
                "invalid-record.loses-secrets", file=profile.secrets_path, names=sorted(lost)
            )
            findings.faults.append(fault)
        elif held and not entries:
            findings.notes.append(f"{profile.secrets_path} is kept, since its record has no secure Value")
    if absent:
        count = counted(len(absent), "secret")
        findings.notes.append(f"{count} came with no Value, to add with `secrets set`: {listing(absent)}")


def _faults(row: ParamRow, schema: Schema | None) -> Iterator[Fault]:
    if schema is not None and not schema.secret(row.name):
        yield row.origin.fault("unmarked-secret.row", name=row.name, schema=schema.root.file)
    elif row.source == "computed":
        yield row.origin.fault("plaintext-secret.computed-row")
    elif row.source == "manual" and row.value not in (None, ""):
        text = as_text(row.value)
        try:
            check_name(row.name)
            check_value(row.name, text)
        except RequestError as error:
            yield row.origin.fault("invalid-record.unstorable", failure=str(error))
        beside = json.dumps([row.description, row.rule], ensure_ascii=False)
        if len(text) >= _TELLING_LENGTH and json.dumps(text, ensure_ascii=False)[1:-1] in beside:
            yield row.origin.fault("plaintext-secret.repeated-in-row")


def encrypt_all(
    root: Path,
    rules: SopsRules,
    profiles: Sequence[Placed],
    secret_names: Collection[str],
    advance: Callable[[int], None],
) -> dict[str, bytes]:
    """The rows must have passed `check_secure_rows`."""

    def encrypt(profile: Placed) -> bytes:
        require_rule(rules, profile.secrets_path)
        return encrypt_entries(root, profile.secrets_path, _entries(profile, secret_names), profile.company)

    holders = [profile for profile in profiles if _entries(profile, secret_names)]
    advance(len(profiles) - len(holders))
    files = {}
    with ThreadPoolExecutor(_PARALLEL_CALLS) as pool:
        for profile, content in zip(holders, pool.map(encrypt, holders), strict=True):
            files[profile.secrets_path] = content
            advance(1)
    return files


def check_secure_values(profiles: Sequence[Placed], after: Project, agent: str) -> Iterator[Problem]:
    """What only `secrets verify` could find once the values are encrypted."""
    schema = after.common.schemas[agent]
    assert schema is not None
    checker = ValueChecker(after, [agent])
    for profile in profiles:
        names = {row.name for row in profile.row.params if schema.secret(row.name)}
        yield from checker.check(profile.secrets_path, _entries(profile, names))
        for row in _secret_rows(profile, names):
            is_text = "string" in (schema.types_of(row.name) or ["string"])
            if is_text and not isinstance(row.value, str | None):
                yield Place(profile.secrets_path, (row.name,)).error(
                    "invalid-value.secure-type", type=row.type
                )
