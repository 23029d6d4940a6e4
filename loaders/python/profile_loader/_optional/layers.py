"""Overlays and experiments: whether each applies to a caller, and what it then lays on the data."""

from __future__ import annotations

from .. import _optional
from .._bundle import NEVER
from .._time import to_seconds
from .._values import clone, merge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from .._assemble import Trace
    from .._bundle import Bundle
    from .._caller import Caller

    Layer: TypeAlias = "Overlay | Experiment"


def read(stored: dict[str, Any], bundle: Bundle) -> Layer:
    return Experiment(stored, bundle) if "experiment" in stored else Overlay(stored, bundle)


class Section:
    """What an overlay or a variant does to the data."""

    __slots__ = ("_params",)

    def __init__(self, stored: dict[str, Any], bundle: Bundle) -> None:
        self._params = bundle.unpack(stored)

    def lay(self, data: dict[str, Any]) -> dict[str, Any]:
        return merge(data, clone(self._params))


class Overlay:
    __slots__ = ("_expires", "_name", "_section", "_starts", "_when")

    def __init__(self, stored: dict[str, Any], bundle: Bundle) -> None:
        self._name: str = stored["overlay"]
        self._starts = to_seconds(stored["starts"]) if "starts" in stored else -NEVER
        self._expires = to_seconds(stored["expires"]) if "expires" in stored else NEVER
        self._when: str | None = stored.get("when")
        self._section = Section(stored, bundle)

    def lay(self, data: dict[str, Any], bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        if condition := self._unmet_condition(bundle, caller):
            trace.skipped[self._name] = condition
            return data
        trace.overlays.append(self._name)
        return self._section.lay(data)

    def _unmet_condition(self, bundle: Bundle, caller: Caller) -> str | None:
        if caller.now < self._starts:
            return "starts"
        if caller.now > self._expires:
            return "expires"
        cel = bundle.evaluator
        if self._when and cel and not cel.holds(self._name, self._when, caller.variables(bundle.env)):
            return "when"
        return None


class Experiment:
    __slots__ = ("_name", "_shares", "_variants")

    def __init__(self, stored: dict[str, Any], bundle: Bundle) -> None:
        self._name: str = stored["experiment"]
        self._shares = {name: variant["share"] for name, variant in stored["variants"].items()}
        self._variants = {name: Section(variant, bundle) for name, variant in stored["variants"].items()}

    def lay(self, data: dict[str, Any], _bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        unit = caller.default_unit
        if not unit:
            return data
        variant = trace.experiments[self._name] = _optional.shares.assign(self._name, self._shares, unit)
        return self._variants[variant].lay(data) if variant in self._variants else data
