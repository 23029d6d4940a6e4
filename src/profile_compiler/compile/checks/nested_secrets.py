"""Secrets inside parameters: none is in plaintext, and each has a map to go into."""

from collections.abc import Iterator, Sequence
from typing import Any

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ParamPath, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import Problem, closest


def secrets_written(path: ParamPath, value: Any, schemas: Sequence[Schema]) -> list[ParamPath]:
    """Those that a value at a dotted path would set. Of several agents, the most lenient counts."""
    owners = (schema for schema in schemas if path[0] in schema.parameters)
    return min((list(schema.secrets_in(path, value)) for schema in owners), key=len, default=[])


def check_holders(profile: Resolved) -> Iterator[Problem]:
    """An inherited secret may go unused. A profile's own that no run can get is misspelt or left over."""
    for source in profile.sources.values():
        if (
            (spot := source.spot)
            and source.document is profile.document
            and spot.path[0] not in profile.node.excused
        ):
            alternatives = profile.stack.alternatives(spot.path[:1])
            if not any(spot.fits(values.params) for values in alternatives):
                yield _no_holder(source, profile.params)


def _no_holder(source: Source, params: dict[str, Any]) -> Problem:
    holders = (source.path[:end] for end in range(1, len(source.path)))
    holder = next(path for path in holders if not isinstance(value_at(params, path), dict))
    siblings = value_at(params, holder[:-1]).keys() - {holder[-1]} if len(holder) > 1 else ()
    return source.place.key_of().error(
        "unknown-param.no-holder", name=source.name, holder=holder, guess=closest(holder[-1], siblings)
    )
