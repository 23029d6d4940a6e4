"""Mistakes in a schema itself."""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from profile_compiler.diagnostics import Place, Problem, brief, closest, did_you_mean, dotted, listing
from profile_compiler.sources.wrong_type import must_be, what_to_write

_KEYWORDS = frozenset(
    """
    $schema $id id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary
    $comment $defs definitions allOf anyOf oneOf not if then else dependentSchemas dependencies
    prefixItems items additionalItems contains properties patternProperties additionalProperties
    propertyNames unevaluatedItems unevaluatedProperties type enum const multipleOf maximum
    exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems minItems uniqueItems
    maxContains minContains maxProperties minProperties required dependentRequired format contentEncoding
    contentMediaType contentSchema title description default deprecated readOnly writeOnly examples
    example x-secret x-locked x-key
    """.split()  # noqa: SIM905
)
_FORMATS = """date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference
    json-pointer regex relative-json-pointer time uri uri-reference uri-template uuid""".split()  # noqa: SIM905
_DRAFTS = ("draft/2020-12", "draft/2019-09", "draft-07", "draft-06", "draft-04")
_OTHER_TYPE_NAMES = {"float": "number", "list": "array", "dict": "object", "map": "object", "text": "string"}
_OTHER_TYPE_NAMES |= {"int": "integer", "str": "string", "bool": "boolean"}


def invalid_schema(message: str, place: Place, hint: str | None = None) -> Problem:
    return Problem("invalid-schema", message, place, hint)


def check_document(file: str, document: Any) -> list[Problem]:
    if not isinstance(document, dict | bool):
        return [
            invalid_schema(
                "a schema must be a map of keywords", Place(file), "for one value, write {const: …}"
            )
        ]
    if isinstance(document, dict) and "$schema" in document:
        named = str(document["$schema"]).removesuffix("#").partition("://")[2]
        draft = next((draft for draft in _DRAFTS if named == f"json-schema.org/{draft}/schema"), None)
        if draft is None:
            hint = "write https://json-schema.org/draft/2020-12/schema, or remove it"
            return [invalid_schema("`$schema` names no known draft", Place(file, ("$schema",)), hint)]
        scheme, tail = ("https", "") if "/" in draft else ("http", "#")
        document["$schema"] = f"{scheme}://{named}{tail}"
    if jsonschema_rs.meta.is_valid(document):
        return []
    return list(_meta_faults(file, document))


def _meta_faults(file: str, document: Any) -> Iterator[Problem]:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for

    draft = validator_for(document, Draft202012Validator)
    seen = set()
    for error in draft(draft.META_SCHEMA).iter_errors(document):
        while error.context:
            error = max(
                error.context, key=lambda inner: (len(inner.absolute_path), inner.validator != "type")
            )
        path = tuple(error.absolute_path)
        if path not in seen:
            seen.add(path)
            requirement, hint = _requirement(
                path, str(error.validator), error.validator_value, error.instance
            )
            yield invalid_schema(f"{dotted(path)} {requirement}", Place(file, path), hint)


def _requirement(path: tuple[str | int, ...], keyword: str, limit: Any, value: Any) -> tuple[str, str | None]:
    if keyword == "enum":
        known = _OTHER_TYPE_NAMES.get(str(value))
        hint = f"write `{known}`" if known else did_you_mean(str(value), map(str, limit))
        return f"must be one of {listing(map(str, limit))}", 'write `"null"`' if value is None else hint
    if keyword == "type":
        types = [limit] if isinstance(limit, str) else list(limit)
        if "object" in types:
            return "must be a schema, which is a map of keywords", "for example {type: string}"
        if path[-1] == "required" and isinstance(value, bool):
            return "must be a list of names", "list the name under `required` in the enclosing object"
        return must_be(types, value), what_to_write(types, value)
    if keyword in ("minimum", "exclusiveMinimum"):
        return f"must be {'at least' if keyword == 'minimum' else 'more than'} {limit}", None
    words = {"minItems": "must not be empty", "uniqueItems": "must not repeat an item"}
    return words.get(keyword, "is not valid for this keyword"), None


def check_keywords(node: Place, schema: dict[str, Any], *, strictly: bool) -> Iterator[Problem]:
    """What the meta-schema lets through, such as a misspelt keyword, which would check nothing."""
    for keyword in schema.keys() - _KEYWORDS:
        is_bare_flag = keyword in ("secret", "locked") and schema[keyword] is True
        near = f"x-{keyword}" if is_bare_flag else closest(keyword, sorted(_KEYWORDS), likeness=0.8)
        hint = (
            f"did you mean `{near}`?" if near else "for a part of a map, use a dotted path as the rule's key"
        )
        message = f"`{keyword}` is no JSON Schema keyword, so it would check nothing"
        if (strictly and not keyword.startswith("x-")) or near in ("x-secret", "x-locked"):
            yield invalid_schema(message, node.key_of(keyword), hint)
        elif near and not keyword.startswith("x-") and not _is_catalogue(node, schema):
            yield Problem("unknown-keyword", message, node.key_of(keyword), hint, severity="warning")
    if "x-key" in schema and not (isinstance(schema["x-key"], str) and schema["x-key"]):
        yield node.child("x-key").error("invalid-schema.item-key")
    name = schema.get("format")
    if (
        isinstance(name, str)
        and name not in _FORMATS
        and (hint_ := did_you_mean(name.replace("url", "uri"), _FORMATS))
    ):
        message = f"the format {brief(name)} is unknown, so it would check nothing"
        yield Problem("unknown-keyword", message, node.child("format"), hint_, severity="warning")
    patterns = [
        (key, node.key_of("patternProperties", key)) for key in _names(schema.get("patternProperties"))
    ]
    for pattern, place in [*patterns, (schema.get("pattern"), node.child("pattern"))]:
        try:
            if isinstance(pattern, str):
                jsonschema_rs.validator_for({"pattern": pattern})
        except ValueError:
            yield invalid_schema(
                "this is not a valid regular expression", place, "check its brackets and escapes"
            )


def _names(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _is_catalogue(node: Place, schema: dict[str, Any]) -> bool:
    """A file of named schemas, which others point into."""
    return not node.path and not {"type", "properties"} & schema.keys()
