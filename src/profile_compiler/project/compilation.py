"""Compiling many agents, or one large one, on every core. Each core holds one share at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from profile_compiler.compile.bundle import Piece, bundle_of, emit
from profile_compiler.diagnostics import Diagnostic, Problem, errors_in
from profile_compiler.project.project import Project
from profile_compiler.project.shares import Share, joined_problems, shares_of, whole
from profile_compiler.project.workers import collector_paused, core_count, map_agents

# Reading, checking and emitting take about as long as each other.
_STEPS_PER_FILE = 3
_FILES_IN_A_LARGE_SHARE = 10_000


class AgentOutput(NamedTuple):
    name: str
    problems: list[Problem]
    profile_count: int
    # By environment. Empty if the agent has errors.
    bundles: dict[str | None, bytes]


class _ShareOutput(NamedTuple):
    problems: list[Problem]
    profile_count: int
    pieces: dict[str | None, Piece]


class Compilation(NamedTuple):
    diagnostics: list[Diagnostic]
    agents: list[AgentOutput]

    def fails(self, *, strict: bool = False) -> bool:
        return bool(self.diagnostics if strict else errors_in(self.diagnostics))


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
        outputs = list(_Job(project, () if errors_in(problems) else bundle_envs, advance).outputs(names))
        problems += (problem for output in outputs for problem in output.problems)
        return Compilation(project.diagnose(problems), outputs)


@dataclass(frozen=True)
class _Job:
    project: Project
    envs: Sequence[str | None]
    advance: Callable[[int], None]

    def outputs(self, names: Sequence[str]) -> Iterator[AgentOutput]:
        files = file_count(self.project, names) + len(names) * len(self.project.common.company_defaults)
        divided = [self._shares(name, files) for name in names]
        results = self._results([share for shares in divided for share in shares], files)
        with closing(results):
            for name, shares in zip(names, divided, strict=True):
                yield self._joined(name, list(islice(results, len(shares))))

    def _shares(self, name: str, files: int) -> list[Share]:
        folder = self.project.layout.agents[name]
        shared = [d for d in self.project.common.shared.values() if d.is_company_default or name in d.agents]
        return shares_of(name, folder, _share_count(len(folder.documents) + len(shared), files), shared)

    def _results(self, shares: list[Share], files: int) -> Generator[_ShareOutput, None, None]:
        if min(core_count(files), len(shares)) < 2:
            yield from (self._compiled(share, self.advance) for share in shares)
            return
        for share, result in zip(shares, map_agents(self._compiled, shares, files), strict=True):
            self.advance(_STEPS_PER_FILE * len(share.own))
            yield result

    def _compiled(self, share: Share, advance: Callable[[int], None] = _unwatched) -> _ShareOutput:
        agent = self.project.compile(share, on_file=lambda: advance(1))
        own = {*share.own, *(slug for slug, each in agent.sources.documents.items() if each.copy_of)}
        advance(len(share.own))
        pieces = {env: emit(agent, env, own) for env in (() if errors_in(agent.problems) else self.envs)}
        advance(len(share.own))
        count = sum(not each.is_abstract for slug, each in agent.sources.documents.items() if slug in own)
        return _ShareOutput(agent.problems, count, pieces)

    def _joined(self, name: str, results: list[_ShareOutput]) -> AgentOutput:
        folder = self.project.layout.agents[name]
        if len(results) > 1 and not _can_be_joined(results):
            results = [self._compiled(whole(name, folder))]
        problems = joined_problems([each.problems for each in results], folder.agent_file)
        bundles = {
            env: bundle_of(self.project.common, name, env, [each.pieces[env] for each in results])
            for env in (() if errors_in(problems) else self.envs)
        }
        return AgentOutput(name, problems, sum(each.profile_count for each in results), bundles)


def _share_count(size: int, files: int) -> int:
    """Two for each core that an agent of this size would keep busy, up to one for every core.

    Each proves the global profiles again, so there are more than cores only to keep memory down.
    """
    if (cores := core_count(files)) == 1:
        return 1
    return max(min(2 * cores * size // files, cores), size // _FILES_IN_A_LARGE_SHARE)


def _can_be_joined(results: list[_ShareOutput]) -> bool:
    """Not if only some shares need format 2, or if one lacks a parent, which may be in another."""
    formats = {(env, piece.uses.format) for each in results for env, piece in each.pieces.items()}
    lacks_parent = any(problem.code == "unknown-parent" for each in results for problem in each.problems)
    return len(formats) == len(dict(formats)) and not lacks_parent
