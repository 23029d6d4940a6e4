"""The object that an application holds. Start at `resolve`: caller, select, assemble, run."""

from __future__ import annotations

import os
from time import monotonic

from . import _optional
from ._assemble import assemble
from ._bundle import Profile, read_bundle
from ._caller import Caller
from ._errors import DataError
from ._run import Run, hand_down
from ._select import select, visible_scopes
from ._supplies import Supplies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from datetime import date
    from typing import Any, Literal

    from ._bundle import Bundle
    from ._caller import Id
    from ._errors import BundleError
    from ._optional.reload import BundleFile
    from ._supplies import Functions, Integrations

    OnEvent = Callable[[dict[str, Any]], object]


def load(
    path: str | os.PathLike[str],
    *,
    env: str | None = None,
    reload_every: float | None = None,
    integrations: Integrations | None = None,
    functions: Functions | None = None,
    secrets: Mapping[str, Any] | None = None,
    on_event: OnEvent | None = None,
) -> Profiles:
    """Read a bundle. Raises BundleError if it is missing, damaged, too new, or not for `env`."""
    if reload_every is not None and not (isinstance(reload_every, int | float) and reload_every >= 0):
        raise DataError("reload_every must be a number of seconds, 0 or more")
    # Links are not resolved: Kubernetes updates a ConfigMap by swapping one.
    path = os.fspath(path) if os.path.isabs(path) else os.path.join(os.getcwd(), path)
    file = None if reload_every is None else _optional.reload.BundleFile(path, env, reload_every)
    bundle = file.bundle if file else read_bundle(path, env)
    return Profiles(bundle, Supplies(integrations, functions, secrets), on_event, file)


class Profiles:
    """Made by `load`. One object serves many threads."""

    __slots__ = ("_bundle", "_file", "_on_event", "_supplies")

    def __init__(
        self,
        bundle: Bundle,
        supplies: Supplies,
        on_event: OnEvent | None = None,
        file: BundleFile | None = None,
    ) -> None:
        self._bundle = bundle
        self._supplies = supplies
        self._on_event = on_event
        self._file = file

    @property
    def reload_error(self) -> BundleError | None:
        """Why the file now on disk is not the one being served, as of the last check."""
        return self._file.error if self._file else None

    def resolve(
        self,
        profile: Id | None = None,
        *,
        user: Id | None = None,
        company: Id | None = None,
        data: Mapping[str, Any] | None = None,
        context: Mapping[str, Any] | None = None,
        prefer: Literal["data", "profile"] = "data",
        fallback: bool = False,
        now: date | str | None = None,
        unit: Id | None = None,
        parent: Run | None = None,
    ) -> Run:
        """The profile asked for by id, slug or name; else the user's, company's or agent's default."""
        if self._file is not None:
            self._refresh()
        bundle = self._bundle  # Read once, so that no run mixes two versions.
        caller = Caller(bundle, user, company, now, unit, context, data, prefer)
        if parent is not None:
            hand_down(parent, bundle, caller, now is not None)
        entry, reason = select(bundle, caller, profile, fallback)
        values, trace = assemble(bundle, caller, entry)
        if entry.has_sources:
            sources = _optional.sources.Sources(bundle, caller, entry, trace, self._supplies)
            _optional.calls.drive(sources.fill(values))
        run = Run(bundle, caller, entry, reason, values, trace, self._supplies)
        if self._on_event is not None:
            _optional.calls.drive(_optional.log.send(self._on_event, run.record))
        return run

    async def aresolve(
        self,
        profile: Id | None = None,
        *,
        user: Id | None = None,
        company: Id | None = None,
        data: Mapping[str, Any] | None = None,
        context: Mapping[str, Any] | None = None,
        prefer: Literal["data", "profile"] = "data",
        fallback: bool = False,
        now: date | str | None = None,
        unit: Id | None = None,
        parent: Run | None = None,
    ) -> Run:
        """`resolve`, with async callables awaited, and blocking ones and files moved to threads."""
        if self._file is not None and monotonic() >= self._file.due:
            from asyncio import to_thread

            await to_thread(self._refresh)
        bundle = self._bundle
        caller = Caller(bundle, user, company, now, unit, context, data, prefer)
        if parent is not None:
            hand_down(parent, bundle, caller, now is not None)
        entry, reason = select(bundle, caller, profile, fallback)
        values, trace = assemble(bundle, caller, entry)
        if entry.has_sources:
            sources = _optional.sources.Sources(bundle, caller, entry, trace, self._supplies)
            await _optional.calls.adrive(sources.fill(values))
        run = Run(bundle, caller, entry, reason, values, trace, self._supplies)
        if self._on_event is not None:
            await _optional.calls.adrive(_optional.log.send(self._on_event, run.record))
        return run

    def available(
        self, *, user: Id | None = None, company: Id | None = None, now: date | str | None = None
    ) -> list[Profile]:
        """The profiles that this caller can ask for now: highest priority first, then by name."""
        self._refresh()
        bundle = self._bundle
        caller = Caller(bundle, user, company, now)
        scopes = visible_scopes(bundle, caller.user, caller.company)
        entries = (entry for scope in scopes for entry in scope.slugs.values())
        offered = [Profile(entry.stored) for entry in entries if entry.active and caller.now <= entry.expires]
        return sorted(offered, key=lambda profile: (-profile.priority, profile.name.casefold(), profile.slug))

    def report(self, run_id: str, /, **metrics: float) -> dict[str, Any]:
        """Send a run's outcome to `on_event`, and return the event. Any process can, at any time."""
        event = _optional.log.outcome(run_id, metrics)
        if self._on_event is not None:
            _optional.calls.drive(_optional.log.send(self._on_event, event))
        return event

    def _refresh(self) -> None:
        file = self._file
        if file is not None and monotonic() >= file.due and file.refresh():
            self._bundle = file.bundle
            self._supplies.vault.keep_only(file.bundle.secret_files.values())

    def __repr__(self) -> str:
        return f"Profiles(agent={self._bundle.agent!r}, env={self._bundle.env!r})"

    def __reduce__(self) -> str:
        raise TypeError("Profiles holds decrypted secrets and cannot be pickled; call load() in each process")
