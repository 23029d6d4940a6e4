"""Changes to the settings, which belong to no one agent."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel

from profile_compiler.compile.secret_signs import sign_of
from profile_compiler.compile.targeting.audience import structure, target_text
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding, action_between
from profile_compiler.diff.model import HIDDEN, Action, AgentDiff, Change, Value
from profile_compiler.project.project import Project
from profile_compiler.sources.models import Company
from profile_loader._shared import identity
from profile_loader._shared import targets as t


def settings_paths(before: Project, after: Project) -> tuple[str, str]:
    return before.reader.settings_path or "", after.reader.settings_path or ""


def _setting(project: Project, *path: str | int, is_old: bool = False) -> Cause:
    return Cause(Place(project.reader.settings_path or "", path, key=True), is_old)


def _plain(setting: object) -> object:
    return setting.model_dump(exclude_none=True) if isinstance(setting, BaseModel) else setting


def settings_findings(before: Project, after: Project) -> Iterator[Finding]:
    yield from _environment_findings(before, after)
    olds, news = before.settings.companies or {}, after.settings.companies or {}
    for name in (name for name in news | olds if olds.get(name) != news.get(name)):
        yield from company_findings(before, after, name)
    yield from _segment_findings(before, after)
    yield from _serving_findings(before, after)
    yield from _public_field_findings(before, after)


def _environment_findings(before: Project, after: Project) -> Iterator[Finding]:
    olds, news = before.settings.environments, after.settings.environments
    for index, name in enumerate(news):
        if name not in olds:
            yield Finding("environment", "added", name, cause=_setting(after, "environments", index))
    for index, name in enumerate(olds):
        if name not in news:
            cause = _setting(before, "environments", index, is_old=True)
            yield Finding("environment", "removed", name, cause=cause, is_risky=True)


def _serving_findings(before: Project, after: Project) -> Iterator[Finding]:
    for key in ("only_listed_companies", "key_order", "loaders"):
        was, now = (Value.of(_plain(getattr(side.settings, key))) for side in (before, after))
        if was != now:
            is_gone = key not in after.settings.model_fields_set
            cause = _setting(before if is_gone else after, key, is_old=is_gone)
            yield Finding("setting", "changed", key, "", was, now, cause, key == "only_listed_companies")


def _public_field_findings(before: Project, after: Project) -> Iterator[Finding]:
    olds = before.settings.external_integrations
    for name, integration in after.settings.external_integrations.items():
        if (was := olds.get(name)) and set(was.public) != set(integration.public):
            is_looser = not set(integration.public) <= set(was.public)
            fields = Value.of(was.public), Value.of(integration.public)
            cause = _setting(after, "external_integrations", name, "public")
            subject = f"external_integrations.{name}.public"
            yield Finding("setting", "changed", subject, "", *fields, cause, is_looser)


def company_findings(before: Project, after: Project, name: str) -> Iterator[Finding]:
    old, new = ((project.settings.companies or {}).get(name) for project in (before, after))

    def cause(key: str) -> Cause:
        if new is not None and (old is None or key in new.model_fields_set):
            return _setting(after, "companies", name, key)
        return _setting(before, "companies", name, key, is_old=True)

    if old is None or new is None:
        is_refused = (old is not None and after.settings.only_listed_companies) or (old and not old.active)
        if old is not new:
            yield Finding(
                "company", action_between(old, new), name, cause=cause(""), is_risky=bool(is_refused)
            )
    if new is not None and (old is None or old.active) != new.active:
        action: Action = "switched-on" if new.active else "switched-off"
        yield Finding("company", action, name, cause=cause("active"), is_risky=True)
    if old is not None and new is not None and identity(old.id or "") != identity(new.id or ""):
        yield Finding("company", "changed", name, "id", _id(old), _id(new), cause("id"), True)
    if old is not None and new is not None:
        yield from _label_findings(before, after, name, old, new)


def _id(company: Company) -> Value | None:
    return Value.of(company.id) if company.id else None


def _label_findings(
    before: Project, after: Project, name: str, old: Company, new: Company
) -> Iterator[Finding]:
    for key in new.labels | old.labels:
        if old.labels.get(key) != new.labels.get(key):
            was, now = _label(old, key), _label(new, key)
            cause = _setting(after if now else before, "companies", name, "labels", key, is_old=not now)
            yield Finding("company", "changed", name, f"labels.{key}", was, now, cause)


def _label(company: Company, key: str) -> Value | None:
    if key not in company.labels:
        return None
    return HIDDEN if sign_of(company.labels[key], key) else Value.of(company.labels[key])


def _segment_findings(before: Project, after: Project) -> Iterator[Finding]:
    """Also one that changes through another that it names."""
    olds, news = before.common.segments.targets, after.common.segments.targets
    for name in news | olds:
        was, now = (
            Value.of(target_text(side[name]), "expression") if name in side else None for side in (olds, news)
        )
        if was != now or structure(olds[name]) != structure(news[name]):
            cause = _setting(after if now else before, "segments", name, is_old=not now)
            members = _members(before, olds.get(name, t.NOBODY)), _members(after, news.get(name, t.NOBODY))
            others = tuple(sorted(members[0].keys() | members[1].keys()))
            moved = tuple(each for each in others if members[0].get(each) != members[1].get(each))
            yield Finding("segment", action_between(was, now), name, "", was, now, cause, others=moved)


def _members(project: Project, target: t.Target) -> dict[str, Hashable]:
    """The companies that a caller in it can be of, each with what else must hold."""
    companies = project.common.companies
    rests = {name: target.given(companies.facts_of(name)) for name in companies.names}
    return {name: structure(rest) for name, rest in rests.items() if rest is not t.NOBODY}


def with_companies(changes: Sequence[Change], agents: Sequence[AgentDiff]) -> tuple[Change, ...]:
    """A company's entry, or a segment, reaches one if some agent serves it otherwise, or it is refused."""
    reached = {name for agent in agents for name in agent.companies}

    def companies(change: Change) -> tuple[str, ...]:
        if change.kind == "company" and (change.is_risky or change.subject in reached):
            return (change.subject,)
        return tuple(name for name in change.others if name in reached) if change.kind == "segment" else ()

    return tuple(replace(change, companies=companies(change)) for change in changes)
