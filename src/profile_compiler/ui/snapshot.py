"""The project at one moment, with what the pages have worked out of it so far."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from time import monotonic

from profile_compiler.diagnostics import Diagnostic
from profile_compiler.project.project import Project
from profile_compiler.ui.shelf import Shelf


class Snapshot:
    """`project` was made from that of `last`."""

    def __init__(self, project: Project, last: "Snapshot | None" = None) -> None:
        self.project, self.tree = project, project.tree
        self.is_checked = False
        self._shelves: dict[str, Shelf] = {}
        self._old_shelves: dict[str, Shelf] = last._old_shelves | last._shelves if last else {}

    def after(self, contents: Mapping[str, bytes]) -> "Snapshot":
        """As things would be once these files were written."""
        return Snapshot(self.project.after(contents), self)

    def shelf(self, agent: str) -> Shelf:
        if agent not in self._shelves:
            old = self._old_shelves.pop(agent, None)
            is_current = old is not None and old.index is self.project.index(agent)
            self._shelves[agent] = old if old and is_current else Shelf(self.project, agent, old)
        return self._shelves[agent]

    def check(self) -> Iterator[int]:
        """Does what is left to do, in small steps, and yields how many profiles each has checked."""
        for name in self.project.agent_names:
            if name not in self._shelves:
                self.shelf(name)
                yield 0
            yield from self.shelf(name).check.steps()
        self.is_checked = True

    def check_until(self, deadline: float) -> bool:
        """Takes at least one step. True once everything has been checked."""
        return self.is_checked or all(monotonic() < deadline for _ in self.check())

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """What `validate` reports."""
        problems = list(self.project.common_problems)
        for name in self.project.agent_names:
            problems += self.shelf(name).check.problems
        return self.project.diagnose(problems)
