"""Mistakes in a schema itself."""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from profile_compiler.diagnostics import (
    KeyPath,
    Phrase,
    Place,
    Problem,
    UserValue,
    closest,
)
from profile_compiler.sources.wrong_type import what_to_write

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


def check_document(file: str, document: Any) -> list[Problem]:
    if not isinstance(document, dict | bool):
        return [Place(file).error("invalid-schema.not-a-map")]
    if isinstance(document, dict) and "$schema" in document:
        named = str(document["$schema"]).removesuffix("#").partition("://")[2]
        draft = next((draft for draft in _DRAFTS if named == f"json-schema.org/{draft}/schema"), None)
        if draft is None:
            return [Place(file, ("$schema",)).error("invalid-schema.unknown-draft")]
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
            must, advice = _requirement(path, str(error.validator), error.validator_value, error.instance)
            yield Place(file, path).error(
                "invalid-schema.keyword", subject=path, requirement=must, advice=advice
            )


def _requirement(path: KeyPath, keyword: str, limit: Any, value: Any) -> tuple[Phrase, Phrase | None]:
    if keyword == "enum":
        names, known = list(map(str, limit)), '"null"' if value is None else _OTHER_TYPE_NAMES.get(str(value))
        advice = (
            Phrase("advice.write", text=known)
            if known
            else Phrase("frame.guess", guess=closest(str(value), names))
        )
        return Phrase("must.be-named", names=names), advice
    if keyword == "type":
        types = [limit] if isinstance(limit, str) else list(limit)
        if "object" in types:
            return Phrase("must.be-a-schema"), Phrase("advice.example", text="{type: string}")
        if path[-1] == "required" and isinstance(value, bool):
            return Phrase("must.list-names"), Phrase("advice.list-as-required")
        return Phrase("must.be-typed", types=types, value=UserValue(value, ())), what_to_write(types, value)
    if keyword in ("minimum", "exclusiveMinimum"):
        bound = Phrase("bound.at-least" if keyword == "minimum" else "bound.more-than")
        return Phrase("must.keep-bound", bound=bound, limit=limit), None
    plain = {"minItems": "must.not-be-empty", "uniqueItems": "must.not-repeat"}
    return Phrase(plain.get(keyword, "must.suit-keyword")), None


def check_keywords(node: Place, schema: dict[str, Any], *, strictly: bool) -> Iterator[Problem]:
    """What the meta-schema lets through, such as a misspelt keyword, which would check nothing."""
    for keyword in schema.keys() - _KEYWORDS:
        is_bare_flag = keyword in ("secret", "locked") and schema[keyword] is True
        near = f"x-{keyword}" if is_bare_flag else closest(keyword, sorted(_KEYWORDS), likeness=0.8)
        if (strictly and not keyword.startswith("x-")) or near in ("x-secret", "x-locked"):
            yield node.key_of(keyword).error("invalid-schema.unknown-keyword", keyword=keyword, guess=near)
        elif near and not keyword.startswith("x-") and not _is_catalogue(node, schema):
            yield node.key_of(keyword).warning("unknown-keyword.keyword", keyword=keyword, guess=near)
    if "x-key" in schema and not (isinstance(schema["x-key"], str) and schema["x-key"]):
        yield node.child("x-key").error("invalid-schema.item-key")
    name = schema.get("format")
    if (
        isinstance(name, str)
        and name not in _FORMATS
        and (near := closest(name.replace("url", "uri"), _FORMATS))
    ):
        yield node.child("format").warning("unknown-keyword.format", name=name, guess=near)
    patterns = [
        (key, node.key_of("patternProperties", key)) for key in _names(schema.get("patternProperties"))
    ]
    for pattern, place in [*patterns, (schema.get("pattern"), node.child("pattern"))]:
        try:
            if isinstance(pattern, str):
                jsonschema_rs.validator_for({"pattern": pattern})
        except ValueError:
            yield place.error("invalid-schema.pattern")


def _names(value: Any) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _is_catalogue(node: Place, schema: dict[str, Any]) -> bool:
    """A file of named schemas, which others point into."""
    return not node.path and not {"type", "properties"} & schema.keys()
