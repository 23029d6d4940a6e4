"""Second: which profile the caller gets."""

from __future__ import annotations

from ._bundle import NO_PROFILE
from ._caller import as_id
from ._errors import ProfileNotFound, ProfileUnavailable
from ._names import fold, identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._bundle import Bundle, Entry, Scope
    from ._caller import Caller, Id


def select(bundle: Bundle, caller: Caller, request: Id | None, fallback: bool) -> tuple[Entry, str]:
    """The profile, and the run's `reason`."""
    is_anyone = caller.user is None and caller.company is None
    scopes = bundle.global_scopes if is_anyone else visible_scopes(bundle, caller.user, caller.company)
    if request is not None:
        request = request if type(request) is str else as_id(request, "the profile")
        entry = scopes[0].ids.get(request) or _find(scopes, request)  # An exact id is the quick case.
        if entry is not None and entry.active and caller.now <= entry.expires:
            return entry, "explicit"
        if not fallback:
            raise _refusal(request, entry)
    for scope in scopes:
        if scope.default is not None and caller.now <= scope.default.expires:
            return scope.default, scope.reason
    return NO_PROFILE, "none"


def visible_scopes(bundle: Bundle, user: str | None, company: str | None) -> list[Scope]:
    """The narrowest first. Nothing outside these scopes is ever looked at for this caller."""
    if company is not None and company in bundle.unopened:
        bundle.open_part(company)
    if user is None:
        own = None if company is None else bundle.scopes.get((company, None))
        return bundle.global_scopes if own is None else [own, *bundle.global_scopes]
    owners = ((None, user),) if company is None else ((company, user), (None, user), (company, None))
    return [bundle.scopes[owner] for owner in owners if owner in bundle.scopes] + bundle.global_scopes


def _find(scopes: list[Scope], request: str) -> Entry | None:
    key = identity(request.strip())
    for scope in scopes:
        if key in scope.ids:
            return scope.ids[key]
    key = fold(request)
    for scope in scopes:
        # A slug that is also its profile's name gives way to a narrower profile of that name.
        if key in scope.slugs and scope.names.get(key) is not scope.slugs[key]:
            return scope.slugs[key]
    for scope in scopes:
        if key in scope.names:
            return scope.names[key]
    return None


def _refusal(request: str, entry: Entry | None) -> Exception:
    if entry is None:
        return ProfileNotFound(f"there is no profile {request!r} for this caller")
    state = f"expired at {entry.stored['expires']}" if entry.active else "is switched off"
    return ProfileUnavailable(f"the profile {request!r} {state}")
