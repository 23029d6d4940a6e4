"""Running whole processes, and measuring their time and memory."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
COMPILER = Path(sys.executable).with_name("profile-compiler")


class BenchmarkError(Exception):
    """A contender failed or gave a wrong answer, so its time would mean nothing."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BenchmarkError(otherwise)


def environment(scratch: Path) -> dict[str, str]:
    """Modules are byte-compiled, as an installed package's are, and nobody's git or Node settings apply."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name != "PYTHONDONTWRITEBYTECODE" and not name.startswith(("GIT_", "NODE_", "SOPS_"))
    }
    return kept | {
        "PATH": os.pathsep.join([str(PROJECT / ".tools" / "bin"), os.environ["PATH"]]),
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "SOPS_DISABLE_VERSION_CHECK": "1",
    }


class Outcome(NamedTuple):
    wall: float
    cpu: float
    output: str


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    folder: Path
    environment: dict[str, str]
    # A folder that is emptied before each run, so that each build is cold.
    writes: str | None = None

    def run(self, watch: Callable[[subprocess.Popen[bytes]], None] = lambda _: None) -> Outcome:
        if self.writes:
            shutil.rmtree(self.folder / self.writes, ignore_errors=True)
            (self.folder / self.writes).mkdir()
        with TemporaryFile() as output, TemporaryFile() as errors:
            cpu, start = _children_cpu(), time.perf_counter()
            try:
                process = subprocess.Popen(
                    self.arguments, cwd=self.folder, env=self.environment, stdout=output, stderr=errors
                )
            except FileNotFoundError:
                raise BenchmarkError(f"{self.arguments[0]} is missing; `make bench` fetches it") from None
            watch(process)
            process.wait()
            wall = time.perf_counter() - start
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                said = (errors.read() or output.read()).decode(errors="replace")[-2000:]
                raise BenchmarkError(f"`{' '.join(map(str, self.arguments))}` failed:\n{said}")
            return Outcome(wall, _children_cpu() - cpu, output.read().decode())

    def peak_megabytes(self) -> float | None:
        """Of the whole process tree, in a run of its own, since watching slows it. None without /proc."""
        peaks = [0]

        def watch(process: subprocess.Popen[bytes]) -> None:
            while process.poll() is None:
                peaks.append(_tree_bytes(process.pid))
                time.sleep(0.02)

        self.run(watch)
        return max(peaks) / 1e6 or None


def _children_cpu() -> float:
    from resource import RUSAGE_CHILDREN, getrusage

    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _tree_bytes(root: int) -> int:
    """Proportional sizes add up with forked pages counted once. No process's own peak is missed, either."""
    together, largest = 0, 0
    for member in _family(root):
        with suppress(OSError):  # It has just ended.
            together += _size(Path(f"/proc/{member}/smaps_rollup"), "Pss")
            largest = max(largest, _size(Path(f"/proc/{member}/status"), "VmHWM"))
    return max(together, largest)


def _family(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            parent = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(folder.name))
    family = [root]
    for member in family:
        family += children.get(member, ())
    return family


def _size(file: Path, name: str) -> int:
    found = re.search(rf"^{name}:\s+(\d+) kB", file.read_text(), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def in_turn(contenders: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Each contender's seconds by round. The order turns round each time, so that drift favours none."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for number in range(rounds):
        for index in range(len(contenders))[:: -1 if number % 2 else 1]:
            seconds[index].append(contenders[index]())
    return seconds


def paired_ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return median(one / other for one, other in zip(ours, theirs, strict=True))
