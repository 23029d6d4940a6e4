"""Changing many files at once: what the change would break, and then all of it or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from profile_compiler.diagnostics import Problem, RequestError
from profile_compiler.project.project import Project
from profile_compiler.project.writing import STAGING_SUFFIX, write_files

# By path from the repository's root. None removes the file.
Changes = Mapping[str, bytes | None]


def _problems(project: Project, agents: Sequence[str] | None) -> list[Problem]:
    names = [name for name in project.agent_names if agents is None or name in agents]
    return [
        *project.common_problems,
        *(problem for name in names for problem in project.agent(name).problems),
    ]


def new_problems(
    before: Project, after: Project, changes: Changes, agents: Sequence[str] | None = None
) -> list[Problem]:
    """Those in changed files, and those elsewhere that were not there before."""
    found = _problems(after, agents)
    if all(problem.place.file in changes for problem in found):
        return found
    old = {(p.code, p.message, p.place, p.profile) for p in _problems(before, agents)}
    return [p for p in found if p.place.file in changes or (p.code, p.message, p.place, p.profile) not in old]


def refuse_links(root: Path, paths: Iterable[str]) -> None:
    """A linked folder would carry a write out of the repository."""
    for folder in sorted({folder for path in paths for folder in Path(path).parents[:-1]}):
        if (root / folder).is_symlink():
            raise RequestError(f"{folder.as_posix()} is a symbolic link, so nothing is written through it")


def apply_changes(root: Path, changes: Changes) -> None:
    """Removals come first, as on some disks a new name differs from an old one only by case."""
    refuse_links(root, changes)
    removed = [path for path, content in changes.items() if content is None]
    set_aside: dict[Path, Path] = {}
    try:
        for path in (root / name for name in removed):
            set_aside[path] = path.rename(path.with_name(f".{os.urandom(8).hex()}{STAGING_SUFFIX}"))
        write_files({root / path: content for path, content in changes.items() if content is not None})
    except BaseException:
        for path, aside in set_aside.items():
            aside.rename(path)
        raise
    for aside in set_aside.values():
        aside.unlink()
    for folder in sorted({folder for path in removed for folder in Path(path).parents[:-2]}, reverse=True):
        with suppress(OSError):  # It is not empty.
            (root / folder).rmdir()
