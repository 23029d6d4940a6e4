"""The drafts of JSON Schema, and what each of them passes over in silence."""

from collections.abc import Iterator
from typing import Any

from profile_compiler.diagnostics import Place, Problem

_ADDRESSES = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
}
_DRAFTS = list(_ADDRESSES)
LATEST = _DRAFTS[-1]


def _by_word(words: dict[str, str]) -> dict[str, str]:
    return {word: draft for draft, text in words.items() for word in text.split()}


# Each keyword that checks something, and each format, with the first draft in which the validator does so.
_KEYWORD_SINCE = _by_word(
    {
        "draft-04": """type enum multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength
            minLength pattern format items additionalItems maxItems minItems uniqueItems properties
            patternProperties additionalProperties maxProperties minProperties required dependencies
            allOf anyOf oneOf not""",
        "draft-06": "const contains propertyNames",
        "draft-07": "if then else",
        "2019-09": """dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties
            maxContains minContains""",
        "2020-12": "prefixItems",
    }
)
FORMAT_SINCE = _by_word(
    {
        "draft-04": "date date-time email hostname idn-email ipv4 ipv6 regex time uri",
        "draft-06": "json-pointer uri-reference uri-template",
        "draft-07": "idn-hostname iri iri-reference relative-json-pointer",
        "2019-09": "duration uuid",
    }
)
CHECKING_KEYWORDS = frozenset(_KEYWORD_SINCE)


def draft_named(address: Any) -> str | None:
    """An address that names no draft, as many Helm charts have, means the latest."""
    if address is None:
        return None
    rest = _bare(str(address))
    named = (draft for draft, known in _ADDRESSES.items() if _bare(known) == rest)
    return LATEST if rest == "json-schema.org/schema" else next(named, None)


def _bare(address: str) -> str:
    return address.removesuffix("#").partition("://")[2]


def address_of(draft: str) -> str:
    return _ADDRESSES[draft]


def ignored_keywords(schema: dict[str, Any], draft: str) -> list[str]:
    if draft == LATEST and "additionalItems" not in schema:
        return []
    checking = [keyword for keyword in schema if keyword in _KEYWORD_SINCE]
    return checking if _ref_stands_alone(schema, draft) else [k for k in checking if _lacks(draft, k, schema)]


def _ref_stands_alone(schema: dict[str, Any], draft: str) -> bool:
    return "$ref" in schema and _is_before(draft, "2019-09")


def _lacks(draft: str, keyword: str, schema: dict[str, Any]) -> bool:
    if keyword == "additionalItems" and draft == LATEST:
        return "prefixItems" in schema
    return _is_before(draft, _since(keyword, schema))


def _since(keyword: str, schema: dict[str, Any]) -> str:
    if keyword == "format":
        return FORMAT_SINCE.get(str(schema[keyword]), _DRAFTS[0])
    return _KEYWORD_SINCE[keyword]


def _is_before(draft: str, other: str) -> bool:
    return _DRAFTS.index(draft) < _DRAFTS.index(other)


def check_draft(node: Place, schema: dict[str, Any], draft: str, target: dict[str, Any]) -> Iterator[Problem]:
    """Nothing is lost with a keyword that the `target` of its `$ref` has too."""
    for keyword in ignored_keywords(schema, draft):
        if keyword not in target or target[keyword] != schema[keyword]:
            yield _ignored(node.key_of(keyword), keyword, schema, draft)


def _ignored(place: Place, keyword: str, schema: dict[str, Any], draft: str) -> Problem:
    if _ref_stands_alone(schema, draft):
        return place.warning("unknown-keyword.beside-ref", keyword=keyword, draft=draft)
    if keyword == "additionalItems":
        return place.warning("unknown-keyword.additional-items", draft=draft)
    term = f"format: {schema[keyword]}" if keyword == "format" else keyword
    address = address_of(_since(keyword, schema))
    return place.warning("unknown-keyword.too-new", keyword=term, draft=draft, address=address)
