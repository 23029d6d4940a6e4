"""Running sops. Its standard error is thrown away unread, because it can hold plaintext."""

from __future__ import annotations

import json
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from .._errors import SecretError
from .._names import identity

TIMEOUT_SECONDS = 10.0
OWNER_ENTRY = "_company"
_NO_KEY = 128
# A value or the MAC does not decrypt, or the MAC is wrong or missing. 1 is any error, and 2 also a crash.
_DAMAGED = (24, 25, 51, 52)
_AFRESH = "start it afresh with `profile-compiler secrets set --replace`, which drops its other secrets"
# Each of these would silently take the place of the recipients in .sops.yaml.
_RECIPIENT_OVERRIDES = (
    "SOPS_AGE_RECIPIENTS",
    "SOPS_PGP_FP",
    "SOPS_KMS_ARN",
    "SOPS_GCP_KMS_IDS",
    "SOPS_AZURE_KEYVAULT_URLS",
    "SOPS_VAULT_URIS",
    "SOPS_HUAWEICLOUD_KMS_IDS",
)


class SopsFailed(SecretError):
    """sops is missing, hung or crashed: the fault is not in the file or the key."""


class NoKey(SecretError):
    """No key at hand opens the file."""


class WrongOwner(SecretError):
    """The file is whole, but was made for another company."""


def run_sops(arguments: Sequence[str], stdin: bytes, *, interactive: bool = False) -> tuple[int, bytes]:
    """The exit status and standard output. Only an interactive call can ask for a key's passphrase."""
    timeout = TIMEOUT_SECONDS * (12 if interactive else 1)
    environment = {name: value for name, value in os.environ.items() if name not in _RECIPIENT_OVERRIDES}
    try:
        process = subprocess.Popen(
            ["sops", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"SOPS_DISABLE_VERSION_CHECK": "1"},
            start_new_session=not interactive,
        )
    except FileNotFoundError:
        raise SopsFailed("the sops program is not on PATH; install sops 3.11 or newer") from None
    except OSError as error:
        raise SopsFailed(f"the sops program could not start: {error.strerror}") from None
    with process:
        try:
            # A TimeoutExpired carries the output so far, so it must not become an error's context.
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(stdin, timeout)
                return process.returncode, output
            if not interactive and hasattr(os, "killpg"):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        finally:
            process.kill()
    raise SopsFailed(
        f"sops did not answer within {timeout:g} seconds; "
        "check that the key needs no passphrase and that its key service can be reached"
    )


def decrypt(text: str, path: str, owner: str | None, *, interactive: bool = False) -> dict[str, str]:
    """The entries of a secrets file, once it has proved to be its owner's."""
    arguments = ["--config", os.devnull, "decrypt", "--input-type", "yaml", "--output-type", "json"]
    status, output = run_sops(arguments, text.encode(), interactive=interactive)
    if status == _NO_KEY:
        raise NoKey(
            f"no key here opens {path}; set SOPS_AGE_KEY_FILE or SOPS_AGE_KEY to a key of one of its "
            "recipients, or give this process access to its key service"
        )
    if status in _DAMAGED:
        raise SecretError(
            f"{path} is damaged: it was changed without sops (exit {status}); restore it from git, "
            f"or {_AFRESH}"
        )
    entries = None
    with suppress(ValueError):
        entries = json.loads(output) if status == 0 else None
    del output
    if not isinstance(entries, dict):
        raise SopsFailed(f"sops failed on {path} (exit {status}); check that it is sops 3.11 or newer")
    if identity(str(entries.pop(OWNER_ENTRY, ""))) != identity(owner or ""):
        entries.clear()
        whose = f"the company {owner!r}" if owner else "no company"
        raise WrongOwner(f"{path} belongs to {whose}, but its {OWNER_ENTRY} entry says otherwise; {_AFRESH}")
    return entries
