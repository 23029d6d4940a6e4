"""Following a channel: the newest release that passes every check is served, whatever else happens."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from logging import getLogger
from pathlib import Path
from threading import Lock
from time import monotonic, time
from typing import TYPE_CHECKING

from ..._bundle import NEVER, Bundle
from ..._errors import BundleError, DataError
from .acceptance import Served, Wanted, check_follows, unpack
from .address import Address
from .cache import Cache, file_name
from .envelope import trusted_keys
from .manifest import MANIFEST, MAX_MANIFEST_BYTES, Manifest
from .polling import Poller

if TYPE_CHECKING:
    from .envelope import Pem

_logger = getLogger("profile_loader")
_BY_ITS_PATH = "load it by its path, without trust, cache or headers, which are for a channel"
_WHERE = " (a channel is DEST/ENV, as `publish` prints it)"


class Follower:
    def __init__(
        self,
        source: str,
        wanted: tuple[str | None, str | None, str | None],
        trust: Pem | Iterable[Pem] | None,
        cache: str | os.PathLike[str] | None,
        headers: Mapping[str, str] | None,
    ) -> None:
        """`wanted` is the agent, the environment and the company."""
        self._address = Address.parse(source)
        if self._address.kind == "folder" and os.path.isfile(self._address.location):
            raise DataError(f"{self._address} is a plain file; {_BY_ITS_PATH}")
        if trust is None and self._address.is_exposed:
            raise BundleError(f"{self._address} is read over plain HTTP; use HTTPS, or pass trust=")
        self._wanted = Wanted(
            *wanted, None if trust is None else trusted_keys(trust), self._address.last_part
        )
        self._store = self._address.open(headers)
        self._cache = None if cache is None else Cache(Path(cache, self._cache_name()))
        self._served: Served | None = None
        self._etag: str | None = None
        self._poller: Poller | None = None
        # By process, because a lock that is held during a fork stays held in the child.
        self._locks: dict[int, Lock] = {}
        self._serve: Callable[[Bundle], None] = lambda bundle: None
        self.error: BundleError | None = None
        self.checked_at = time()
        self.due = NEVER
        self.bundle = self._first_bundle()

    def _cache_name(self) -> str:
        keys = (key.public_bytes_raw() for key in self._wanted.trust or ())
        return file_name(str(self._address), self._wanted.agent, self._wanted.company, keys)

    def _first_bundle(self) -> Bundle:
        cache_fault = self._start_from(self._cache) if self._cache else ""
        self._look()
        if self._served is None:
            self._store.close()
            hint = _WHERE if str(self.error).endswith(f"{MANIFEST} is missing") else ""
            raise BundleError(f"cannot read the bundle {self.error}{hint}{cache_fault}")
        return self._served.bundle

    def _start_from(self, own: Cache) -> str:
        """Gives what to say of the cache, should the store fail too."""
        neighbours = own.neighbours()
        faults = [(each, _fault_of(partial(self._take_if_newer, each))) for each in (own, *neighbours)]
        if neighbours:
            own.forget()  # It may be behind them.
        useless = (f"; and {each} is of no use: {fault}" for each, fault in faults if fault)
        return next(useless, f"; and {own} does not exist yet")

    def _take_if_newer(self, cache: Cache) -> None:
        cached = self._read_cache(cache)
        if cached and (self._served is None or cached[0].release.serial > self._served.release.serial):
            self._served = unpack(*cached)

    def start(self, serve: Callable[[Bundle], None], interval: float | None) -> None:
        self._serve = serve
        if interval is not None:
            self._poller = Poller(self._look, interval, self._close_store)
            self.due = 0.0

    def tick(self) -> None:
        """Called by runs. Some servers fork in C, and then Python's own hook does not start the thread."""
        if self._poller:
            self.due = monotonic() + 1
            self._poller.keep_running()

    async def atick(self) -> None:
        self.tick()

    def refresh(self) -> bool:
        before = self.bundle
        self._look()
        return self.bundle is not before

    def close(self) -> None:
        """It waits for nothing: a look that is under way closes the store when it ends."""
        if self._poller:
            self._poller.stop()
        self._poller, self.due = None, NEVER
        self._close_store()

    @property
    def _lock(self) -> Lock:
        return self._locks.setdefault(os.getpid(), Lock())

    def _close_store(self) -> None:
        if self._lock.acquire(blocking=False):
            self._store.close()
            self._lock.release()

    def _look(self) -> bool:
        """Whether the store gave a good answer."""
        with self._lock:
            store_fault, cache_fault = _fault_of(self._update), _fault_of(self._keep_cache)
            faults = [store_fault and f"{self._address}: {store_fault}", cache_fault]
            self._note("; and ".join(filter(None, faults)))
            return store_fault is None

    def _note(self, fault: str) -> None:
        if fault and fault != str(self.error) and self._served:
            _logger.error("%s; release %d keeps serving", fault, self._served.release.serial)
        self.error, self.checked_at = BundleError(fault) if fault else None, time()

    def _update(self) -> None:
        if found := self._store.read(MANIFEST, MAX_MANIFEST_BYTES, self._etag):
            manifest = self._wanted.open(found.content)
            if self._served:
                check_follows(manifest.release, self._served.release)
            if self._served is None or manifest.release != self._served.release:
                self._switch_to(self._fetch(manifest))
            # Only now, so that a release that failed is tried again.
            self._etag = found.etag

    def _fetch(self, manifest: Manifest) -> Served:
        agent = self._wanted.agent_in(manifest.release, self._served)
        ref = manifest.release.bundles[agent]
        if self._served and self._served.ref == ref:
            return self._served.under(manifest)
        found = self._store.read(ref.name, ref.max_stored_bytes)
        return unpack(manifest, agent, found.content if found else b"")

    def _switch_to(self, served: Served) -> None:
        # Served before it is noted, so that a worker forked halfway takes the release again.
        self._serve(served.bundle)
        if self._cache:
            self._cache.forget()
        self.bundle, self._served = served.bundle, served

    def _read_cache(self, cache: Cache) -> tuple[Manifest, str, bytes] | None:
        """It is trusted no more than the store."""
        if (cached := cache.read()) is None:
            return None
        manifest = self._wanted.open(cached[0])
        agent = self._wanted.agent_in(manifest.release, self._served)
        manifest.release.bundles[agent].unpack(cached[1])
        return manifest, agent, cached[1]

    def _keep_cache(self) -> None:
        cache, served = self._cache, self._served
        if cache is None or served is None or cache.is_untouched:
            return
        try:
            cached = self._read_cache(cache)
        except BundleError as error:
            cache.write(served.manifest.envelope.to_bytes(), served.stored)
            raise BundleError(f"{cache} was damaged, and has been written again: {error}") from None
        # Another process may have left a newer one.
        if cached is None or cached[0].release.serial < served.release.serial:
            cache.write(served.manifest.envelope.to_bytes(), served.stored)


def _fault_of(step: Callable[[], None]) -> str | None:
    """Text, because an error keeps a whole bad file alive in its frames."""
    try:
        step()
    except BundleError as error:
        return str(error)
    except Exception as error:  # Such as MemoryError. The thread must outlive it.
        return f"the look failed with {type(error).__name__}"
    return None
