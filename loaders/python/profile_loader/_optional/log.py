"""The audit trail: sending events, and a file to keep them in."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import time

from .._errors import DataError
from .._time import to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from io import FileIO
    from logging import Logger
    from typing import Any

    from .calls import Steps


def logger() -> Logger:
    import logging

    return logging.getLogger("profile_loader")


def send(on_event: Callable[[dict[str, Any]], object], event: dict[str, Any]) -> Steps[None]:
    try:
        yield partial(on_event, event)
    except Exception:  # A broken audit sink must not take the agent down.
        logger().exception(
            "on_event failed, and the %s event of run %s is lost", event["event"], event["run"]
        )


def outcome(run_id: str, metrics: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(run_id, str):
        raise DataError(f"report takes run.id, not a {type(run_id).__name__}")
    checked = {name: _metric(name, value) for name, value in metrics.items()}
    return {"event": "outcome", "run": run_id, "time": to_text(time()), "metrics": checked}


def _metric(name: str, value: Any) -> float:
    if isinstance(value, int):
        return int(value)
    try:
        if hasattr(value, "__float__") and abs(float(value)) < float("inf"):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise DataError(f"the metric {name!r} must be a finite number, or true or false")


@contextmanager
def _locked(file: FileIO) -> Iterator[None]:
    """So that a line which another process is writing does not look torn."""
    _flock(file, "LOCK_EX")
    try:
        yield
    finally:
        _flock(file, "LOCK_UN")  # Closing is not enough: a process forked meanwhile has the file open too.


def _flock(file: FileIO, operation: str) -> None:
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):  # Without locks, the worst is an empty line.
            fcntl.flock(file, getattr(fcntl, operation))


class JsonLinesLog:
    """An `on_event` that appends each event to a file as one line. Processes can share the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(path)
        with suppress(OSError):  # The first event then reports it, as any other failure of the sink.
            os.makedirs(os.path.dirname(self._path), exist_ok=True)

    def __call__(self, event: Mapping[str, Any]) -> None:
        line = json.dumps(event, separators=(",", ":"), allow_nan=False).encode() + b"\n"
        # One unbuffered append is one write, which the system does not interleave.
        with self._open() as file, _locked(file):
            line = b"\n" + line if self._ends_in_a_torn_line() else line
            if file.write(line) != len(line):
                raise OSError(f"{self._path} took only a part of the line")

    def _open(self) -> FileIO:
        """Opening the file for each event follows log rotation, and survives a fork."""
        with suppress(FileNotFoundError):
            return open(self._path, "ab", buffering=0)
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        return open(self._path, "ab", buffering=0)

    def _ends_in_a_torn_line(self) -> bool:
        """A full disk leaves one. A pipe has no size, and a file may be closed to readers."""
        with suppress(OSError):
            if size := os.path.getsize(self._path):
                with open(self._path, "rb", buffering=0) as file:
                    file.seek(size - 1)
                    return file.read(1) not in (b"\n", b"")
        return False

    def __repr__(self) -> str:
        return f"JsonLinesLog({self._path!r})"
