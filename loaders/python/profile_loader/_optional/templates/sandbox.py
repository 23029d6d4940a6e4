"""Jinja2's sandbox, with a meter. The sandbox keeps a template from the host; the meter, from its memory.

Every loop turn, call and operation is paid for before it runs, so a template that would run away is
stopped at the same step on every machine.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, pass_context
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace

from .costs import ITEM, METHODS, SHORT, STEP, cost_of, pay, size_of
from .failure import TooMuchWork, Unfit
from .filling import Unfilled
from .placeholder import Unknown

# What Python raises when a template gives an operation the wrong values.
WRONG_VALUES = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, AssertionError)
_PASSED = {"eval_context": "eval_ctx", "environment": "environment"}
_DATA = (str, list, tuple, dict, int, float, range)
# Filters for the meter, under names that clash with no other. A template can reach them by `map`.
PAY, WEIGH, EACH, FILL = "(pay)", "(weigh)", "(each)", "(fill)"


class _Missing(ChainableUndefined, StrictUndefined):
    __slots__ = ()


class _Namespace(Namespace):
    def __repr__(self) -> str:
        return "<namespace>"  # Its values have not been paid for.


@pass_context  # Whatever takes the context is not run while compiling, where there is no meter.
def weighed(_context: Context, value: Any) -> Any:
    pay(size_of(value))
    return value


@pass_context
def _paid_for(_context: Context, value: Any, cost: int) -> Any:
    pay(cost)
    return value


@pass_context
def _filled(_context: Context, value: Any, path: Sequence[str | int]) -> Any:
    return value.filled(path) if type(value) is Unfilled else value


def _run(
    what: str, operands: Sequence[Any], function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    try:
        result = function(*args, **kwargs)
        is_lazy = type(result) is not str and isinstance(result, Iterator) and not hasattr(result, "index0")
        return list(result) if is_lazy else result
    except WRONG_VALUES as error:
        if unknown := _first_unknown(operands):
            return unknown
        if isinstance(error, ZeroDivisionError):
            raise
        raise Unfit(what, list(operands[:3])) from None


def _metered(name: str, function: Any, *, is_test: bool = False) -> Any:
    wants, what = getattr(getattr(function, "jinja_pass_arg", None), "name", None), f"`{name}`"
    is_simple = name in ("lower", "upper", "trim")

    @pass_context
    def metered(context: Context, subject: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_simple and type(subject) is str and not (args or kwargs):
            pay(STEP + len(subject))
            return function(subject)
        if type(subject) is Unknown and not is_test:
            return subject
        if kwargs and name == "replace":
            args = (*args, *(kwargs.pop(key) for key in ("old", "new") if key in kwargs))
        arguments = (*args, *kwargs.values()) if kwargs else args
        pay(cost_of(name, subject, arguments))
        first = (
            () if wants is None else (context if wants == "context" else getattr(context, _PASSED[wants]),)
        )
        return _run(what, (subject, *arguments), function, *first, subject, *args, **kwargs)

    return metered


class _Generator(CodeGenerator):
    """Prints a short text with no call, which would cost more than all else that most tags do."""

    def _output_child_pre(self, node: Any, frame: Frame, finalize: Any) -> None:
        self.write("(shown if type(shown := (")

    def _output_child_post(self, node: Any, frame: Frame, finalize: Any) -> None:
        may_escape = frame.eval_ctx.volatile or frame.eval_ctx.autoescape
        self.write(f")) is str and len(shown) < {0 if may_escape else SHORT} else ")
        super()._output_child_pre(node, frame, finalize)
        self.write("shown")
        super()._output_child_post(node, frame, finalize)
        self.write(")")


class Sandbox(SandboxedEnvironment):
    code_generator_class = _Generator
    intercepted_binops = frozenset(SandboxedEnvironment.default_binop_table)

    def __init__(self) -> None:
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(
            undefined=_Missing,
            keep_trailing_newline=True,
            optimized=False,
            finalize=weighed,
            extensions=extensions,
        )
        self.globals["namespace"] = _Namespace
        self.policies["json.dumps_kwargs"] = {}  # The order of a map's keys may be meant.
        # The text is the same each time; and `attr` must not hand out a method that is not metered.
        del self.globals["lipsum"]
        self.add(self.filters | {"random": self.filters["first"], "attr": self.getattr}, self.tests)
        self.filters |= {PAY: _paid_for, WEIGH: weighed, FILL: _filled, EACH: self.unpacked}

    def add(self, filters: Mapping[str, Any], tests: Mapping[str, Any]) -> None:
        self.filters |= {name: _metered(name, function) for name, function in filters.items()}
        self.tests |= {name: _metered(name, test, is_test=True) for name, test in tests.items()}

    @pass_context
    def unpacked(self, _context: Context, value: Any, names: int, is_loop: bool) -> Any:
        """What is about to be unpacked into several names."""
        pay(names * ITEM)
        if isinstance(value, Unknown):
            return [(value,) * names] if is_loop else (value,) * names
        return value

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        is_joining = operator == "+" and isinstance(left, str) and isinstance(right, str)
        if not is_joining and isinstance(left, Unknown):
            return left
        if operator == "*" and isinstance(right, Unknown):
            return right
        pay(cost_of(operator, left, [right]))
        return _run(f"`{operator}`", [left, right], self.binop_table[operator], left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Jinja passes its own loop and block variables along.
        given = (value for key, value in kwargs.items() if key not in ("_loop_vars", "_block_vars"))
        arguments = [*args, *given]
        operation = partial(super().call, context, function, *args, **kwargs)
        if isinstance(function, Method):
            subject, rest = function.owner, arguments
            if function.name == "join" and arguments:
                subject, rest = arguments[0], [function.owner]
            pay(cost_of(function.name, subject, rest, is_method=True))
            return _run(f"`{function.name}()`", [function.owner, *arguments], operation)
        pay(5 * STEP + sum(map(size_of, arguments)))
        return _range(arguments, operation) if function is self.globals["range"] else operation()

    def getattr(self, obj: Any, attribute: str) -> Any:
        pay(ITEM)
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        if isinstance(obj, Unknown):
            pay(len(obj))
            return obj.member(attribute)
        if not isinstance(obj, _DATA) or isinstance(obj, tuple) and attribute in getattr(obj, "_fields", ()):
            return super().getattr(obj, attribute)
        if attribute in METHODS and hasattr(obj, attribute):
            return Method(obj, attribute, super().getattr(obj, attribute))
        return self.undefined(obj=obj, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        pay(STEP + size_of(argument))
        if isinstance(argument, Unknown):
            return argument
        if isinstance(argument, str):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)


def _range(arguments: list[Any], operation: Callable[[], Any]) -> Any:
    try:
        return _first_unknown(arguments) or operation()
    except OverflowError:
        raise TooMuchWork from None


class Method:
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
