"""A database export as rows of AIAgentProfile, each with its parameters."""

from collections.abc import Collection, Iterator
from typing import Any

from profile_compiler.database import cells
from profile_compiler.database.json_columns import embedded
from profile_compiler.database.model import Findings, Origin, ParamRow, ProfileRow, Records
from profile_compiler.database.param_rows import read_param
from profile_compiler.database.row import Row, column_key
from profile_compiler.diagnostics import KeyPath
from profile_compiler.sources.strict_json import Repeats
from profile_loader._shared import identity


def _columns(names: str) -> dict[str, str]:
    return {
        column_key(name): name for name in f"{names} __mj_CreatedAt __mj_UpdatedAt __mj_DeletedAt".split()
    }


_PROFILE_COLUMNS = _columns(
    "ID AgentID Name Description IsActive IsDefault Priority CompanyID UserID Tags ExpirationDate Params"
)
_PARAM_COLUMNS = _columns(
    "ID ProfileID Name Value Type IsEncrypted Description ValidationRule Source SourceMetadata"
)
_PROFILE_TABLE = ("aiagentprofile", "aiagentprofiles", "profiles")
THE_FILE = Origin((), "the file")


def read_records(
    document: Any, findings: Findings, agent_id: str | None, ignored: Collection[str]
) -> Records:
    reader = _Reader(findings, ignored)
    rows = reader.profile_rows(document)
    if misplaced := next((row for row in rows if row.has("Type") and row.has("ProfileID")), None):
        misplaced.refuse("invalid-record.params-as-profiles", column="ProfileID")
        return reader.records
    reader.check_loose_params(rows)
    live = [row for row in _of_one_agent(rows, agent_id, findings) if not reader.is_deleted_profile(row)]
    agents = list(dict.fromkeys(filter(None, map(_agent_of, live))))
    if len(agents) > 1:
        findings.faults.append(THE_FILE.fault("invalid-record.several-agents", agents=list(agents)))
    reader.records.profiles = [reader.profile(row) for row in live]
    if live and not any(profile.params for profile in reader.records.profiles):
        findings.notes.append("no record has a parameter; was AIAgentProfileParam left out of the export?")
    return reader.records


def _agent_of(row: Row) -> str:
    return identity(str(row.raw("AgentID")).strip().strip("{}")) if row.has("AgentID") else ""


def _of_one_agent(rows: list[Row], agent_id: str | None, findings: Findings) -> list[Row]:
    if agent_id is None:
        return rows
    own = [row for row in rows if _agent_of(row) == identity(agent_id.strip().strip("{}"))]
    if not own:
        findings.faults.append(THE_FILE.fault("invalid-record.no-agent", id=agent_id))
    return own


def _wrapper_of(document: dict[str, Any]) -> str | None:
    """FOR JSON's ROOT, and tools that name the rows after their query, put one key around the list."""
    name = next(iter(document)) if len(document) == 1 else None
    return name if name is not None and isinstance(document[name], list) else None


def _is_blank(cells: dict[str, Any]) -> bool:
    """What an outer join gives for a profile with no parameters."""
    return all(cell is None for cell in cells.values())


class _Reader:
    def __init__(self, findings: Findings, ignored: Collection[str]) -> None:
        self.records = Records()
        self._findings = findings
        self._ignored = set(map(column_key, ignored))
        # When the parameters are a table of their own: its rows and their paths, by ProfileID.
        self._loose: dict[str, list[tuple[dict[str, Any], KeyPath]]] = {}

    def _refuse(self, kind: str, origin: Origin, **fields: Any) -> None:
        self._findings.faults.append(origin.fault(kind, **fields))

    def _objects(self, items: Any, path: KeyPath, noun: str) -> Iterator[tuple[dict[str, Any], KeyPath, str]]:
        if not isinstance(items, list):
            self._refuse("invalid-record.not-rows", Origin(path, noun))
            return
        for index, item in enumerate(items):
            if isinstance(item, dict):
                yield item, (*path, index), f"{noun} {index + 1}"
            elif item is not None:
                self._refuse("invalid-record.not-a-row", Origin((*path, index), f"{noun} {index + 1}"))

    def profile_rows(self, document: Any) -> list[Row]:
        path: KeyPath = ()
        if isinstance(document, dict):
            tables = {column_key(name): name for name in document}
            table = next((tables[key] for key in _PROFILE_TABLE if key in tables), None)
            table = table or _wrapper_of(document)
            if table is None:
                return [Row(document, (), "record", self._findings.faults)]
            params = tables.get("params")
            self._read_other_table(document, table, None if params == table else params)
            document, path = document[table], (table,)
        return [Row(*found, self._findings.faults) for found in self._objects(document, path, "record")]

    def _read_other_table(self, tables: dict[str, Any], profiles: str, params: str | None) -> None:
        if isinstance(tables, Repeats):
            self._refuse("invalid-record.table-twice", THE_FILE, name=tables.key)
        for name in tables:
            if name not in (profiles, params) and column_key(name) not in self._ignored:
                self._refuse("invalid-record.unknown-table", Origin((name,), THE_FILE.label), name=name)
        for item, path, label in (
            self._objects(tables[params] or [], (params,), "parameter") if params else ()
        ):
            owner = Row(item, path, label, self._findings.faults).get("ProfileID", cells.key)
            self._loose.setdefault(identity(owner or ""), []).append((item, path))

    def check_loose_params(self, profiles: list[Row]) -> None:
        ids = {identity(row.get("ID", cells.key) or "") for row in profiles if self._loose} - {""}
        for owner, rows in self._loose.items():
            if owner not in ids:
                row = Row(*rows[0], "parameter", self._findings.faults)
                row.refuse("invalid-record.no-profile", column="ProfileID")

    def is_deleted_profile(self, row: Row) -> bool:
        self.records.deleted_profiles += (is_deleted := row.is_deleted)
        return is_deleted

    def profile(self, row: Row) -> ProfileRow:
        row.check_columns(_PROFILE_COLUMNS, self._ignored)
        name = row.exact("Name", cells.trimmed)
        if row.raw("Name") is None or name == "":
            row.refuse("invalid-record.lacking", column="Name")
        facts = {
            "description": row.get("Description", cells.text),
            "tags": row.get("Tags", cells.names),
            "priority": row.get("Priority", cells.integer),
            "default": row.get("IsDefault", cells.bit),
            "expires": row.get("ExpirationDate", cells.moment),
        }
        facts = {key: fact for key, fact in facts.items() if fact}
        if row.get("IsActive", cells.bit) is False:
            facts["active"] = False
        own_id, company, user = (row.get(column, cells.key) for column in ("ID", "CompanyID", "UserID"))
        params = self._params(row, identity(own_id or ""))
        return ProfileRow(row.origin, name or "", own_id, company, user, facts, params)

    def _params(self, profile: Row, own_id: str) -> list[ParamRow]:
        noun = f"{profile.origin.label}, parameter"
        nested = self._objects(profile.get("Params", embedded) or [], profile.path_of("Params"), noun)
        found = [(item, path) for item, path, _ in nested if not _is_blank(item)]
        params: dict[str, ParamRow] = {}
        for item, path in [*found, *self._loose.get(own_id, ())]:
            row = Row(item, path, noun, self._findings.faults)
            if row.is_deleted:
                self.records.deleted_params += 1
                continue
            row.check_columns(_PARAM_COLUMNS, self._ignored)
            if own_id and identity(row.get("ProfileID", cells.key) or own_id) != own_id:
                row.refuse("invalid-record.other-profile", column="ProfileID")
            param = read_param(row, self._findings.notes)
            if param and params.setdefault(param.name, param) is not param:
                row.refuse("invalid-record.parameter-twice", column="Name")
        return list(params.values())
