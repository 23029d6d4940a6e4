"""What the compiler knows of a secrets file, with no key."""

from dataclasses import dataclass

OWNER_ENTRY = "_company"
METADATA_ENTRY = "sops"


@dataclass(frozen=True, slots=True)
class SecretsFile:
    path: str
    # Opaque, since the MAC depends on order and comments. Line ends are \n, and there is no BOM.
    text: str
    # Each name's ENC[…] text. A faulty entry has "": it is reported already, and its name may be a secret.
    entries: dict[str, str]
    recipients: tuple[str, ...]
    # False when the names could not be learned.
    is_readable: bool
