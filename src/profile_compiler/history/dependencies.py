"""The few files that one profile depends on at one commit."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from profile_compiler.compile.ancestry import parent_slug
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Problem, Refusal
from profile_compiler.diff.profiles import renames
from profile_compiler.history.commits import Commits, Listing, Step
from profile_compiler.sources.documents import read_document, read_text
from profile_compiler.sources.git import Entry
from profile_compiler.sources.layout import INTEGRATIONS, PACKS, SHARED, company_of
from profile_compiler.sources.models import ProfileFile, Settings
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.sources.typed import read_typed
from profile_loader._shared import identity

_REF = re.compile(r"""\$ref["']?\s*:\s*["']?([^"'#,}\n]*)""")
_DOCUMENT = re.compile(r"([^.]*)\.ya?ml")


@dataclass(frozen=True)
class Slice:
    """A Tree of those files. Two slices are equal when nothing that the profile depends on differs."""

    agent: str
    slug: str
    company: str | None
    entries: frozenset[tuple[str, Entry]]
    # The settings without other companies, which come and go all the time.
    settings: tuple[str, bytes] | None
    commits: Commits = field(compare=False)
    settings_entries: Mapping[str, Entry] = field(compare=False)

    @property
    def files(self) -> Mapping[str, bool]:
        return {path: entry.is_link for path, entry in (*self.entries, *self.settings_entries.items())}

    def read(self, path: str) -> bytes | None:
        entry = self.settings_entries.get(path) or dict(self.entries).get(path)
        return entry and self.commits.read(path, entry)


class Slicer:
    """Each version of a file is parsed once."""

    def __init__(self, commits: Commits, agent: str) -> None:
        self._commits, self._agent = commits, agent
        self._folder = f"profiles/{agent}/"
        self._models: dict[Entry, ProfileFile] = {}
        self._refs: dict[Entry, set[str]] = {}
        self._settings: dict[tuple[Entry, frozenset[str]], bytes | None] = {}

    def _only(self, path: str, entry: Entry) -> Slice:
        return Slice("", "", None, frozenset([(path, entry)]), None, self._commits, {})

    def _document(self, path: str, entry: Entry) -> Document:
        if entry not in self._models:
            self._models[entry] = read_typed(self._only(path, entry), path, ProfileFile, []).model
        file = self._models[entry]
        is_shared = not path.startswith(self._folder)
        slug = normalize(
            "NFC", path.removeprefix("profiles/" if is_shared else self._folder).rpartition(".")[0]
        )
        company = company_of(slug) or file.company
        return Document(path, slug, file, {}, company, file.user, is_shared, frozenset())

    def _family(self, listing: Listing, slug: str) -> dict[str, Entry]:
        path = f"profiles/{slug}" if slug.startswith((SHARED, PACKS, INTEGRATIONS)) else self._folder + slug
        return {p: entry for p, entry in listing.family(path).items() if re.search(r"(?<!\.test)\.ya?ml$", p)}

    def find(self, listing: Listing, slug: str) -> Document | None:
        found = [item for item in self._family(listing, slug).items() if _is_document(item[0])]
        return self._document(*min(found)) if found and "." not in slug else None

    def earlier_slug(self, slug: str, step: Step) -> str:
        """What the profile was called in the parent commit."""
        moved = {
            path: sides
            for path, sides in step.items()
            if path.startswith(self._folder) and _is_document(path)
        }
        came = [(p, new) for p, (old, new) in moved.items() if new and not old and self._is_named(p, slug)]
        gone = [(path, old) for path, (old, new) in moved.items() if old and not new]
        if not came or not gone:
            return slug
        gone = [item for item in gone if item[1] == came[0][1]] or gone
        self._commits.fetch(entry.id for _, entry in gone)
        found = renames([self._document(*item) for item in gone], [self._document(*came[0])])
        return next((old.slug for old in found), slug)

    def moves(self, slug: str, step: Step) -> tuple[Entry | None, Entry | None]:
        """The profile's file before and after a commit that touched it."""
        own = (sides for path, sides in step.items() if _is_document(path) and self._is_named(path, slug))
        return next(own, (None, None))

    def _is_named(self, path: str, slug: str) -> bool:
        return normalize("NFC", path).removeprefix(self._folder).rpartition(".")[0] == slug

    def slice(self, listing: Listing, slug: str) -> Slice | None:
        if (own := self.find(listing, slug)) is None or own.is_shared:
            return None
        entries = self._family(listing, "_agent")
        lineage = {own.path: own}
        pending = [own]
        for document in pending:
            entries |= self._family(listing, document.slug)
            for written in document.file.extends:
                parent = self.find(listing, parent_slug(document, written))
                if parent is not None and lineage.setdefault(parent.path, parent) is parent:
                    pending.append(parent)
        entries |= self._schemas(listing, {path: entries[path] for path in lineage})
        settings_entries = dict(listing.family(SETTINGS_FILES[0]))
        settings = self._narrowed(settings_entries, frozenset(d.company for d in pending if d.company))
        company = own.company and _folder_name(own.company, settings)
        for name in _integrations(pending) if company else ():
            entries |= self._family(listing, f"{INTEGRATIONS}/companies/{company}/{name}")
        whole = frozenset((entries | ({} if settings else settings_entries)).items())
        return Slice(self._agent, own.slug, company, whole, settings, self._commits, settings_entries)

    def _schemas(self, listing: Listing, documents: Mapping[str, Entry]) -> dict[str, Entry]:
        """The agent's, and those whose file name a `$ref` holds. An `$id` could be in any of them."""
        schemas = listing.family("schemas/")
        found = {p: entry for p, entry in schemas.items() if p.startswith(f"schemas/{self._agent}.schema.")}
        pending = [*documents.items(), *found.items()]
        for path, entry in pending:
            for name in self._referred_names(path, entry):
                named = {p: entry for p, entry in schemas.items() if p.endswith(f"/{name}")}
                if not named:
                    return dict(schemas)
                pending += [item for item in named.items() if item[0] not in found]
                found |= named
        return found

    def _referred_names(self, path: str, entry: Entry) -> set[str]:
        if entry not in self._refs:
            try:
                addresses = _REF.findall(read_text(self._only(path, entry), path))
            except Refusal:
                addresses = []
            self._refs[entry] = {posixpath.basename(unquote(address.strip())) for address in addresses} - {""}
        return self._refs[entry]

    def _narrowed(self, entries: Mapping[str, Entry], companies: frozenset[str]) -> tuple[str, bytes] | None:
        if len(entries) != 1:
            return None
        ((path, entry),) = entries.items()
        if (entry, companies) not in self._settings:
            self._settings[entry, companies] = _settings_for(self._only(path, entry), path, companies)
        content = self._settings[entry, companies]
        return None if content is None else (path, content)


def _is_document(path: str) -> bool:
    return _DOCUMENT.fullmatch(name := posixpath.basename(path)) is not None and not name.startswith(
        "_agent."
    )


def _integrations(documents: list[Document]) -> Iterator[str]:
    for document in documents:
        for section in (document.file, *document.file.environments.values()):
            yield from (source.integration for source in section.integrations.values())


def _aliases(name: str, company: Any) -> set[str]:
    known_id = company.get("id") if isinstance(company, dict) else None
    return {identity(normalize("NFC", alias)) for alias in (name, known_id) if isinstance(alias, str)}


def _settings_for(tree: Slice, path: str, companies: frozenset[str]) -> bytes | None:
    """None if the file has a fault, which must then be found in the file itself."""
    problems: list[Problem] = []
    try:
        settings = read_document(tree, path, problems, Settings.as_text)
    except Refusal:
        return None
    if problems or not isinstance(settings, dict):
        return None
    if isinstance(listed := settings.get("companies"), dict):
        wanted = set(map(identity, companies))
        settings["companies"] = {
            name: entry for name, entry in listed.items() if _aliases(name, entry) & wanted
        }
    return json.dumps(settings, ensure_ascii=False).encode()


def _folder_name(written: str, settings: tuple[str, bytes] | None) -> str:
    listed = json.loads(settings[1]).get("companies") if settings else None
    entries = listed.items() if isinstance(listed, dict) else ()
    return next((name for name, entry in entries if identity(written) in _aliases(name, entry)), written)
