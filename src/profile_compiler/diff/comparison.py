"""What changes for whom between two projects."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from profile_compiler.diagnostics import Diagnostic, InvalidSources, Problem, errors_in
from profile_compiler.diff.agent_diff import compare_callers, compare_profiles
from profile_compiler.diff.before_after import EnvPair, Sides
from profile_compiler.diff.callers import Callers
from profile_compiler.diff.captured_names import shadow_findings
from profile_compiler.diff.findings import Findings, action_between
from profile_compiler.diff.model import AgentDiff, BaseError, Change, Diff
from profile_compiler.diff.needs import compare_needs
from profile_compiler.diff.policies import policy_findings
from profile_compiler.diff.profiles import match_profiles
from profile_compiler.diff.prompts import compare_prompts
from profile_compiler.diff.recipients import recipient_findings
from profile_compiler.diff.settings import settings_findings, settings_paths, with_companies
from profile_compiler.project.compilation import file_count
from profile_compiler.project.edits import Edits
from profile_compiler.project.project import Project
from profile_compiler.project.prompts import read_prompts
from profile_compiler.project.workers import collector_paused, map_agents


def compare(
    before: Project,
    after: Project,
    *,
    agent: str | None = None,
    env: str | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> Diff:
    """Raises InvalidSources for errors in `after`."""
    with collector_paused():
        names = _agent_names(before, after, agent)
        job = _Job(Edits(before, after), _environments(before, after, env))
        names = [name for name in names if job.edits.may_affect(name)]
        agents = tuple(job.agents(names, advance, is_everything=agent is None))
        return Diff(with_companies(job.repository_changes(), agents), agents)


def _agent_names(before: Project, after: Project, agent: str | None) -> list[str]:
    if agent is None:
        return sorted({*before.agent_names, *after.agent_names})
    return [agent if agent in before.layout.agents else after.agent_named(agent)]


def _environments(before: Project, after: Project, only: str | None) -> list[EnvPair]:
    """Where one side declares none, its one set of values stands for each environment of the other."""
    olds, news = before.environments, after.environments
    if only is not None:
        news = [after.pick_environment(only)]
    if olds == [None] or not before.layout.agents:
        return [(olds[0], env) for env in news]
    return [(env, env) for env in news if env in olds] or [(olds[0], env) for env in news]


def base_errors(project: Project, problems: Iterable[Problem]) -> tuple[BaseError, ...]:
    places = {(problem.code, problem.place) for problem in errors_in(problems)}
    found = {BaseError(code, place.file, project.locator.span(place).line) for code, place in places}
    return tuple(sorted(found, key=lambda error: (error.file, error.line, error.code)))


@dataclass(frozen=True)
class _Job:
    edits: Edits
    environments: list[EnvPair]

    def agents(
        self, names: list[str], advance: Callable[[int], None], is_everything: bool
    ) -> Iterator[AgentDiff]:
        after = self.edits.after
        faults = errors_in(after.common_problems)
        errors = after.diagnose(faults) if is_everything else []
        sizes = [file_count(after, [name] if name in after.layout.agents else []) for name in names]
        if names:
            self.edits.before.common_problems  # noqa: B018 - read once, before any worker starts.
        for size, result in zip(sizes, map_agents(self._agent, names, sum(sizes)), strict=True):
            advance(size)
            if isinstance(result, list):
                errors += result
            elif result.changes or result.base_errors:
                yield result
        if errors:
            distinct = {(d.file, d.line, d.column, d.code, d.message): d for d in reversed(errors)}
            raise InvalidSources([distinct[key] for key in sorted(distinct)])

    def _agent(self, name: str) -> AgentDiff | list[Diagnostic]:
        before, after = self.edits.subsets(name)
        try:
            new = after.valid_agent(name) if name in after.layout.agents else after.resolved(name)
        except InvalidSources as invalid:
            return list(invalid.diagnostics)
        old = before.resolved(name)
        if before.reader.lost_settings:
            old.profiles = {}
        sides = Sides(old, new, after.redaction(name))
        findings = Findings([env for _, env in self.environments])
        matches = match_profiles(old, new)
        pairs = compare_profiles(sides, matches, self.environments, findings)
        compare_needs(sides, lambda: self.edits.before.resolved(name), self.environments, findings)
        for finding in shadow_findings(matches):
            findings.add_everywhere(finding, [finding.subject])
        templates = read_prompts(before.tree, old, old.problems), read_prompts(after.tree, new)
        compare_prompts(sides, templates, pairs, findings)
        unread = (each for slug, each in after.everyone.items() if slug not in new.sources.documents)
        callers = Callers(sides, matches, list(unread))
        compare_callers(sides, callers, self.environments, pairs, findings, settings_paths(before, after))
        is_old = name in before.layout.agents
        return AgentDiff(
            name,
            action_between(before.layout.agents.get(name), after.layout.agents.get(name)),
            findings.changes(before, after),
            len(matches) + self.edits.served_outside(name, after),
            base_errors(before, [*before.common_problems_of(name), *old.problems]) if is_old else (),
            findings.changes_values,
        )

    def repository_changes(self) -> tuple[Change, ...]:
        before, after = self.edits.before, self.edits.after
        findings = Findings([None])
        if self.edits.has_settings and not before.reader.lost_settings and before.layout.agents:
            for finding in settings_findings(before, after):
                findings.add_everywhere(finding)
        if any(side.settings.policies for side in (before, after)) and not before.reader.lost_settings:
            redaction = after.redaction().with_earlier(*before.common.schemas.values())
            for finding in policy_findings(before, after, redaction):
                findings.add_everywhere(finding)
        for finding in recipient_findings(before, after, self.edits.paths):
            findings.add_everywhere(finding)
        return findings.changes(before, after)
