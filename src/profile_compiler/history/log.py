"""The commits that changed one resolved profile, through its parents, schema and settings too."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import time

from profile_compiler.compile.company_defaults import slugs_served
from profile_compiler.diagnostics import RequestError
from profile_compiler.diff import (
    default_of,
    defaults_among,
)
from profile_compiler.history.commits import Commits
from profile_compiler.history.entries import EntryReader, HistoryEntry, Uncommitted, project_of
from profile_compiler.history.renames import Name, former_agents, slices_by_commit
from profile_compiler.history.slices import Slice, Slicer
from profile_compiler.project.project import Project, find_profile
from profile_compiler.redaction import Redaction
from profile_compiler.sources.git import GitTree
from profile_compiler.sources.git_calls import Git
from profile_compiler.sources.layout import INTEGRATIONS, PACKS, SHARED
from profile_compiler.sources.tree import PROMPTS, SETTINGS_FILES, Tree, WorkingTree

_ALWAYS_READ = (SHARED, PACKS, INTEGRATIONS)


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
        self._agents = [agent, *former_agents(self._commits, agent)]
        self._read_also(self._agents)

    def _read_also(self, folders: Collection[str]) -> None:
        if not self._folders.issuperset(folders):
            self._folders.update(folders)
            self._commits = Commits(self._git, self.tip, _paths_of(self._folders))
        self._slicers = {name: Slicer(self._commits, name, self._company) for name in self._agents}

    def _slices(self, slug: str) -> dict[str, Slice | None]:
        """`files` may name one in another agent's folder, which is known only once the profile is read."""
        slug = self._as_served(slug)
        slices = slices_by_commit(self._commits, self._slicers, Name(self.agent, slug))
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
        env = project_of(newest).pick_environment(env)
        entries = EntryReader(self._commits, slices, env, self._redaction).entries()
        return History(
            self.agent, newest.slug, env, tuple(islice(entries, limit)), self._is_shallow, self._company
        )

    def uncommitted(self, slug: str, env: str | None, tree: Tree) -> Uncommitted | None:
        """None if the working `tree` gives the profile what the tip does. Ask for its history first."""
        files = self._slicers[self.agent].slice(self._commits.in_working_tree(tree), slug)
        if files == self._slicers[self.agent].slice(self._commits.at_tip(), slug):
            return None
        return EntryReader(self._commits, self._slices(slug), env, self._redaction).uncommitted(files)


def _paths_of(folders: set[str]) -> list[str]:
    names = (name for name in sorted(folders) if name.isprintable() and "/" not in name and name.strip("."))
    return [
        *(f"profiles/{name}" for name in (*names, *_ALWAYS_READ)),
        "schemas",
        PROMPTS,
        *SETTINGS_FILES,
    ]
