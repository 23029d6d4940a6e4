"""Reading a row of AIAgentProfileParam."""

from typing import Any

from profile_compiler.database import cells
from profile_compiler.database.model import SECTIONS, ParamRow
from profile_compiler.database.row import Row, column_key
from profile_compiler.diagnostics import Phrase, listing
from profile_compiler.sources.strict_json import Unreadable

_TYPES = (*cells.VALUE_READERS, "secure")


def read_param(row: Row, notes: list[str]) -> ParamRow | None:
    name = row.exact("Name", cells.name)
    if row.raw("Name") is None or name == "":
        row.refuse("invalid-record.lacking", column="Name")
    kind = _choice(row, "Type", _TYPES, None)
    source = _choice(row, "Source", tuple(SECTIONS), "manual")
    if not (name and kind and source):
        return None
    param = ParamRow(
        row.origin,
        name,
        "string" if kind == "secure" else kind,
        bool(row.get("IsEncrypted", cells.bit)) or kind == "secure",
        source,
        row.get("Description", cells.text),
        row.get("ValidationRule", cells.schema),
    )
    if source == "manual":
        _read_value(row, param, notes)
    elif row.has("SourceMetadata"):
        row.exact("SourceMetadata", lambda cell: _read_source(param, cell, notes))
    elif source == "computed":
        param.value = {"function": name}
    else:
        row.refuse("invalid-record.no-metadata", column="Source")
    if source != "manual" and row.has("Value"):
        notes.append(f"{row.origin.label}: its Value is left out, since its Source is {source}")
    return param


def _choice(row: Row, column: str, choices: tuple[str, ...], default: str | None) -> str | None:
    """What was written is not repeated: with its columns out of step, a row has its Value here."""
    word = str(row.raw(column)).strip().lower() if row.has(column) else default
    if word not in choices:
        row.refuse("invalid-record.choice", column=column, names=choices)
        return None
    return word


def _read_value(row: Row, param: ParamRow, notes: list[str]) -> None:
    read = cells.VALUE_READERS[param.type]
    cell = row.raw("Value")
    # Only plain text can be the word NULL. Taken for a secret, it would replace the real one.
    is_null = cell in ("", "NULL") if param.is_secure else cell == "NULL" and param.type != "string"
    param.value = None if is_null else row.exact("Value", read)
    if param.type == "number" and cells.is_rounded(cell, param.value):
        notes.append(f"{row.origin.label}: its Value is rounded to the 17 or so digits that a double holds")
    if row.has("SourceMetadata") and row.raw("SourceMetadata") not in ({}, "{}", "null"):
        if row.has("Source") or param.value is not None:
            notes.append(f"{row.origin.label}: its SourceMetadata is left out, since its Source is manual")
        else:
            row.refuse("invalid-record.no-source", column="SourceMetadata")


def _read_source(param: ParamRow, cell: Any, notes: list[str]) -> None:
    metadata = dict(cells.json_object(cell))
    if param.source == "integration":
        param.value = _integration(metadata)
    elif (expression := _take(metadata, "expression", "formula")) is not None:
        param.value = cells.text(expression)
        param.read_types = cells.json_object(_take(metadata, "types"))
        param.inputs = cells.names(_take(metadata, "inputs") or [])
    else:
        function = cells.name(_take(metadata, "function", "functionname") or param.name)
        args = cells.json_object(_take(metadata, "args", "arguments"))
        # The application's own logic read the rest, so the function gets it.
        args |= {name: metadata.pop(name) for name in list(metadata) if name not in args}
        param.value = {"function": function} | ({"args": args} if args else {})
    if metadata:
        notes.append(f"{param.origin.label}: left out of its SourceMetadata: {listing(metadata)}")


def _integration(metadata: dict[str, Any]) -> dict[str, Any]:
    integration = _take(metadata, "integrationname", "integration")
    field = _take(metadata, "field", "fieldname")
    if not all(isinstance(name, str) and name.strip() for name in (integration, field)):
        example = Phrase("advice.example", text='{"integrationName": "Salesforce", "field": "APIKey"}')
        raise Unreadable(Phrase("cell.integration"), example)
    is_optional = cells.bit(_take(metadata, "optional") or False)
    return {"integration": cells.name(integration), "field": cells.name(field)} | (
        {"optional": True} if is_optional else {}
    )


def _take(metadata: dict[str, Any], *keys: str) -> Any:
    name = next((name for name in metadata if column_key(name) in keys), None)
    return None if name is None else metadata.pop(name)
