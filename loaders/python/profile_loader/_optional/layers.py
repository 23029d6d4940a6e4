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
    target = None

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._section = Section(stored, contents)

    def lay(self, data: dict[str, Any], _bundle: Bundle, _caller: Caller, trace: Trace) -> dict[str, Any]:
        return self._section.lay_over_variants(data, trace)


class _Aimed:
    """Its `target` is for `audiences.Targeted` to decide, before it is laid."""

    __slots__ = ("_expires", "_starts", "_unit", "target")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        self._starts = to_seconds(stored["starts"]) if "starts" in stored else -NEVER
        self._expires = to_seconds(stored["expires"]) if "expires" in stored else NEVER
        self._unit: str | None = stored.get("unit")
        self.target = _optional.audiences.target_of(stored, contents) if "for" in stored else None

    def _unit_of(self, caller: Caller) -> str | None:
        return _optional.audiences.unit_of(caller, self._unit) if self._unit else caller.default_unit


class Overlay(_Aimed):
    __slots__ = ("_name", "_section", "_share", "_when")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        super().__init__(stored, contents)
        self._name: str = stored["overlay"]
        self._share = float(stored.get("share", 100))
        self._when: str | None = stored.get("when")
        self._section = Section(stored, contents)

    def lay(self, data: dict[str, Any], bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        if not self._applies(bundle, caller):
            return data
        trace.overlays.append(self._name)
        return self._section.lay_over_variants(data, trace)

    def _applies(self, bundle: Bundle, caller: Caller) -> bool:
        if not self._starts <= caller.now <= self._expires:
            return False
        if self._share < 100 and not _optional.shares.is_in(self._name, self._share, self._unit_of(caller)):
            return False
        cel = bundle.evaluator
        return not (self._when and cel) or cel.holds(self._name, self._when, caller.variables(bundle.env))


class Experiment(_Aimed):
    __slots__ = ("_name", "_shares", "_variants", "_varied")

    def __init__(self, stored: dict[str, Any], contents: Contents) -> None:
        super().__init__(stored, contents)
        self._name: str = stored["experiment"]
        self._shares = {name: variant["share"] for name, variant in stored["variants"].items()}
        self._variants = {name: Section(variant, contents) for name, variant in stored["variants"].items()}
        self._varied = {path for section in self._variants.values() for path, _ in section.paths()}

    def lay(self, data: dict[str, Any], _bundle: Bundle, caller: Caller, trace: Trace) -> dict[str, Any]:
        unit = self._unit_of(caller)
        if not unit or not self._starts <= caller.now <= self._expires:
            return data
        variant = trace.experiments[self._name] = _optional.shares.assign(self._name, self._shares, unit)
        trace.varied[self._name], trace.units[self._name] = self._varied, unit
        return self._variants[variant].lay(data) if variant in self._variants else data
