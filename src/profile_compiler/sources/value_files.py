"""The files that a section's `files` names: which may be read, and their values."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from unicodedata import normalize

from profile_compiler.diagnostics import Phrase, Place, Problem, Refusal
from profile_compiler.sources.documents import parse_json
from profile_compiler.sources.layout import COMPANIES, PACKS, SHARED
from profile_compiler.sources.models import ProfileFile
from profile_compiler.sources.text import decode
from profile_compiler.sources.tree import Tree

MAX_CHARACTERS = 1_000_000
FOLDERS = ("profiles/", "prompts/")
_UNPORTABLE = re.compile(r"[\\:\x00-\x1f\ud800-\udfff]|[^/]{256}|[. ](/|$)|^.{1024}")
_COMPANY_FOLDER = re.compile(rf"/{COMPANIES}/([^/]+)(?=/)", re.IGNORECASE)
_PACK_FOLDER = re.compile(rf"profiles/{PACKS}/[^/]+/")
_SECRETS_NAME = re.compile(r"\.sops(\.|$)", re.IGNORECASE)
_CIPHERTEXT = "ENC[AES256_GCM,data:"


class FileValue(NamedTuple):
    """Text with \\n line ends, so an index into it gives the line; or parsed JSON, in the order written."""

    path: str
    value: Any
    # Whether it has keys that could come in another order.
    has_order: bool = False


def path_named(holder: str, written: str) -> str:
    """From the repository's root. In a pack, `/profiles/_shared/` is what it was where the pack came from."""
    if (pack := _PACK_FOLDER.match(holder)) and written.startswith(f"/profiles/{SHARED}/"):
        written = f"/{pack[0]}{written.removeprefix(f'/profiles/{SHARED}/')}"
    folder = "" if written.startswith("/") else posixpath.dirname(holder)
    return posixpath.normpath(posixpath.join(folder, written.lstrip("/")))


def named_files(holder: str, file: ProfileFile) -> Iterator[tuple[str, Place]]:
    """Each entry of `files` in any section: as written, and where."""
    for at, section in file.sections():
        for name, written in section.files.items():
            yield written, Place(holder, (*at, "files", name))


def named_values(
    holder: str,
    file: ProfileFile,
    company: str | None,
    read: Callable[[str], FileValue | Problem],
    problems: list[Problem],
) -> Mapping[str, FileValue]:
    """By the path as written. Those with a fault are left out. `read` is `read_value`, remembered."""
    found = {}
    for written, place in named_files(holder, file):
        path = path_named(holder, written)
        outcome = _fence_fault(path, place, company) or read(path)
        if isinstance(outcome, FileValue):
            found[written] = outcome
        else:
            problems.append(outcome if outcome.place == place else _as_named_at(outcome, written, place))
    return found


def read_value(tree: Tree, path: str) -> FileValue | Problem:
    try:
        value = _parsed(tree, path)
    except Refusal as refusal:
        return refusal.problem
    return FileValue(path, value, _has_order(value))


def _has_order(value: Any) -> bool:
    if isinstance(value, dict):
        return len(value) > 1 or any(map(_has_order, value.values()))
    return isinstance(value, list) and any(map(_has_order, value))


def _fence_fault(path: str, place: Place, company: str | None) -> Problem | None:
    if not path.startswith(FOLDERS):
        return place.error("invalid-path.outside-the-folders")
    if _UNPORTABLE.search(path):
        return place.error("invalid-path.unportable")
    if (pack := _PACK_FOLDER.match(place.file)) and not path.startswith(pack[0]):
        return place.error("invalid-path.outside-the-pack")
    if owner := next((n for n in _COMPANY_FOLDER.findall(normalize("NFC", path)) if n != company), None):
        return place.error("isolation.file-of-a-company", path=path, owner=owner)
    if _SECRETS_NAME.search(posixpath.basename(path)):
        return place.error("invalid-path.secrets-file", path=path)
    if "/." in path:
        return place.error("invalid-path.hidden-file", path=path)
    if path.startswith("profiles/") and path.lower().endswith((".yaml", ".yml")):
        return place.error("invalid-path.source-file", path=path)
    return None


def _parsed(tree: Tree, path: str) -> Any:
    """A refusal whose place is the whole file belongs at the line that names it."""
    text, repeats = _read_text(tree, path), list[Problem]()
    if len(text) > MAX_CHARACTERS:
        raise Place(path).refusal("limit-exceeded.value-file", path=path, limit=MAX_CHARACTERS)
    if _CIPHERTEXT in text:
        raise Place(path).refusal("invalid-path.secrets-file", path=path)
    value = parse_json(path, text, repeats) if path.lower().endswith(".json") else text
    if repeats:
        raise Refusal(repeats[0])
    return value


def _read_text(tree: Tree, path: str) -> str:
    whole = Place(path)
    try:
        content = tree.read(path)
    except Refusal as refusal:
        if refusal.problem.code == "symlink":
            raise whole.refusal("symlink.value-file", path=path) from None
        raise whole.refusal("limit-exceeded.value-file", path=path, limit=MAX_CHARACTERS) from None
    if content is None:
        raise whole.refusal("missing-file.of-value", path=path)
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE, BOM_UTF32_BE))
    if (b"\0" in content and not is_wide) or "\0" in (text := decode(path, content)):
        raise whole.refusal("encoding.binary-file", path=path)
    return text


def _as_named_at(fault: Problem, written: str, place: Place) -> Problem:
    """A syntax error stays at its own line, unless that would pass for a fault of another agent."""
    if fault.code == "missing-file" and written.startswith(FOLDERS):
        advice = Phrase("advice.path-from-the-root", named=written)
        return place.error("missing-file.of-value", path=fault.place.file, advice=advice)
    if fault.place == Place(fault.place.file):
        return replace(fault, place=place)
    folder, own = (path.split("/")[:2] for path in (fault.place.file, place.file))
    if fault.code == "encoding" or (folder[0] == "profiles" and folder != own):
        return replace(fault, place=place, notes=(fault.place.note("note.in-the-file"),))
    return replace(fault, notes=(place.note("note.file-named"),))
