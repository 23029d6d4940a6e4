"""Signs that a name is a secret's, where no schema says so."""

import re
from collections.abc import Collection

from profile_compiler.diagnostics import closest

_SECRET_NAME = re.compile(
    r"(?i)secret|passw|passphrase|credential|authorization|(?:token|cookie)$"
    r"|(?:api|access|private|signing|encryption).?key"
)
_KEY_NAME = re.compile(r"(?:Key|[_-]key|[_-]KEY)$")


def sounds_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def may_be_secret(name: str, secret_names: Collection[str]) -> bool:
    """A weaker sign: the name of some kind of key, or a secret's name with a slip in it."""
    # One slip in three letters leaves less alike than `closest` asks for.
    as_long = [secret for secret in secret_names if len(secret) == len(name)]
    return bool(_KEY_NAME.search(name) or closest(name, secret_names) or closest(name, as_long, 0.66))
