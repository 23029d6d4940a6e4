"""Maps of which many profiles have a copy with a few other values, and the JSON of such a copy."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress
from operator import is_not
from typing import Any

from profile_loader._shared import canonical

# A value whose JSON is longer than this is stored once, however many profiles have it.
LONG = 200


def is_plain(value: Any) -> bool:
    """It is stored where it stands, and has no order."""
    return len(value) <= LONG if type(value) is str else type(value) not in (dict, list)


def changed_names(original: dict[str, Any], copy: dict[str, Any]) -> Iterator[str]:
    """The two have the same keys, in the same order."""
    return compress(copy, map(is_not, copy.values(), original.values()))


class MapText:
    """`stored` is how the bundle holds `members`."""

    def __init__(self, members: dict[str, Any], stored: dict[str, Any]) -> None:
        self._members, self._stored = members, stored

    def of_copy(self, copy: dict[str, Any]) -> str | None:
        """None if it is not stored like the original."""
        texts = self._texts.copy()
        for name in changed_names(self._members, copy):
            if not (is_plain(copy[name]) and is_plain(self._members[name])):
                return None
            texts[name] = _member(name, copy[name])
        return f"{self._start}{','.join(texts.values())}}}}}"

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {name: _member(name, value) for name, value in sorted(self._stored["params"].items())}

    @cached_property
    def _start(self) -> str:
        """Of the keys beside it, `params` sorts last."""
        return canonical(self._stored | {"params": {}}).removesuffix("}}")


def _member(name: str, value: Any) -> str:
    return f"{canonical(name)}:{canonical(value)}"
