"""The first release, from the project's own history, to measure beside today's code."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from benchmarks.processes import PROJECT, BenchmarkError, Command, require
from benchmarks.setting import Setting
from benchmarks.table import Row

COMMIT = "d81d92b"
_PACKAGES = ("src", "loaders/python")
_IMPORTED = "import profile_compiler as c, profile_loader as l; print(c.__file__, l.__file__)"
_Section = Callable[[Setting], Iterable[Row]]


def needs_release(rows: _Section) -> _Section:
    """A shallow clone lacks it."""

    def or_none(setting: Setting) -> Iterable[Row]:
        try:
            setting.command(PROJECT, "git", "cat-file", "-e", f"{COMMIT}^{{commit}}").run()
        except BenchmarkError:
            return [Row("Beside the first release", None, detail=f"this clone lacks the commit {COMMIT}")]
        return rows(setting)

    return or_none


def as_released(setting: Setting, command: Command) -> Command:
    """The same command, but it imports the release."""
    folder = setting.scratch / "release"
    if not folder.exists():
        _unpack(setting, folder)
    return _importing(folder, command)


def _unpack(setting: Setting, folder: Path) -> None:
    folder.mkdir()
    setting.command(PROJECT, "git", "archive", "-o", folder / "code.tar", COMMIT, *_PACKAGES).run()
    setting.command(folder, "tar", "-xf", "code.tar").run()
    files = _importing(folder, setting.python(folder, "-c", _IMPORTED)).run().output
    require(files.count(str(folder)) == len(_PACKAGES), "today's code is imported in place of the release")


def _importing(folder: Path, command: Command) -> Command:
    path = os.pathsep.join(str(folder / package) for package in _PACKAGES)
    return replace(command, environment=command.environment | {"PYTHONPATH": path})
