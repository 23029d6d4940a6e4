"""Prompts with {variable}, as CrewAI or Google ADK writes them. All other braces are text."""

from collections.abc import Iterable, Iterator
from itertools import islice

from profile_compiler.compile.prompts.template import MAX_TOKENS, Condition, Piece, Template, Use, text_pieces
from profile_compiler.diagnostics import Place
from profile_loader._shared import templates


class BracesTemplate(Template):
    def __init__(self, path: str, text: str, inputs: Iterable[str], syntax: str) -> None:
        self._found = list(islice(_uses(path, text, syntax), MAX_TOKENS + 1))
        if len(self._found) > MAX_TOKENS:
            raise self._found[-1].place.refusal("limit-exceeded.prompt-variables", limit=MAX_TOKENS)
        self._compiled = compiled = templates.braces.Braces(path, text, syntax)
        self._between = compiled.between
        super().__init__(path, syntax, {path: text}, self._found, inputs)

    def guard_for(self, variable: str) -> str:
        return f"{{{variable}?}}"

    def pieces(self, path: str) -> Iterator[Piece]:
        yield from text_pieces(self._between[0], 1)
        for use, following in zip(self._found, self._between[1:], strict=True):
            line = use.place.at[0] if use.place.at else 1
            yield Piece(line, (use.name,), is_tag=True)
            yield from text_pieces(following, line)


def _uses(path: str, text: str, syntax: str) -> Iterator[Use]:
    line, line_start, counted = 1, 0, 0
    for variable in templates.braces.variables_in(text, syntax):
        start = text.index(variable.name, variable.start)
        line += text.count("\n", counted, start)
        line_start, counted = text.rfind("\n", counted, start) + 1 or line_start, start
        when = frozenset([Condition((variable.name,), True)] if variable.is_optional else [])
        yield Use((variable.name,), Place(path, at=(line, start - line_start + 1)), when)
