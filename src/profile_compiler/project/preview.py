"""The caller that a command pretends to be: runs through the real loader, with no key and no application.

A caller is a dict of the keywords of `Profiles.resolve`. Never ask such a run for a secret's value.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.source_kinds import FunctionSource, IntegrationSource
from profile_compiler.diagnostics import RequestError
from profile_compiler.project.project import Project, find_profile
from profile_loader import ProfileError, ProfileNotFound, Profiles, ProfileUnavailable, Run
from profile_loader._shared import Bundle, Placeholder, Supplies, begin_run, canonical, finish_run, fold

Caller = dict[str, Any]
StandIns = Mapping[str, Any] | None
# What the application gives for single sources. They beat the stand-ins, which go by name alone.
Answers = Mapping[FunctionSource | IntegrationSource, Any]
_NO_ANSWERS: Answers = {}

ANYONE: Caller = dict.fromkeys(("user", "company", "context", "unit", "now"))


class _Functions(dict[str, Callable[..., Any]]):
    """Each returns its answer for these arguments, else its stand-in, else a placeholder."""

    def __init__(self, stand_ins: Mapping[str, Any], answers: Answers) -> None:
        self._stand_ins = stand_ins
        self._results = {
            (source.function, canonical(source.args)): result
            for source, result in answers.items()
            if isinstance(source, FunctionSource)
        }

    def __contains__(self, _name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Callable[..., Any]:
        value = self._stand_ins.get(name, Placeholder(f"<from the function {name}>"))
        return lambda _scope, /, **args: self._results.get((name, canonical(args)), value)


def _unknown_field(integration: str, field: str) -> Placeholder:
    return Placeholder(f"<from {integration}.{field}>")


def _supplies(
    functions: StandIns = None, integrations: StandIns = None, answers: Answers = _NO_ANSWERS
) -> Supplies:
    """What only the application can give is its stand-in, or else a placeholder."""
    records = {fold(name): fields for name, fields in (integrations or {}).items()}
    found = {each.lookup: value for each, value in answers.items() if isinstance(each, IntegrationSource)}

    def integration(_company: str, name: str, field: str) -> Any:
        if (fold(name), field) in found:
            return found[fold(name), field]
        return _unknown_field(name, field) if integrations is None else records.get(fold(name), {}).get(field)

    return Supplies(integration, _Functions(functions or {}, answers), None)


def preview_loader(
    project: Project,
    agent: str,
    env: str | None,
    functions: StandIns = None,
    integrations: StandIns = None,
    answers: Answers = _NO_ANSWERS,
) -> Profiles:
    return Profiles(project.bundle(agent, env), _supplies(functions, integrations, answers))


@contextmanager
def _as_request() -> Iterator[None]:
    try:
        yield
    except ProfileError as error:
        raise RequestError(f"{type(error).__name__}: {error}") from None


def preview(project: Project, agent: str, env: str | None, profile: str | None = None, **caller: Any) -> Run:
    """Raises RequestError where `Profiles.resolve` would fail."""
    with _as_request():
        return preview_loader(project, agent, env).resolve(profile, **caller)


def as_owner(document: Document, caller: Caller) -> tuple[str, Caller]:
    """How to ask for this profile. Its own user and company stand in for those that are not given."""
    owners = {"user": caller["user"] or document.user, "company": caller["company"] or document.company}
    return document.file.id or document.slug, caller | owners


def preview_choice(
    project: Project, agent: str, env: str | None, request: str | None, caller: Caller
) -> Run | None:
    """A run that stops once its profile, overlays and variants are chosen. None if the caller is refused."""
    with _as_request():
        try:
            return begin_run(project.bundle(agent, env), _supplies(), request, **caller)
        except (ProfileNotFound, ProfileUnavailable):
            return None


def preview_any(agent: CompiledAgent, env: str | None, request: str | None, caller: Caller) -> Run:
    """A run of any profile, whoever owns it, and even if it is switched off. It needs no company."""
    profile = _meant(agent.profiles[env], request, caller) if request is not None else None
    if profile:
        request, caller = as_owner(profile.document, caller)
    previews = Previews(agent, env, [profile] if profile else [], [caller["company"]])
    run = previews.begin(request, caller)
    if failure := previews.finish(run):
        raise failure
    return run


class Previews:
    """Runs from one bundle, for callers of `companies`.

    `profiles` are served as if they and their companies were switched on, and none were only a parent.
    """

    def __init__(
        self, agent: CompiledAgent, env: str | None, profiles: list[Resolved], companies: list[str | None]
    ) -> None:
        self._agent, self._profiles = agent, agent.profiles[env]
        served = self._profiles | {each.slug: _switched_on(each) for each in profiles}
        common = _with_companies(agent.common, companies, [each.document.company for each in profiles])
        content = bundle_bytes(replace(agent, common=common, profiles={env: served}), env)
        self._bundle = Bundle(json.loads(content))

    def begin(self, request: str | None, caller: Caller) -> Run:
        """Raises RequestError if the caller is refused."""
        with _as_request():
            run = begin_run(self._bundle, _supplies(), request, **caller)
        if run.profile and caller["company"] is None:
            run.data = _unknown_fields(self._agent, self._profiles[run.profile.slug], run.data)
        return run

    def finish(self, run: Run) -> RequestError | None:
        """After a failure, what is still to be worked out is a placeholder."""
        try:
            with _as_request():
                finish_run(run, _supplies())
        except RequestError as failure:
            names = self._profiles[run.profile.slug].sources if run.profile else ()
            lacking = (name for name in names if _is_lacking(self._agent, name, run.data))
            run.data = run.data | dict.fromkeys(lacking, Placeholder("<not worked out>"))
            return failure
        return None


def _with_companies(common: Common, callers: list[str | None], owners: list[str | None]) -> Common:
    """Only these are listed, since thousands would take longer than the runs. The owners are switched on."""
    if (listed := common.settings.companies) is None:
        return common
    names = (common.companies.name_of(each) for each in callers if each)
    kept = {name: listed[name] for name in names if name in listed}
    kept |= {name: listed[name].model_copy(update={"active": True}) for name in owners if name in listed}
    narrowed = copy(common)
    narrowed.settings = common.settings.model_copy(update={"companies": kept})
    return narrowed


def _meant(profiles: Mapping[str, Resolved], request: str, caller: Caller) -> Resolved | None:
    """None leaves it to the loader: a name that several companies use is clear for one caller."""
    try:
        profile = find_profile(profiles, request)
    except RequestError:
        if caller["user"] is None and caller["company"] is None:
            raise
        return None
    if profile.document.is_abstract:
        raise RequestError(
            f"`{profile.slug}` is only a parent, so no run gets it; name a profile that extends it"
        )
    return profile


def _switched_on(profile: Resolved) -> Resolved:
    file = profile.document.file.model_copy(update={"active": True, "expires": None, "abstract": False})
    document = replace(profile.document, file=file, is_shared=False)
    return replace(profile, node=replace(profile.node, document=document))


def _unknown_fields(agent: CompiledAgent, profile: Resolved, data: dict[str, Any]) -> dict[str, Any]:
    """Without a company there is no record to read."""
    return data | {
        name: _unknown_field(source.integration, source.field)
        for name, source in profile.sources.items()
        if isinstance(source, IntegrationSource) and _is_lacking(agent, name, data)
    }


def _is_lacking(agent: CompiledAgent, name: str, data: dict[str, Any]) -> bool:
    assert agent.schema is not None
    return not (name in data or agent.schema.secret(name))
