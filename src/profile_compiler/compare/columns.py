"""The runs that are compared. The loader makes each; no secret is opened."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.source_kinds import IntegrationSource, Source
from profile_compiler.diagnostics import Failure, InvalidSources, RequestError
from profile_compiler.explain import Given, given_values
from profile_compiler.project.preview import ANYONE, Caller, Previews, as_owner, preview_any
from profile_compiler.project.project import Project
from profile_compiler.redaction import Redaction
from profile_compiler.traversal import grouped
from profile_loader import Run
from profile_loader._shared import Placeholder, caller_of, item_identity


class Wanted(NamedTuple):
    """Without a profile, it is the default that the caller gets."""

    profile: str | None
    company: str | None
    env: str | None


class Column(NamedTuple):
    agent: CompiledAgent
    run: Run
    # None if the caller gets no profile.
    profile: Resolved | None
    # In the schema's order, with the secrets last.
    values: dict[ParamPath, Given]
    # Why the run could not be finished. What it then lacks is a placeholder.
    failure: RequestError | None = None

    @property
    def company(self) -> str | None:
        """The one asked for, or else the profile's owner."""
        return caller_of(self.run).company

    @property
    def env(self) -> str | None:
        env: str | None = self.run.record["env"]
        return env

    @property
    def is_served(self) -> bool:
        """Otherwise no run gets it now, and these are the values that it would give."""
        if self.profile is None or self.agent.common.is_switched_off(self.company):
            return False
        document, now = self.profile.document, caller_of(self.run).now
        return document.file.active and not (document.is_abstract or document.has_expired(now))

    def identity(self, path: ParamPath) -> Hashable:
        """Equal where two runs get the same. It is of the true value, so it must not be shown."""
        if self.profile is None or path not in self.values:
            return None
        value, source = value_at(self.run.data, path), self.profile.sources.get(path[0])
        if source and (self.values[path].is_secret or isinstance(value, Placeholder)):
            return self._unknown_identity(source)
        return "value", item_identity(value)

    def key_order(self, path: ParamPath) -> list[str]:
        """Of the map at a path. Empty where the order is not kept."""
        if self.profile is None or not self._keeps_order(self.profile, path[0]):
            return []
        return list(dict.fromkeys(each[len(path)] for each in self.values if each[:-1][: len(path)] == path))

    def _keeps_order(self, profile: Resolved, name: str) -> bool:
        return self.agent.common.settings.key_order == "written" or name in profile.ordered_names()

    def _unknown_identity(self, source: Source) -> Hashable:
        """For a value that takes a key or the application: where it would come from."""
        if not isinstance(source, IntegrationSource) or self.company is None:
            return source.kind, source.identity
        records = records_for(source, self.company, self.agent.common)
        field = field_in(records[0], source.field, self.env) if records else None
        stored = field and field.secrets_file and field.secrets_file.entries[source.field]
        return source.kind, stored or (source.identity, self.company)


def wanted_columns(
    project: Project, agent: str, profiles: Sequence[str], companies: Sequence[str], envs: Sequence[str]
) -> list[Wanted]:
    """Each profile, for each company, in each environment."""
    for company in companies:
        project.common.companies.known_name(company)
    if not (profiles or companies or len(envs) > 1):
        profiles = _for_everyone(project, agent)
    is_alone = len(profiles) <= 1 and len(companies) <= 1
    usual = project.environments if is_alone else project.environments[:1]
    return [
        Wanted(profile, company, env)
        for profile in _each(profiles)
        for company in _each(companies)
        for env in dict.fromkeys(map(project.pick_environment, envs)) or usual
    ]


def _each(names: Sequence[str]) -> list[str | None]:
    return [*dict.fromkeys(names)] or [None]


def _for_everyone(project: Project, agent: str) -> list[str]:
    documents = project.index(agent).documents.values()
    served = [each for each in documents if not (each.is_abstract or each.company or each.user)]
    return [each.slug for each in sorted(served, key=lambda each: (not each.file.default, each.slug))]


def column_of(project: Project, agent: str, wanted: Wanted, caller: Caller = ANYONE) -> Column:
    """Only the profiles that it could get are compiled. Raises InvalidSources or RequestError."""
    part = _part_for(project, agent, wanted, caller["user"])
    compiled = part.valid_agent(agent)
    run = preview_any(compiled, wanted.env, wanted.profile, caller | {"company": wanted.company})
    return _column(compiled, run, part.redaction(agent))


def columns_of(project: Project, agent: str, wanted: Sequence[Wanted]) -> dict[Wanted, Column | Failure]:
    """Many at the cost of few, and one's failure spares the others. A profile is given by its slug."""
    part = project.subset(agent, (each for one in wanted for each in _documents_for(project, agent, one)))
    try:
        return columns_in(part, agent, wanted)
    except InvalidSources as failure:
        if len(wanted) <= 1:
            return dict.fromkeys(wanted, failure)
    half = len(wanted) // 2
    return columns_of(project, agent, wanted[:half]) | columns_of(project, agent, wanted[half:])


def columns_in(part: Project, agent: str, wanted: Sequence[Wanted]) -> dict[Wanted, Column | Failure]:
    """Of a subset that has all their profiles. Raises InvalidSources."""
    compiled = part.valid_agent(agent)
    # A default is chosen among the profiles as they are, so it needs its own bundle.
    groups = grouped(wanted, lambda each: (each.env, each.profile is None))
    found = dict(
        pair for group in groups.values() for pair in _run_all(compiled, group, part.redaction(agent))
    )
    return {each: found[each] for each in wanted}


def _run_all(
    agent: CompiledAgent, group: list[Wanted], redaction: Redaction
) -> Iterator[tuple[Wanted, Column | Failure]]:
    env = group[0].env
    named = {each: agent.profiles[env][each.profile] for each in group if each.profile}
    previews = Previews(agent, env, list(named.values()), [each.company for each in group])
    for each in group:
        caller = ANYONE | {"company": each.company}
        asking = as_owner(named[each].document, caller) if each in named else (None, caller)
        try:
            run = previews.begin(*asking)
        except RequestError as refusal:
            yield each, refusal
        else:
            yield each, _column(agent, run, redaction, previews.finish(run))


def _column(
    agent: CompiledAgent, run: Run, redaction: Redaction, failure: RequestError | None = None
) -> Column:
    profile = agent.profiles[run.record["env"]][run.profile.slug] if run.profile else None
    values = given_values(agent, profile, run, redaction) if profile else []
    return Column(agent, run, profile, {each.path: each for each in values}, failure)


def _documents_for(project: Project, agent: str, wanted: Wanted) -> list[Document]:
    index = project.index(agent)
    if wanted.profile is None:
        return index.defaults_for(project.common.companies.name_of(wanted.company or ""))
    return list(filter(None, [index.find(wanted.profile)]))


def _part_for(project: Project, agent: str, wanted: Wanted, user: str | None) -> Project:
    """The whole project where that takes a search: it then also has the names to suggest."""
    is_known = user is None if wanted.profile is None else wanted.profile in project.index(agent).documents
    return project.subset(agent, _documents_for(project, agent, wanted)) if is_known else project
