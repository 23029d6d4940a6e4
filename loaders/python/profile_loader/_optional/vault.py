"""Decrypted secrets files, kept in memory by their ciphertext."""

from __future__ import annotations

import json
import os

from .._errors import SecretError
from .json_types import conform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from concurrent.futures import Future, ThreadPoolExecutor
    from threading import Semaphore
    from typing import Any

    Key = tuple[str | None, str]
    # None tells those who wait that its caller gave up, and that one of them must take over.
    Opening = Future["Entries | None"]

AT_ONCE = 16
# By process, because a forked worker has none of its parent's threads.
_turns: dict[int, tuple[Semaphore, ThreadPoolExecutor]] = {}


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


def _own_turns() -> tuple[Semaphore, ThreadPoolExecutor]:
    """What bounds the sops processes of all vaults, and the threads that run them for async callers."""
    from concurrent.futures import ThreadPoolExecutor
    from threading import Semaphore

    return _turns.get(os.getpid()) or _turns.setdefault(
        os.getpid(), (Semaphore(AT_ONCE), ThreadPoolExecutor(AT_ONCE, "sops"))
    )


class Vault:
    __slots__ = ("_opened", "_opening")

    def __init__(self) -> None:
        self._opened: dict[Key, Entries] = {}
        # Keyed by process too: a forked worker must not wait for a thread that it does not have.
        self._opening: dict[tuple[int, Key], Opening] = {}

    def opened(self, file: dict[str, str]) -> Entries | None:
        return self._opened.get(_key(file))

    def open(self, file: dict[str, str]) -> Entries:
        """Callers that arrive together share one sops process, and its failure. Later ones try again."""
        while (entries := self.opened(file)) is None:
            opening, is_mine = self._join(file)
            if is_mine:
                self._settle(file, opening)
            if (entries := opening.result()) is not None:
                break
        return entries

    async def aopen(self, file: dict[str, str]) -> Entries:
        """Waiting holds no thread, and sops takes none of the event loop's."""
        from asyncio import wrap_future

        while (entries := self.opened(file)) is None:
            opening, is_mine = self._join(file)
            job = None
            try:
                job = _own_turns()[1].submit(self._settle, file, opening) if is_mine else None
                if (entries := await wrap_future(opening)) is not None:
                    break
            finally:
                if is_mine and (job is None or job.cancel()):
                    self._end(file, opening, None)
        return entries

    def _join(self, file: dict[str, str]) -> tuple[Opening, bool]:
        """The file's opening, and whether it falls to this caller."""
        from concurrent.futures import Future

        mine: Opening = Future()
        mine.set_running_or_notify_cancel()  # Now no waiter can cancel it for the others.
        shared = self._opening.setdefault((os.getpid(), _key(file)), mine)
        return shared, shared is mine

    def _settle(self, file: dict[str, str], opening: Opening) -> None:
        outcome: Entries | Exception | None = None
        try:
            outcome = self.opened(file) or self._decrypt(file)
        except Exception as error:  # Each waiter raises it.
            outcome = error
        finally:
            self._end(file, opening, outcome)

    def _end(self, file: dict[str, str], opening: Opening, outcome: Entries | Exception | None) -> None:
        del self._opening[os.getpid(), _key(file)]
        if isinstance(outcome, Exception):
            opening.set_exception(outcome)
        else:
            opening.set_result(outcome)

    def _decrypt(self, file: dict[str, str]) -> Entries:
        from .sops import decrypt

        with _own_turns()[0]:
            entries = Entries(decrypt(file["text"], file["path"], file.get("company")))
        self._opened[_key(file)] = entries
        return entries

    def keep_only(self, files: Iterable[dict[str, str]]) -> None:
        if self._opened:
            kept = set(map(_key, files))
            self._opened = {key: entries for key, entries in self._opened.copy().items() if key in kept}
