"""A parameter's rules as one JSON Schema that stands by itself, for the ValidationRule column."""

from collections.abc import Iterator, Sequence
from typing import Any

from profile_compiler.compile.model import Rule
from profile_compiler.compile.paths import spelt_in
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.diagnostics import Place

_MAX_NODES = 10_000
_MAX_DEPTH = 24
_ONLY_FOR_REFS = ("$ref", "$defs", "definitions", "$anchor", "$schema")


class Endless(Exception):
    """A rule refers to itself, or is too large with what it refers to."""


def rule_for(rules: Sequence[Rule], params: dict[str, Any], links: SchemaLinks) -> Any:
    """The rules are those of one parameter."""
    if len(rules) == 1 and len(rules[0].path) == 1 and len(links.files_from(rules[0].node)) == 1:
        return rules[0].schema
    parts = []
    for rule in rules:
        part = _inlined(links, rule.node, iter(range(_MAX_NODES)), 0)
        for step in reversed(spelt_in(params, rule.path)[1:]):
            part = {"properties": {step: part}}
        parts.append(part)
    return parts[0] if len(parts) == 1 else {"allOf": parts}


def _inlined(links: SchemaLinks, node: Place, budget: Iterator[int], depth: int) -> Any:
    if next(budget, None) is None or depth > _MAX_DEPTH:
        raise Endless
    written = links.at(node)
    if not isinstance(written, dict):
        return written
    schema = {
        key: value.copy() if isinstance(value, dict | list) else value
        for key, value in written.items()
        if key not in _ONLY_FOR_REFS
    }
    targets = []
    for keyword, child in links.children(node):
        if keyword == "$ref":
            targets.append(_inlined(links, child, budget, depth + 1))
        elif keyword in schema:
            holder: Any = schema if len(child.path) == len(node.path) + 1 else schema[keyword]
            holder[child.path[-1]] = _inlined(links, child, budget, depth + 1)
    if targets and not schema:
        return targets[0]
    return schema | {"allOf": [*schema.get("allOf", ()), *targets]} if targets else schema
