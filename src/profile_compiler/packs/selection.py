"""Which files of another repository make the pack."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from unicodedata import normalize

from profile_compiler.diagnostics import Place, Refusal, RequestError
from profile_compiler.packs.remote import Remote
from profile_compiler.sources.file_names import is_device
from profile_compiler.sources.git import Entry, list_entries
from profile_compiler.sources.layout import COMPANIES, INTEGRATIONS, PACKS, SHARED
from profile_compiler.sources.models import SharedFile
from profile_compiler.sources.text import decode
from profile_compiler.sources.tree import MAX_FILE_BYTES
from profile_compiler.sources.typed import to_model
from profile_compiler.sources.value_files import named_files, path_named
from profile_compiler.sources.yaml.values import parse_yaml

DEFAULT_PATH = f"profiles/{SHARED}"
MAX_FILES = 5000
MAX_BYTES = 50 * 1024 * 1024
_NOTICE = re.compile(r"(README|LICEN[CS]E|NOTICE|COPYING)(\.(md|txt|rst))?", re.IGNORECASE)
_YAML = re.compile(r".*\.ya?ml", re.DOTALL)
_NOT_A_PARENT = re.compile(r"(_agent|.*\.test)\.ya?ml")
_UNPORTABLE = re.compile(r'[\\:*?"<>|]|^\s|[\s.]$|^$|(?i:^git~\d)')
_NO_PROFILE = "not a profile"
_OWNED_FOLDERS = (COMPANIES, "company", INTEGRATIONS)


class Selection(NamedTuple):
    # Both are by path inside the pack.
    files: dict[str, bytes]
    skipped: dict[str, str]


def select(remote: Remote, path: str) -> Selection:
    """`path` is the folder to copy, or one that holds a profiles/_shared."""
    folder, entries = _entries_under(remote, path)
    skipped = {name: why for name, entry in entries.items() if (why := _why_not(folder, name, entry))}
    wanted = {name: entry.id for name, entry in entries.items() if name not in skipped}
    files = {}
    for name, content in _read(remote, wanted).items():
        if _YAML.fullmatch(name) and (why := _why_private(name, content)):
            skipped[name] = why
        else:
            files[name] = content
    named = {name for name in _named_in(files) if skipped.get(name) == _NO_PROFILE and _is_value_file(name)}
    if named:  # Together, since the limits are for the whole pack.
        files = _read(remote, {name: entries[name].id for name in sorted({*files, *named})})
    skipped = {name: why for name, why in skipped.items() if name not in named}
    if not any(map(_YAML.fullmatch, files)):
        raise RequestError(f"{remote.shown_url} has no profile that can be shared in `{path}`")
    return Selection(files, dict(sorted(skipped.items())))


def _entries_under(remote: Remote, path: str) -> tuple[str, dict[str, Entry]]:
    everything = dict(sorted(list_entries(remote, remote.head, ()).items()))
    folder = "" if path == "." else f"{path}/"
    for prefix in (f"{folder}{DEFAULT_PATH}/", folder):
        inside = (name for name in everything if name.startswith(prefix))
        if found := {normalize("NFC", name[len(prefix) :]): everything[name] for name in inside}:
            return prefix, found
    others = (name.partition(f"/{DEFAULT_PATH}/") for name in everything)
    guess = next((before for before, found, _ in others if found), None)
    hint = f"try --path {guess}" if guess else "name the folder to copy with --path"
    raise RequestError(f"{remote.shown_url} has no folder `{path}` at {remote.head[:12]}; {hint}")


def _why_not(folder: str, name: str, entry: Entry) -> str | None:
    parts = name.split("/")
    if any(part.lower() in _OWNED_FOLDERS for part in (folder + name).split("/")[:-1]):
        return "in a company's folder"
    if not entry.mode.startswith("100"):
        return "a symbolic link" if entry.is_link else "a submodule"
    if ".sops." in parts[-1].lower():
        return "secrets"
    is_parent = _YAML.fullmatch(name) and not _NOT_A_PARENT.fullmatch(parts[-1])
    if not (is_parent or _NOTICE.fullmatch(parts[-1])) or any(part.startswith(".") for part in parts):
        return _NO_PROFILE
    return None if _is_portable(name) else "a name that not every system can hold"


def _is_portable(name: str) -> bool:
    return name.isprintable() and not any(
        is_device(part) or _UNPORTABLE.search(part) for part in name.split("/")
    )


def _is_value_file(name: str) -> bool:
    return _is_portable(name) and not _YAML.fullmatch(name) and "/." not in f"/{name}"


def _named_in(files: dict[str, bytes]) -> Iterator[str]:
    """What the profiles' `files` name, by path inside the pack."""
    folder = f"profiles/{PACKS}/pack/"
    for name in filter(_YAML.fullmatch, files):
        with suppress(Refusal):  # The compiler reports it, at its line.
            document = parse_yaml(name, decode(name, files[name]), SharedFile.as_text)[0]
            for written, _ in named_files(name, to_model(document, Place(name), SharedFile, []).model):
                yield normalize("NFC", path_named(folder + name, written)).removeprefix(folder)


def _read(remote: Remote, ids: dict[str, str]) -> dict[str, bytes]:
    sizes = remote.sizes(ids.values())
    for name, blob in ids.items():
        if sizes[blob] > MAX_FILE_BYTES:
            raise RequestError(f"the pack's `{name}` is larger than 10 MB")
    if len(ids) > MAX_FILES or sum(sizes[blob] for blob in ids.values()) > MAX_BYTES:
        raise RequestError("a pack holds at most 5,000 files and 50 MB; name a smaller folder with --path")
    blobs = remote.blobs(sizes)
    return {name: blobs[blob] or b"" for name, blob in ids.items()}


def _why_private(name: str, content: bytes) -> str | None:
    try:
        document = parse_yaml(name, decode(name, content), True)[0]
    except Refusal:
        return None  # The compiler reports it, at its line.
    keys = document if isinstance(document, dict) else {}
    if "sops" in keys:
        return "secrets"
    return next((f"belongs to a {owner}" for owner in ("company", "user") if owner in keys), None)
