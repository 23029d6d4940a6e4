"""Which parameters `x-template` makes templates."""

from typing import NamedTuple

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place

SYNTAXES = ("jinja", "braces", "adk")


class TemplateFlag(NamedTuple):
    syntax: str
    place: Place


def template_flags(schema: Schema) -> dict[str, TemplateFlag]:
    return {
        name: TemplateFlag(syntax, node.child("x-template"))
        for name, parameter in schema.parameters.items()
        for node in reversed(parameter.nodes)
        if (syntax := schema.links.keywords(node).get("x-template")) in SYNTAXES
    }
