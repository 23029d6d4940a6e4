"""Who gets a layer: its `for`, and the unit that its share is drawn by."""

from __future__ import annotations

from functools import partial

from .._caller import as_id
from .._errors import DataError
from .._names import identity
from .targets import CONTEXT, EVERYONE, NOBODY, Likeness, company_facts, comparable, read_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from .._assemble import Trace
    from .._bundle import Bundle
    from .._caller import Caller
    from .._contents import Contents
    from .layers import Layer
    from .targets import Target

    # Each layer that a company's callers can get, with what is left of its `for`.
    Plan = list[tuple[Layer, Target]]

_NO_LABELS: dict[str, str] = {}
# Callers can name any number of companies that the bundle does not know.
_MAX_STRANGERS = 10_000


def target_of(layer: dict[str, Any], contents: Contents) -> Target:
    return read_target(layer["for"], partial(_values_of, contents))


def _values_of(contents: Contents, test: dict[str, Any]) -> frozenset[Hashable]:
    if "long" not in test:
        return _as_set(test["in"])
    if test["long"] not in contents.value_sets:
        contents.value_sets[test["long"]] = _as_set(contents.long_value(test["long"]))
    return contents.value_sets[test["long"]]


def _as_set(values: list[Any]) -> frozenset[Hashable]:
    return frozenset(map(comparable, values)) - {None}


def context_value(value: object) -> Hashable:
    """As a `for` compares it. An enum's member stands for its value, and a UUID for its text."""
    if type(value) is not str and value is not None and comparable(value) is None:
        from enum import Enum
        from uuid import UUID

        value = value.value if isinstance(value, Enum) else str(value) if isinstance(value, UUID) else None
    return identity(str.__str__(value)) if isinstance(value, str) else comparable(value)


def run_fact(caller: Caller, fact: str) -> Hashable:
    """One of those that do not follow from the company."""
    if fact == "user":
        return caller.user
    return context_value(caller.context.get(fact.removeprefix(CONTEXT))) if caller.context else None


def unit_of(caller: Caller, unit: str) -> str | None:
    """The id that a layer with this `unit` draws by."""
    value = caller.company if unit == "company" else run_fact(caller, unit)
    try:
        return as_id(int(value) if isinstance(value, float) and value.is_integer() else value, unit)
    except DataError:
        return None


class Targeted:
    """A profile's layers, when some have a `for`. A run pays only for those that its company can get."""

    __slots__ = ("_by_company", "_by_likeness", "_layers", "_likeness")

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        self._likeness: Likeness | None = None
        self._by_company: dict[str | None, Plan] = {}
        self._by_likeness: dict[Hashable, Plan] = {}

    def lay(self, data: dict[str, Any], bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        plan = self._by_company.get(caller.company)
        for layer, rest in self._plan(bundle, caller.company) if plan is None else plan:
            if rest is EVERYONE or rest.given(partial(run_fact, caller)) is EVERYONE:
                data = layer.lay(data, bundle, caller, trace)
        return data

    def _plan(self, bundle: Bundle, company: str | None) -> Plan:
        labels = bundle.labels.get(company, _NO_LABELS)
        self._likeness = self._likeness or Likeness(layer.target for layer in self._layers if layer.target)
        key = self._likeness.key(company, labels)
        if key not in self._by_likeness:
            facts = company_facts(company, labels)
            rests = ((layer, (layer.target or EVERYONE).given(facts)) for layer in self._layers)
            self._by_likeness[key] = [(layer, rest) for layer, rest in rests if rest is not NOBODY]
        if company in bundle.company_ids or len(self._by_company) < _MAX_STRANGERS:
            self._by_company[company] = self._by_likeness[key]
        return self._by_likeness[key]
