"""What a bundle says besides its profiles: of the agent's parameters, its companies and their records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from profile_compiler.compile.inputs import Common
from profile_compiler.compile.pool import Pool
from profile_compiler.compile.schema.from_parent import withheld_from_parents
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.sources.models import Company
from profile_loader._shared import merge, targets

# By company, then by folded name: `fields` and `secrets`.
Records = dict[str, dict[str, dict[str, dict[str, Any]]]]


@dataclass(slots=True)
class Uses:
    """What some profiles ask of the header."""

    format: int = 1
    cel: bool = False
    read_by_cel: set[str] = field(default_factory=set)
    facts_tested: set[str] = field(default_factory=set)
    owners: set[str] = field(default_factory=set)
    records: Records = field(default_factory=dict)


class Marks:
    """What the schema has the loader enforce. It counts towards every profile's version."""

    def __init__(self, schema: Schema) -> None:
        withheld, refusal = withheld_from_parents(schema), {"from_parent": False}
        self.syntaxes = {name: flag.syntax for name, flag in template_flags(schema).items()}
        self.guards = {
            name: schema.stored_parts(name) | (refusal if name in withheld.parameters else {})
            for name in schema.marks.keys() | withheld.parameters.keys()
        }
        # For the names that the schema does not declare.
        self.root_guards: dict[str, Any] = refusal if withheld.others else {}
        self._locked = sorted(name for name, parameter in schema.parameters.items() if parameter.is_locked)

    def version_facts(self) -> dict[str, Any]:
        written = {"locked": self._locked, "templates": self.syntaxes}
        guards = {"guards": self.guards} | self.root_guards if self.guards or self.root_guards else {}
        return {key: fact for key, fact in written.items() if fact} | guards


def header_of(common: Common, agent: str, env: str | None, parts: Sequence[Uses]) -> dict[str, Any]:
    schema, uses = common.schemas[agent], _together(parts)
    assert schema is not None
    marks = Marks(schema)
    return {
        "format": uses.format,
        "agent": agent,
        "env": env,
        "cel": uses.cel,
        "parameters": {name: _parameter(name, schema, marks, uses) for name in schema.parameters},
        **marks.root_guards,
        "companies": _companies(common, uses),
        "only_listed_companies": common.settings.only_listed_companies,
        **({"only_company": common.only_company} if common.only_company else {}),
        "integrations": _with_orders(uses.records) if common.settings.keeps_order else uses.records,
    }


def _together(parts: Sequence[Uses]) -> Uses:
    uses = Uses(parts[0].format, any(part.cel for part in parts))
    for part in parts:
        uses.read_by_cel |= part.read_by_cel
        uses.facts_tested |= part.facts_tested
        uses.owners |= part.owners
        uses.records = merge(uses.records, part.records)
    return uses


def _with_orders(records: Records) -> Records:
    order = Pool(keeps_order=True).order_within
    return {
        company: {name: record | order(record.get("fields", {})) for name, record in own.items()}
        for company, own in records.items()
    }


def _parameter(name: str, schema: Schema, marks: Marks, uses: Uses) -> dict[str, Any]:
    parameter = schema.parameters[name]
    spec: dict[str, Any] = {
        "types": parameter.types,
        "secret": parameter.is_secret,
        "locked": parameter.is_locked,
    }
    if name in marks.syntaxes:
        spec |= {"template": marks.syntaxes[name], "locked": True}
    shape = schema.typing_of(name) if name in uses.read_by_cel else {}
    return {key: value for key, value in spec.items() if value} | shape | marks.guards.get(name, {})


def _companies(common: Common, uses: Uses) -> dict[str, Any]:
    if common.settings.companies is None:
        return {name: {} for name in uses.owners | uses.records.keys()}
    listed = common.settings.companies.items()
    return {name: _company(each, uses) for name, each in listed if common.only_company in (None, name)}


def _company(company: Company, uses: Uses) -> dict[str, Any]:
    stored: dict[str, Any] = {"id": company.id} if company.id else {}
    if not company.active:
        return stored | {"active": False}
    if not uses.facts_tested:
        return stored
    labels = {
        key: value for key, value in company.labels.items() if targets.LABELS + key in uses.facts_tested
    }
    return stored | {"labels": labels} if labels else stored
