"""Mistakes in a schema itself."""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from profile_compiler.compile.schema.drafts import CHECKING_KEYWORDS, FORMAT_SINCE, address_of, draft_named
from profile_compiler.compile.schema.keywords import type_names
from profile_compiler.compile.schema.patterns import is_pattern, patterns_in
from profile_compiler.diagnostics import (
    KeyPath,
    Phrase,
    Place,
    Problem,
    UserValue,
    closest,
)
from profile_compiler.sources.wrong_type import what_to_write

_OTHER_KEYWORDS = """
    $schema $id id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary
    $comment $defs definitions contentEncoding contentMediaType contentSchema title description default
    deprecated readOnly writeOnly examples example x-secret x-locked x-key x-from-parent
"""
# What editors and pydantic add. These check nothing, and are not meant to.
_ANNOTATIONS = """
    markdownDescription enumDescriptions markdownEnumDescriptions deprecationMessage defaultSnippets
    errorMessage patternErrorMessage discriminator
"""
_KEYWORDS = CHECKING_KEYWORDS.union(_OTHER_KEYWORDS.split(), _ANNOTATIONS.split())
# As pydantic and OpenAPI write them. They are known, and not checked.
_OTHER_FORMATS = """
    uuid1 uuid3 uuid4 uuid5 uuid6 uuid7 uuid8 ulid path file-path directory-path name-email multi-host-uri
    ipv4network ipv6network ipvanynetwork ipv4interface ipv6interface ipvanyinterface ipvanyaddress
    time-delta json-string base64 base64url binary byte password color fraction decimal phone zoneinfo
    int32 int64 float double
"""
_FORMATS = {*FORMAT_SINCE, *_OTHER_FORMATS.split()}
_OTHER_TYPE_NAMES = {"float": "number", "list": "array", "dict": "object", "map": "object", "text": "string"}
_OTHER_TYPE_NAMES |= {"int": "integer", "str": "string", "bool": "boolean"}


def check_document(file: str, document: Any) -> list[Problem]:
    if not isinstance(document, dict | bool):
        return [Place(file).error("invalid-schema.not-a-map")]
    if isinstance(document, dict) and "$schema" in document:
        if (draft := draft_named(document["$schema"])) is None:
            return [Place(file, ("$schema",)).error("invalid-schema.unknown-draft")]
        document["$schema"] = address_of(draft)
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
        types = type_names(limit)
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
        if (strictly and not keyword.startswith("x-")) or near in ("x-secret", "x-locked", "x-from-parent"):
            yield node.key_of(keyword).error("invalid-schema.unknown-keyword", keyword=keyword, guess=near)
        elif near and (near == "x-key" or not keyword.startswith("x-")) and not _is_catalogue(node, schema):
            yield node.key_of(keyword).warning("unknown-keyword.keyword", keyword=keyword, guess=near)
    if "x-key" in schema and not (isinstance(schema["x-key"], str) and schema["x-key"]):
        yield node.child("x-key").error("invalid-schema.item-key")
    name = schema.get("format")
    if (
        isinstance(name, str)
        and name not in _FORMATS
        and (near := closest(name.replace("url", "uri"), FORMAT_SINCE))
    ):
        yield node.child("format").warning("unknown-keyword.format", name=name, guess=near)
    for pattern in patterns_in(schema):
        if not is_pattern(pattern):
            is_key = pattern != schema.get("pattern")
            place = node.key_of("patternProperties", pattern) if is_key else node.child("pattern")
            yield place.error("invalid-schema.pattern")


def _is_catalogue(node: Place, schema: dict[str, Any]) -> bool:
    """A file of named schemas, which others point into."""
    return not node.path and not {"type", "properties"} & schema.keys()
