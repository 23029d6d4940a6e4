"""Why a template could not be filled in, in a prompt writer's words."""

import re
from typing import Any

from profile_compiler.diagnostics import Phrase, Place, Problem
from profile_loader._shared import templates, type_name

_JSON_TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
# By name, since only a Jinja template pays for importing them.
_BY_CLASS = {
    "TemplateNotFound": "failure.chosen-file",
    "TemplatesNotFound": "failure.chosen-file",
    "SecurityError": "failure.sandbox",
    "FilterArgumentError": "failure.arguments",
    "ZeroDivisionError": "failure.zero",
    "Cycle": "failure.cycle",
}
_FAILURES = {
    r"'(?P<name>\w+)' is undefined": "failure.undefined",
    r".* has no attribute '(?P<name>.+)'": "failure.no-key",
    r".* has no element (?P<index>-?\d+)": "failure.no-item",
    r"No \w+ item, sequence was empty": "failure.empty-list",
    r"No (?P<sort>filter|test) named '(?P<name>.+?)'": "failure.no-filter",
    r"parameter '(?P<name>\w+)' was not provided": "failure.no-argument",
}


def problem_of(failure: "templates.failure.Failure", place: Place) -> Problem:
    if failure.is_runaway:
        return place.error("limit-exceeded.prompt-work")
    return place.error("prompt-failed.failure", failure=_phrase_of(failure.error))


def _phrase_of(error: BaseException) -> Phrase:
    if isinstance(error, templates.failure.NoValue):
        return Phrase("failure.undefined", name=error.args[0])
    if isinstance(error, templates.failure.Unfit):
        operands = list(map(_type_of, error.operands))
        return Phrase("failure.operands", operation=error.operation, operands=operands)
    if kind := _BY_CLASS.get(type(error).__name__):
        return Phrase(kind)
    return phrase_for(str(error)[:300], _FAILURES) or Phrase("failure.type")


def _type_of(value: Any) -> Phrase:
    return Phrase("failure.operand", types=[type_name(value)] if type_name(value) in _JSON_TYPES else None)


def phrase_for(said: str, kinds: dict[str, str]) -> Phrase | None:
    matches = ((re.match(pattern, said), kind) for pattern, kind in kinds.items())
    return next((Phrase(kind, **match.groupdict()) for match, kind in matches if match), None)
