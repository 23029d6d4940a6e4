"""Opening secrets files, one or many, and saying why one did not open."""

import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from profile_compiler.diagnostics import OutsideError, Place, Problem
from profile_compiler.sops.model import OWNER_ENTRY
from profile_loader import SecretError
from profile_loader._shared import NoKey, SopsFailed, WrongOwner, decrypt

Status = Literal["ok", "rekeyed", "invalid", "damaged", "no-key", "failed"]

GET_A_KEY = (
    "set SOPS_AGE_KEY_FILE or SOPS_AGE_KEY to a key of one of the recipients, or sign in to the key service"
)


@dataclass(frozen=True, slots=True)
class Outcome:
    path: str
    status: Status
    problems: tuple[Problem, ...] = ()
    # For "failed": what went wrong outside the sources.
    failure: str | None = None
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


def open_file(
    path: str, text: str, owner: str | None, *, interactive: bool = False
) -> dict[str, str] | Outcome:
    """The entries, or why there are none. The text's keys must have been checked against .sops.yaml."""
    try:
        return decrypt(text, path, owner, interactive=interactive)
    except NoKey:
        return Outcome(path, "no-key")
    except SopsFailed as error:
        raise OutsideError(str(error)) from None
    except WrongOwner:
        problem = Place(path).key_of(OWNER_ENTRY).error("isolation.other-owner", owner=str(owner))
        return Outcome(path, "invalid", (problem,))
    except SecretError:
        return Outcome(path, "damaged", (Place(path, at=(1, 1)).error("damaged-secrets.file"),))


def for_each_file(
    work: Callable[[str], Outcome], paths: Sequence[str], advance: Callable[[int], None]
) -> list[Outcome]:
    """In parallel, since the time goes to sops. One file's failure does not stop the others."""

    def attempt(path: str) -> Outcome:
        try:
            return work(path)
        except OutsideError as error:
            return Outcome(path, "failed", failure=str(error))

    if paths:
        _require_sops()
    outcomes = []
    with ThreadPoolExecutor(min(16, 2 * (os.cpu_count() or 1))) as pool:
        try:
            for outcome in pool.map(attempt, paths):
                outcomes.append(outcome)
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
    return outcomes


def _require_sops() -> None:
    if shutil.which("sops") is None:
        raise OutsideError("the sops program is not on PATH; install sops 3.11 or newer")
