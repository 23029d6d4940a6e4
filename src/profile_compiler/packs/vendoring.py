"""Planning a change to the vendored packs and their lock file. Nothing here writes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from profile_compiler.diagnostics import (
    Diagnostic,
    InvalidSources,
    Refusal,
    RequestError,
    did_you_mean,
    listing,
)
from profile_compiler.packs.address import as_locked, check_ref, check_url, clean_path, located
from profile_compiler.packs.remote import fetched
from profile_compiler.packs.selection import select
from profile_compiler.project.changeset import Changeset
from profile_compiler.project.pack_lock import (
    LOCK_FILE,
    PACK_NAME,
    PACKS_FOLDER,
    LockedPack,
    digest_at,
    edits_to,
    file_digest,
    lock_bytes,
    pack_digest,
    read_lock,
    vendored_files,
)
from profile_compiler.sources.file_names import is_reserved
from profile_loader._shared import fold


@dataclass(slots=True)
class PackChange:
    name: str
    old: LockedPack | None
    new: LockedPack | None
    # The other repository's files that are not copied, with the reason.
    skipped: dict[str, str] = field(default_factory=dict)
    # Files that had been edited or added here.
    discarded: list[str] = field(default_factory=list)


class Vendoring:
    """`typed_in` is the folder that a relative URL on the command line starts from."""

    def __init__(self, changeset: Changeset, typed_in: Path) -> None:
        self.changeset, self._root, self._typed_in = changeset, changeset.tree.root, typed_in
        self.before = changeset.before
        try:
            self._locked = read_lock(self.before.tree)
        except Refusal as refusal:
            raise InvalidSources(self.before.diagnose([refusal.problem])) from None
        self.packs: list[PackChange] = []

    def add(self, name: str, url: str, ref: str | None, path: str) -> None:
        if not re.fullmatch(PACK_NAME, name) or is_reserved(name):
            raise RequestError("a pack's name is up to 64 letters, digits, `-` and `_`, and no reserved word")
        if twin := next((other for other in self._locked if fold(other) == fold(name)), None):
            raise RequestError(f"there is a pack `{twin}` already; use `pack update {twin}`, or another name")
        folder = fold(f"{PACKS_FOLDER}/{name}/")
        if any(fold(f"{file}/").startswith(folder) for file in self.before.tree.files):
            raise RequestError(f"{PACKS_FOLDER}/{name} is there already; remove it, or choose another name")
        self._fetch(name, url, self._typed_in, ref, path)

    def update(self, names: Sequence[str], url: str | None, ref: str | None, path: str | None) -> None:
        """No names means every pack. What is None stays as the lock file has it."""
        names = list(dict.fromkeys(map(self._named, names))) or list(self._locked)
        if len(names) != 1 and (url, ref, path) != (None, None, None):
            raise RequestError("--url, --ref and --path change one pack; name it")
        for name in names:
            old = self._locked[name]
            source = (old.url, self._root) if url is None else (url, self._typed_in)
            self._fetch(name, *source, old.ref if ref is None else ref, old.path if path is None else path)

    def remove(self, name: str) -> None:
        self._replace(self._named(name), None, {})

    def check(self) -> list[Diagnostic]:
        """What would newly be wrong with the repository."""
        changeset = self.changeset
        return changeset.after.diagnose(changeset.new_problems()) if changeset.files else []

    def _named(self, name: str) -> str:
        if known := next((known for known in self._locked if fold(known) == fold(name)), None):
            return known
        hint = did_you_mean(name, self._locked) or f"it lists {listing(self._locked) or 'none'}"
        raise RequestError(f"{LOCK_FILE} has no pack `{name}`; {hint}")

    def _fetch(self, name: str, url: str, base: Path, ref: str | None, path: str) -> None:
        """The lock file is checked like a command line, since anyone may have edited it."""
        check_url(url)
        if ref is not None:
            check_ref(ref)
        path = clean_path(path)
        with fetched(located(url, base), ref) as remote:
            files, skipped = select(remote, path)
        digests = {inner: file_digest(content) for inner, content in sorted(files.items())}
        pack = LockedPack(
            url=as_locked(url, base, self._root),
            ref=None if ref == "HEAD" else ref,
            path=path,
            commit=remote.head,
            digest=pack_digest(digests),
            files=digests,
        )
        self._replace(name, pack, files).skipped = skipped

    def _replace(self, name: str, pack: LockedPack | None, files: dict[str, bytes]) -> PackChange:
        tree, old = self.before.tree, self._locked.get(name)
        present = vendored_files(tree, name)
        changes: dict[str, bytes | None] = {
            path: None for inner, path in present.items() if inner not in files
        }
        for inner, content in files.items():
            path = present.get(inner, f"{PACKS_FOLDER}/{name}/{inner}")
            if inner not in present or digest_at(tree, path) != file_digest(content):
                changes[path] = content
        if pack != old:
            others = {other: locked for other, locked in self._locked.items() if other != name}
            self._locked = others | ({name: pack} if pack else {})
            changes[LOCK_FILE] = lock_bytes(self._locked) if self._locked else None
        self.changeset = self.changeset.plus(changes)
        edited = [problem.place.file for problem in edits_to(tree, name, old)] if old else []
        discarded = [path for path in edited if path in tree.files and path in changes]
        self.packs.append(PackChange(name, old, pack, discarded=discarded))
        return self.packs[-1]
