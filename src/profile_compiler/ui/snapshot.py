"""The project at one moment, with what the pages have worked out of it so far."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from time import monotonic, time

from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import Diagnostic, errors_in
from profile_compiler.project.census import Census, Rollout, rollouts_of
from profile_compiler.project.checking import Check
from profile_compiler.project.layer_use import LayerUse
from profile_compiler.project.project import Project
from profile_compiler.ui.customers.directory import Directory
from profile_compiler.ui.overview import Overview

_COUNTED_AHEAD = 60
_Steps = Callable[[Check], Iterator[int]]


class Snapshot:
    """`project` was made from that of `last`."""

    def __init__(self, project: Project, last: "Snapshot | None" = None) -> None:
        self.project, self.tree = project, project.tree
        self.is_checked = False
        self._overviews: dict[str, Overview] = {}
        # These hold for as long as the list of companies does. A census remembers each company's draws.
        companies = project.reader.companies
        alike = last if last and companies.are_listed and last.project.reader.companies is companies else None
        self._censuses: dict[str | None, Census] = alike._censuses if alike else {}
        self._directory: Directory | None = alike._directory if alike else None
        self._old_overviews: dict[str, Overview] = last._old_overviews | last._overviews if last else {}

    def after(self, contents: Mapping[str, bytes | None]) -> "Snapshot":
        """As things would be once these files were written."""
        return Snapshot(self.project.after(contents), self)

    def overview(self, agent: str) -> Overview:
        if agent not in self._overviews:
            old = self._old_overviews.pop(agent, None)
            is_current = old is not None and old.index is self.project.index(agent)
            self._overviews[agent] = old if old and is_current else Overview(self.project, agent, old)
        return self._overviews[agent]

    def check(self, steps: _Steps = Check.steps) -> Iterator[int]:
        """Does what is left to do, in small steps. Before each, yields how many profiles it checks."""
        yield from self._each_agent(steps)
        self.is_checked = True

    def _each_agent(self, steps: _Steps) -> Iterator[int]:
        for name in self.project.agent_names:
            if name not in self._overviews:
                yield 0
            yield from steps(self.overview(name).check)

    def check_until(self, deadline: float) -> bool:
        """Takes at least one step. True once everything has been checked."""
        return self.is_checked or _ends_before(deadline, self.check())

    def find_layers_until(self, deadline: float) -> bool:
        """Like `check_until`, for all that `rollouts` and `census` need."""
        return self.is_checked or _ends_before(deadline, self._each_agent(Check.steps_to_layers))

    @property
    def is_known_to_be_valid(self) -> bool:
        """Checks nothing that is still to be checked."""
        return self.is_checked and not errors_in(self.diagnostics)

    @property
    def directory(self) -> Directory:
        self._directory = self._directory or Directory(self.project)
        return self._directory

    @cached_property
    def _layer_uses(self) -> dict[str, LayerUse]:
        return {name: self.overview(name).check.layers for name in self.project.agent_names}

    @cached_property
    def rollouts(self) -> list[Rollout]:
        return rollouts_of(self._layer_uses)

    def census(self, env: str | None, now: float) -> Census:
        last = self._censuses.get(env)
        reach = last.reach if last else Reach(self.directory.companies, env)
        self._censuses[env] = Census(self._layer_uses, reach, now, last)
        return self._censuses[env]

    def count_ahead(self) -> None:
        """Sorting the companies by their labels and draws takes longer than a page may."""
        census = self.census(self.project.environments[0], time())
        for rollout in self.rollouts[:_COUNTED_AHEAD]:
            census.members(rollout)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """What `validate` reports."""
        problems = list(self.project.common_problems)
        for name in self.project.agent_names:
            problems += self.overview(name).check.problems
        return self.project.diagnose(problems)


def _ends_before(deadline: float, steps: Iterator[int]) -> bool:
    """No step but the first starts after it."""
    return all(monotonic() < deadline for _ in islice(steps, 1, None))
