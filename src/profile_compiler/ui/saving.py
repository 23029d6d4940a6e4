"""Writing a profile's files: only under profiles/, never through a link, and never over another's change."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PurePosixPath

from profile_compiler.diagnostics import Refusal, RequestError
from profile_compiler.project.writing import write_files
from profile_compiler.sources.tree import WorkingTree


class ChangedMeanwhile(RequestError):
    pass


def digest(content: bytes | None) -> str:
    return "" if content is None else sha256(content).hexdigest()


def check_writable(root: Path, path: str) -> None:
    parts = PurePosixPath(path).parts
    if parts[:1] != ("profiles",) or ".." in parts or "\\" in path:
        raise RequestError(f"`{path}` is not under profiles/, so it cannot be written from here.")
    if any(root.joinpath(*parts[: depth + 1]).is_symlink() for depth in range(len(parts))):
        raise RequestError(f"`{path}` lies behind a symbolic link, so it cannot be written from here.")


def save(root: Path, contents: Mapping[str, bytes], expected: Mapping[str, str]) -> None:
    """`expected` has the digest of each file that is to be replaced. The others must not exist."""
    disk = WorkingTree(root)
    disk.files = {}  # Listing everything is not needed to read a file or two.
    for path in contents:
        check_writable(root, path)
        try:
            is_as_expected = digest(disk.read(path)) == expected.get(path, "")
        except Refusal:
            is_as_expected = False
        if not is_as_expected:
            raise ChangedMeanwhile(path)
    write_files({root / path: content for path, content in contents.items()})
