"""What each commit changed in one profile, from its slices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from profile_compiler.compile.model import Resolved
from profile_compiler.diff import (
    BaseError,
    Callers,
    Change,
    Finding,
    Findings,
    Match,
    Sides,
    Value,
    base_errors,
    company_findings,
    compare_callers,
    compare_profiles,
    default_mark,
    policy_findings,
    settings_paths,
)
from profile_compiler.history.authors import Authors
from profile_compiler.history.commits import Commit, Commits
from profile_compiler.history.slices import Slice
from profile_compiler.history.states import State
from profile_compiler.project.locate import Locator
from profile_compiler.project.project import Project
from profile_compiler.redaction import Redaction
from profile_compiler.sources.tree import EditedTree

# A profile's values do not depend on .sops.yaml, so it is not read.
_ABOUT_KEYS = "recipient-drift"


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    commit: str
    author: str
    date: str
    subject: str
    # What the two were called then.
    agent: str
    slug: str
    # None when the profile is not in the bundle, or the commit does not compile.
    version: str | None
    changes: tuple[Change, ...]
    # When there are some, the commit is passed over: its changes show in the next one that compiles.
    errors: tuple[BaseError, ...] = ()
    # What its author changed, even if it does not compile; not what a merge brought or a mend let through.
    made: tuple[Change, ...] = ()
    is_merge: bool = False


class Uncommitted(NamedTuple):
    """How the working tree differs from the last commit that compiles. With errors, that is not known."""

    changes: tuple[Change, ...]
    has_errors: bool


def project_of(files: Slice) -> Project:
    project = Project(EditedTree(files, dict([files.settings] if files.settings else [])))
    if project.common.company_defaults and files.agent in project.layout.agents:
        project = project.only(files.agent, files.slugs)  # Such a file may be only a parent here.
    project.locator = Locator(files, Redaction(()))  # For the lines of the settings as they were written.
    return project


class EntryReader:
    """Compiles a commit only when its slice differs from those of all its parents."""

    def __init__(
        self,
        commits: Commits,
        slices: dict[str, Slice | None],
        env: str | None,
        redaction: Redaction,
    ) -> None:
        self._commits, self._slices, self._env = commits.by_id, slices, env
        # The secrets grow on the way back in time: what is marked today was a secret before it was marked.
        self._redaction = redaction
        self._state = lru_cache(maxsize=64)(self._compile)
        self._authors = Authors(self._commits, self._state_at, self._changes)

    def _state_at(self, commit: str) -> State | None:
        files = self._slices[commit]
        return self._state(files) if files else None

    def uncommitted(self, files: Slice | None) -> Uncommitted | None:
        old, new = self._last_good(next(iter(self._commits), None)), self._state(files) if files else None
        if new and new.errors:
            return Uncommitted((), has_errors=True)
        changes = self._changes(old, new)
        is_same = not changes and (old and old.version) == (new and new.version)
        return None if is_same else Uncommitted(changes, has_errors=False)

    def _compile(self, files: Slice) -> State:
        project = project_of(files)
        agent = project.resolved(files.agent, only_company=files.company or "")
        self._redaction = self._redaction.with_earlier(agent.schema)
        errors = base_errors(
            project, (p for p in (*project.reader.problems, *agent.problems) if p.code != _ABOUT_KEYS)
        )
        env = self._env if self._env in project.environments else None
        if self._env is None:
            env = project.environments[0]
        return State(files, project, agent, agent.profiles.get(env, {}).get(files.slug), errors)

    def _last_good(self, commit: str | None) -> State | None:
        while commit is not None and (files := self._slices[commit]) is not None:
            if not (state := self._state(files)).errors:
                return state
            commit = next(iter(self._commits[commit].parents), None)
        return None

    def entries(self) -> Iterator[HistoryEntry]:
        for commit in self._commits.values():
            earlier = [self._slices[parent] for parent in commit.parents] or [None]
            if self._slices[commit.id] not in earlier and (entry := self._entry(commit)):
                yield entry

    def _entry(self, commit: Commit) -> HistoryEntry | None:
        facts = commit.id, commit.author, commit.date, commit.subject
        new, is_merge = self._state_at(commit.id), len(commit.parents) > 1
        if new and new.errors:
            made = self._authors.made_by(commit)
            return HistoryEntry(*facts, new.files.agent, new.files.slug, None, (), new.errors, made, is_merge)
        olds = [self._last_good(parent) for parent in commit.parents] or [None]
        version = new.version if new else None
        found = [self._changes(old, new) for old in olds]
        # As in `git log`, a merge counts only when it differs from each of its sides.
        if any(
            not changes and (old and old.version) == version for old, changes in zip(olds, found, strict=True)
        ):
            return None
        names = next((s.agent.name, s.profile.slug) for s in (new, *olds) if s and s.profile)
        self._authors.credit(commit, olds[0], new, found[0])
        return HistoryEntry(*facts, *names, version, found[0], (), self._authors.made_by(commit), is_merge)

    def _changes(self, old: State | None, new: State | None) -> tuple[Change, ...]:
        was, now = old.profile if old else None, new.profile if new else None
        if (either := new or old) is None or (was is None and now is None):
            return ()
        before, after = (old or either).project, (new or either).project
        nobody = either.project.no_agent(either.agent.name)
        sides = Sides(old.agent if old else nobody, new.agent if new else nobody, self._redaction)
        envs = was.env if was else None, now.env if now else None
        findings = Findings([envs[1]])
        matches = [_match(was, now)]
        pairs = compare_profiles(sides, matches, [envs], findings, is_alone=True)
        if now and either.company:
            callers = Callers(sides, matches, only=[either.company])
            compare_callers(
                sides, callers, [envs], pairs, findings, settings_paths(before, after), is_alone=True
            )
        if was and now:
            for finding in _about_its_place(sides, was, now, before, after, either.company):
                findings.add_everywhere(finding)
        return findings.changes(before, after)


def _about_its_place(
    sides: Sides, was: Resolved, now: Resolved, before: Project, after: Project, company: str | None
) -> Iterator[Finding]:
    """Its agent's name, whether it is a default, its company's entry, and the policies that bind it."""
    if sides.old.name != sides.new.name:
        names = Value.of(sides.old.name), Value.of(sides.new.name)
        yield Finding("profile", "changed", now.slug, "agent", *names)
    yield from default_mark(was.document, now.document)
    if company:
        # A company's own profile comes and goes with its entry.
        told = ("added", "removed") if now.document.company else ()
        yield from (each for each in company_findings(before, after, company) if each.action not in told)
    yield from policy_findings(before, after, sides.redaction, only=[company] if company else [])


def _match(was: Resolved | None, now: Resolved | None) -> Match:
    """A profile that becomes abstract leaves the bundle. One that always was still has a history."""
    old, new = was.document if was else None, now.document if now else None
    if old and new and old.is_abstract != new.is_abstract:
        return (None, new) if old.is_abstract else (old, None)
    return old, new
