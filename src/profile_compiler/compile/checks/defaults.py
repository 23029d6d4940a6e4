"""A schema's defaults: those that are invalid, and those that are never applied."""

from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from profile_compiler.compile.checks.items import keyless_items
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import Fault, explain, kind_of
from profile_compiler.diagnostics import Phrase, Problem


def check_defaults(schema: Schema) -> Iterator[Problem]:
    yield from _invalid(schema)
    shape = schema.shape
    for name, value in schema.defaults.items():
        if place := schema.parameters[name].default_place:
            yield from keyless_items(value, shape.of(name), (name,), place)


def _invalid(schema: Schema) -> Iterator[Problem]:
    """Warnings. A profile that is served such a default gets the same as an error."""
    errors = filterfalse(lacks_parameter, schema.validator.iter_errors(schema.defaults))
    for fault in explain(schema.links, schema.root, schema.defaults, errors):
        parameter = schema.parameters.get(str(fault.path[0])) if fault.path else None
        if fault.stands_alone and parameter and parameter.default_place and fault.path[0] in schema.defaults:
            place = parameter.default_place.child(*fault.path[1:])._replace(key=fault.is_about_key)
            advised = fault._replace(advice=fault.advice or Phrase("advice.unused-default"))
            yield advised.problem(place, fault.keyword.key_of().note("note.required")).as_warning()


def lacks_parameter(error: Any) -> bool:
    return not error.instance_path and kind_of(error) == "Required"


def with_default_advice(fault: Fault, schema: Schema) -> Fault:
    """For a missing key, which its author may expect a `default` to fill."""
    advice = _unapplied_default(fault, schema) if fault.is_missing else None
    return fault._replace(advice=advice) if advice else fault


def _unapplied_default(fault: Fault, schema: Schema) -> Phrase | None:
    path, parts = fault.path, schema.parts
    if path[0] in schema.secret_names or (len(path) == 1 and path[0] in schema.defaults):
        return None
    if len(path) == 1 and parts.has_default(path):
        return Phrase("advice.branch-default", name=path[0])
    if not parts.has_default(path) and not parts.has_default_inside(path):
        return None
    if any(isinstance(step, int) for step in path):
        return Phrase("advice.item-default")
    return Phrase("advice.nested-default" if len(path) > 1 else "advice.inner-defaults", name=path[0])
