"""Overlays and experiments: whether each applies to a caller, and what it then lays on the data."""

from __future__ import annotations

from .. import _optional
from .._bundle import NEVER
from .._time import to_seconds
from .._values import clone, merge
from .compact import read_step
from .steps import lay_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypeAlias

    from .._assemble import Path, Trace
    from .._bundle import Bundle
    from .._caller import Caller
    from .._contents import Contents

    Layer: TypeAlias = "Overlay | Experiment | Always"


def read(stored: dict[str, Any], contents: Contents) -> Layer:
    kind = Experiment if "experiment" in stored else Overlay if "overlay" in stored else Always
    return kind(stored, contents)


def _leaves(path: Path, value: Any) -> Iterator[tuple[Path, bool]]:
    """Where merging a value has an effect, and whether it replaces what was there."""
    if type(value) is dict and (value or not path):
        for key, item in value.items():
            yield from _leaves((*path, key), item)
    else:
        yield path, type(value) is not dict


class Section:
    """What an overlay or a variant does to the data."""

    __slots__ = ("_params", "_steps")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._steps = [read_step(step, contents) for step in stored.get("steps", ())]
        self._params = {} if self._steps else contents.unpack(stored)

    def lay(self, data: dict[str, Any]) -> dict[str, Any]:
        for step in self._steps:
            data = lay_step(data, step | {"value": clone(step["value"])})
        return data if self._steps else merge(data, clone(self._params))

    def lay_over_variants(self, data: dict[str, Any], trace: Trace) -> dict[str, Any]:
        if trace.varied:
            trace.note_replaced({path for path, is_replaced in self.paths() if is_replaced})
        return self.lay(data)

    def paths(self) -> Iterator[tuple[Path, bool]]:
        """Each that it changes, and whether nothing of the earlier value is left there."""
        yield from _leaves((), self._params)
        for step in self._steps:
            if step["op"] == "merge":
                yield from _leaves(tuple(step["path"]), step["value"])
            else:
                yield tuple(step["path"]), step["op"] in ("set", "unset")


class Always:
    """What a profile itself says, where that must come after the layers before it."""

    __slots__ = ("_section",)

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._section = Section(stored, contents)

    def lay(self, data: dict[str, Any], _bundle: Bundle, _caller: Caller, trace: Trace) -> dict[str, Any]:
        return self._section.lay_over_variants(data, trace)


class Overlay:
    __slots__ = ("_expires", "_name", "_section", "_starts", "_when")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._name: str = stored["overlay"]
        self._starts = to_seconds(stored["starts"]) if "starts" in stored else -NEVER
        self._expires = to_seconds(stored["expires"]) if "expires" in stored else NEVER
        self._when: str | None = stored.get("when")
        self._section = Section(stored, contents)

    def lay(self, data: dict[str, Any], bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        if condition := self._unmet_condition(bundle, caller):
            trace.skipped[self._name] = condition
            return data
        trace.overlays.append(self._name)
        return self._section.lay_over_variants(data, trace)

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
    __slots__ = ("_name", "_shares", "_variants", "_varied")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._name: str = stored["experiment"]
        self._shares = {name: variant["share"] for name, variant in stored["variants"].items()}
        self._variants = {name: Section(variant, contents) for name, variant in stored["variants"].items()}
        self._varied = {path for section in self._variants.values() for path, _ in section.paths()}

    def lay(self, data: dict[str, Any], _bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        unit = caller.default_unit
        if not unit:
            return data
        variant = trace.experiments[self._name] = _optional.shares.assign(self._name, self._shares, unit)
        trace.varied[self._name] = self._varied
        return self._variants[variant].lay(data) if variant in self._variants else data
