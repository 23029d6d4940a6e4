"""Third: the run's data. The profile's values, then its overlays and variants, then the caller's data.

What is still lacking then is asked of its source, in `_optional/sources.py`.
"""

from __future__ import annotations

from . import _optional
from ._errors import DataError
from ._values import clone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from ._bundle import Bundle, Entry
    from ._caller import Caller

    Path = tuple[str, ...]


class Trace:
    """What assembling leaves besides the data."""

    __slots__ = ("experiments", "overlays", "overridden", "secrets", "spare", "units", "varied")

    def __init__(self) -> None:
        self.overlays: list[str] = []
        self.experiments: dict[str, str] = {}
        # By experiment: the id that it drew by.
        self.units: dict[str, str] = {}
        # By experiment: the paths that it varies, and that nothing has replaced yet.
        self.varied: dict[str, Collection[Path]] = {}
        self.overridden: list[str] = []
        # The caller's own secrets, and its values for optional integrations that give nothing.
        self.secrets: dict[str, Any] = {}
        self.spare: dict[str, Any] = {}

    def note_replaced(
        self, paths: set[Path], but_for: Collection[str] = (), kept: Collection[Path] = ()
    ) -> None:
        """A run takes no part in an experiment once all that it varies is replaced."""
        for name in self.varied.keys() - but_for:
            varied = self.varied[name]
            left = [path for path in varied if not _is_under(path, paths) or _meets(path, kept)]
            self.varied[name] = left
            if varied and not left:
                del self.experiments[name]


def _is_under(path: Path, paths: set[Path]) -> bool:
    return not paths.isdisjoint(path[: n + 1] for n in range(len(path)))


def _meets(path: Path, others: Collection[Path]) -> bool:
    return any(path[: len(other)] == other[: len(path)] for other in others)


NO_TRACE = Trace()  # Plain runs share it, so nothing writes to a trace after `assemble`.


def assemble(bundle: Bundle, caller: Caller, entry: Entry) -> tuple[dict[str, Any], Trace]:
    data = entry.params.copy()
    for name in entry.sort_containers() if entry.flat is None else entry.flat:
        data[name] = data[name].copy()
    for name in entry.deep:
        data[name] = clone(data[name])
    if not (entry.layers or caller.data):
        return data, NO_TRACE
    trace = Trace()
    for layer in entry.layers:
        data = layer.lay(data, bundle, caller, trace)
    if caller.data:
        _lay_callers_data(bundle, caller, entry, data, trace)
    return data, trace


def _lay_callers_data(
    bundle: Bundle, caller: Caller, entry: Entry, data: dict[str, Any], trace: Trace
) -> None:
    pending = _names_from_sources(entry.stored)
    given, kept = dict(caller.data or ()), []
    if bundle.nesting:
        admission = _optional.admission.Admission(bundle.nesting, caller, data, pending)
        given, kept = admission.values, admission.kept
    if trace.varied and caller.prefer == "data":
        _note_replaced_by(caller, given, kept, trace)
    for name, value in given.items():
        if name in data or name in pending:
            if caller.prefer == "profile":
                if name not in bundle.locked_names:
                    trace.spare[name] = value
                continue
            trace.overridden.append(name)
        if name in bundle.locked_names:
            raise DataError(f"{name!r} is locked by the schema, so a caller cannot set it")
        if name in bundle.secret_names or (bundle.nesting and bundle.nesting.find(name)):
            trace.secrets[name] = value
        else:
            data[name] = own_copy(name, value)


def _note_replaced_by(caller: Caller, names: Collection[str], kept: list[Path], trace: Trace) -> None:
    """A parent in the same arm of an experiment hands down that arm's values, so it replaces none."""
    shared: list[str] = []
    if caller.parent is not None:
        trace.note_replaced({(name,) for name in caller.own_names}, kept=kept)
        shared = [name for name, _ in caller.parents_arms.items() & trace.experiments.items()]
    trace.note_replaced({(name,) for name in names}, but_for=shared, kept=kept)


def _names_from_sources(stored: dict[str, Any]) -> set[str]:
    names = {*stored.get("secrets", ()), *stored.get("integrations", ())}
    for source in stored.get("computed", ()):
        names.add(source["name"])
    return names


def own_copy(name: str, value: Any) -> Any:
    try:
        return clone(value)
    except RecursionError:
        raise DataError(f"the data for {name!r} contains itself, or is nested too deeply") from None
