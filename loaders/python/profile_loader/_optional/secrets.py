"""A run's secrets: which it has, and where each is read. The caller's own come first."""

from __future__ import annotations

from .._errors import SecretError
from .calls import drive
from .sources import Sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .calls import Steps


class Secrets(Sources):
    __slots__ = ()

    def names(self, data: dict[str, Any]) -> list[str]:
        """A nested secret counts only if the map that it is for is in the data."""
        names = {*self.stored.get("secrets", ()), *self.trace.secrets}
        for name, source in self.stored.get("integrations", {}).items():
            if self.bundle.is_secret(name) and self._may_exist(name, source):
                names.add(name)
        return sorted(name for name in names if not (spot := self.bundle.spot_of(name)) or spot.fits(data))

    def _may_exist(self, name: str, source: dict[str, Any]) -> bool:
        in_git = source["field"] in self.record(source).get("secrets", ())
        is_asked = source.get("external") and self.caller.company is not None
        return in_git or is_asked or name in self.trace.spare or not source.get("optional")

    def laid_on(self, data: dict[str, Any]) -> dict[str, Any]:
        whole = data.copy()
        for name in self.names(data):
            if (value := drive(self._value(name))) is not None or name in self.trace.secrets:
                spot = self.bundle.spot_of(name)
                whole = spot.put(whole, value) if spot else whole | {name: value}
        return whole

    def required(self, name: str, data: dict[str, Any]) -> Steps[Any]:
        value = yield from self._value(name)
        if value is None and name not in self.trace.secrets:
            known = ", ".join(other for other in self.names(data) if other != name) or "none"
            advice = "it is in run.data" if name in data else f"its secrets are: {known}"
            raise SecretError(f"this run has no secret {name!r}; {advice}")
        return value

    def _value(self, name: str) -> Steps[Any]:
        if name in self.trace.secrets:
            return self.trace.secrets[name]
        if name in self.stored.get("secrets", ()):
            return (yield from self.stored_secret(name, self.stored["secrets"][name], name))
        if self.bundle.is_secret(name) and name in self.stored.get("integrations", ()):
            value = yield from self.integration(name, self.stored["integrations"][name])
            return self.trace.spare.get(name) if value is None else value
        return None
