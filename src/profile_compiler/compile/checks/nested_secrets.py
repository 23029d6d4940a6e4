"""Secrets inside parameters: none is in plaintext, and each has a map to go into."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ParamPath, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import Place, Problem, closest

_IsSecret = Callable[[str], object]


def secrets_written(path: ParamPath, value: Any, schemas: Sequence[Schema]) -> list[ParamPath]:
    """Those that a value at a dotted path would set. Of several agents, the most lenient counts."""
    owners = (schema for schema in schemas if path[0] in schema.parameters)
    return min((list(schema.secrets_in(path, value)) for schema in owners), key=len, default=[])


def secrets_in_rule(text: str, rule: Any, place: Place, is_secret: _IsSecret) -> Iterator[Problem]:
    """A rule that spells out what a secret must be holds it in plaintext. `text` is a dotted path."""
    if not isinstance(rule, dict):
        return
    for keyword in sorted(rule.keys() & {"const", "enum"}):
        values = rule["enum"] if keyword == "enum" and isinstance(rule["enum"], list) else [rule[keyword]]
        if name := next(filter(None, (_secret_spelt(text, value, is_secret) for value in values)), None):
            yield place.child(keyword).error("plaintext-secret.rule", subject=(name,))
    for key, inner in rule["properties"].items() if isinstance(rule.get("properties"), dict) else ():
        yield from secrets_in_rule(f"{text}.{key}", inner, place.child("properties", key), is_secret)


def _secret_spelt(text: str, value: Any, is_secret: _IsSecret) -> str | None:
    if is_secret(text):
        return text
    inner = (
        (_secret_spelt(f"{text}.{key}", value[key], is_secret) for key in value)
        if isinstance(value, dict)
        else ()
    )
    return next(filter(None, inner), None)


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
