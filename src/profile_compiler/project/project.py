"""A profiles repository at one moment: the door through which commands reach the compiler."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from time import time

from profile_compiler.compile.agent import CompiledAgent, compile_agent
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.checks.shared_files import check_common
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import (
    Diagnostic,
    InvalidSources,
    Problem,
    RequestError,
    did_you_mean,
    listing,
)
from profile_compiler.project.case_files import check_case_files
from profile_compiler.project.locate import Locator
from profile_compiler.project.pack_lock import check_packs
from profile_compiler.project.prompts import check_prompts
from profile_compiler.project.reading import Reader
from profile_compiler.redaction import Redaction
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.typed import EVERYTHING
from profile_loader._shared import Bundle, fold, identity

# What would follow from losing each of the settings, and so is not worth a message of its own.
_FOLLOWS_FROM_SETTING = {
    "environments": {"unknown-environment", "missing-param", "missing-integration"},
    "companies": {"unknown-company"},
    "external_integrations": {"unknown-integration", "missing-integration", "unmarked-secret"},
    "ignore": {"misplaced-file"},
}


class Project:
    """Everything is read when first needed, and then kept. With `company`, no other company's files are.

    For a past revision, `today` is the working tree: what is a secret there is hidden here too.
    """

    def __init__(self, tree: Tree, *, company: str | None = None, today: Tree | None = None) -> None:
        self.tree = tree
        self.reader = Reader(tree, company)
        self.settings = self.reader.settings
        self.layout = self.reader.layout
        self._today = today
        self._now = time()
        self._redactions: dict[str | None, Redaction] = {}
        self._agents: dict[str, CompiledAgent] = {}
        self._bundles: dict[tuple[str, str | None], Bundle] = {}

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
        return [*check_common(self.common), *self.reader.problems, *check_packs(self.tree, self.layout)]

    @cached_property
    def locator(self) -> Locator:
        unknown_agents = {name for name, schema in self.common.schemas.items() if schema is None}
        return Locator(self.tree, self.redaction(), unknown_agents)

    @cached_property
    def _newest_schemas(self) -> Mapping[str, Schema | None]:
        return (Reader(self._today) if self._today else self.reader).schemas

    def redaction(self, agent: str | None = None) -> Redaction:
        """What may be shown of one agent's values, or of any agent's."""
        if agent not in self._redactions:
            newest, own = (_schemas_of(agent, known) for known in (self._newest_schemas, self.reader.schemas))
            self._redactions[agent] = Redaction(newest).with_earlier(*own)
        return self._redactions[agent]

    def compile(self, name: str, on_file: Callable[[], None] | None = None) -> CompiledAgent:
        """Compiles afresh and keeps nothing, so that a build holds one agent at a time."""
        problems: list[Problem] = []
        agent = compile_agent(self.common, self.reader.agent(name, problems, on_file), self._now)
        agent.problems += problems
        agent.problems += check_prompts(self.tree, agent)
        agent.problems += check_case_files(self.tree, self.layout.agents[name], agent)
        return agent

    def agent(self, name: str) -> CompiledAgent:
        """It may have errors. Raises RequestError if there is no such agent."""
        name = self.agent_named(name)
        if name not in self._agents:
            self._agents[name] = self.compile(name)
        return self._agents[name]

    def valid_agent(self, name: str) -> CompiledAgent:
        """Raises InvalidSources if the agent, or anything that it could depend on, has errors."""
        agent = self.agent(name)
        others = {path for other, path in self.layout.schemas.items() if other != agent.name}
        folders = tuple(f"profiles/{other}/" for other in self.layout.agents if other != agent.name)
        problems = [
            problem
            for problem in (*self.common_problems, *agent.problems)
            if agent.schema is None
            or not (problem.place.file in others or problem.place.file.startswith(folders))
        ]
        if any(problem.severity == "error" for problem in problems):
            raise InvalidSources([found for found in self.diagnose(problems) if found.severity == "error"])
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
