"""A profiles repository at one moment: the door through which commands reach the compiler."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from time import time

from profile_compiler.compile.agent import CompiledAgent, compile_agent
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.checks.shared_files import check_common
from profile_compiler.compile.inputs import AgentSources, Common, Document
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.needs import check_needs
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import (
    Diagnostic,
    InvalidSources,
    Place,
    Problem,
    RequestError,
    did_you_mean,
    errors_in,
    listing,
)
from profile_compiler.project.case_files import check_case_files
from profile_compiler.project.dependencies import changed_companies
from profile_compiler.project.index import Index
from profile_compiler.project.locate import Locator
from profile_compiler.project.pack_lock import check_packs
from profile_compiler.project.prompts import check_prompts
from profile_compiler.project.reading import Reader
from profile_compiler.project.shares import Share, whole
from profile_compiler.project.subset import bears_on, is_anothers, part_of
from profile_compiler.redaction import Redaction
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.differences import differences
from profile_compiler.sources.layout import agent_of
from profile_compiler.sources.models import AgentFile
from profile_compiler.sources.tree import SETTINGS_FILES, EditedTree, Tree, WorkingTree
from profile_compiler.sources.typed import EVERYTHING
from profile_loader._shared import Bundle, fold, identity

# What would follow from losing each of the settings, and so is not worth a message of its own.
_FOLLOWS_FROM_SETTING = {
    "environments": {"unknown-environment", "missing-param", "missing-integration", "unknown-target"},
    "companies": {"unknown-company", "unknown-target"},
    "segments": {"unknown-target"},
    "external_integrations": {"unknown-integration", "missing-integration", "unmarked-secret"},
    "ignore": {"misplaced-file"},
}


class Project:
    """Everything is read when first needed, and then kept. With `company`, no other company's files are.

    For a past revision, `today` is the working tree: what is a secret there is hidden here too.
    """

    def __init__(self, tree: Tree, *, company: str | None = None, today: WorkingTree | None = None) -> None:
        self._open(Reader(tree, company), today)

    def _open(self, reader: Reader, today: WorkingTree | None) -> None:
        self.reader = reader
        self.tree, self.settings, self.layout = reader.tree, reader.settings, reader.layout
        self._today = today
        self._now = time()
        self._redactions: dict[str | None, Redaction] = {}
        self._agents: dict[str, CompiledAgent] = {}
        self._bundles: dict[tuple[str, str | None], Bundle] = {}
        self._indexes: dict[str, Index] = {}
        self._entries_since: dict[Companies, set[str] | None] = {}
        # In a subset: all the agent's profiles, and the shared files that were asked for.
        self._everyone: Mapping[str, Document] | None = None
        self._wanted_shared: Mapping[str, Document] = {}

    def _with(self, reader: Reader) -> "Project":
        twin = Project.__new__(Project)
        twin._open(reader, self._today)
        return twin

    def at(self, tree: Tree, changed: Collection[str] | None = None) -> "Project":
        """The project of another tree, such as another revision. Only what has `changed` is parsed again."""
        changed = differences(self.tree, tree) if changed is None else changed
        twin = self._with(Reader(tree, self.reader.only_company, self.reader, changed))
        if twin.reader.shares_common:
            twin._common_faults = self._common_faults
        if twin.reader.shares_common and twin.layout.companies.keys() == self.layout.companies.keys():
            touched = set(map(agent_of, changed))
            twin._indexes = {name: index for name, index in self._indexes.items() if name not in touched}
        return twin

    def after(self, edits: Mapping[str, bytes | None]) -> "Project":
        """As it would be once these files were written. None removes a file."""
        return self.at(EditedTree(self.tree, edits), edits.keys())

    def entries_since(self, earlier: "Project") -> set[str] | None:
        """The companies whose entries in the settings differ. None if more of the settings does."""
        if self.reader.lost_settings or earlier.reader.lost_settings:
            return None
        if (key := earlier.reader.companies) not in self._entries_since:
            self._entries_since[key] = changed_companies(earlier.settings, self.settings)
        return self._entries_since[key]

    def only_entries_since(self, earlier: "Project") -> set[str] | None:
        """Like `entries_since`. None too if any other file differs."""
        paths = self.reader.parsed.differences(earlier.reader.parsed)
        return self.entries_since(earlier) if paths and paths.issubset(SETTINGS_FILES) else None

    def index(self, agent: str) -> Index:
        if agent not in self._indexes:
            problems: list[Problem] = []
            self._indexes[agent] = Index(self.reader.agent(agent, problems), self.common, problems)
        return self._indexes[agent]

    def subset(self, agent: str, documents: Iterable[Document]) -> "Project":
        """As if there were only this agent, and it had only these profiles and their ancestors."""
        index, wanted = self.index(agent), list(documents)
        part = self.only(agent, {each.slug for each in index.with_ancestors(wanted)})
        part._everyone = self._everyone or index.documents
        part._wanted_shared = {each.slug: each for each in wanted if each.is_shared}
        return part

    def for_company(self, company: str | None) -> "Project":
        """Of a subset: its proofs and its bundles leave out the callers of any other company."""
        return self._with_common(replace(self.common, only_company=company or ""))

    def unchecked(self) -> "Project":
        """Of a subset: quicker, to show what is written, or what is known to be valid. Never to build."""
        return self._with_common(replace(self.common, checks_profiles=False))

    def trusting(self, documents: frozenset[Document]) -> "Project":
        """Of a subset: these ancestors are not proven again. Never to build."""
        return self._with_common(replace(self.common, trusted=documents)) if documents else self

    def _with_common(self, common: Common) -> "Project":
        reader = copy(self.reader)
        reader.common = common
        part = self._with(reader)
        part._everyone, part._wanted_shared = self._everyone, self._wanted_shared
        part.common_problems = self.common_problems
        return part

    @property
    def everyone(self) -> Mapping[str, Document]:
        """In a subset, the profiles that it was taken from. Otherwise none."""
        return self._everyone or {}

    def only(self, agent: str, slugs: Collection[str]) -> "Project":
        """A subset that reads no other profile. `slugs` must have all the ancestors, shared ones too."""
        reader = copy(self.reader)
        reader.layout = replace(self.layout, agents={agent: part_of(self.layout.agents[agent], slugs)})
        part = self._with(reader)
        problems = self.common_problems_of(agent)
        part.common_problems = [
            each for each in problems if bears_on(each.place.file, self.common, agent, slugs)
        ]
        return part

    @property
    def agent_names(self) -> list[str]:
        return sorted(self.layout.agents)

    @property
    def environments(self) -> list[str | None]:
        """[None] when none are declared."""
        return [*self.settings.environments] or [None]

    @property
    def common(self) -> Common:
        return self.reader.common

    @cached_property
    def common_problems(self) -> list[Problem]:
        """The faults outside agents' own folders."""
        return [*self._common_faults, *self.reader.problems]

    def common_problems_of(self, agent: str) -> list[Problem]:
        return [each for each in self.common_problems if not is_anothers(each, self.common, agent)]

    @cached_property
    def _common_faults(self) -> list[Problem]:
        return [*check_common(self.common), *check_packs(self.tree, self.layout)]

    @cached_property
    def locator(self) -> Locator:
        unknown_agents = {name for name, schema in self.common.schemas.items() if schema is None}
        return Locator(self.tree, self.redaction(), unknown_agents)

    @cached_property
    def _newest_schemas(self) -> Mapping[str, Schema | None]:
        return _schemas_today(self._today) if self._today else self.reader.schemas

    def redaction(self, agent: str | None = None) -> Redaction:
        """What may be shown of one agent's values, or of any agent's."""
        if agent not in self._redactions:
            newest, own = (_schemas_of(agent, known) for known in (self._newest_schemas, self.reader.schemas))
            self._redactions[agent] = Redaction(newest).with_earlier(*own)
        return self._redactions[agent]

    def compile(self, share: Share, on_file: Callable[[], None] | None = None) -> CompiledAgent:
        """Compiles afresh and keeps nothing, so that a build holds one share at a time."""
        problems: list[Problem] = []
        common, reader = self.common, self.reader.afresh(share.agent, share.folder)
        return self._checked(
            self._resolve(common, reader.agent(share.agent, problems, on_file), problems), share
        )

    def resolved(self, name: str, only_company: str | None = None) -> CompiledAgent:
        """Its prompts and test files are not read. An agent that does not exist has no profiles.

        With `only_company`, an integration need not have any other company's record.
        """
        if name not in self.layout.agents:
            return self.no_agent(name)
        index = self.index(name)
        common = self.common if only_company is None else replace(self.common, only_company=only_company)
        sources = replace(index.sources, documents={**index.documents, **self._wanted_shared})
        return self._resolve(common, sources, index.problems)

    def no_agent(self, name: str) -> CompiledAgent:
        return CompiledAgent(
            AgentSources(name, AgentFile.model_construct(), None, True, {}), self.common, None
        )

    def _resolve(self, common: Common, sources: AgentSources, problems: list[Problem]) -> CompiledAgent:
        agent = compile_agent(common, sources, self._now, self._everyone)
        agent.problems += problems
        agent.problems += check_needs(agent, Place(self.reader.settings_path or ""))
        return agent

    def _checked(self, agent: CompiledAgent, share: Share) -> CompiledAgent:
        agent.problems += check_prompts(self.tree, agent, with_trial=share.is_first)
        agent.problems += check_case_files(self.tree, share.folder, agent)
        return agent

    def agent(self, name: str) -> CompiledAgent:
        """It may have errors. Raises RequestError if there is no such agent."""
        name = self.agent_named(name)
        if name not in self._agents:
            self._agents[name] = self._checked(self.resolved(name), whole(name, self.layout.agents[name]))
        return self._agents[name]

    def valid_agent(self, name: str) -> CompiledAgent:
        """Raises InvalidSources if the agent, or anything that it could depend on, has errors."""
        agent = self.agent(name)
        problems = [*self.common_problems_of(agent.name), *agent.problems]
        if errors_in(problems):
            raise InvalidSources(errors_in(self.diagnose(problems)))
        return agent

    def diagnose(self, problems: Iterable[Problem]) -> list[Diagnostic]:
        lost = self.reader.lost_settings
        echoes = {
            code for key, codes in _FOLLOWS_FROM_SETTING.items() if lost & {key, EVERYTHING} for code in codes
        }
        kept = [problem for problem in problems if problem.code not in echoes]
        return self.locator.diagnose(kept, self.settings.environments) if kept else []

    def bundle(self, name: str, env: str | None) -> Bundle:
        """The agent's bundle as the loader holds it, made in memory."""
        if (name, env) not in self._bundles:
            self._bundles[name, env] = Bundle(json.loads(bundle_bytes(self.valid_agent(name), env)))
        return self._bundles[name, env]

    def agent_named(self, name: str) -> str:
        if name in self.layout.agents:
            return name
        if match := next((known for known in self.layout.agents if fold(known) == fold(name)), None):
            return match
        names = self.agent_names
        hint = did_you_mean(name, names) or (
            f"the agents are {listing(names)}" if names else "there are none yet"
        )
        raise RequestError(f"there is no agent `{name}`; {hint}")

    def pick_environment(self, env: str | None) -> str | None:
        """The one asked for; else the first that is declared, if any."""
        declared = self.settings.environments
        if env is not None and env not in declared:
            if self.reader.lost_settings:
                raise InvalidSources(self.diagnose(self.reader.problems))
            hint = f"the environments are {listing(declared)}" if declared else "none are declared"
            raise RequestError(f"there is no environment `{env}`; {hint}")
        return env or self.environments[0]


def _schemas_today(tree: WorkingTree) -> Mapping[str, Schema | None]:
    """While a schema is half edited, the committed one says what is secret."""
    from profile_compiler.sources.git import GitTree

    schemas = Reader(tree).schemas
    committed = Reader(GitTree(tree.root, "HEAD")).schemas if None in schemas.values() else {}
    return {name: schema or committed.get(name) for name, schema in schemas.items()}


def _schemas_of(agent: str | None, schemas: Mapping[str, Schema | None]) -> list[Schema | None]:
    """An agent that is gone may have become any other."""
    return [schemas[agent]] if agent is not None and agent in schemas else list(schemas.values())


def find_profile(profiles: Mapping[str, Resolved], request: str) -> Resolved:
    """By slug, else id, else name, whoever owns it: for people who can read the whole repository."""
    if request in profiles:
        return profiles[request]
    keys: list[Callable[[Resolved], bool]] = [
        lambda profile: fold(profile.slug) == fold(request),
        lambda profile: identity(profile.document.file.id or "") == identity(request.strip()),
        lambda profile: fold(profile.document.file.name or "") == fold(request),
    ]
    for matches in keys if request.strip() else ():
        found = list(filter(matches, profiles.values()))
        if len(found) > 1:
            raise RequestError(
                f"`{request}` could be {listing(sorted(p.slug for p in found))}; give the slug"
            )
        if found:
            return found[0]
    names = [*profiles, *(profile.document.file.name or "" for profile in profiles.values())]
    raise RequestError(
        f"there is no profile `{request}`; {did_you_mean(request, names) or 'see `list AGENT`'}"
    )
