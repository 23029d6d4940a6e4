"""Compiling one agent. Agents do not depend on each other."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from profile_compiler.compile.agent_overlays import AgentOverlays
from profile_compiler.compile.ancestry import Ancestry
from profile_compiler.compile.checks.expressions import check_dependencies
from profile_compiler.compile.checks.named_companies import check_named_companies
from profile_compiler.compile.checks.nested_secrets import check_holders
from profile_compiler.compile.checks.runs import RunChecks
from profile_compiler.compile.checks.scopes import check_inherited_secrets, check_scopes
from profile_compiler.compile.company_defaults import check_own_defaults, with_way_out
from profile_compiler.compile.inherit import Inheritance, idle_everywhere
from profile_compiler.compile.inputs import AgentSources, Common, Document
from profile_compiler.compile.integrations import check_own_records
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.places import is_for_one_agent
from profile_compiler.compile.prepare import Preparer
from profile_compiler.compile.schema.parameters import Declarations, Schema
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.compile.targeting.context_keys import context_keys
from profile_compiler.diagnostics import Place, Problem, errors_in
from profile_compiler.sources.layout import SHARED


@dataclass(slots=True)
class CompiledAgent:
    sources: AgentSources
    common: Common
    # None when it is missing or broken; there are then no profiles.
    schema: Schema | None
    # By environment and slug: the agent's own, abstract and inactive ones too, and the shared ones it uses.
    profiles: dict[str | None, dict[str, Resolved]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.sources.name

    def concrete(self, env: str | None) -> list[Resolved]:
        """The profiles that are more than parents, by slug."""
        profiles = self.profiles.get(env, {})
        return [profiles[slug] for slug in sorted(profiles) if not profiles[slug].document.is_abstract]

    def shipped(self, env: str | None) -> list[Resolved]:
        """The profiles that go into the bundle: none of a company that is switched off."""
        return [each for each in self.concrete(env) if not self.common.is_switched_off(each.document.company)]

    def active(self, env: str | None) -> list[Resolved]:
        """Those of `shipped` that are switched on. They may have expired."""
        return [each for each in self.shipped(env) if each.document.file.active]

    def every_profile(self) -> Iterator[Resolved]:
        """Each once for each environment."""
        return (profile for by_slug in self.profiles.values() for profile in by_slug.values())


def compile_agent(
    common: Common, sources: AgentSources, now: float, everyone: Mapping[str, Document] | None = None
) -> CompiledAgent:
    """If `sources` has only some of the agent's profiles, a misspelt parent is looked for in `everyone`."""
    schema = common.schemas.get(sources.name)
    agent = CompiledAgent(sources, common, schema)
    agent.problems += check_scopes(sources.documents.values(), now)
    keys = context_keys(common.links, sources, agent.problems)
    # Without a schema there is still the ancestry to check; what the files say of parameters must wait.
    preparer = Preparer(
        common,
        schema or Declarations({}),
        sources.file.inputs,
        agent.problems if schema else [],
        keys=keys,
        agent=sources.name,
    )
    nodes = Ancestry(everyone or sources.documents, common.shared, preparer.prepare, agent.problems).link(
        [*sources.documents.values(), *sources.addressed.values()]
    )
    agent.problems += check_own_defaults(nodes, sources.name, common)
    if schema is not None:
        runs = RunChecks(common, sources, schema)
        own = sources.own_document
        last = AgentOverlays(preparer.prepare(own) if own and own.file.overlays else None)
        passes = [_compile_environment(agent, schema, runs, nodes, last, env) for env in common.environments]
        agent.problems += last.faults(nodes, sees_all=everyone is None and not common.only_company)
        served = (each for env in common.environments for each in agent.active(env))
        agent.problems += check_named_companies(served, common)
        agent.problems += _idle_faults(idle_everywhere(passes), sources)
    return agent


def _idle_faults(found: Iterable[Problem], sources: AgentSources) -> Iterator[Problem]:
    """What the common part of a shared file removes need not be there for every agent."""
    served = {document.path for document in sources.documents.values() if document.copy_of}
    for idle in found:
        file = idle.place.file
        is_own_section = is_for_one_agent(idle.place) and file.startswith(f"profiles/{SHARED}/")
        if is_own_section or not file.startswith("profiles/_"):
            yield idle
        elif file in served:
            note = Place(file, ("default",)).note("note.over-agents-default", agent=sources.name)
            yield replace(idle, notes=(*idle.notes, note)).as_warning()


def _compile_environment(
    agent: CompiledAgent,
    schema: Schema,
    runs: RunChecks,
    nodes: list[Node],
    last: AgentOverlays,
    env: str | None,
) -> Inheritance:
    inheritance = Inheritance(schema.defaults, env)
    profiles = agent.profiles[env] = {
        node.document.slug: last.lay_over(inheritance.resolve(node)) for node in nodes
    }
    lacking: dict[tuple[Node, object], Problem] = {}
    for node in (each for each in nodes if agent.common.checks(each.document)):
        profile = profiles[node.document.slug]
        slug = None if node.document.is_abstract else node.document.slug
        for problem in _check(agent, schema, runs, profile):
            if is_lack(problem) and "cause" not in problem.fields and "unset" not in problem.place.path:
                # When a served ancestor lacks it too, that is the one file to mend.
                gist = problem.gist
                above = (lacking[a, gist] for a in node.ancestors if (a, gist) in lacking)
                problem = lacking[node, gist] = next(above, problem)
            problem = with_way_out(problem, node.document, agent.name)
            agent.problems.append(replace(problem, profile=slug, agent=agent.name, env=env))
    agent.problems += (replace(problem, agent=agent.name, env=env) for problem in inheritance.problems)
    return inheritance


def _check(agent: CompiledAgent, schema: Schema, runs: RunChecks, profile: Resolved) -> list[Problem]:
    problems = runs.written(profile)
    document = profile.document
    if profile.sources and profile.node.is_whole and not document.is_abstract:
        problems += check_holders(profile)
        if agent.sources.is_whole:
            problems += check_dependencies(profile, agent.sources.file.inputs)
            if not errors_in(problems):
                problems += runs.derived(profile)
        if document.company is not None:
            problems += check_inherited_secrets(profile, schema)
            problems += check_own_records(profile, agent.common, schema)
    return problems
