"""The commits that changed one resolved profile, through its parents, schema and settings too."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from time import time
from typing import NamedTuple

from profile_compiler.compile.company_defaults import slugs_served
from profile_compiler.compile.model import Resolved
from profile_compiler.diagnostics import RequestError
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
    default_of,
    defaults_among,
    policy_findings,
    settings_paths,
)
from profile_compiler.history.authors import Authors
from profile_compiler.history.commits import Commit, Commits, Step
from profile_compiler.history.slices import Slice, Slicer
from profile_compiler.history.states import State
from profile_compiler.project.locate import Locator
from profile_compiler.project.project import Project, find_profile
from profile_compiler.redaction import Redaction
from profile_compiler.sources.git import GitTree
from profile_compiler.sources.git_calls import Git
from profile_compiler.sources.layout import AGENT_SCHEMA, INTEGRATIONS, PACKS, SHARED
from profile_compiler.sources.tree import PROMPTS, SETTINGS_FILES, EditedTree, Tree, WorkingTree

# A profile's values do not depend on .sops.yaml, so it is not read.
_ABOUT_KEYS = "recipient-drift"
_ALWAYS_READ = (SHARED, PACKS, INTEGRATIONS)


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


@dataclass(frozen=True, slots=True)
class History:
    agent: str
    profile: str
    env: str | None
    # Newest first.
    entries: tuple[HistoryEntry, ...]
    is_shallow: bool
    # The one that was asked for.
    company: str | None = None


def history(
    root: Path,
    agent: str,
    profile: str | None,
    *,
    company: str | None = None,
    env: str | None = None,
    revision: str = "HEAD",
    limit: int | None = None,
) -> History:
    """With `company`, as its callers get the profile. Without `profile`, of the default."""
    if company is not None or profile is None:
        company, profile = _as_called(Project(GitTree(root, revision)), agent, company, profile)
    histories = Histories(root, agent, revision, company=company)
    if not histories.has(profile):
        try:
            name, profile = _by_any_name(root, histories.tip, agent, profile)
            histories = histories if name == agent else Histories(root, name, histories.tip, company=company)
        except RequestError as error:
            if not histories.ever_had(profile):
                raise RequestError(f"{error}\n`log` reads commits, not the working tree") from None
    return histories.of(profile, env, limit)


def _as_called(
    project: Project, agent: str, company: str | None, profile: str | None
) -> tuple[str | None, str]:
    name = None if company is None else project.common.companies.known_name(company)
    if profile is not None:
        return name, profile
    defaults = defaults_among(project.index(project.agent_named(agent)).defaults_for(name or ""), time())
    if default := default_of(defaults, (name, None)):
        return name, default.slug
    raise RequestError(f"`{agent}` has no default for this caller; name a profile")


def _by_any_name(root: Path, tip: str, agent: str, request: str) -> tuple[str, str]:
    """Unlike a slug, a name or an id calls for reading all of the agent's profiles."""
    project = Project(GitTree(root, tip))
    compiled = project.agent(agent)
    return compiled.name, find_profile(compiled.profiles.get(project.environments[0], {}), request).slug


class Histories:
    """Those of one agent's profiles. Without `redaction`, the working tree's holds."""

    def __init__(
        self,
        root: Path,
        agent: str,
        revision: str = "HEAD",
        redaction: Redaction | None = None,
        *,
        company: str | None = None,
    ) -> None:
        git = Git(root)
        self.agent, self._company = agent, company
        self.tip = git.commit(revision)
        self._is_shallow = git.is_shallow()
        self._redaction = redaction or Project(WorkingTree(root)).redaction(agent)
        self._git, self._folders = git, {agent}
        self._commits = Commits(git, self.tip, _paths_of(self._folders))
        self._agents = [agent, *_former_agents(self._commits, agent)]
        self._read_also(self._agents)

    def _read_also(self, folders: Collection[str]) -> None:
        if not self._folders.issuperset(folders):
            self._folders.update(folders)
            self._commits = Commits(self._git, self.tip, _paths_of(self._folders))
        self._slicers = {name: Slicer(self._commits, name, self._company) for name in self._agents}

    def _slices(self, slug: str) -> dict[str, Slice | None]:
        """`files` may name one in another agent's folder, which is known only once the profile is read."""
        slug = self._as_served(slug)
        slices = _slices(self._commits, self._slicers, _Name(self.agent, slug))
        named = {folder for slicer in self._slicers.values() for folder in slicer.named_folders}
        if not (unread := named - self._folders - set(_ALWAYS_READ)):
            return slices
        self._read_also(unread)
        return self._slices(slug)

    def has(self, slug: str) -> bool:
        return self._slicers[self.agent].find(self._commits.at_tip(), slug) is not None

    def _as_served(self, slug: str) -> str:
        """A company's default file has another slug in the agent."""
        found = (self._slicers[self.agent].find(self._commits.at_tip(), each) for each in slugs_served(slug))
        return next(
            (each.slug for each in found if each and each.copy_of and each.copy_of.slug == slug), slug
        )

    def ever_had(self, slug: str) -> bool:
        return self._commits.ever_had(f"profiles/{self.agent}/{slug}")

    def of(self, slug: str, env: str | None = None, limit: int | None = None) -> History:
        slices = self._slices(slug)
        newest = next(filter(None, map(slices.get, self._commits.by_id)), None)
        if newest is None:
            if slug.startswith(("_shared/", "_packs/")):
                raise RequestError(
                    f"`{slug}` is only a parent; name a profile that extends it, or use `git log`"
                )
            raise RequestError(f"no commit has a profile `{slug}` of `{self.agent}`")
        if self._company not in (None, newest.company):
            raise RequestError(f"`{newest.slug}` is not a profile that `{self._company}` can get")
        env = _project(newest).pick_environment(env)
        entries = _Reader(self._commits, slices, env, self._redaction).entries()
        return History(
            self.agent, newest.slug, env, tuple(islice(entries, limit)), self._is_shallow, self._company
        )

    def uncommitted(self, slug: str, env: str | None, tree: Tree) -> Uncommitted | None:
        """None if the working `tree` gives the profile what the tip does. Ask for its history first."""
        files = self._slicers[self.agent].slice(self._commits.in_working_tree(tree), slug)
        if files == self._slicers[self.agent].slice(self._commits.at_tip(), slug):
            return None
        return _Reader(self._commits, self._slices(slug), env, self._redaction).uncommitted(files)


def _paths_of(folders: set[str]) -> list[str]:
    names = (name for name in sorted(folders) if name.isprintable() and "/" not in name and name.strip("."))
    return [
        *(f"profiles/{name}" for name in (*names, *_ALWAYS_READ)),
        "schemas",
        PROMPTS,
        *SETTINGS_FILES,
    ]


def _former_agents(commits: Commits, agent: str) -> list[str]:
    """Those whose schema is gone. This one may have been any of them."""
    matches = filter(None, map(AGENT_SCHEMA.fullmatch, commits.removed()))
    return sorted({match[1] for match in matches} - {agent})


class _Name(NamedTuple):
    agent: str
    slug: str


def _earlier_name(slicers: Mapping[str, Slicer], name: _Name, step: Step) -> _Name:
    """What a profile that the parent commit lacks was called there."""
    slug = slicers[name.agent].earlier_slug(name.slug, step)
    came = slicers[name.agent].moves(slug, step)[1]
    if slug != name.slug or came is None:
        return name._replace(slug=slug)
    moves = {agent: slicer.moves(slug, step) for agent, slicer in slicers.items()}
    gone = {agent: old for agent, (old, new) in moves.items() if old and not new}
    agents = [agent for agent, old in gone.items() if old == came] or list(gone)
    return _Name(agents[0], slug) if len(agents) == 1 else name


def _slices(commits: Commits, slicers: Mapping[str, Slicer], name: _Name) -> dict[str, Slice | None]:
    names: dict[str | None, _Name] = {None: name}
    slices: dict[str, Slice | None] = {}
    for commit, child, step, listing in commits.walk():
        name = names[child]
        found = slicers[name.agent].slice(listing, name.slug)
        if found is None and (name := _earlier_name(slicers, name, step)) != names[child]:
            found = slicers[name.agent].slice(listing, name.slug)
        slices[commit], names[commit] = found, _Name(found.agent, found.slug) if found else name
    return slices


def _project(files: Slice) -> Project:
    project = Project(EditedTree(files, dict([files.settings] if files.settings else [])))
    if project.common.company_defaults and files.agent in project.layout.agents:
        project = project.only(files.agent, files.slugs)  # Such a file may be only a parent here.
    project.locator = Locator(files, Redaction(()))  # For the lines of the settings as they were written.
    return project


class _Reader:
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
        project = _project(files)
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
