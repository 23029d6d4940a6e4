"""The working tree, which changes while the web interface runs. Noticing that costs one `stat` a file."""

import gc
import os
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import compress
from operator import attrgetter, ne
from pathlib import Path
from time import time_ns

from profile_compiler.diagnostics import OutsideError, Refusal
from profile_compiler.project.checking import MANY
from profile_compiler.project.project import Project
from profile_compiler.project.workers import collector_paused
from profile_compiler.sources.tree import LISTED_FOLDERS, ROOT_FILES, WorkingTree
from profile_compiler.ui.snapshot import Snapshot

Stamp = tuple[int, ...]
_stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns")
_UNKNOWN = b""
_MISSING: Stamp = (0,)
# A second write within one tick of the file system's clock would leave the times as they are.
_SETTLING_NS = 20_000_000


def _stamp(path: str) -> Stamp:
    try:
        return _stamp_of(os.lstat(path))
    except (OSError, ValueError):
        return _MISSING


def _stamps(paths: list[str]) -> list[Stamp]:
    try:
        return list(map(_stamp_of, map(os.lstat, paths)))  # A third quicker, and most requests end here.
    except OSError:
        return list(map(_stamp, paths))


def _settled(stamp: Stamp, now: int) -> Stamp:
    """A stamp that is too young to be trusted is made to differ from the next."""
    return (*stamp, now) if -_SETTLING_NS < now - stamp[-1] < _SETTLING_NS else stamp


class _ListedTree(WorkingTree):
    """Notes a digest of what is read, and the stamp of each file outside the listing, such as a prompt."""

    def __init__(
        self, root: Path, stamps: Mapping[str, Stamp], others: dict[str, Stamp], digests: dict[str, bytes]
    ) -> None:
        super().__init__(root)
        self.files = {path: stat.S_ISLNK(stamp[0]) for path, stamp in stamps.items()}
        self._others, self._digests = others, digests

    def read(self, path: str) -> bytes | None:
        if path not in self.files and path not in self._others:
            self._others[path] = _settled(_stamp(f"{self.root}{os.sep}{path}"), time_ns())
        content = super().read(path)
        digest = _UNKNOWN if content is None else sha256(content).digest()
        if self._digests.setdefault(path, digest) != digest:
            self._digests[path] = _UNKNOWN
        return content

    def has_changed(self, path: str) -> bool:
        """False for a file that was touched, but holds what it held each time that it was read."""
        if known := self._digests.pop(path, _UNKNOWN):
            with suppress(Refusal):
                if self.read(path) is not None and self._digests[path] == known:
                    return False
        return True


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}{os.sep}"
        # Each file and folder of the last scan, by its whole path, and its stamp.
        self._watched: list[str] = []
        self._seen: list[Stamp] = []
        self._listings: dict[str, tuple[Stamp, list[str]]] = {}
        self._others: dict[str, Stamp] = {}
        self._stamps: dict[str, Stamp] = {}
        self._digests: dict[str, bytes] = {}
        self._snapshot: Snapshot | None = None

    def current(self) -> Snapshot:
        """The same object for as long as nothing changes."""
        now, seen, last = time_ns(), _stamps(self._watched), self._snapshot
        moved = [path for path, stamp in self._others.items() if _stamp(self._prefix + path) != stamp]
        if last is not None and not moved and seen == self._seen:
            return last
        self._snapshot = None  # If reading fails, the next request starts afresh.
        stamps = self._restamped(seen, now) or self._scan(dict(zip(self._watched, seen, strict=True)), now)
        for path in moved:
            del self._others[path]
        touched = {path for path, _ in stamps.items() ^ self._stamps.items()}.union(moved)
        tree, self._stamps = _ListedTree(self.root, stamps, self._others, self._digests), stamps
        if last is None:
            self._digests.clear()
            last = Snapshot(Project(tree))
        elif changed := [path for path in touched if tree.has_changed(path)]:
            last = Snapshot(last.project.at(tree, changed), last)
        self._snapshot = last
        return last

    def warm(self, advance: Callable[[int], None] = lambda _: None) -> Snapshot:
        """Reads and checks everything, so that no page has to. `advance` is given files done."""
        with collector_paused():
            snapshot = self.current()
            for done in snapshot.check(lambda check: check.steps(MANY)):
                advance(done)
            snapshot.count_ahead()
            snapshot.diagnostics  # noqa: B018 - every page shows how many there are.
            # Otherwise every full collection walks all the profiles, in the middle of some page.
            gc.collect()
            gc.freeze()
        return snapshot

    def _restamped(self, seen: list[Stamp], now: int) -> dict[str, Stamp] | None:
        """Like `_scan`, if files were only written to."""
        changed = list(compress(range(len(seen)), map(ne, seen, self._seen)))
        if not all(stat.S_ISREG(seen[at][0]) and stat.S_ISREG(self._seen[at][0]) for at in changed):
            return None
        for at in changed:
            self._seen[at] = _settled(seen[at], now)
        return self._stamps | {self._watched[at].removeprefix(self._prefix): self._seen[at] for at in changed}

    def _scan(self, known: dict[str, Stamp], now: int) -> dict[str, Stamp]:
        """The files, from the root. Only a folder that has changed is listed again."""
        files: dict[str, Stamp] = {}
        listings, seen, paths, start = {}, [], [self._prefix], len(self._prefix)
        for path in paths:
            stamp = _settled(known.get(path) or _stamp(path), now)
            seen.append(stamp)
            if stat.S_ISDIR(stamp[0]):
                listing = self._listings.get(path)
                if listing is None or listing[0] != stamp:
                    listing = stamp, self._list(path)
                listings[path] = listing
                paths += listing[1]
            elif stat.S_ISREG(stamp[0]) or stat.S_ISLNK(stamp[0]):
                files[path[start:]] = stamp
        self._listings, self._watched, self._seen = listings, paths, seen
        return files

    def _list(self, folder: str) -> list[str]:
        try:
            names = os.listdir(folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise OutsideError(f"cannot list {folder}: {error.strerror}") from None
        if folder == self._prefix:
            return [folder + name for name in names if name in ROOT_FILES + LISTED_FOLDERS]
        return [f"{folder}/{name}" for name in names]
