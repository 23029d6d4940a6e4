"""Decrypted secrets files, kept in memory by their ciphertext."""

from __future__ import annotations

import json
import os

from .._errors import SecretError
from .json_types import conform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from concurrent.futures import Future
    from typing import Any

    Key = tuple[str | None, str]


def parse_secret(name: str, text: Any, types: Sequence[str]) -> Any:
    """A secret is stored as a string; any other declared type is that string read as JSON."""
    is_encoded = isinstance(text, str) and types and "string" not in types
    try:
        return conform(json.loads(text) if is_encoded else text, types)
    except (ValueError, RecursionError):
        del text  # The error holds the text, so the next one is raised outside this block.
    raise SecretError(f"the secret {name!r} is not of type {' or '.join(types) or 'JSON'}; set it again")


class Entries(dict[str, str]):
    """A decrypted file. Error reporters print the variables of every frame, and must not print this."""

    def __repr__(self) -> str:
        return "<decrypted entries>"


def _key(file: dict[str, str]) -> Key:
    """The owner is a part of it: a file that was opened for one company is not open for another."""
    return file.get("company"), file["text"]


class Vault:
    __slots__ = ("_opened", "_opening")

    def __init__(self) -> None:
        self._opened: dict[Key, Entries] = {}
        # Keyed by process too: a forked worker must not wait for a thread that it does not have.
        self._opening: dict[tuple[int, Key], Future[Entries]] = {}

    def opened(self, file: dict[str, str]) -> Entries | None:
        return self._opened.get(_key(file))

    def open(self, file: dict[str, str]) -> Entries:
        """Callers that arrive together share one sops process, and its failure. Later ones try again."""
        from concurrent.futures import Future

        mine: Future[Entries] = Future()
        slot = os.getpid(), _key(file)
        shared = self._opening.setdefault(slot, mine)
        if shared is mine:
            try:
                entries = self.opened(file) or self._decrypt(file)
            except BaseException as error:
                del self._opening[slot]
                mine.set_exception(error if isinstance(error, Exception) else SecretError("sops was stopped"))
                raise
            del self._opening[slot]
            mine.set_result(entries)
        return shared.result()

    def _decrypt(self, file: dict[str, str]) -> Entries:
        from .sops import decrypt

        entries = self._opened[_key(file)] = Entries(decrypt(file["text"], file["path"], file.get("company")))
        return entries

    def keep_only(self, files: Iterable[dict[str, str]]) -> None:
        if self._opened:
            kept = set(map(_key, files))
            self._opened = {key: entries for key, entries in self._opened.copy().items() if key in kept}
