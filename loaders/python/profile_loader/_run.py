"""Last: what one run of an agent gets."""

from __future__ import annotations

import os

from . import _optional
from ._assemble import NO_TRACE
from ._bundle import NO_PROFILE, NO_TEMPLATES, Profile
from ._caller import Caller
from ._errors import DataError, SecretError
from ._time import to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any
    from typing import Generic as Generic

    from typing_extensions import TypeVar  # Checkers bring it along. Before 3.13, only it has defaults.

    from ._assemble import Trace
    from ._bundle import Bundle, Entry, Templates
    from ._optional.secrets import Secrets
    from ._supplies import Supplies

    Data = TypeVar("Data", bound=Mapping[str, Any], default=dict[str, Any], covariant=True)
else:
    Data = dict

    class Generic:
        """Lets `Run[SupportData]` be written at run time, without the cost of importing `typing`."""

        __slots__ = ()
        __class_getitem__ = classmethod(type(list[int]))


# All that a pickle keeps of the caller. Its data is left out, because that can hold secrets.
_PICKLED = ("user", "company", "unit", "now", "context")


class Run(Generic[Data]):
    """Made by `Profiles.resolve`. Neither `data`, `record`, its repr nor its pickle holds a secret."""

    __slots__ = ("_bundle", "_caller", "_entry", "_facts", "_supplies", "_trace", "data", "reason")

    def __init__(
        self,
        bundle: Bundle,
        caller: Caller,
        entry: Entry,
        reason: str,
        data: Any,
        trace: Trace,
        supplies: Supplies | None,
    ) -> None:
        self._bundle = bundle
        self._caller = caller
        self._entry = entry
        self.reason = reason
        self.data: Data = data
        self._trace = trace
        self._supplies = supplies
        # The id and profile are made on first use, so that a plain run pays nothing for them.
        self._facts: dict[str, Any] = {}

    @property
    def id(self) -> str:
        run_id: str = self._facts.get("id") or self._facts.setdefault("id", os.urandom(16).hex())
        return run_id

    @property
    def profile(self) -> Profile | None:
        if self._entry is not NO_PROFILE and "profile" not in self._facts:
            self._facts["profile"] = Profile(self._entry.stored)
        return self._facts.get("profile")

    @property
    def record(self) -> dict[str, Any]:
        """The run for an audit trail. It holds no parameter value."""
        record: dict[str, Any] = self._facts.get("record") or {
            "event": "run",
            "run": self.id,
            "parent": self._caller.parent,
            "time": to_text(self._caller.now),
            "agent": self._bundle.agent,
            "env": self._bundle.env,
            "bundle": self._bundle.digest,
            "user": self._caller.user,
            "company": self._caller.company,
            "reason": self.reason,
            "profile": self._entry.stored.get("slug"),
            "version": self._entry.stored.get("version"),
            "overlays": list(self._trace.overlays),
            "experiments": dict(self._trace.experiments),
            "units": {name: self._trace.units[name] for name in self._trace.experiments},
            "overridden": sorted(self._trace.overridden),
            **self._bundle.release,
        }
        return record

    def render(self, name: str, /, **variables: Any) -> Any:
        """A template, filled in with the data and these variables. A map or list keeps its shape."""
        return _optional.templates.filling.render(self._templates(), name, self._values, variables)

    @property
    def _values(self) -> Any:
        """`data`, which is a dict whatever type the application gives it."""
        return self.data

    def _templates(self) -> Templates:
        return self._bundle.templates if self._bundle else self._facts.get("templates", NO_TEMPLATES)

    def secret(self, name: str) -> Any:
        """The secret's value, of its declared type. The first use of each secrets file runs sops."""
        return _optional.calls.drive(self._secrets().required(name, self._values))

    async def asecret(self, name: str) -> Any:
        return await _optional.calls.adrive(self._secrets().required(name, self._values))

    def with_secrets(self) -> dict[str, Any]:
        """The data and every secret in one new dict. Do not hand it to anything that stores it."""
        return self._secrets().laid_on(self._values)

    def _secrets(self) -> Secrets:
        if self._supplies is None:
            raise SecretError("a run that was pickled has no secrets; resolve it again in this process")
        return _optional.secrets.Secrets(self._bundle, self._caller, self._entry, self._trace, self._supplies)

    def __repr__(self) -> str:
        slug = self.profile.slug if self.profile else None
        return f"Run(id={self.id!r}, profile={slug!r}, reason={self.reason!r})"

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        caller = {f"_{name}": getattr(self._caller, name) for name in _PICKLED}
        facts: dict[str, Any] = {"id": self.id, "profile": self.profile, "record": self.record}
        if self._templates().names:
            facts["templates"] = self._templates()
        return None, caller | {"data": self.data, "reason": self.reason, "_facts": facts}

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        kept, caller = state[1], Caller()
        for name in _PICKLED:
            setattr(caller, name, kept[f"_{name}"])
        no_bundle: Any = None  # What would be read of it is among the facts.
        Run.__init__(self, no_bundle, caller, NO_PROFILE, kept["reason"], kept["data"], NO_TRACE, None)
        self._facts = kept["_facts"]

    def __copy__(self) -> Run[Data]:
        twin: Run[Data] = Run(
            self._bundle, self._caller, self._entry, self.reason, self.data, self._trace, self._supplies
        )
        twin._facts = self._facts | {"id": self.id}
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Run[Data]:
        """Frameworks copy their context. Unlike a pickle, a copy can still reach its secrets."""
        from copy import deepcopy

        twin = self.__copy__()
        twin.data = deepcopy(self.data, memo)
        return twin


def hand_down(parent: Run[Any], bundle: Bundle, caller: Caller, has_own_time: bool) -> None:
    """Gives a sub-agent's caller what it takes from its parent run."""
    if not isinstance(parent, Run):
        raise DataError(f"parent must be a run, not {type(parent).__name__}")
    caller.inherit(bundle, parent._caller, parent.record, parent.data, has_own_time)
