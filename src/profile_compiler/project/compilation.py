"""Compiling many agents, holding only one at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.diagnostics import Diagnostic, Problem
from profile_compiler.project.project import Project
from profile_compiler.project.workers import collector_paused, map_agents, worker_count

# Reading, checking and emitting take about as long as each other.
_STEPS_PER_FILE = 3


class AgentOutput(NamedTuple):
    name: str
    problems: list[Problem]
    profile_count: int
    # By environment. Empty if the agent has errors.
    bundles: dict[str | None, bytes]


class Compilation(NamedTuple):
    diagnostics: list[Diagnostic]
    agents: list[AgentOutput]

    def fails(self, *, strict: bool = False) -> bool:
        return any(strict or diagnostic.severity == "error" for diagnostic in self.diagnostics)


def file_count(project: Project, names: Sequence[str]) -> int:
    return sum(len(project.layout.agents[name].documents) for name in names)


def step_count(project: Project, names: Sequence[str]) -> int:
    """What the steps that `compile_all` gives to `advance` add up to."""
    return _STEPS_PER_FILE * file_count(project, names)


def _unwatched(_steps: int) -> None:
    pass


def compile_all(
    project: Project,
    names: Sequence[str] | None = None,
    bundle_envs: Sequence[str | None] = (),
    advance: Callable[[int], None] = _unwatched,
) -> Compilation:
    """Checks every environment, and makes the bundles of `bundle_envs`."""
    names = project.agent_names if names is None else names
    with collector_paused():
        is_one_of_many = len(names) == 1 < len(project.agent_names)
        problems = project.common_problems_of(names[0]) if is_one_of_many else list(project.common_problems)
        envs = () if any(problem.severity == "error" for problem in problems) else bundle_envs
        files = file_count(project, names)
        is_pooled = worker_count(len(names), files) > 1
        work = partial(_output, project, envs, _unwatched if is_pooled else advance)
        outputs = []
        for output in map_agents(work, names, files):
            outputs.append(output)
            problems += output.problems
            advance(step_count(project, [output.name]) if is_pooled else 0)
        return Compilation(project.diagnose(problems), outputs)


def _output(
    project: Project, envs: Sequence[str | None], advance: Callable[[int], None], name: str
) -> AgentOutput:
    agent = project.compile(name, on_file=lambda: advance(1))
    advance(file_count(project, [name]))
    is_valid = not any(problem.severity == "error" for problem in agent.problems)
    bundles = {env: bundle_bytes(agent, env) for env in envs if is_valid}
    advance(file_count(project, [name]))
    count = sum(not document.is_abstract for document in agent.sources.documents.values())
    return AgentOutput(name, agent.problems, count, bundles)
