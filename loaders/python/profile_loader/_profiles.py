"""The object that an application holds. Start at `resolve`: caller, select, assemble, run."""

from __future__ import annotations

import os
from time import monotonic

from . import _optional
from ._assemble import assemble
from ._bundle import Profile, read_bundle
from ._caller import identify
from ._errors import DataError
from ._run import Data, Generic, Run, hand_down
from ._select import select, visible_scopes
from ._supplies import Supplies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from datetime import date
    from typing import Any, Literal

    from ._bundle import Bundle
    from ._caller import Id
    from ._errors import BundleError
    from ._optional.channel.envelope import Pem
    from ._optional.channel.follower import Follower
    from ._optional.reload import BundleFile
    from ._optional.status import Status
    from ._supplies import Functions, Integrations

    OnEvent = Callable[[dict[str, Any]], object]


def load(
    path: str | os.PathLike[str],
    *,
    agent: str | None = None,
    env: str | None = None,
    company: str | None = None,
    reload_every: float | None = None,
    trust: Pem | Iterable[Pem] | None = None,
    cache: str | os.PathLike[str] | None = None,
    headers: Mapping[str, str] | None = None,
    integrations: Integrations | None = None,
    functions: Functions | None = None,
    secrets: Mapping[str, Any] | None = None,
    on_event: OnEvent | None = None,
) -> Profiles[Data]:
    """Read a bundle or a channel. Raises BundleError if it is missing, damaged, too new, or another's."""
    if reload_every is not None and not (isinstance(reload_every, int | float) and reload_every >= 0):
        raise DataError("reload_every must be a number of seconds, 0 or more")
    supplies, path = Supplies(integrations, functions, secrets), os.fsdecode(path)
    source: BundleFile | Follower
    if _is_channel(path) or (trust, cache, headers) != (None, None, None):
        source = _optional.channel.Follower(path, (agent, env, company), trust, cache, headers)
    else:
        # Links are not resolved: Kubernetes updates a ConfigMap by swapping one.
        file = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        if reload_every is None:
            return Profiles(read_bundle(file, agent, env, company), supplies, on_event, file)
        source = _optional.reload.BundleFile(file, lambda: read_bundle(file, agent, env, company))
    profiles: Profiles[Data] = Profiles(source.bundle, supplies, on_event)
    profiles._follow(source, reload_every)
    return profiles


def _is_channel(path: str) -> bool:
    may_be_address = "?" in path or path.lower().startswith(("http:", "https:"))
    return "://" in path or os.path.isdir(path) or (may_be_address and not os.path.exists(path))


class Profiles(Generic[Data]):
    """Made by `load`. One object serves many threads."""

    __slots__ = ("__weakref__", "_bundle", "_on_event", "_path", "_source", "_supplies")

    def __init__(
        self,
        bundle: Bundle,
        supplies: Supplies,
        on_event: OnEvent | None = None,
        path: str | None = None,
    ) -> None:
        self._bundle = bundle
        self._supplies = supplies
        self._on_event = on_event
        # Of a plain file, which gets its source at the first `refresh`.
        self._path = path
        self._source: BundleFile | Follower | None = None

    @property
    def reload_error(self) -> BundleError | None:
        """The same as `status.error`."""
        return self._source.error if self._source else None

    @property
    def status(self) -> Status:
        """What is served, and how the last look for something newer went."""
        error = self.reload_error  # First, so that an error is never missing beside the old bundle.
        checked_at = self._source.checked_at if self._source else self._bundle.loaded_at
        return _optional.status.status_of(self._bundle, checked_at, error)

    def refresh(self) -> bool:
        """Look now, and tell whether anything changed. A failure goes to `status.error`."""
        if self._source is None and self._path is not None:
            bundle = self._bundle
            self._follow(_optional.reload.BundleFile(self._path, lambda: bundle, is_current=False), None)
        return self._source is not None and self._source.refresh()

    def check_secrets(self) -> None:
        """Decrypt every secrets file now. Raises SecretError, which names those that fail."""
        _optional.status.check_secrets(self._bundle, self._supplies.vault)

    def close(self) -> None:
        """Stop looking for changes. What is loaded keeps serving."""
        if self._source is not None:
            self._source.close()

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
        parent: Run[Any] | None = None,
    ) -> Run[Data]:
        """The profile asked for by id, slug or name; else the user's, company's or agent's default."""
        if self._source is not None:
            self._tick()
        bundle = self._bundle  # Read once, so that no run mixes two versions.
        caller = identify(bundle, user, company, now, unit, context, data, prefer)
        if parent is not None:
            hand_down(parent, bundle, caller, now is not None)
        entry, reason = select(bundle, caller, profile, fallback)
        values, trace = assemble(bundle, caller, entry)
        if entry.has_sources:
            sources = _optional.sources.Sources(bundle, caller, entry, trace, self._supplies)
            _optional.calls.drive(sources.fill(values))
        run: Run[Data] = Run(bundle, caller, entry, reason, values, trace, self._supplies)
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
        parent: Run[Any] | None = None,
    ) -> Run[Data]:
        """`resolve`, with async callables awaited, and blocking ones and files moved to threads."""
        if self._source is not None and monotonic() >= self._source.due:
            await self._source.atick()
        bundle = self._bundle
        caller = identify(bundle, user, company, now, unit, context, data, prefer)
        if parent is not None:
            hand_down(parent, bundle, caller, now is not None)
        entry, reason = select(bundle, caller, profile, fallback)
        values, trace = assemble(bundle, caller, entry)
        if entry.has_sources:
            sources = _optional.sources.Sources(bundle, caller, entry, trace, self._supplies)
            await _optional.calls.adrive(sources.fill(values))
        run: Run[Data] = Run(bundle, caller, entry, reason, values, trace, self._supplies)
        if self._on_event is not None:
            await _optional.calls.adrive(_optional.log.send(self._on_event, run.record))
        return run

    def available(
        self, *, user: Id | None = None, company: Id | None = None, now: date | str | None = None
    ) -> list[Profile]:
        """The profiles that this caller can ask for now: highest priority first, then by name."""
        self._tick()
        bundle = self._bundle
        caller = identify(bundle, user, company, now)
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

    def _tick(self) -> None:
        if self._source is not None and monotonic() >= self._source.due:
            self._source.tick()

    def _follow(self, source: BundleFile | Follower, interval: float | None) -> None:
        """The source holds this object weakly, so that polling ends with it."""
        from weakref import finalize, ref

        me = ref(self)
        source.start(lambda bundle: profiles._serve(bundle) if (profiles := me()) else None, interval)
        finalize(self, source.close)
        self._source = source

    def _serve(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._supplies.vault.keep_only(bundle.secret_files.values())

    def __repr__(self) -> str:
        return f"Profiles(agent={self._bundle.agent!r}, env={self._bundle.env!r})"

    def __reduce__(self) -> str:
        raise TypeError("Profiles holds decrypted secrets and cannot be pickled; call load() in each process")
