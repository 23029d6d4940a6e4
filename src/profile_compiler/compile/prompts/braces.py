"""Prompts with {variable}, as CrewAI and Google ADK write them. All other braces are text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from profile_compiler.compile.prompts.template import (
    MAX_TOKENS,
    MAX_WORK,
    Condition,
    Piece,
    Template,
    Use,
    text_pieces,
    too_much_work,
)
from profile_compiler.diagnostics import Phrase, Place

_VARIABLE = re.compile(r"\{([^\W\d][\w-]*)(\?)?\}")


class BracesTemplate(Template):
    def __init__(self, path: str, text: str, inputs: Iterable[str]) -> None:
        self._found = list(islice(_uses(path, text), MAX_TOKENS + 1))
        if len(self._found) > MAX_TOKENS:
            raise self._found[-1].place.refusal("limit-exceeded.prompt-variables", limit=MAX_TOKENS)
        self._between = _VARIABLE.split(text)[::3]
        super().__init__(path, {path: text}, self._found, inputs)

    def guard_for(self, variable: str) -> str:
        return f"{{{variable}?}}"

    def pieces(self, path: str) -> Iterator[Piece]:
        yield from text_pieces(self._between[0], 1)
        for use, following in zip(self._found, self._between[1:], strict=True):
            line = use.place.at[0] if use.place.at else 1
            yield Piece(line, (use.name,), is_tag=True)
            yield from text_pieces(following, line)

    def render(self, data: Mapping[str, Any]) -> str:
        parts, length = self._between[:1], 0
        for use, following in zip(self._found, self._between[1:], strict=True):
            value = self._text_of(use, data)
            length += len(value)
            if length > MAX_WORK:
                raise too_much_work(use.place)
            parts += value, following
        return "".join(parts)

    def _text_of(self, use: Use, data: Mapping[str, Any]) -> str:
        if use.name in data:
            return str(data[use.name])
        if use.name in self.inputs:
            return f"<{use.name}>"
        if use.is_guarded:
            return ""
        raise use.place.refusal("prompt-failed.failure", failure=Phrase("failure.undefined", name=use.name))


def _uses(path: str, text: str) -> Iterator[Use]:
    for number, line in enumerate(text.split("\n"), 1):
        for match in _VARIABLE.finditer(line):
            when = frozenset([Condition((match[1],), True)] if match[2] else [])
            yield Use((match[1],), Place(path, at=(number, match.start(1) + 1)), when)
