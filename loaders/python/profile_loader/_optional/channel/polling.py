"""A background thread that looks at a channel, and that starts again in a forked worker."""

from __future__ import annotations

import os
from collections.abc import Callable
from random import SystemRandom
from threading import Lock, Thread
from weakref import WeakSet

_SHORTEST_SECONDS = 0.05
_LONGEST_BACK_OFF_SECONDS = 60
_running: WeakSet[Poller] = WeakSet()


def pause_after(failures: int, interval: float) -> float:
    """Jitter spreads a fleet's requests. It only shortens, so the interval stays a promise."""
    interval = max(interval, _SHORTEST_SECONDS)
    backed_off = min(interval * 2 ** min(failures, 3), max(interval, _LONGEST_BACK_OFF_SECONDS))
    # Not the shared generator, which the application may have seeded.
    return float(backed_off * SystemRandom().uniform(0.8, 1))


class Poller:
    def __init__(self, look: Callable[[], bool], interval: float, on_end: Callable[[], None]) -> None:
        """`look` tells whether the store gave a good answer."""
        self._look, self._interval, self._on_end = look, min(interval, 1e6), on_end
        # By process. Not events, because the garbage collector may call `stop` from inside a `wait`.
        self._stops: dict[int, Lock] = {}
        _running.add(self)
        self.keep_running()

    def keep_running(self) -> None:
        stop = Lock()
        stop.acquire()
        if self in _running and self._stops.setdefault(os.getpid(), stop) is stop:
            self._stops = {os.getpid(): stop}  # A later worker may get the id of an ancestor.
            Thread(target=self._run, args=(stop,), name="profile-loader", daemon=True).start()

    def stop(self) -> None:
        _running.discard(self)
        if stop := self._stops.pop(os.getpid(), None):
            stop.release()

    def _run(self, stop: Lock) -> None:
        failures = 0
        while not stop.acquire(timeout=pause_after(failures, self._interval)) and self in _running:
            failures = 0 if self._look() else failures + 1
        self._on_end()


def _restart_all() -> None:
    for poller in list(_running):
        poller.keep_running()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_all)
