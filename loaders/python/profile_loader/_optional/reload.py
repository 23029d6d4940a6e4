"""A bundle file that may be replaced while it serves."""

from __future__ import annotations

import os
from contextlib import suppress
from time import monotonic, time, time_ns

from .._bundle import NEVER, owner_of, parse_bundle
from .._errors import BundleError
from .._format import Unreadable, read_content
from .log import logger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .._bundle import Bundle

# File times move in ticks. A file that is younger than this may change again and keep its signature.
_TICK_NS = 20_000_000
_LARGE_BYTES = 1_000_000


def signature_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_settled(signature: tuple[int, ...] | None) -> bool:
    return signature is None or abs(time_ns() - signature[-1]) > _TICK_NS


def _give_memory_back() -> None:
    """glibc keeps what a thread has freed for that thread, and each reload may fall to another."""
    with suppress(ImportError, OSError, TypeError, AttributeError):  # Other C libraries lack the call.
        from ctypes import CDLL

        CDLL(None).malloc_trim(0)


class BundleFile:
    def __init__(self, path: str, first: Callable[[], Bundle], is_current: bool = True) -> None:
        """`first` reads the file now, or else gives what it held earlier."""
        self._path = path
        self._seen = signature_of(self._path)
        self._trusts_seen = is_current and _is_settled(self._seen)
        self.bundle = first()
        self.error: BundleError | None = None
        self.checked_at = self.bundle.loaded_at
        self._interval = self.due = NEVER
        # A lock by process id, because a real one that is held during a fork stays held in the child.
        self._reloading: dict[int, object] = {}

    def start(self, serve: Callable[[Bundle], None], interval: float | None) -> None:
        self._serve = serve
        self._interval = NEVER if interval is None else interval
        self.due = monotonic() + self._interval

    def close(self) -> None:
        self._interval = self.due = NEVER

    def tick(self) -> None:
        """Called by a run, once the source is due."""
        self.refresh()

    async def atick(self) -> None:
        from asyncio import to_thread

        await to_thread(self.tick)

    def refresh(self) -> bool:
        """Whether the bundle changed. While one thread reads the file, the others serve the old one."""
        token, process = object(), os.getpid()
        if self._reloading.setdefault(process, token) is not token:
            return False
        try:
            self.due = monotonic() + self._interval
            return self._read_if_changed()
        finally:
            self.checked_at = time()
            del self._reloading[process]

    def _read_if_changed(self) -> bool:
        signature = signature_of(self._path)
        if signature == self._seen and self._trusts_seen:
            return False
        is_settled = _is_settled(signature)
        changed = self._read(is_news=signature != self._seen or self.error is None)
        # Noted last, so that a worker forked halfway reads the file itself. One that could not be
        # opened may open next time without having changed.
        self._seen, self._trusts_seen = signature, is_settled and not isinstance(self.error, Unreadable)
        if changed and signature and signature[2] > _LARGE_BYTES:
            _give_memory_back()
        return changed

    def _read(self, is_news: bool) -> bool:
        try:
            content = read_content(self._path)
            fresh = self.bundle if self.bundle.is_from(content) else parse_bundle(content, self._path)
            self._check_callers(fresh)
        except BundleError as error:
            self._refuse(error, is_news)
            return False
        changed = fresh.digest != self.bundle.digest
        fresh.loaded_at = (fresh if changed else self.bundle).loaded_at
        self._serve(fresh)
        self.bundle, self.error = fresh, None
        return changed

    def _check_callers(self, fresh: Bundle) -> None:
        if (fresh.agent, fresh.env) != (self.bundle.agent, self.bundle.env):
            raise BundleError(f"{self._path} is now the bundle of another agent or environment")
        if fresh.only_company != self.bundle.only_company:
            now, before = owner_of(fresh.only_company), owner_of(self.bundle.only_company)
            raise BundleError(f"{self._path} is now the bundle for {now}, and was for {before}")

    def _refuse(self, error: BundleError, is_news: bool) -> None:
        # A new error, because the one that was raised keeps the whole bad file alive in its frames.
        self.error = type(error)(str(error))
        if is_news:
            logger().error("%s; the last good bundle keeps serving", self.error)
