"""An agent's `context`: the keys that its callers pass, and the values that each can have."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from profile_compiler.compile.checks.expressions import without_text
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.inputs import AgentSources
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.secret_signs import sign_of, unless_suspect
from profile_compiler.compile.sections import Rule
from profile_compiler.compile.source_kinds import ExpressionSource, Source
from profile_compiler.compile.targeting.audience import stored_values
from profile_compiler.diagnostics import Place, Problem, closest
from profile_loader._shared import targets as t

_STRING = r""""[^"\\\n]*"|'[^'\\\n]*'"""
_LITERAL = rf"{_STRING}|-?\d+(?:\.\d+)?(?![\w.])|\b(?:true|false)\b"
_USE = re.compile(
    rf"(?<![\w.])context\s*(?:\.\s*(?P<name>[A-Za-z_]\w*+)(?!\s*\()|\[\s*(?P<quoted>{_STRING})\s*\])"
    rf"|(?P<member>{_STRING})\s*in\s+(?P<whole>context)\b(?!\s*[.\[])"
)
# A comparison counts only where nothing binds tighter on either side of it.
_OPENS, _CLOSES = r"(?:^|[(,?:]|&&|\|\|)\s*", r"\s*(?:$|[),?:]|&&|\|\|)"
_THEN_COMPARED = re.compile(
    rf"\s*(?:[=!]=\s*(?:{_LITERAL})|in\s*\[(?:\s*(?:{_LITERAL})\s*(?:,\s*)?)*\])(?={_CLOSES})"
)
_COMPARED_FIRST = re.compile(rf"{_OPENS}({_LITERAL})\s*[=!]=\s*$")
_STEP = re.compile(rf"\s*(?:\.\s*(?P<name>[A-Za-z_]\w*+)(?!\s*\()|\[\s*(?P<quoted>{_STRING})\s*\])")
_THEN_RANKED = re.compile(rf"\s*[<>]=?\s*({_LITERAL})")


class ContextKeys:
    """Without `declared`, anything will do. A key whose schema has a fault maps to None."""

    def __init__(self, links: SchemaLinks, declared: Mapping[str, Rule | None] | None) -> None:
        self._links, self.declared = links, declared

    def check_unit(self, unit: str, place: Place) -> Iterator[Problem]:
        if unit.startswith(t.CONTEXT):
            yield from self._check_key(unit.removeprefix(t.CONTEXT), place)

    def check_test(self, test: t.Test, place: Place) -> Iterator[Problem]:
        if test.fact.startswith(t.CONTEXT):
            key = test.fact.removeprefix(t.CONTEXT)
            yield from self._check_key(key, place._replace(key=place.path[-1] == key))
            for value in stored_values(test):
                yield from self._check_value(key, value, place)

    def check_sources(self, sources: Iterable[Source]) -> Iterator[Problem]:
        for source in sources:
            if isinstance(source, ExpressionSource):
                yield from self.check_expression(source.expression, source.place)

    def check_expression(self, text: str, place: Place) -> Iterator[Problem]:
        """Each key that it names, and each constant that it compares one with."""
        for key, use in () if self.declared is None else _uses(text):
            yield from self._check_key(key, place._replace(offset=use.start()))
            for offset, value in () if use["whole"] else _compared(text, use.start(), use.end()):
                yield from self._check_value(key, value, place._replace(offset=offset))

    def _check_key(self, key: str, place: Place) -> Iterator[Problem]:
        if self.declared is not None and key not in self.declared:
            yield place.error("unknown-target.context-key", name=key, guess=closest(key, self.declared))

    def _check_value(self, key: str, value: Any, place: Place) -> Iterator[Problem]:
        rule = (self.declared or {}).get(key)
        if rule and not self._links.validator(rule.node).is_valid(value):
            choices = rule.schema.get("enum", ()) if isinstance(rule.schema, dict) else ()
            guess = closest(str(value), [each for each in choices if isinstance(each, str)])
            note = rule.place.key_of().note("note.context-key")
            shown = unless_suspect(value, key)
            yield place.error("unknown-target.context-value", note, name=key, value=shown, guess=guess)


def context_keys(links: SchemaLinks, agent: AgentSources, problems: list[Problem]) -> ContextKeys:
    if agent.file.context is None or (document := agent.own_document) is None:
        return ContextKeys(links, None)
    make, place = RuleMaker(links).make, Place(document.path, ("context",))
    schemas = ((key, True if schema is None else schema) for key, schema in agent.file.context.items())
    return ContextKeys(
        links, {key: make((key,), each, place.child(key), document, problems) for key, each in schemas}
    )


def context_reads(profile: Resolved) -> Iterator[tuple[ParamPath, list[Any]]]:
    """Each path into the context that its runs read, with the constants that it is compared with there."""
    for path, constants in _context_reads(profile):
        yield path, [each for each in constants if not sign_of(each, path[-1])]


def _context_reads(profile: Resolved) -> Iterator[tuple[ParamPath, list[Any]]]:
    for layer in profile.layers:
        facts = [(test.fact, stored_values(test)) for test in layer.audience.target.tests()]
        for fact, values in [*facts, (layer.audience.unit or "", [])]:
            if fact.startswith(t.CONTEXT):
                yield (fact.removeprefix(t.CONTEXT),), values
        yield from _reads_in(layer.stored_conditions.get("when", ""))
    for source in profile.sources.values():
        if isinstance(source, ExpressionSource):
            yield from _reads_in(source.expression)


def _reads_in(text: str) -> Iterator[tuple[ParamPath, list[Any]]]:
    for key, use in _uses(text):
        path, end = [key], use.end()
        while step := _STEP.match(text, end):
            path.append(step["name"] or step["quoted"][1:-1])
            end = step.end()
        bound = _THEN_RANKED.match(text, end)
        constants = _constant(end, bound[1]) if bound else _compared(text, use.start(), end)
        yield tuple(path), [] if use["whole"] else [value for _, value in constants]


def _uses(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    code = without_text(text)
    for use in _USE.finditer(text):
        if code.startswith("context", use.start("whole") if use["whole"] else use.start()):
            yield use["name"] or (use["quoted"] or use["member"])[1:-1], use


def _compared(text: str, start: int, end: int) -> Iterator[tuple[int, Any]]:
    before = text[:start]
    if re.search(rf"{_OPENS}$", before) and (after := _THEN_COMPARED.match(text, end)):
        for literal in re.compile(_LITERAL).finditer(text, after.start(), after.end()):
            yield from _constant(literal.start(), literal[0])
    elif re.match(_CLOSES, text[end:]) and (first := _COMPARED_FIRST.search(before)):
        yield from _constant(first.start(1), first[1])


def _constant(offset: int, literal: str) -> Iterator[tuple[int, Any]]:
    with suppress(ValueError):  # CEL takes 007, and JSON does not.
        yield offset, literal[1:-1] if literal[0] in "\"'" else json.loads(literal)
