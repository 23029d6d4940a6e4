"""Writing a profile's files: only under profiles/, never through a link, and never over another's change."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from profile_compiler.diagnostics import RequestError
from profile_compiler.project.changeset import ChangedMeanwhile, Changeset


def check_writable(root: Path, path: str) -> None:
    parts = PurePosixPath(path).parts
    if parts[:1] != ("profiles",) or ".." in parts or "\\" in path:
        raise RequestError(f"`{path}` is not under profiles/, so it cannot be written from here.")
    if any(root.joinpath(*parts[: depth + 1]).is_symlink() for depth in range(len(parts))):
        raise RequestError(f"`{path}` lies behind a symbolic link, so it cannot be written from here.")


def save(root: Path, contents: Mapping[str, bytes], expected: Mapping[str, str]) -> None:
    """`expected` has the digest of each file that is to be replaced. The others must not exist."""
    for path in contents:
        check_writable(root, path)
    changeset = Changeset.open(root).plus(contents)
    for path in contents:
        if changeset.found(path) != expected.get(path, ""):
            raise ChangedMeanwhile(path)
    changeset.write()
