"""Rows of the two tables, once they have been read."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from profile_compiler.diagnostics import KeyPath, Place, Problem
from profile_compiler.report import wording

# Each Source, and the section of a profile's file that holds its rows.
SECTIONS = {"manual": "params", "integration": "integrations", "computed": "computed"}


class Origin(NamedTuple):
    """Where a row is in the file, and what messages call it."""

    path: KeyPath
    label: str

    def fault(self, kind: str, /, **fields: Any) -> "Fault":
        return Fault(self, Place("", self.path).error(kind, **fields))


class Fault(NamedTuple):
    """Its problem never holds a row's Value, which may be a secret whatever the row says."""

    origin: Origin
    problem: Problem
    has_hint: bool = True

    @property
    def sentence(self) -> str:
        return f"{self.origin.label}: {wording.message(self.problem)}"


@dataclass(slots=True)
class Findings:
    faults: list[Fault] = field(default_factory=list)
    # What the import decided by itself, or left out.
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True, repr=False)
class ParamRow:
    origin: Origin
    name: str
    # string, number, boolean or json. A `secure` row is a string with `is_secure`.
    type: str
    is_secure: bool
    source: str
    description: str | None
    rule: Any
    # Of a manual row, its value. Of any other, its entry under `integrations` or `computed`.
    value: Any = None
    # What an expression reads: a schema for each parameter, and the names that callers pass.
    read_types: dict[str, Any] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ProfileRow:
    origin: Origin
    name: str
    id: str | None
    company: str | None
    user: str | None
    # The other keys of its file, where they differ from the defaults.
    facts: dict[str, Any]
    params: list[ParamRow]


@dataclass(slots=True)
class Records:
    profiles: list[ProfileRow] = field(default_factory=list)
    deleted_profiles: int = 0
    deleted_params: int = 0
