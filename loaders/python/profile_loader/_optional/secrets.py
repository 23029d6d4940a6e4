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

    def names(self) -> list[str]:
        names = {*self.stored.get("secrets", ()), *self.trace.secrets}
        for name, source in self.stored.get("integrations", {}).items():
            if name in self.bundle.secret_names and self._may_exist(name, source):
                names.add(name)
        return sorted(names)

    def _may_exist(self, name: str, source: dict[str, Any]) -> bool:
        in_git = source["field"] in self.record(source).get("secrets", ())
        is_asked = source.get("external") and self.caller.company is not None
        return in_git or is_asked or name in self.trace.spare or not source.get("optional")

    def values(self) -> dict[str, Any]:
        found = ((name, drive(self._value(name))) for name in self.names())
        return {name: value for name, value in found if value is not None or name in self.trace.secrets}

    def required(self, name: str, data: dict[str, Any]) -> Steps[Any]:
        value = yield from self._value(name)
        if value is None and name not in self.trace.secrets:
            known = ", ".join(other for other in self.names() if other != name) or "none"
            advice = "it is in run.data" if name in data else f"its secrets are: {known}"
            raise SecretError(f"this run has no secret {name!r}; {advice}")
        return value

    def _value(self, name: str) -> Steps[Any]:
        if name in self.trace.secrets:
            return self.trace.secrets[name]
        if name in self.stored.get("secrets", ()):
            return (yield from self.stored_secret(name, self.stored["secrets"][name], name))
        if name in self.bundle.secret_names and name in self.stored.get("integrations", ()):
            value = yield from self.integration(name, self.stored["integrations"][name])
            return self.trace.spare.get(name) if value is None else value
        return None
