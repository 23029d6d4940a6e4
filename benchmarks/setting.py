"""What every section is given: the sizes, a scratch folder, and a way to run and time commands."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.fleet import Fleet, write
from benchmarks.processes import COMPILER, Command, environment, in_turn


@dataclass(frozen=True)
class Size:
    fleet: Fleet
    companies: int
    commits: int
    events: int
    # Of contenders that take seconds. The slowest get fewer, and the quickest more.
    rounds: int


FULL = Size(Fleet(100, 100), companies=10_000, commits=200, events=1_000_000, rounds=5)
SMALL = Size(Fleet(2, 5), companies=20, commits=10, events=2_000, rounds=1)


@dataclass
class Setting:
    size: Size
    scratch: Path
    by_cpu: bool = False
    _written: dict[Fleet, Path] = field(default_factory=dict)

    def repository(self, fleet: Fleet) -> Path:
        """Sections share it, so they leave its sources alone."""
        if fleet not in self._written:
            folder = self.scratch / f"fleet-{fleet.agent_count}x{fleet.profile_count}"
            self._written[fleet] = write(folder, fleet.files())
        return self._written[fleet]

    def command(self, folder: Path, *arguments: str | Path, writes: str | None = None) -> Command:
        return Command(arguments, folder, environment(self.scratch), writes)

    def python(self, folder: Path, *arguments: str | Path, writes: str | None = None) -> Command:
        return self.command(folder, sys.executable, *arguments, writes=writes)

    def compiler(self, folder: Path, *arguments: str | Path) -> Command:
        return self.command(folder, COMPILER, *arguments)

    def build(self, folder: Path) -> Command:
        return self.command(folder, COMPILER, "build", writes="dist")

    def race(self, *commands: Command, rounds: float = 1) -> list[list[float]]:
        """Each command's seconds by round. Run each once before, to compile its modules and check it."""
        return self._in_turn([partial(self._seconds, command) for command in commands], rounds)

    def ask(self, *commands: Command, rounds: float = 1) -> list[list[float]]:
        """Like `race`, for commands that time themselves and print the seconds."""
        return self._in_turn([partial(_printed, command) for command in commands], rounds)

    def _in_turn(self, contenders: Sequence[Callable[[], float]], rounds: float) -> list[list[float]]:
        return in_turn(contenders, max(round(self.size.rounds * rounds), 1))

    def _seconds(self, command: Command) -> float:
        outcome = command.run()
        return outcome.cpu if self.by_cpu else outcome.wall


def _printed(command: Command) -> float:
    return float(command.run().output)
