"""Why a template could not be filled in."""

from typing import Any


class TooMuchWork(BaseException):
    """Not an Exception, because Jinja's own filters catch those."""


class NoValue(Exception):
    """Its argument is the variable's name."""


class Cycle(Exception):
    """A template reads itself, perhaps through others."""


class Unfit(Exception):
    """An operation was given values that it does not work on."""

    def __init__(self, operation: str, operands: list[Any]) -> None:
        types = " and ".join(type(operand).__name__ for operand in operands)
        super().__init__(f"{operation} does not work on {types}")
        self.operation = operation
        self.operands = operands


class Failure(Exception):
    """An error, and the template and line that were running. The commands word it in their own way."""

    def __init__(self, error: BaseException, template: str, line: int) -> None:
        self.error = error
        self.template = template
        self.line = line

    @property
    def is_runaway(self) -> bool:
        return isinstance(self.error, TooMuchWork | RecursionError)

    def __str__(self) -> str:
        return f"line {self.line} of {self.template!r}: {self._reason()}"

    def _reason(self) -> str:
        if self.is_runaway:
            return "it takes too many steps, or makes too much text"
        if isinstance(self.error, NoValue):
            return f"{self.error.args[0]!r} is undefined"
        return str(self.error)[:300]
