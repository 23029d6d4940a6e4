"""The stores that the loader reads, with the means to write to them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from profile_compiler.diagnostics import RequestError
from profile_compiler.extras import require_extras
from profile_compiler.project.journal import locked
from profile_compiler.project.writing import write_files
from profile_loader._shared import channel

_RETRIES = 3
_SECONDS = 30
_FOREVER = "max-age=31536000, immutable"


class Writable(Protocol):
    def read(self, name: str, limit: int, etag: str | None = None) -> channel.Found | None: ...

    def names_in(self, folder: str) -> list[str]: ...

    def put(self, name: str, content: bytes) -> None:
        """For a file that never changes."""

    def swap(self, name: str, content: bytes, expected: channel.Found | None) -> None:
        """Writes only if the file is still as it was found. Read it again to see who won."""


class WritableFolder(channel.Folder):
    def names_in(self, folder: str) -> list[str]:
        with suppress(FileNotFoundError):
            return os.listdir(Path(self.path, folder))
        return []

    def put(self, name: str, content: bytes) -> None:
        write_files({Path(self.path, name): content})

    def swap(self, name: str, content: bytes, expected: channel.Found | None) -> None:
        path = Path(self.path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if (path.read_bytes() if path.exists() else None) == (expected and expected.content):
                self.put(name, content)


class WritableBucket(channel.Bucket):
    def names_in(self, folder: str) -> list[str]:
        with self.explained("list", f"{folder}/"):
            listed = self.client(_SECONDS).list(folder).collect()
        return [meta["path"].rpartition("/")[2] for meta in listed]

    def put(self, name: str, content: bytes) -> None:
        with self.explained("write", name):
            self._put(name, content, "overwrite", _FOREVER)

    def swap(self, name: str, content: bytes, expected: channel.Found | None) -> None:
        from obstore.exceptions import AlreadyExistsError, PreconditionError

        marks = {"e_tag": expected.etag, "version": expected.version} if expected else {}
        mode = {key: mark for key, mark in marks.items() if mark} if expected else "create"
        with self.explained("write", name), suppress(AlreadyExistsError, PreconditionError):
            self._put(name, content, mode, "no-cache")

    def _put(self, name: str, content: bytes, mode: Any, caching: str) -> None:
        kind = "application/gzip" if name.endswith(".gz") else "application/json"
        attributes = {"Content-Type": kind, "Cache-Control": caching}
        client = self.client(_SECONDS + channel.seconds_for(len(content)))
        client.put(name, content, mode=mode, attributes=attributes, use_multipart=False)


def writable(address: channel.Address) -> Writable:
    if address.kind == "web":
        raise RequestError(f"{address} can only be read; give the folder or the bucket that it serves")
    if address.kind == "folder":
        return WritableFolder(address.location)
    require_extras("an object store", "publish")
    return WritableBucket(address.location, _RETRIES)


def readable(address: channel.Address) -> Writable | channel.Store:
    return address.open() if address.kind == "web" else writable(address)
