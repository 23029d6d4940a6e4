"""Asking git. Every call only reads: none touches the checkout, the index or a ref."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.sources.tree import MAX_FILE_BYTES

DEEPEN = "run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`"
# A git hook sets these for the top of the checkout, and they mislead a git that starts in a subfolder.
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class Git:
    """The git repository that holds a folder. Paths are from that folder."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def _call(self, arguments: Iterable[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS}
        command = ["git", "-C", str(self.root), "--literal-pathspecs", *arguments]
        try:
            return subprocess.run(
                command, input=given, capture_output=True, env=environment | {"LC_ALL": "C"}
            )
        except FileNotFoundError:
            raise OutsideError("git is not installed, or is not on the PATH; revisions need it") from None

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._call(arguments, given)
        if done.returncode == 0:
            return done.stdout
        said = done.stderr.decode(errors="replace").strip()
        if "not a git repository" in said:
            raise OutsideError(f"{self.root} is not in a git repository, so it has no revisions")
        if "dubious ownership" in said:
            raise OutsideError(
                f"git does not trust {self.root}, which another user owns; add it to `safe.directory`"
            )
        cause = said.rpartition("\n")[2].removeprefix("fatal: ")
        raise OutsideError(f"git could not read the repository: {cause}")

    def _answer(self, *arguments: str) -> str | None:
        done = self._call(arguments)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == b"true"

    def commit(self, revision: str) -> str:
        """The full id of the commit that a revision names."""
        if revision.startswith("-"):
            raise RequestError(f"`{revision}` is not a revision: a revision cannot start with `-`")
        if ".." in revision or revision.startswith("^"):
            raise RequestError(f"`{revision}` is a range; give one revision here")
        # In two steps, because a suffix would become part of a search such as `:/text`.
        named = "\0" not in revision and self._answer("rev-parse", "--verify", "--quiet", revision)
        if named and (found := self._answer("rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")):
            return found
        raise self._unknown(revision)

    def _unknown(self, revision: str) -> OutsideError | RequestError:
        is_shallow = self.is_shallow()
        if revision.isprintable() and self._answer("rev-parse", "--verify", "--quiet", f"origin/{revision}"):
            return RequestError(f"there is no revision `{revision}`; did you mean `origin/{revision}`?")
        if is_shallow:
            return OutsideError(f"this is a shallow clone, and it has no revision `{revision}`; {DEEPEN}")
        if not self._answer("rev-list", "--all", "--max-count=1"):
            return RequestError(f"there is no revision `{revision}`: the git repository has no commits yet")
        return RequestError(f"there is no revision `{revision}`; give a branch, a tag or a commit id")

    def merge_base(self, first: str, second: str) -> str:
        if found := self._answer("merge-base", self.commit(first), self.commit(second)):
            return found
        if self.is_shallow():
            raise OutsideError(
                f"this is a shallow clone, without the merge base of `{first}` and `{second}`; {DEEPEN}"
            )
        raise RequestError(f"`{first}` and `{second}` have no commit in common; compare them without `...`")

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        found = {}
        for line in self.run("cat-file", "--batch-check", "--buffer", given=_lines(ids)).splitlines():
            name, *_, size = line.decode().split()
            if not size.isdecimal():
                raise OutsideError(f"the git repository lacks the object {name[:12]}; fetch it again")
            found[name] = int(size)
        return found

    def has_commit(self, commit: str) -> bool:
        return self._answer("cat-file", "-e", f"{commit}^{{commit}}") is not None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Both are full ids. A commit is its own ancestor; one that this clone lacks is nobody's."""
        return self._answer("merge-base", "--is-ancestor", older, newer) is not None

    def uncommitted(self, paths: Iterable[str]) -> list[str]:
        """The files at or under these paths that differ from HEAD, from the top of the checkout."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        listed = os.fsdecode(self.run("--no-optional-locks", "status", *options, "--", *paths))
        return [line[3:] for line in listed.split("\0")[:-1]]

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Contents by id, in one batch. One over the size limit is None, and is never read."""
        found: dict[str, bytes | None] = dict.fromkeys(ids)
        wanted = [(name, size) for name, size in self.sizes(found).items() if size <= MAX_FILE_BYTES]
        output = self.run("cat-file", "--batch", "--buffer", given=_lines(name for name, _ in wanted))
        end = -1
        for name, length in wanted:
            start = output.index(b"\n", end + 1) + 1
            end = start + length
            found[name] = output[start:end]
        return found


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
