"""A caller's data for parameters with nested secrets or locks, made fit to be laid like any other."""

from __future__ import annotations

from collections.abc import Mapping

from .._errors import DataError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from .._caller import Caller
    from .nested import Nesting, Part, Path

_ABSENT: Any = object()
_JSON = (type(None), str, int, float, list)


class Admission:
    """Each secret comes out under its dotted name. `pending` are the names that sources fill."""

    def __init__(self, nesting: Nesting, caller: Caller, data: dict[str, Any], pending: Collection[str]):
        self._nesting, self._caller, self._data, self._pending = nesting, caller, data, pending
        spots = (spot for spot in map(nesting.find, pending) if spot and spot.is_locked)
        self._above_locked_secrets = {spot.path[:end] for spot in spots for end in range(len(spot.path))}
        self.values: dict[str, Any] = {}
        # Where the profile's values stay, though the parameter is replaced.
        self.kept: list[Path] = []
        for name, value in dict(caller.data or ()).items():
            self._admit(name, value)

    def _is_own(self, name: str) -> bool:
        """What a parent run hands down gives way in silence."""
        return self._caller.parent is None or name in self._caller.own_names

    def _refuse(self, path: Path) -> None:
        if self._is_own(path[0]):
            raise _locked(".".join(map(str, path)))

    def _admit(self, name: str, value: Any) -> None:
        part = self._nesting.root.under(name)
        if part and not part.is_locked:
            self._admit_holder(name, part, value)
        elif not self._nesting.find(name):
            self.values[name] = value
        elif self._is_own(name):
            self._admit_secret(name, value)

    def _admit_secret(self, name: str, value: Any) -> None:
        spot = self._nesting.find(name)
        if not (spot and spot.is_locked):
            self.values[name] = value
        elif self._caller.prefer == "data" or name not in self._pending:
            raise _locked(name)

    def _admit_holder(self, name: str, part: Part, value: Any) -> None:
        prefers_profile = self._caller.prefer == "profile"
        if name in self._data and prefers_profile:
            return
        if name in self._pending and name not in self._data and name in self._nesting.lock_holders:
            # What its source would give is not known, so the parameter is locked whole.
            if not prefers_profile:
                self._refuse((name,))
            return
        try:
            admitted = self._value((name,), part, value, self._data.get(name, _ABSENT))
        except RecursionError:
            raise DataError(f"the data for {name!r} contains itself, or is nested too deeply") from None
        if admitted is not _ABSENT:
            self.values[name] = admitted

    def _value(self, path: Path, part: Part | None, given: Any, held: Any) -> Any:
        """Where the caller has `given` and the profile `held`. Either, or the result, may be absent."""
        if part is None:
            return given
        if part.is_secret:
            return self._secret(path, given)
        if part.is_locked or not isinstance(given, Mapping):
            return self._whole(path, part, given, held)
        if held is _ABSENT and not self._is_own(path[0]) and _holds_lock(part, given):
            return _ABSENT
        return self._map(path, part, given, held if type(held) is dict else {})

    def _map(self, path: Path, part: Part, given: Mapping[str, Any], held: dict[str, Any]) -> dict[str, Any]:
        values = {
            key: self._value((*path, key), part.under(key), given.get(key, _ABSENT), held.get(key, _ABSENT))
            for key in {**given, **held}
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}

    def _whole(self, path: Path, part: Part, given: Any, held: Any) -> Any:
        if part.is_locked or _holds_lock(part, held) or path in self._above_locked_secrets:
            if given is not _ABSENT and given != held:
                self._refuse(path)
            self.kept.append(path)
            return held
        if given is not _ABSENT and not isinstance(given, _JSON):
            name, kind = ".".join(map(str, path)), type(given).__name__
            raise DataError(f"{name!r} may hold a secret or a locked value, so give a mapping, not {kind}")
        return given

    def _secret(self, path: Path, given: Any) -> Any:
        """None is what a model dumps for a secret that it was not given."""
        if given is not _ABSENT and given is not None and self._is_own(path[0]):
            name = ".".join(map(str, path))
            if not (spot := self._nesting.find(name)) or spot.path != path:
                raise DataError(f"the secret at {path!r} has no name of its own; rename a key that has a dot")
            self._admit_secret(name, given)
        return _ABSENT


def _locked(name: str) -> DataError:
    return DataError(f"{name!r} is or holds what the schema locks, so a caller cannot set it")


def _holds_lock(part: Part | None, value: Any) -> bool:
    if part is None or value is _ABSENT:
        return False
    inner = value.items() if isinstance(value, Mapping) else ()
    return part.is_locked or any(_holds_lock(part.under(key), each) for key, each in inner)
