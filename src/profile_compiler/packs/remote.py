"""Reading another repository. Nothing is checked out, so no hook, filter or submodule has a part."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from profile_compiler.diagnostics import OutsideError, RequestError, did_you_mean
from profile_compiler.packs.address import PROTOCOLS, redact, without_credentials
from profile_compiler.sources.git_calls import Git

_TIMEOUT_SECONDS = 600
_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}")
_SETTINGS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false")
# Git sets these for its hooks. They would point our commands at the user's own repository.
_REPOSITORY_VARIABLES = re.compile(
    "GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    "|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH)"
)


class Remote(Git):
    """One commit of a repository, held in a scratch folder."""

    def __init__(self, folder: Path, url: str, ref: str | None) -> None:
        super().__init__(folder)
        self._url = url
        self.shown_url = without_credentials(url)
        self.head = self._fetch(ref)

    def _fetch(self, ref: str | None) -> str:
        rows = self.run("ls-remote", "--", self._url).decode(errors="replace").splitlines()
        refs = {name: oid for oid, _, name in (row.partition("\t") for row in rows)}
        if not refs:
            raise RequestError(f"{self.shown_url} has no commits")
        hashing = "sha256" if len(next(iter(refs.values()))) == 64 else "sha1"
        self.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}", ".")
        if name := self._full_name(ref or "HEAD", refs):
            self._download(name, shallow=True)
            commit = self._commit_at("FETCH_HEAD")
        else:
            commit = self._fetch_commit(ref) if ref and _COMMIT.fullmatch(ref) else None
        if commit is not None:
            return commit
        if ref is None:
            raise RequestError(f"{self.shown_url} has no default branch; name one with --ref")
        guess = did_you_mean(ref, (name.split("/", 2)[-1] for name in refs if "^" not in name))
        raise RequestError(
            f"{self.shown_url} has no branch, tag or commit `{ref}`" + (f"; {guess}" if guess else "")
        )

    def _full_name(self, ref: str, refs: dict[str, str]) -> str | None:
        if len(ref) in (40, 64) and _COMMIT.fullmatch(ref):
            return None  # A branch that is named after a commit must not stand in for it.
        names = [name for name in (ref, f"refs/tags/{ref}", f"refs/heads/{ref}") if name in refs]
        if len(names) > 1 and ref not in refs:
            raise RequestError(f"`{ref}` is both a tag and a branch; give --ref {' or '.join(names)}")
        return names[0] if names else None

    def _fetch_commit(self, ref: str) -> str | None:
        """Not every server gives out a commit by its id, and none does by a short one."""
        self._download("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", shallow=False)
        return self._commit_at(ref)

    def _download(self, *refspecs: str, shallow: bool) -> None:
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", *(["--depth=1"] if shallow else [])]
        self.run("fetch", *options, "--", self._url, *refspecs)

    def _commit_at(self, revision: str) -> str | None:
        return self._answer("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self._call(arguments, given)
        if done.returncode != 0:
            lines = redact(done.stderr.decode(errors="replace"), self._url).strip().splitlines()
            cause = (lines or [f"exit {done.returncode}"])[0].removeprefix("fatal: ")[:300]
            raise OutsideError(
                f"cannot fetch {self.shown_url}; check the URL and your access to it\ngit says: {cause}"
            )
        return done.stdout

    def _call(self, arguments: Iterable[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
        try:
            return subprocess.run(
                command,
                cwd=self.root,
                env=self._environment(),
                input=given,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except FileNotFoundError:
            raise OutsideError("packs are fetched with git, which is not on PATH") from None
        except subprocess.TimeoutExpired:
            raise OutsideError(f"cannot fetch {self.shown_url}: git took over ten minutes") from None

    def _environment(self) -> dict[str, str]:
        """The user's own git settings stay, for their proxies and credential helpers."""
        kept = {
            name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)
        }
        allowed = kept.get("GIT_ALLOW_PROTOCOL", ":".join(PROTOCOLS)).split(":")
        return kept | {
            "GIT_DIR": str(self.root),
            "GIT_ALLOW_PROTOCOL": ":".join(name for name in PROTOCOLS if name in allowed),
        }


@contextmanager
def fetched(url: str, ref: str | None) -> Iterator[Remote]:
    """The URL and the ref must have been checked."""
    with TemporaryDirectory(prefix="profile-compiler-") as folder:
        yield Remote(Path(folder), url, ref)
