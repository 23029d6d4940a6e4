"""Which parameters a parent run's data may set, by `x-from-parent`."""

from typing import NamedTuple

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place

_FLAG = "x-from-parent"


class Withheld(NamedTuple):
    """What no parent run sets, each with the line that says so."""

    parameters: dict[str, Place]
    # For the names that the schema does not declare.
    others: Place | None


def withheld_from_parents(schema: Schema) -> Withheld:
    at_root = _refusal(schema, schema.links.closure([schema.root]), None)
    found = {name: _refusal(schema, each.described_by, at_root) for name, each in schema.parameters.items()}
    return Withheld({name: place for name, place in found.items() if place}, at_root)


def _refusal(schema: Schema, nodes: list[Place], otherwise: Place | None) -> Place | None:
    """The nearest flag decides."""
    for node in nodes:
        if _FLAG in (keywords := schema.links.keywords(node)):
            return None if keywords[_FLAG] else node.key_of(_FLAG)
    return otherwise
