"""`Run.render`: a parameter's templates, and those that they read, filled in with a run's data."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, Any

from ..._errors import DataError, TemplateError
from .braces import Braces
from .costs import MAX_WORK, STEP, meter, pay
from .failure import Cycle, Failure, TooMuchWork

if TYPE_CHECKING:
    from ..._bundle import Templates
    from .jinja import Jinja

    Compiled = Braces | Jinja


def render(templates: "Templates", name: str, data: dict[str, Any], keywords: dict[str, Any]) -> Any:
    if name not in templates.names:
        raise TemplateError(f"{name!r} is not a template; in the schema, give it `x-template`")
    if name not in data:
        raise TemplateError(f"this run has no value for {name!r}")
    if not templates.locked_names.isdisjoint(keywords):
        locked = min(templates.locked_names.intersection(keywords))
        raise DataError(f"{locked!r} is locked by the schema, so a keyword cannot replace it")
    meter.left = MAX_WORK
    try:
        return _Filling(templates, data, keywords).value(data[name], name, templates.syntaxes[name])
    except Failure as failure:
        raise TemplateError(str(failure)) from failure
    except (TooMuchWork, RecursionError) as error:
        runaway = Failure(error, name, 1)
        raise TemplateError(str(runaway)) from runaway


def fill_alone(template: "Compiled", values: dict[str, Any]) -> str:
    """One that reads no other. Raises Failure."""
    meter.left = MAX_WORK
    return template.fill(values)


def name_of(path: Sequence[str | int]) -> str:
    return reduce(_name_below, path[1:], str(path[0]))


def _name_below(name: str, step: str | int) -> str:
    return f"{name}[{step}]" if isinstance(step, int) else f"{name}.{step}"


@lru_cache(maxsize=4096)
def _compiled(name: str, text: str, syntax: str, unfilled: frozenset[str]) -> "Compiled":
    if syntax != "jinja" or "{" not in text:
        return Braces(name, text, syntax)
    try:
        from .jinja import compile_text
    except ImportError:
        raise TemplateError(f"{name!r} is Jinja; install jinja2, as profile-loader[jinja] does") from None
    return compile_text(name, text, unfilled)


class _Filling:
    __slots__ = ("_data", "_keywords", "_templates", "_texts")

    def __init__(self, templates: "Templates", data: dict[str, Any], keywords: dict[str, Any]) -> None:
        self._templates = templates
        self._data = data
        self._keywords = keywords
        # None while it is being filled in.
        self._texts: dict[tuple[str, str], str | None] = {}

    def value(self, value: Any, name: str, syntax: str) -> Any:
        """`name` is its dotted path."""
        if type(value) is str:
            return self._text(value, name, syntax)
        if isinstance(value, list | dict):
            pay(STEP * len(value))
        if type(value) is list:
            return [self.value(item, _name_below(name, index), syntax) for index, item in enumerate(value)]
        if type(value) is dict:
            return {key: self.value(item, _name_below(name, key), syntax) for key, item in value.items()}
        return value

    def _text(self, text: str, name: str, syntax: str) -> str:
        key = name, text
        if key not in self._texts:
            self._texts[key] = None
            template = _compiled(name, text, syntax, self._templates.names)
            self._texts[key] = template.fill(self._variables(template.reads))
        if (filled := self._texts[key]) is None:
            raise Failure(Cycle("it reads itself"), name, 1)
        return filled

    def _variables(self, names: frozenset[str]) -> dict[str, Any]:
        data = self._data
        values = {name: data[name] for name in names if name in data}
        for name in self._templates.names & names:
            if data.get(name) is not None:
                values[name] = Unfilled(self, data[name], name, self._templates.syntaxes[name])
        return values | self._keywords if self._keywords else values


class Unfilled:
    """Another template. It is filled in only if it is read, and only the part that is read."""

    def __init__(self, filling: _Filling, value: Any, name: str, syntax: str) -> None:
        self._filling, self._value, self._name, self._syntax = filling, value, name, syntax

    def filled(self, path: Sequence[str | int] = ()) -> Any:
        return self._along(self._value, self._name, path)

    def _along(self, value: Any, name: str, path: Sequence[Any]) -> Any:
        if not path or not isinstance(value, dict | list):
            return self._filling.value(value, name, self._syntax)
        step = path[0]
        if step not in (value if isinstance(value, dict) else range(len(value))):
            return {}
        return {step: self._along(value[step], _name_below(name, step), path[1:])}

    def __str__(self) -> str:
        return str(self.filled())
