"""Jinja2's sandbox, with a meter. The sandbox keeps a template from the host; the meter, from its memory.

Every loop turn, call and operation is paid for before it runs, so a template that would run away is
stopped at the same step on every machine.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace

from profile_compiler.compile.prompts import nunjucks
from profile_compiler.compile.prompts.costs import ITEM, METHODS, STEP, TooMuchWork, cost_of, size_of
from profile_compiler.compile.prompts.placeholder import Unknown
from profile_compiler.compile.prompts.template import MAX_WORK
from profile_compiler.diagnostics import Phrase
from profile_loader._shared import type_name

# What Python raises when a template gives an operation the wrong values.
WRONG_VALUES = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, AssertionError)
_DATA = (str, list, tuple, dict, int, float, range)
# Filters for the meter, under names that clash with no other. A template can reach them by `map`.
PAY, WEIGH, EACH = "(pay)", "(weigh)", "(each)"


class Unfit(Exception):
    """An operation was given values that it does not work on. Its argument is a Phrase that says so."""


class _Missing(ChainableUndefined, StrictUndefined):
    __slots__ = ()


class _Namespace(Namespace):
    def __repr__(self) -> str:
        return "<namespace>"  # Its values have not been paid for.


def _type_of(value: Any) -> Phrase:
    is_json = isinstance(value, str | int | float | list | dict | None)
    return Phrase("failure.operand", types=[type_name(value)] if is_json else None)


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(SandboxedEnvironment.default_binop_table)

    def __init__(self) -> None:
        super().__init__(
            undefined=_Missing,
            keep_trailing_newline=True,
            optimized=False,
            # Whatever takes the context is not run while compiling, where there is no meter.
            finalize=pass_context(lambda _context, value: self._weigh(value)),
            extensions=[nunjucks.NunjucksSpelling, "jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        self.left = MAX_WORK
        self.globals |= {"namespace": _Namespace, "lipsum": Unknown("<lipsum>")}
        # A preview is the same each time; and `attr` must not hand out a method that is not metered.
        self.filters |= nunjucks.FILTERS | {"random": self.filters["first"], "attr": self.getattr}
        self.filters = {name: self._metered(name, function) for name, function in self.filters.items()}
        tests = self.tests | nunjucks.TESTS
        self.tests = {name: self._metered(name, test, is_test=True) for name, test in tests.items()}
        for name, hook in ((PAY, self._pay_for), (WEIGH, self._weigh), (EACH, self._each)):
            self.filters[name] = pass_context(partial(lambda hook, _context, *args: hook(*args), hook))

    def pay(self, cost: int) -> None:
        self.left -= abs(cost)
        if self.left < 0:
            raise TooMuchWork

    def _pay_for(self, value: Any, cost: int) -> Any:
        self.pay(cost)
        return value

    def _weigh(self, value: Any) -> Any:
        self.pay(size_of(value, self.left))
        return value

    def _each(self, value: Any, names: int, is_loop: bool) -> Any:
        """What is about to be unpacked into several names."""
        self.pay(names * ITEM)
        if isinstance(value, Unknown):
            return [(value,) * names] if is_loop else (value,) * names
        # In Nunjucks, two names go over a map's keys and values.
        return value.items() if is_loop and isinstance(value, dict) else value

    def _run(self, what: str, operation: Callable[[], Any], operands: Sequence[Any]) -> Any:
        try:
            result = operation()
            return list(result) if isinstance(result, Iterator) and not hasattr(result, "index0") else result
        except WRONG_VALUES as error:
            if unknown := _first_unknown(operands):
                return unknown
            if isinstance(error, ZeroDivisionError):
                raise Unfit(Phrase("failure.zero")) from None
            types = list(map(_type_of, operands[:3]))
            raise Unfit(Phrase("failure.operands", operation=what, operands=types)) from None

    def _metered(self, name: str, function: Any, *, is_test: bool = False) -> Any:
        wants = getattr(getattr(function, "jinja_pass_arg", None), "name", None)

        @pass_context
        def metered(context: Context, subject: Any, /, *args: Any, **kwargs: Any) -> Any:
            if isinstance(subject, Unknown) and not is_test:
                return subject
            if name == "replace":
                args = (*args, *(kwargs.pop(key) for key in ("old", "new") if key in kwargs))
            arguments = [*args, *kwargs.values()]
            self.pay(cost_of(name, subject, arguments, self.left))
            first: dict[str | None, list[Any]] = {
                "context": [context],
                "eval_context": [context.eval_ctx],
                "environment": [self],
                None: [],
            }
            operation = partial(function, *first[wants], subject, *args, **kwargs)
            return self._run(f"`{name}`", operation, [subject, *arguments])

        return metered

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        is_joining = operator == "+" and isinstance(left, str) and isinstance(right, str)
        if not is_joining and isinstance(left, Unknown):
            return left
        if operator == "*" and isinstance(right, Unknown):
            return right
        self.pay(cost_of(operator, left, [right], self.left))
        return self._run(f"`{operator}`", partial(self.binop_table[operator], left, right), [left, right])

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Jinja passes its own loop and block variables along.
        arguments = [
            *args,
            *(value for key, value in kwargs.items() if key not in ("_loop_vars", "_block_vars")),
        ]
        operation = partial(super().call, context, function, *args, **kwargs)
        if isinstance(function, _Method):
            subject, rest = function.owner, arguments
            if function.name == "join" and arguments:
                subject, rest = arguments[0], [function.owner]
            self.pay(cost_of(function.name, subject, rest, self.left, is_method=True))
            return self._run(f"`{function.name}()`", operation, [function.owner, *arguments])
        self.pay(5 * STEP + sum(size_of(argument, self.left) for argument in arguments))
        if function is self.globals["range"]:
            return self._range(arguments, operation)
        return operation()

    def _range(self, arguments: list[Any], operation: Callable[[], Any]) -> Any:
        try:
            return _first_unknown(arguments) or operation()
        except OverflowError:
            raise TooMuchWork from None

    def getattr(self, obj: Any, attribute: str) -> Any:
        self.pay(ITEM)
        if isinstance(obj, Unknown):
            self.pay(len(obj))
            return obj.member(attribute)
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if not isinstance(obj, _DATA):
            return super().getattr(obj, attribute)
        if attribute == "length" and isinstance(obj, str | list):
            return len(obj)
        if isinstance(obj, tuple) and attribute in ("grouper", "list"):
            return super().getattr(obj, attribute)
        if attribute in METHODS and hasattr(obj, attribute):
            return _Method(obj, attribute, super().getattr(obj, attribute))
        return self.undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        self.pay(STEP + size_of(argument, self.left))
        if isinstance(argument, Unknown):
            return argument
        if isinstance(argument, str):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)


class _Method:
    """A method of text, a list or a map, which is paid for when it is called."""

    def __init__(self, owner: Any, name: str, bound: Callable[..., Any]) -> None:
        self.owner = owner
        self.name = name
        self._bound = bound

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._bound(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<the method {self.name}>"


def _first_unknown(values: Sequence[Any]) -> Unknown | None:
    """Among the values, or the items of those that are lists."""
    items = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
    return next((item for item in items if isinstance(item, Unknown)), None)
