"""Signs that a name or a text is a secret's, where no schema says so.

A weak sign is enough to hide a value. Only a strong one is worth a warning.
"""

import re
from collections.abc import Collection, Set
from functools import lru_cache
from typing import Any

from profile_compiler.diagnostics import Phrase, closest
from profile_loader._shared import Placeholder

# In place of what may be a secret.
HIDDEN = Placeholder("<hidden>")

_KINDS_OF_KEY = r"(?:api|access|private|secret|signing|encryption|subscription).?key"
_SECRET_NAME = re.compile(
    rf"(?i)secret(?!ar)|passw|passphrase|credential|authorization|token$|^cookie$|{_KINDS_OF_KEY}"
)
_KEY_NAME = re.compile(r"(?:Key|[_-]key|[_-]KEY)$")
_CREDENTIAL_NAME = re.compile(
    rf"(?i)(?:secret|password|passwd|passphrase|authorization|{_KINDS_OF_KEY}"
    r"|(?:^|access|api|auth|bearer|bot|private|refresh|session).?token)$"
)
# Such as {token}, $TOKEN, <token>, ****, YOUR_API_KEY and password.
_STAND_IN = r"(?:[{$<%*…]|\.\.\.|(?:[A-Z]+(?:_[A-Z]+)+|(?i:pass(?:word)?|x+|your[\w-]*))(?![\w-]))"
_WORD = r"(?:[A-Za-z][a-z]*(?:-[a-z]+)?|[A-Z]+)(?![\w+/=~-])"
_SIGNS = {
    "header": rf"Bearer +(?!{_STAND_IN}|{_WORD})[\w.~+/-]{{6}}"
    rf"|Basic (?!{_WORD})(?:[A-Za-z0-9+/]{{4}}){{2,}}(?:[A-Za-z0-9+/]{{2,3}}==?)?(?:$|['\"])",
    "address": rf"://[^/\s:@]*:(?!{_STAND_IN})[^/\s?#@\"]+@"
    rf"|[?&;](?i:password|pwd|api_?key|accountkey|(?:access_)?token|(?:client_)?secret|sig)=(?!{_STAND_IN})"
    r"[^\s&;]{6}|hooks\.slack\.com/services/T\w+/B\w+/\w",
    "key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY|AGE-SECRET-KEY-1[0-9A-Z]{20}",
    "token": r"(?<![\w-])(?:sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20}|(?:[sr]k_(?:live|test)|whsec)_\w{12}"
    r"|(?:gh[pousr]|github_pat|hf)_[A-Za-z0-9]{20}|glpat-[\w-]{20}|xox[abprs]-\d{5}|AIza[\w-]{35}"
    r"|eyJ[\w-]{8,}\.eyJ)",
}
PHRASES = {
    "header": Phrase("secret-sign.header"),
    "address": Phrase("secret-sign.address"),
    "key": Phrase("secret-sign.key"),
    "token": Phrase("secret-sign.token"),
    "name": Phrase("secret-sign.name"),
}
_ANY_SIGN = re.compile("|".join(f"(?P<{sign}>{pattern})" for sign, pattern in _SIGNS.items()))
# Every sign holds one of these. Most texts hold none, and this is many times quicker to find.
_HINTS = re.compile(r"[@=_]|B(?:earer|asic|EGIN)|KEY|sk-|glpat|xox|AIza|eyJ|hooks")
_FILLED_IN = re.compile(rf"(?!.*[{{<]|(?:\w+ )?{_STAND_IN}).{{6}}")


def sounds_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def may_be_secret(name: str, secret_names: Collection[str]) -> bool:
    """The name of some kind of key, or a secret's name with a slip in it."""
    # One slip in three letters leaves less alike than `closest` asks for.
    as_long = [secret for secret in secret_names if len(secret) == len(name)]
    return bool(_KEY_NAME.search(name) or closest(name, secret_names) or closest(name, as_long, 0.66))


def sign_in(text: str) -> str | None:
    """What kind of credential a text seems to hold: header, address, key or token."""
    found = _HINTS.search(text) and _ANY_SIGN.search(text)
    return found.lastgroup if found else None


def sign_of(value: object, key: object = None) -> str | None:
    """Also `name`, for a text that is a credential by the key that it stands under."""
    if not isinstance(value, str):
        return None
    return sign_in(value) or ("name" if isinstance(key, str) and is_credential(key, value) else None)


def unless_suspect(value: Any, key: str | None = None) -> Any:
    """As it may be shown, for what no schema describes: a condition, a label or a name."""
    return HIDDEN if sign_of(value, key) else value


@lru_cache(maxsize=4096)
def sign_in_key(key: object) -> str | None:
    """As in a map from each customer's API key to its name."""
    return sign_of(key)


def line_of_sign(text: str) -> int:
    found = _ANY_SIGN.search(text)
    return text.count("\n", 0, found.start() if found else 0) + 1


def is_harmless(values: dict[str, Any], secret_names: Set[str]) -> bool:
    """Nearly all values are. This tells so in a fraction of the time that it takes to find a sign."""
    texts: list[str] = []
    pending: list[Any] = [*values.values()]
    for value in pending:
        if type(value) is str:
            texts.append(value)
        elif type(value) is list:
            pending += value
        elif type(value) is dict:
            if not secret_names.isdisjoint(value) or any(map(_is_telling, value)):
                return False
            pending += value.values()
    return not _HINTS.search(" ".join(texts))


@lru_cache(maxsize=4096)
def _is_telling(key: str) -> bool:
    return _names_credential(key) or bool(sign_in(key))


def is_credential(key: str, text: str) -> bool:
    return _names_credential(key) and bool(_FILLED_IN.match(text))


@lru_cache(maxsize=4096)
def _names_credential(key: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(key))
