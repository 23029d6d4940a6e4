"""The lines that give a value, each with all who are served it."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from time import time
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.origins import Origin, last_origin
from profile_compiler.compile.paths import ABSENT, ParamPath, spelt_in, value_at
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import KeyPath, RequestError
from profile_compiler.find.query import Query
from profile_compiler.find.runs import PossibleRun, possible_runs
from profile_compiler.project.known_companies import known_companies
from profile_compiler.project.project import Project
from profile_compiler.redaction import Redaction
from profile_loader._shared import item_identity


@dataclass(slots=True)
class Who:
    profiles: set[str] = field(default_factory=set)
    companies: set[str | None] = field(default_factory=set)
    on_request: set[str | None] = field(default_factory=set)

    def add(self, run: PossibleRun) -> None:
        self.profiles.add(run.profile.slug)
        self.companies.update(run.companies)
        self.on_request.update(run.on_request)


@dataclass(slots=True)
class Match:
    agent: str
    # Its value and its source may be shown. One with a source is known only at run time.
    origin: Origin
    who: Who
    envs: list[str | None]


def search(project: Project, query: Query, only_agent: str | None, only_env: str | None) -> Iterator[Match]:
    envs = project.environments if only_env is None else [project.pick_environment(only_env)]
    agents = [project.valid_agent(name) for name in query.agents_in(project, only_agent)]
    if query.values is not None and all(_is_secret(query, project.redaction(each.name)) for each in agents):
        raise RequestError(f"`{query.name}` is hidden, so its values cannot be searched; leave out the value")
    companies = known_companies(project)
    reaches = [Reach(companies, env) for env in envs]
    for agent in agents:
        finder = _Finder(agent, query, project.redaction(agent.name))
        yield from _joined(pair for reach in reaches for pair in finder.matches(reach).items())


def _is_secret(query: Query, redaction: Redaction) -> bool:
    return redaction.hides_name(query.path[0]) or redaction.is_in_nested_secret(query.path)


def _joined(matches: Iterable[tuple[Hashable, Match]]) -> list[Match]:
    """Environments in which a line serves the same callers are told together."""
    found: dict[Hashable, list[Match]] = {}
    for key, match in matches:
        twins = found.setdefault(key, [])
        if twin := next((each for each in twins if each.who == match.who), None):
            twin.envs += match.envs
        else:
            twins.append(match)
    return [match for twins in found.values() for match in twins]


class _Finder:
    def __init__(self, agent: CompiledAgent, query: Query, redaction: Redaction) -> None:
        assert agent.schema is not None
        self._agent, self._schema, self._query, self._redaction = agent, agent.schema, query, redaction

    def matches(self, reach: Reach) -> dict[Hashable, Match]:
        found: dict[Hashable, Match] = {}
        for run in possible_runs(self._agent, reach, self._query.path[0], time()):
            for origin in self._origins(run):
                key = origin.place, None if origin.source else item_identity(origin.value)
                found.setdefault(key, Match(self._agent.name, origin, Who(), [reach.env])).who.add(run)
        return found

    def _origins(self, run: PossibleRun) -> Iterator[Origin]:
        params, sources = run.profile.values_with(run.patches)
        path = spelt_in(params, self._query.path)
        if source := sources.get(self._query.name) or sources.get(path[0]):
            origin = last_origin(run.profile, source.path, self._schema, run.patches)
            yield from [origin._replace(source=self._redaction.source(source))] if origin else ()
        shown = self._redaction.params({name: params[name] for name in path[:1] if name in params})
        for at, value in self._matching(path, value_at(shown, path)):
            origin = last_origin(run.profile, at, self._schema, run.patches)
            yield from [origin._replace(value=value)] if origin else ()

    def _matching(self, path: ParamPath, value: Any) -> Iterator[tuple[KeyPath, Any]]:
        """The value itself; or else a list's items, which may go by their `x-key`."""
        if value is not ABSENT and self._query.matches(value):
            yield path, value
        elif isinstance(value, list):
            key = self._schema.shape.at(path).item_key
            for index, item in enumerate(value):
                names = [item, item[key]] if isinstance(item, dict) and key in item else [item]
                if any(map(self._query.matches, names)):
                    yield (*path, index), item
