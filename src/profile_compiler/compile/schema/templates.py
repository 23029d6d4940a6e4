"""Which parameters `x-template` makes templates."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.traversal import reach

SYNTAXES = ("jinja", "braces", "adk")


class TemplateFlag(NamedTuple):
    syntax: str
    place: Place


def template_flags(schema: Schema) -> dict[str, TemplateFlag]:
    return {
        name: TemplateFlag(syntax, node.child("x-template"))
        for name, parameter in schema.parameters.items()
        for node in reversed(parameter.described_by)
        if (syntax := schema.links.keywords(node).get("x-template")) in SYNTAXES
    }


def template_flag_faults(schema: Schema) -> Iterator[Problem]:
    for node, name in _owners(schema):
        keywords = schema.links.keywords(node)
        if "x-template" not in keywords:
            yield from _misspellings(node, keywords)
        elif name is None:
            yield node.key_of("x-template").error("invalid-schema.nested-template")
        elif keywords["x-template"] not in SYNTAXES:
            yield node.child("x-template").error("invalid-schema.template-syntax")
        elif schema.parameters[name].is_secret:
            yield node.key_of("x-template").error("invalid-schema.secret-template")


def _owners(schema: Schema) -> Iterator[tuple[Place, str | None]]:
    """Each subschema of a parameter, with its name; and each that lies deeper or above, with None."""
    own = [(node, name) for name, each in schema.parameters.items() for node in each.described_by]
    yield from own
    tops = {node for node, _ in own}

    def below(step: tuple[Place, bool]) -> Iterator[tuple[Place, bool]]:
        node, is_inside = step
        for keyword, child in schema.links.children(node):
            if keyword not in ("$defs", "definitions"):
                yield child, is_inside or (node in tops and keyword not in ("$ref", "allOf"))

    found = reach([(schema.root, False)], below)
    yield from ((node, None) for node, is_inside in found if is_inside or node not in tops)


def _misspellings(node: Place, keywords: Iterable[str]) -> Iterator[Problem]:
    for keyword in keywords:
        if keyword.startswith("x-") and (guess := closest(keyword, ["x-template"], likeness=0.85)):
            yield node.key_of(keyword).warning("unknown-keyword.keyword", keyword=keyword, guess=guess)
