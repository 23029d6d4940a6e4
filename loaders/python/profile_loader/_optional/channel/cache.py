"""The last good release on disk. It is one file, so a manifest never lies beside another's bundle."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time

from ..._errors import BundleError
from ..reload import signature_of

_ABANDONED_AFTER_SECONDS = 3600


def file_name(channel: str, agent: str | None, company: str | None, keys: Iterable[bytes]) -> str:
    """Processes that would refuse each other's releases must not overwrite them."""
    whose = os.fsencode(f"{channel}\n{agent or ''}" + (f"\n{company}" if company else ""))
    trust = b"".join(sorted(set(keys)))
    return f"{_short_hash(whose)}.{_short_hash(trust)}.release" if trust else f"{_short_hash(whose)}.release"


def _short_hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


class Cache:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._known: tuple[int, ...] | None = None

    def neighbours(self) -> list[Cache]:
        """Those of processes that differ only in the keys that they trust."""
        with suppress(OSError):
            paths = sorted(self._path.parent.glob(f"{self._path.name.partition('.')[0]}*.release"))
            return [Cache(path) for path in paths if path != self._path]
        return []

    def __str__(self) -> str:
        return f"the cache {self._path}"

    @property
    def is_untouched(self) -> bool:
        """Since this process last read it."""
        return self._known is not None and self._known == signature_of(str(self._path))

    def forget(self) -> None:
        self._known = None

    def read(self) -> tuple[bytes, bytes] | None:
        """The manifest and the bundle, as the channel stores them. Neither has been checked."""
        self._known = signature_of(str(self._path))
        try:
            manifest, _, stored = self._path.read_bytes().partition(b"\n")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise BundleError(f"cannot read it: {error.strerror}") from None
        return manifest, stored

    def write(self, manifest: bytes, stored: bytes) -> None:
        """`manifest` is one line, with its line end."""
        staged = self._path.with_suffix(f".{os.urandom(8).hex()}.tmp")
        self.forget()
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._remove_leftovers()
            _write_private(staged, manifest + stored)
            os.replace(staged, self._path)
        except OSError as error:
            with suppress(OSError):
                staged.unlink()
            raise BundleError(f"cannot write {self}: {error.strerror}") from None

    def _remove_leftovers(self) -> None:
        for leftover in self._path.parent.glob(f"{self._path.stem}.*.tmp"):
            with suppress(OSError):  # A newer one may be another process's.
                if leftover.stat().st_mtime < time() - _ABANDONED_AFTER_SECONDS:
                    leftover.unlink()


def _write_private(path: Path, content: bytes) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
