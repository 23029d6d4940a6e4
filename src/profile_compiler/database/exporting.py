"""An agent's resolved profiles as rows of the two tables, and what those cannot hold."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.model import Resolved, Rule
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.policies import policies_of
from profile_compiler.compile.schema.from_parent import withheld_from_parents
from profile_compiler.compile.schema.parameters import Parameter, Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.compile.steps import ListEdit, SetFile
from profile_compiler.database.exported_rules import Endless, rule_for
from profile_compiler.diagnostics import listing
from profile_compiler.traversal import grouped
from profile_loader._shared import type_name

_COLUMN_TYPES = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean"}
# What a schema that `import` writes would say again.
_CARRIED_KEYWORDS = {
    "type",
    "description",
    "title",
    "default",
    "x-secret",
    "x-locked",
    "x-template",
    "$ref",
    "allOf",
}
_SERVING_SETTINGS = {"only_listed_companies", "key_order", "loaders"}


class Export(NamedTuple):
    records: list[dict[str, Any]]
    omissions: list[str]


def export_agent(agent: CompiledAgent, env: str | None) -> Export:
    """The agent must have compiled without errors."""
    assert agent.schema is not None
    exporter = _Exporter(agent, agent.schema)
    profiles = agent.concrete(env)
    records = [exporter.profile(profile) for profile in profiles]
    omissions = [
        *_omitted_from_profiles(profiles),
        *exporter.omitted_from_rules(),
        *_omitted_from_agent(agent, env),
    ]
    return Export(
        records, [f"{what}: {listing(names)}" for what, found in omissions if (names := sorted(set(found)))]
    )


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


class _Exporter:
    def __init__(self, agent: CompiledAgent, schema: Schema) -> None:
        self._agent, self._schema = agent, schema
        self._idle_rules: set[str] = set()
        self._endless_rules: set[str] = set()

    def profile(self, profile: Resolved) -> dict[str, Any]:
        file, company = profile.document.file, profile.document.company
        rules = grouped(profile.rules, lambda rule: rule.path[0])
        names = [*profile.params, *profile.sources]
        self._idle_rules |= rules.keys() - set(names)
        return {
            "ID": file.id or profile.slug,
            "Name": file.name or profile.slug,
            "Description": file.description,
            "IsActive": file.active,
            "IsDefault": file.default,
            "Priority": file.priority,
            "CompanyID": company and self._agent.common.companies.id_of(company),
            "UserID": file.user,
            "Tags": _json(file.tags) if file.tags else None,
            "ExpirationDate": file.expires,
            "Params": [self._param(profile, name, rules.get(name, [])) for name in names],
        }

    def _param(self, profile: Resolved, name: str, rules: list[Rule]) -> dict[str, Any]:
        value, source = profile.params.get(name), profile.sources.get(name)
        declared = self._schema.parameters.get(name) or self._schema.secret(name)
        column, metadata = self._source(source)
        return {
            "Name": name,
            "Value": value if value is None or isinstance(value, str) else _json(value),
            "Type": self._type(name, value, is_stored=column == "manual"),
            "IsEncrypted": self._schema.secret(name) is not None,
            "Description": declared and declared.description,
            "ValidationRule": self._rule(name, rules, profile) if rules else None,
            "Source": column,
            "SourceMetadata": _json({key: part for key, part in metadata.items() if part})
            if metadata
            else None,
        }

    def _type(self, name: str, value: Any, *, is_stored: bool) -> str:
        types = self._schema.types_of(name)
        if self._schema.secret(name) and (not types or "string" in types):
            return "secure"
        if value is not None:
            return _COLUMN_TYPES.get(type_name(value), "json")
        # A run-time value that may be null needs `json`, the one Type that lets anything through.
        kinds = {_COLUMN_TYPES.get(kind, "json") for kind in types if not (is_stored and kind == "null")}
        return kinds.pop() if len(kinds) == 1 else "json"

    def _rule(self, name: str, rules: list[Rule], profile: Resolved) -> str | None:
        try:
            return _json(rule_for(rules, profile.params, self._schema.links))
        except Endless:
            self._endless_rules.add(name)
            return None

    def _source(self, source: Source | None) -> tuple[str, dict[str, Any]]:
        """The columns Source and SourceMetadata."""
        match source:
            case None | SecretSource() | FaultySource():
                return "manual", {}
            case IntegrationSource():
                lookup = {"integrationName": source.integration, "field": source.field}
                return "integration", lookup | {"optional": source.is_optional}
            case FunctionSource():
                return "computed", source.terms
            case ExpressionSource():
                # CEL tells an integer from a double, which the Type column does not.
                types = {name: self._shape(name) for name in source.reads if name in self._schema.parameters}
                inputs = [name for name in source.reads if name in self._agent.sources.file.inputs]
                return "computed", source.terms | {"types": types, "inputs": inputs}
            case _:
                assert_never(source)

    def _shape(self, name: str) -> dict[str, Any]:
        typing = self._schema.typing_of(name)
        types = typing.pop("types", [])
        shape = _as_schema(typing)
        return ({"type": types[0] if len(types) == 1 else types} if types else {}) | shape

    def omitted_from_rules(self) -> Iterator[tuple[str, Iterable[str]]]:
        yield "rules on parameters that have no value", self._idle_rules
        yield "rules that refer to themselves, or to too much", self._endless_rules


def _as_schema(shape: dict[str, Any]) -> dict[str, Any]:
    """Where a value's parts are numbers, as JSON Schema."""
    schema: dict[str, Any] = {"type": ["number", "null"]} if "types" in shape else {}
    for key, keyword in (("items", "items"), ("others", "additionalProperties")):
        if key in shape:
            schema[keyword] = _as_schema(shape[key])
    if "properties" in shape:
        schema["properties"] = {name: _as_schema(part) for name, part in shape["properties"].items()}
    return schema


def _omitted_from_profiles(profiles: list[Resolved]) -> Iterator[tuple[str, Iterable[str]]]:
    layers = [layer for profile in profiles for layer in profile.layers]
    sources = [source for profile in profiles for source in profile.sources.values()]
    yield "secret values", (source.name for source in sources if isinstance(source, SecretSource))
    yield "overlays", (layer.name for layer in layers if isinstance(layer, Overlay))
    yield "experiments", (layer.name for layer in layers if isinstance(layer, Experiment))
    edits = [edit for profile in profiles for _, section in profile.sections() for edit in section.edits]
    lists = (".".join(edit.path) for edit in edits if isinstance(edit, ListEdit))
    yield "`append` and `remove`, whose lists are written whole", lists
    files = (edit.file.path for edit in edits if isinstance(edit, SetFile))
    yield "`files`, whose contents are written as values", files
    stored = (s for s in sources if isinstance(s, IntegrationSource) and not s.is_external)
    yield "the companies' integration records", (source.integration for source in stored)


def _omitted_from_agent(agent: CompiledAgent, env: str | None) -> Iterator[tuple[str, Iterable[str]]]:
    settings = agent.common.settings
    assert agent.schema is not None
    yield f"environments other than {env}", (other for other in settings.environments if other != env)
    abstract = (slug for slug, profile in agent.profiles[env].items() if profile.document.is_abstract)
    yield "abstract profiles, whose values are in their heirs", abstract
    yield from _omitted_from_schema(agent.schema)
    listed = (settings.companies or {}).items()
    yield "that companies are switched off", (name for name, company in listed if not company.active)
    owners = {profile.document.company for profile in agent.concrete(env)}
    with_ids = (name for name, company in listed if company.id and name in owners)
    yield "the names of companies, whose records have only their ids", with_ids
    yield "companies' labels", iter(agent.common.companies.label_values)
    yield "segments", iter(settings.segments)
    yield "the agent's `context`", iter(agent.sources.file.context or ())
    yield "policies", (policy.name for policy in policies_of(agent.common, agent.name))
    yield "settings", settings.model_dump(include=_SERVING_SETTINGS, exclude_defaults=True)
    yield "prompts", (prompt.path for prompt in agent.sources.file.prompts)


def _omitted_from_schema(schema: Schema) -> Iterator[tuple[str, Iterable[str]]]:
    parameters = schema.parameters.values()
    yield "`x-locked`", (parameter.name for parameter in parameters if parameter.is_locked)
    marked = [(".".join(path), part) for path, part in schema.marked_parts()]
    yield "`x-locked` inside parameters", (name for name, part in marked if part.is_locked)
    yield "`x-secret` inside parameters, whose rows have dotted names", (n for n, p in marked if p.is_secret)
    yield "`x-from-parent`", withheld_from_parents(schema).parameters
    yield "`x-template`", iter(template_flags(schema))
    yield "the schema's constraints", (each.name for each in parameters if _is_constrained(each, schema))


def _is_constrained(parameter: Parameter, schema: Schema) -> bool:
    keywords = {keyword for node in parameter.nodes for keyword in schema.links.keywords(node)}
    return parameter.is_required or not keywords <= _CARRIED_KEYWORDS
