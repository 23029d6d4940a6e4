"""JSON Schemas for each kind of file, as it is typed rather than as the models hold it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from profile_compiler.compile.inputs import Common
from profile_compiler.compile.schema.keywords import type_names
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.editor.params import Json, ParameterSchemas
from profile_compiler.sources.models import (
    AgentFile,
    AgentSection,
    Body,
    FileModel,
    ProfileFile,
    SharedFile,
    listed,
)

GENERATED = "Written by `profile-compiler editor`. Run that again instead of editing this file."
# An editor reads `user: 1042` as a number; the compiler takes it as typed.
_TEXT = ["string", "number", "boolean"]


def _or_empty(schema: Json) -> Json:
    if "enum" in schema:
        schema = schema | {"enum": [*dict.fromkeys([*schema["enum"], None])]}
    if "type" in schema:
        return schema | {"type": [*dict.fromkeys([*type_names(schema["type"]), "null"])]}
    if "anyOf" in schema:
        return schema | {"anyOf": [*schema["anyOf"], {"type": "null"}]}
    if "$ref" in schema:
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        return beside | {"anyOf": [{"$ref": schema["$ref"]}, {"type": "null"}]}
    return schema


def _not_empty(schema: Json) -> Json:
    if "type" not in schema:
        return schema | {"not": {"type": "null"}}
    return schema | {"type": [kind for kind in type_names(schema["type"]) if kind != "null"]}


def _may_be_empty(model: type[FileModel], name: str) -> bool:
    try:
        model.model_validate({name: None})
    except ValidationError:
        return False
    return True


class _AsTyped(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> Json:
        return {"type": _TEXT}

    def nullable_schema(self, schema: Any) -> Json:
        return _or_empty(self.generate_inner(schema["schema"]))

    def tagged_union_schema(self, schema: Any) -> Json:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def function_before_schema(self, schema: Any) -> Json:
        if schema["function"]["function"] is listed:
            return self.generate_inner(schema["schema"]) | {"type": ["array", *_TEXT]}
        return super().function_before_schema(schema)

    def model_schema(self, schema: Any) -> Json:
        """A key with nothing after it counts as absent."""
        made = super().model_schema(schema)
        del made["title"]
        for name, field in made["properties"].items():
            if field.get("default", ...) is None:
                del field["default"]
            if name in schema["cls"].never_empty and not _may_be_empty(schema["cls"], name):
                made["properties"][name] = _not_empty(field)
            elif name not in made.get("required", ()):
                made["properties"][name] = _or_empty(field)
        return made if "required" in made else _or_empty(made)


def file_schema(title: str, model: Any) -> Json:
    schema = TypeAdapter(model).json_schema(ref_template="#/definitions/{model}", schema_generator=_AsTyped)
    definitions = schema.pop("$defs", {})
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "$comment": GENERATED, "title": title}
    return head | _or_empty(schema) | {"definitions": definitions}


def shared_schema(title: str, common: Common, schemas: Mapping[str, Schema]) -> Json:
    """A shared file may serve any agent, but each of its sections is for one."""
    document = profile_schema(title, common, [*schemas.values()], SharedFile)
    sections = {}
    for index, (name, schema) in enumerate(schemas.items()):
        address = f"#/definitions/agent-{index}"
        section = _moved(profile_schema(name, common, [schema], AgentSection), address)
        del section["$schema"], section["$comment"]
        document["definitions"][f"agent-{index}"] = section
        sections[name] = {"$ref": address}
    document["properties"]["agents"] |= {"properties": sections, "additionalProperties": False}
    return document


def _moved(schema: Any, address: str) -> Any:
    """With its references leading to where it will stand in another schema."""
    if isinstance(schema, list):
        return [_moved(item, address) for item in schema]
    if not isinstance(schema, dict):
        return schema
    moved = {key: _moved(value, address) for key, value in schema.items()}
    is_link = isinstance(link := schema.get("$ref"), str) and link.startswith("#/definitions/")
    return moved | {"$ref": address + schema["$ref"][1:]} if is_link else moved


def profile_schema(
    title: str, common: Common, schemas: Sequence[Schema], model: type[Body] = ProfileFile
) -> Json:
    document = file_schema(title, model)
    definitions = document["definitions"]
    params = _define_params(definitions, common, schemas, may_be_open=model is not SharedFile)
    for section in (document, *(definitions[name] for name in ("Section", "Overlay", "Variant"))):
        _name_values(section["properties"], schemas)
    for section in (document, definitions["Section"]):
        _name_parameters(section["properties"], schemas, params)
    _restrict(document["properties"]["environments"], dict.fromkeys(common.settings.environments))
    return document


def agent_schema(title: str, common: Common, schema: Schema) -> Json:
    document = file_schema(title, AgentFile)
    _define_params(document["definitions"], common, [schema], may_be_open=True)
    _name_values(document["definitions"]["Overlay"]["properties"], [schema])
    return document


def _define_params(
    definitions: Json, common: Common, schemas: Sequence[Schema], *, may_be_open: bool
) -> Json:
    converter = ParameterSchemas(common.links)
    definitions["params"] = params = converter.params(schemas, may_be_open=may_be_open)
    definitions |= converter.definitions
    return params


def _name_values(fields: Json, schemas: Sequence[Schema]) -> None:
    """The keys that every section has."""
    description = fields["params"]["description"]
    fields["params"] = {"description": description, "allOf": [{"$ref": "#/definitions/params"}]}
    _name_paths(fields, schemas)


def _name_parameters(fields: Json, schemas: Sequence[Schema], params: Json) -> None:
    """The other sections that are keyed by parameter."""
    declared = [parameter for schema in schemas for parameter in schema.parameters.values()]
    names = {parameter.name: parameter.description for parameter in declared}
    plain = {parameter.name: parameter.description for parameter in declared if not parameter.is_secret}
    entry = fields["integrations"]["additionalProperties"]
    for section, described in ((fields["integrations"], names), (fields["computed"], plain)):
        section["patternProperties"] = dict.fromkeys(
            params["patternProperties"], section["additionalProperties"]
        )
        _restrict(section, described, is_open=params["additionalProperties"])
    holders = sorted({name for schema in schemas for name in schema.nesting.secret_holders})
    for pattern in map(_paths_into, holders):
        fields["integrations"]["patternProperties"][pattern] = entry
    _restrict(fields["rules"], names, is_open=True)


def _paths_into(name: str) -> str:
    """JavaScript's strict mode lets only these be escaped."""
    return "^" + re.sub(r"[\^$\\.*+?()\[\]{}|/]", r"\\\g<0>", f"{name}.")


def _name_paths(fields: Json, schemas: Sequence[Schema]) -> None:
    """The keys that take dotted paths. An editor offers the parameters, and accepts any path."""
    declared = [parameter for schema in schemas for parameter in schema.parameters.values()]
    fields["unset"]["items"]["examples"] = [*dict.fromkeys(parameter.name for parameter in declared)]
    plain = [parameter for parameter in declared if not parameter.is_secret]
    lists = [parameter for parameter in plain if "array" in (parameter.types or ["array"])]
    for key, parameters in (("files", plain), ("append", lists), ("remove", lists)):
        _restrict(
            fields[key], {parameter.name: parameter.description for parameter in parameters}, is_open=True
        )


def _restrict(section: Json, described: dict[str, str | None], *, is_open: bool = False) -> None:
    entry = section["additionalProperties"]
    section["properties"] = {
        name: {"allOf": [entry]} | ({"description": description} if description else {})
        for name, description in described.items()
    }
    section["additionalProperties"] = is_open and entry
