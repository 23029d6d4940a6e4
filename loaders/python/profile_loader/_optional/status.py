"""What a process can say about itself: what it serves, and whether it can open its secrets."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from .._errors import BundleError, SecretError
from .._time import to_datetime

if TYPE_CHECKING:
    from .._bundle import Bundle
    from .vault import Vault

_NAMED = 20


class Status(NamedTuple):
    digest: str
    # These two are None for a plain file.
    serial: int | None
    commit: str | None
    loaded_at: datetime
    # When the last look ended, well or not.
    checked_at: datetime
    error: BundleError | None


def status_of(bundle: Bundle, checked_at: float, error: BundleError | None) -> Status:
    serial, commit = bundle.release.get("serial"), bundle.release.get("commit")
    return Status(
        bundle.digest, serial, commit, to_datetime(bundle.loaded_at), to_datetime(checked_at), error
    )


def check_secrets(bundle: Bundle, vault: Vault) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from .vault import AT_ONCE

    def fault_of(file: dict[str, str]) -> str | None:
        try:
            vault.open(file)
        except SecretError as error:
            return str(error) if file["path"] in str(error) else f"{file['path']}: {error}"
        return None

    closed = [file for file in bundle.secret_files.values() if vault.opened(file) is None]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        faults = sorted(filter(None, pool.map(fault_of, closed)))
    if faults:
        more = [f"and {len(faults) - _NAMED:,} more"] if len(faults) > _NAMED else []
        head = f"{len(faults):,} of {len(bundle.secret_files):,} secrets files cannot be decrypted:"
        raise SecretError("\n  ".join([head, *faults[:_NAMED], *more]))
