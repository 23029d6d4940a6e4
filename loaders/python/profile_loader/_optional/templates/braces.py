"""Templates with {variable}: `braces` as CrewAI reads them, and `adk` as Google ADK does."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .costs import pay
from .failure import Failure, NoValue, TooMuchWork

_BRACES = re.compile(r"\{([^\W\d][\w-]*\??)\}")
_ADK = re.compile(r"(?<![$\\{])\{++([^{}]*+)\}+")
_ADK_SCOPE = re.compile(r"^(?:app|user|temp):")


class Variable(NamedTuple):
    name: str
    is_optional: bool
    # Of all that its value replaces.
    start: int
    end: int


def variables_in(text: str, syntax: str) -> Iterator[Variable]:
    for match in (_ADK if syntax == "adk" else _BRACES).finditer(text):
        written = match[1].strip()
        name = written.removesuffix("?")
        if syntax != "adk" or name.startswith("artifact.") or _ADK_SCOPE.sub("", name).isidentifier():
            yield Variable(name, name != written, *match.span())


class Braces:
    def __init__(self, name: str, text: str, syntax: str) -> None:
        self._name, self._text = name, text
        self._null = "" if syntax == "adk" else "None"
        self.variables = list(variables_in(text, syntax))
        self.reads = frozenset(variable.name for variable in self.variables)
        starts = [0, *(variable.end for variable in self.variables)]
        ends = [*(variable.start for variable in self.variables), None]
        # The text before each variable, and after the last.
        self.between = [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def fill(self, values: Mapping[str, Any]) -> str:
        """Raises Failure."""
        parts, start = self.between[:1], 0
        try:
            for variable, following in zip(self.variables, self.between[1:], strict=True):
                start = variable.start
                parts += self._text_of(variable, values), following
            pay(len(self._text))
        except (NoValue, TooMuchWork) as error:
            raise Failure(error, self._name, self._text.count("\n", 0, start) + 1) from None
        return "".join(parts)

    def _text_of(self, variable: Variable, values: Mapping[str, Any]) -> str:
        if variable.name not in values and not variable.is_optional:
            raise NoValue(variable.name)
        value = values.get(variable.name, "")
        text = self._null if value is None else str(value)
        pay(len(text))
        return text
