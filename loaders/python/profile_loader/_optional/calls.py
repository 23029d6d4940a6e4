"""Calls out to the application, written once for both blocking and async callers.

Work that may call out is a generator. It yields each call, and is sent the answer or thrown the error.
"""

from __future__ import annotations

from functools import partial

from .._errors import NeedsAsync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, TypeAlias, TypeVar

    T = TypeVar("T")
    Steps: TypeAlias = Generator[partial[Any], Any, T]


def either(blocking: Callable[..., Any], awaiting: Callable[..., Any], *arguments: Any) -> partial[Any]:
    """A call that has an async form too, which `adrive` takes so as to hold no thread."""
    call = partial(blocking, *arguments)
    vars(call)["awaiting"] = partial(awaiting, *arguments)
    return call


def _attempt(call: Callable[[], Any]) -> tuple[Any, Exception | None]:
    """The error is returned, because a StopIteration raised in a worker thread hangs asyncio."""
    try:
        return call(), None
    except Exception as error:  # The application's code may raise anything.
        return None, error


def drive(steps: Steps[T]) -> T:
    answer, error = None, None
    while True:
        try:
            call = steps.send(answer) if error is None else steps.throw(error)
        except StopIteration as done:
            result: T = done.value
            return result
        answer, error = _attempt(call)
        if hasattr(answer, "__await__"):
            getattr(answer, "close", lambda: None)()
            error = NeedsAsync("it is async, so use aresolve() and asecret()")


async def adrive(steps: Steps[T]) -> T:
    from asyncio import to_thread
    from inspect import isawaitable, iscoroutinefunction

    answer, error = None, None
    while True:
        try:
            call = steps.send(answer) if error is None else steps.throw(error)
        except StopIteration as done:
            result: T = done.value
            return result
        call = getattr(call, "awaiting", call)
        answer, error = _attempt(call) if iscoroutinefunction(call) else await to_thread(_attempt, call)
        if isawaitable(answer):
            try:
                answer = await answer
            except Exception as failure:
                error = failure
