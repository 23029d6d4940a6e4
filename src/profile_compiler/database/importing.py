"""From records to files. The compiler judges the result before anything is written."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.database.companies import place_companies
from profile_compiler.database.input_file import NOTHING_WRITTEN, InputFile
from profile_compiler.database.model import SECTIONS, Findings, Records
from profile_compiler.database.new_schema import new_schema
from profile_compiler.database.problem_origins import Blame
from profile_compiler.database.profile_paths import Placed, place_profiles
from profile_compiler.database.reading import read_records
from profile_compiler.database.secure_values import (
    check_secure_rows,
    check_secure_values,
    encrypt_all,
)
from profile_compiler.database.settings import agent_file_changes, settings_changes
from profile_compiler.diagnostics import InvalidSources, Problem, RequestError, errors_in, listing
from profile_compiler.project.changeset import Changeset
from profile_compiler.project.problem_redaction import without_hidden_values
from profile_compiler.project.project import Project
from profile_compiler.sources.file_names import is_plain
from profile_compiler.sources.layout import Folder, company_of
from profile_compiler.sources.yaml.edit import dump_yaml
from profile_loader._shared import fold

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


@dataclass(frozen=True, slots=True)
class ImportRequest:
    agent: str
    agent_id: str | None = None
    ignored_columns: Sequence[str] = ()
    force: bool = False


@dataclass(slots=True)
class ImportPlan:
    agent: str
    records: Records
    notes: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    profiles: list[Placed] = field(default_factory=list)


def plan_import(
    changeset: Changeset, source: InputFile, request: ImportRequest, progress: Progress
) -> ImportPlan:
    """Raises a Failure unless the planned files compile."""
    return _Importer(changeset, source, request).plan(progress)


class _Importer:
    def __init__(self, changeset: Changeset, source: InputFile, request: ImportRequest) -> None:
        self._changeset, self._source, self._request = changeset, source, request
        self._project = changeset.before
        self._agent = _agent_name(self._project, request.agent)
        self._findings = Findings()

    def plan(self, progress: Progress) -> ImportPlan:
        request, findings = self._request, self._findings
        records = read_records(self._source.document(), findings, request.agent_id, request.ignored_columns)
        self._stop_at_faults()
        plan = ImportPlan(self._agent, records, findings.notes)
        if records.profiles:
            # Each profile is two steps: its file, and its secrets.
            with progress("Importing", 2 * len(records.profiles)) as advance:
                secret_names = self._lay_out(plan, advance)
                root, rules = self._changeset.tree.root, self._project.reader.sops_rules
                plan.files |= encrypt_all(root, rules, plan.profiles, secret_names, advance)
            self._compile(plan)
        return plan

    def _stop_at_faults(self) -> None:
        if self._findings.faults:
            raise InvalidSources(self._source.diagnose(self._findings.faults), NOTHING_WRITTEN)

    def _lay_out(self, plan: ImportPlan, advance: Callable[[int], None]) -> set[str]:
        """Plans every file but the encrypted ones, and gives the names of the secrets."""
        project, agent, findings, profiles = self._project, self._agent, self._findings, plan.records.profiles
        schema = self._existing_schema()
        rows = [row for profile in profiles for row in profile.params]
        secret_names = {row.name for row in rows if row.is_secure or (schema and schema.secret(row.name))}
        secret_names |= schema.secret_names if schema else set()
        if plain := sorted({row.name for row in rows if not row.is_secure} & secret_names):
            findings.notes.append(
                f"secure elsewhere, and so treated as secrets in every profile: {listing(plain)}"
            )
        companies = place_companies(project, profiles, findings)
        self._stop_at_faults()
        existing = project.agent(agent).sources.documents.values() if agent in project.layout.agents else ()
        plan.profiles = place_profiles(agent, profiles, companies.folders, existing)
        self._refuse_overwrites(plan.profiles)
        findings.notes += _dropped_sections(plan.profiles)
        check_secure_rows(plan.profiles, secret_names, schema, findings)
        for profile in plan.profiles:
            plan.files[profile.path] = self._dump(profile, secret_names)
            advance(1)
        self._stop_at_faults()
        if schema is None:
            plan.files[f"schemas/{agent}.schema.json"] = new_schema(profiles, secret_names, findings.notes)
        plan.files |= settings_changes(project, rows, secret_names, companies.to_list, findings.notes)
        plan.files |= agent_file_changes(project, agent, rows)
        return secret_names

    def _dump(self, profile: Placed, secret_names: Collection[str]) -> bytes:
        try:
            return dump_yaml(_profile_file(profile, secret_names))
        except RequestError:
            self._findings.faults.append(profile.row.origin.fault("limit-exceeded.record"))
            return b""

    def _existing_schema(self) -> Schema | None:
        """With the schema or the settings unreadable, nobody can say what is a secret, or whose."""
        project = self._project
        schema = project.common.schemas.get(self._agent)
        if project.reader.lost_settings or (schema is None and self._agent in project.layout.schemas):
            errors = errors_in(project.common_problems)
            raise InvalidSources(project.diagnose(errors), f"mend these first; {NOTHING_WRITTEN}")
        return schema

    def _refuse_overwrites(self, profiles: Sequence[Placed]) -> None:
        files = self._project.tree.files.keys() - self._changeset.resumed
        paths = [path for p in profiles for path in (p.path, p.secrets_path) if path in files]
        if paths and not self._request.force:
            raise RequestError(
                f"this would overwrite {listing(paths)}\npass --force to do so; {NOTHING_WRITTEN}"
            )
        for profile in profiles:
            if profile.replaces is None and (profile.path in files or profile.secrets_path in files):
                self._findings.faults.append(
                    profile.row.origin.fault("invalid-record.in-the-way", file=profile.path)
                )

    def _compile(self, plan: ImportPlan) -> None:
        changeset = self._changeset.plus(plan.files)
        after = changeset.after
        documents = after.layout.agents.get(self._agent, Folder()).documents
        self._stop_at_problems(plan, after, changeset.new_problems([self._agent]))
        if unread := [profile.path for profile in plan.profiles if profile.slug not in documents]:
            raise RequestError(f"the compiler would not read {listing(unread)}; see `ignore` in the settings")
        self._stop_at_problems(plan, after, check_secure_values(plan.profiles, after, self._agent))

    def _stop_at_problems(self, plan: ImportPlan, after: Project, problems: Iterable[Problem]) -> None:
        blame = Blame(plan.profiles)
        elsewhere = []
        for problem in problems:
            fault = blame.fault(without_hidden_values(problem, after.redaction(self._agent)))
            if problem.severity == "warning":
                plan.notes += [fault.sentence] if fault else []
            elif fault is None:
                elsewhere.append(problem)
            else:
                self._findings.faults.append(fault)
        plan.notes[:] = dict.fromkeys(plan.notes)
        if elsewhere:
            found = [*self._source.diagnose(self._findings.faults), *after.diagnose(elsewhere)]
            raise InvalidSources(found, f"the import would cause these; {NOTHING_WRITTEN}")
        self._stop_at_faults()


def _agent_name(project: Project, name: str) -> str:
    known = {fold(known): known for known in (*project.layout.schemas, *project.layout.agents)}
    if fold(name) not in known and not is_plain(name):
        raise RequestError(f"`{name}` cannot name an agent's folder; use letters, digits, `-` and `_`")
    return known.get(fold(name), name)


def _dropped_sections(profiles: Sequence[Placed]) -> Iterator[str]:
    for key in ("extends", "unset", "environments", "overlays", "experiments"):
        if slugs := [p.slug for p in profiles if p.replaces and getattr(p.replaces.file, key)]:
            yield f"records cannot hold `{key}`, so it is dropped from {listing(slugs)}"


def _profile_file(profile: Placed, secret_names: Collection[str]) -> dict[str, Any]:
    record = profile.row
    heading = {
        "name": record.name,
        "id": None if record.id == profile.slug else record.id,
        "company": None if company_of(profile.slug) else profile.company,
        "user": record.user,
    }
    sections: dict[str, dict[str, Any]] = {name: {} for name in (*SECTIONS.values(), "rules")}
    for row in record.params:
        if row.source != "manual" or row.name not in secret_names:
            sections[SECTIONS[row.source]][row.name] = row.value
        if row.rule not in (None, {}, True):
            sections["rules"][row.name] = row.rule
    file: dict[str, Any] = {key: value for key, value in heading.items() if value}
    return file | record.facts | {key: section for key, section in sections.items() if section}
