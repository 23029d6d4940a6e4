"""A value that only a real run has. Whatever a template does with it gives the same placeholder."""

from collections.abc import Iterator
from typing import Any


class Unknown(str):
    _owner: "Unknown | None" = None

    def member(self, name: object) -> "Unknown":
        member = Unknown(f"{self.removesuffix('>')}.{name}>")
        member._owner = self
        return member

    def __getitem__(self, _key: Any) -> "Unknown":
        return self

    def __iter__(self) -> Iterator["Unknown"]:
        yield self

    def __call__(self, *_args: Any, **_kwargs: Any) -> "Unknown":
        return self._owner or self

    def __neg__(self) -> "Unknown":
        return self

    def __lt__(self, _other: object) -> bool:
        return False

    __pos__ = __neg__
    __le__ = __gt__ = __ge__ = __contains__ = __lt__
