"""What the server remembers between two requests of one form."""

import hmac
from secrets import token_bytes, token_hex
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")
_SECONDS = 3600
_MOST = 200
_KEY = token_bytes()


def signature(*parts: object) -> str:
    """Equal for equal parts, and no help in guessing a secret among them."""
    return hmac.digest(_KEY, ascii(parts).encode(), "sha256").hex()


class Memory(Generic[T]):
    """The latest values, each for an hour."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[float, T]] = {}

    def keep(self, value: T, key: str | None = None) -> str:
        key = key or token_hex()
        self._values[key] = monotonic() + _SECONDS, value
        self._prune()
        return key

    def get(self, key: str) -> T | None:
        self._prune()
        return self._values[key][1] if key in self._values else None

    def forget(self, key: str) -> None:
        self._values.pop(key, None)

    def _prune(self) -> None:
        now, latest = monotonic(), list(self._values.items())[-_MOST:]
        self._values = {key: entry for key, entry in latest if entry[0] > now}
