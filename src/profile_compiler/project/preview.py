"""Runs through the real loader, with no key and no application."""

from collections.abc import Callable, Mapping
from typing import Any

from profile_compiler.diagnostics import RequestError
from profile_compiler.project.project import Project
from profile_loader import ProfileError, ProfileNotFound, Profiles, ProfileUnavailable, Run
from profile_loader._shared import Placeholder, Supplies, fold


class _Functions(dict[str, Callable[..., Any]]):
    """Each returns its stand-in, or else a placeholder."""

    def __init__(self, stand_ins: Mapping[str, Any]) -> None:
        self._stand_ins = stand_ins

    def __contains__(self, _name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Callable[..., Any]:
        value = self._stand_ins.get(name, Placeholder(f"<from the function {name}>"))
        return lambda _scope, /, **_args: value


def unknown_field(integration: str, field: str) -> Placeholder:
    return Placeholder(f"<from {integration}.{field}>")


def preview_loader(
    project: Project,
    agent: str,
    env: str | None,
    functions: Mapping[str, Any] | None = None,
    integrations: Mapping[str, Mapping[str, Any]] | None = None,
) -> Profiles:
    """What only the application can give is its stand-in or a Placeholder. Never ask a run for a secret."""
    records = {fold(name): fields for name, fields in (integrations or {}).items()}

    def integration(_company: str, name: str, field: str) -> Any:
        return unknown_field(name, field) if integrations is None else records.get(fold(name), {}).get(field)

    return Profiles(project.bundle(agent, env), Supplies(integration, _Functions(functions or {}), None))


def as_request_error(error: ProfileError) -> RequestError:
    return RequestError(f"{type(error).__name__}: {error}")


def preview(project: Project, agent: str, env: str | None, profile: str | None = None, **caller: Any) -> Run:
    """Takes the arguments of `Profiles.resolve`, and raises RequestError where that would fail."""
    try:
        return preview_loader(project, agent, env).resolve(profile, **caller)
    except ProfileError as error:
        raise as_request_error(error) from None


def preview_choice(
    project: Project,
    agent: str,
    env: str | None,
    profile: str | None,
    *,
    user: str | None,
    company: str | None,
    context: Mapping[str, Any] | None,
    now: str | None,
    unit: str | None,
) -> Run | None:
    """A run that stops once its profile, overlays and variants are chosen. None if the caller is refused."""
    loader = preview_loader(project, agent, env)
    try:
        return loader._start(profile, user, company, None, context, "data", False, now, unit, None)
    except (ProfileNotFound, ProfileUnavailable):
        return None
    except ProfileError as error:
        raise as_request_error(error) from None
