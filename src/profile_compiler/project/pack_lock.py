"""The lock file, and the check that vendored packs are as they were fetched. It needs no network."""

import json
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from profile_compiler.diagnostics import Phrase, Place, Problem, Refusal, errors_in
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.layout import PACKS, Layout
from profile_compiler.sources.tree import Tree

LOCK_FILE = "profile-compiler.lock"
PACKS_FOLDER = f"profiles/{PACKS}"
PACK_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
# What file managers and editors leave in a folder. The compiler reads none of it.
_LITTER = re.compile(r"\._.*|\.#.*|\.DS_Store|Thumbs\.db|desktop\.ini|.*~|\..*\.sw.")


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class LockedPack(_Strict):
    url: str
    # None follows the default branch.
    ref: str | None
    path: str
    commit: str
    digest: str
    # Each file's digest, by its path in the pack.
    files: dict[str, str]


class _Lock(_Strict):
    format: Literal[1]
    packs: dict[Annotated[str, Field(pattern=PACK_NAME)], LockedPack]


def file_digest(content: bytes) -> str:
    """Git may check a file out with either kind of line end."""
    return "sha256:" + sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def pack_digest(files: Mapping[str, str]) -> str:
    return file_digest(json.dumps(sorted(files.items())).encode())


def lock_bytes(packs: Mapping[str, LockedPack]) -> bytes:
    document = {"format": 1, "packs": {name: packs[name].model_dump() for name in sorted(packs)}}
    return (json.dumps(document, indent=2) + "\n").encode()


def read_lock(tree: Tree) -> dict[str, LockedPack]:
    """Raises Refusal if the file is damaged."""
    if tree.read(LOCK_FILE) is None:
        return {}
    found: list[Problem] = []
    document = read_document(tree, LOCK_FILE, found)
    if repeats := errors_in(found):
        raise Refusal(repeats[0])
    try:
        packs = _Lock.model_validate(document).packs
    except ValidationError as error:
        path = error.errors()[0]["loc"]
        if path == ("format",):
            raise Place(LOCK_FILE, path).refusal("invalid-lock.format") from None
        raise Place(LOCK_FILE, path).refusal("invalid-lock.damaged", path=path or None) from None
    for name, pack in packs.items():
        if pack.digest != pack_digest(pack.files):
            raise Place(LOCK_FILE, ("packs", name, "digest")).refusal("invalid-lock.digest", name=name)
    return packs


def vendored_files(tree: Tree, name: str) -> dict[str, str]:
    """Each path in the pack's folder, as the lock file spells it, with its path in the repository."""
    prefix = f"{PACKS_FOLDER}/{name}/"
    return {normalize("NFC", path[len(prefix) :]): path for path in tree.files if path.startswith(prefix)}


def check_packs(tree: Tree, layout: Layout) -> list[Problem]:
    try:
        packs = read_lock(tree)
    except Refusal as refusal:
        return [refusal.problem]
    problems = [problem for name, pack in packs.items() for problem in edits_to(tree, name, pack)]
    return [*problems, *_unlocked(layout, packs)]


def edits_to(tree: Tree, name: str, pack: LockedPack) -> Iterator[Problem]:
    present = vendored_files(tree, name)
    for inner in sorted(present.keys() | pack.files.keys()):
        entry = Place(LOCK_FILE).key_of("packs", name, "files", inner)
        deed: str | None
        if inner not in present:
            deed = "deed.removed-from"
        elif inner not in pack.files:
            deed = None if _LITTER.fullmatch(inner.rpartition("/")[2]) else "deed.added-to"
        else:
            deed = None if digest_at(tree, present[inner]) == pack.files[inner] else "deed.edited-in"
        if deed:
            place = Place(present.get(inner, f"{PACKS_FOLDER}/{name}/{inner}"), at=(1, 1))
            yield place.error(
                "pack-modified.file", entry.note("note.locked"), file=inner, deed=Phrase(deed), name=name
            )


def digest_at(tree: Tree, path: str) -> str | None:
    try:
        return file_digest(tree.read(path) or b"")
    except Refusal:
        return None


def _unlocked(layout: Layout, packs: Mapping[str, LockedPack]) -> Iterator[Problem]:
    first_files: dict[str, str] = {}
    for slug, path in layout.shared.documents.items():
        if slug.startswith(f"{PACKS}/"):
            first_files.setdefault(slug.split("/")[1], path)
    for name in sorted(first_files.keys() - packs.keys()):
        yield Place(first_files[name], at=(1, 1)).warning("unlocked-pack.pack", name=name)
