"""A bundle file that may be replaced while it serves."""

from __future__ import annotations

import os
from time import monotonic, time_ns

from .._bundle import read_bundle
from .._errors import BundleError
from .._format import Unreadable
from .log import logger

# File times move in ticks. A file that is younger than this may change again and keep its signature.
_TICK_NS = 20_000_000


def _signature(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_settled(signature: tuple[int, ...] | None) -> bool:
    return signature is None or abs(time_ns() - signature[-1]) > _TICK_NS


class BundleFile:
    def __init__(self, path: str, env: str | None, reload_every: float) -> None:
        self._path = path
        self._seen = _signature(self._path)
        self._trusts_seen = _is_settled(self._seen)
        self.bundle = read_bundle(path, env)
        self.error: BundleError | None = None
        self._interval = reload_every
        self.due = monotonic() + self._interval
        # A lock by process id, because a real one that is held during a fork stays held in the child.
        self._reloading: dict[int, object] = {}

    def refresh(self) -> bool:
        """Whether the bundle changed. While one thread reads the file, the others serve the old one."""
        token, process = object(), os.getpid()
        if self._reloading.setdefault(process, token) is not token:
            return False
        try:
            self.due = monotonic() + self._interval
            return self._read_if_changed()
        finally:
            del self._reloading[process]

    def _read_if_changed(self) -> bool:
        signature = _signature(self._path)
        if signature == self._seen and self._trusts_seen:
            return False
        is_settled = _is_settled(signature)
        changed = self._read(is_news=signature != self._seen or self.error is None)
        # Noted last, so that a worker forked halfway reads the file itself. One that could not be
        # opened may open next time without having changed.
        self._seen, self._trusts_seen = signature, is_settled and not isinstance(self.error, Unreadable)
        return changed

    def _read(self, is_news: bool) -> bool:
        try:
            fresh = read_bundle(self._path)
            if (fresh.agent, fresh.env) != (self.bundle.agent, self.bundle.env):
                raise BundleError(f"{self._path} is now the bundle of another agent or environment")
        except BundleError as error:
            self._refuse(error, is_news)
            return False
        self.bundle, self.error = fresh, None
        return True

    def _refuse(self, error: BundleError, is_news: bool) -> None:
        # A new error, because the one that was raised keeps the whole bad file alive in its frames.
        self.error = type(error)(str(error))
        if is_news:
            logger().error("%s; the last good bundle keeps serving", self.error)
