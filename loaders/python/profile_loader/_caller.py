"""First: who is asking. The arguments of `resolve`, checked, and joined with a parent run's."""

from __future__ import annotations

from time import time

from ._errors import DataError, ProfileUnavailable
from ._names import UUID_LENGTH, identity
from ._time import to_datetime, to_seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from datetime import date
    from typing import Any
    from uuid import UUID

    from ._bundle import Bundle

    Id = str | int | UUID


class Caller:
    """Made by `identify`."""

    __slots__ = (
        "company",
        "context",
        "data",
        "now",
        "own_names",
        "parent",
        "parents_arms",
        "prefer",
        "unit",
        "user",
    )
    user: str | None
    company: str | None
    unit: str | None
    context: dict[str, Any] | None
    now: float
    data: Mapping[str, Any] | None
    prefer: str
    # The parent run's id.
    parent: str | None
    # Set only with a parent: the names in `data` that are not from it, and its variant of each experiment.
    own_names: list[str]
    parents_arms: dict[str, str]

    @property
    def default_unit(self) -> str | None:
        """What experiments split by."""
        return self.unit or self.user or self.company

    def inherit(
        self, bundle: Bundle, parent: Caller, record: dict[str, Any], data: dict[str, Any], has_own_time: bool
    ) -> None:
        """A sub-agent acts for its parent's caller, and takes the parent run's data below its own."""
        company = None if parent.company is None else _served_company(bundle, identity(parent.company))
        self.user = _same("user", self.user, parent.user)
        self.company = _same("company", self.company, company)
        self.context = {**(parent.context or {}), **(self.context or {})}
        self.unit = self.unit or parent.unit
        self.now = self.now if has_own_time else parent.now
        self.parent, self.parents_arms = record["run"], record["experiments"]
        self.own_names = list(dict(self.data or ()))
        inherited = {name: value for name, value in data.items() if bundle.takes_from_parent(name)}
        self.data = inherited | dict(self.data or ())

    def variables(self, env: str | None) -> dict[str, Any]:
        """What conditions, expressions and functions see of the caller."""
        return {
            "context": self.context or {},
            "user": self.user,
            "company": self.company,
            "env": env,
            "now": to_datetime(self.now),
        }


def identify(
    bundle: Bundle,
    user: Id | None,
    company: Id | None,
    now: date | str | None,
    unit: Id | None = None,
    context: Mapping[str, Any] | None = None,
    data: Mapping[str, Any] | None = None,
    prefer: str = "data",
) -> Caller:
    """Caller's constructor. Python calls an `__init__` more slowly, and a plain `resolve` would feel it."""
    if data is not None or context is not None or prefer != "data":
        _check_arguments(data, context, prefer)
    caller = Caller()
    caller.user = None if user is None else as_id(user, "user")
    caller.company = None if company is None else _served_company(bundle, as_id(company, "company"))
    caller.unit = None if unit is None else as_id(unit, "unit")
    caller.context = None if context is None else dict(context)
    caller.now = time() if now is None else _instant(now)
    caller.data = data
    caller.prefer = prefer
    caller.parent = None
    return caller


def as_id(value: object, what: str) -> str:
    if type(value) is str and len(value) != UUID_LENGTH:
        return value
    if isinstance(value, str):
        return identity(str.__str__(value))
    from uuid import UUID

    if isinstance(value, int | UUID) and not isinstance(value, bool):
        return str(value)
    raise DataError(f"{what} must be a string, an integer or a UUID, not {type(value).__name__}")


def _instant(now: date | str) -> float:
    try:
        return to_seconds(now)
    except (ValueError, AttributeError, OverflowError):
        raise DataError(
            "now must be a datetime, a date, or one in ISO 8601 such as 2027-01-31T09:00Z"
        ) from None


def _check_arguments(data: object, context: object, prefer: str) -> None:
    for what, value in (("data", data), ("context", context)):
        if value is not None and not hasattr(value, "keys"):
            raise DataError(f"{what} must be a mapping, not {type(value).__name__}")
    if prefer not in ("data", "profile"):
        raise DataError('prefer must be "data" or "profile"')


def _served_company(bundle: Bundle, company: str) -> str:
    """The company's folder name, or its id as given when the bundle does not know it."""
    known = bundle.companies.get(company)
    if known is None:
        if bundle.only_listed_companies:
            raise ProfileUnavailable(f"the company {company!r} is not listed")
        return company
    if known in bundle.inactive_companies:
        raise ProfileUnavailable(f"the company {company!r} is switched off")
    return known


def _same(what: str, own: str | None, parents: str | None) -> str | None:
    if None not in (own, parents) and own != parents:
        raise DataError(f"a sub-agent's run cannot have another {what} than its parent's")
    return own if parents is None else parents
