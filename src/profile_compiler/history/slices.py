"""One profile at one commit, as a tree of the few files that it depends on."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from unicodedata import normalize

from profile_compiler.compile.company_defaults import slug_shared, stand_ins
from profile_compiler.compile.inputs import Document
from profile_compiler.diff import renames
from profile_compiler.history.commits import Commits, Listing, Step
from profile_compiler.history.narrowed_settings import companies_named, narrowed_settings
from profile_compiler.project.dependencies import (
    agent_files,
    entries_for,
    files_needed,
    named_files,
    parent_slugs,
    path_of,
    referred_names,
    schema_files,
)
from profile_compiler.sources.git import Entry
from profile_compiler.sources.layout import company_of
from profile_compiler.sources.models import AgentFile, ProfileFile, SharedFile
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.sources.typed import read_typed
from profile_compiler.traversal import reach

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
    # Those of the profile and its ancestors.
    slugs: frozenset[str] = frozenset()

    @property
    def files(self) -> Mapping[str, bool]:
        return {path: entry.is_link for path, entry in (*self.entries, *self.settings_entries.items())}

    def read(self, path: str) -> bytes | None:
        entry = self.settings_entries.get(path) or dict(self.entries).get(path)
        return entry and self.commits.read(path, entry)


class Slicer:
    """Each version of a file is parsed once. `company` is the caller's, in a profile that is no company's."""

    def __init__(self, commits: Commits, agent: str, company: str | None = None) -> None:
        self._commits, self._agent, self._company = commits, agent, company
        self._folder = f"profiles/{agent}/"
        self._documents: dict[tuple[str, Entry], Document] = {}
        self._refs: dict[Entry, set[str]] = {}
        self._settings: dict[tuple[Entry, frozenset[str], frozenset[str]], bytes | None] = {}
        self._companies_named = cache(_companies_named)
        self._slugs_seen_by = cache(self._list_slugs)
        # Those under profiles/ from which a slice wanted a file.
        self.named_folders: set[str] = set()

    def _only(self, path: str, entry: Entry) -> Slice:
        return Slice("", "", None, frozenset([(path, entry)]), None, self._commits, {})

    def _document(self, path: str, entry: Entry) -> Document:
        if (path, entry) not in self._documents:
            self._documents[path, entry] = self._read(path, entry)
        return self._documents[path, entry]

    def _read(self, path: str, entry: Entry) -> Document:
        tree, is_shared = self._only(path, entry), not path.startswith(self._folder)
        if _is_document(path):
            model: type[ProfileFile] = SharedFile if is_shared else ProfileFile
            file = read_typed(tree, path, model, []).model
        else:
            file = ProfileFile.model_construct(overlays=read_typed(tree, path, AgentFile, []).model.overlays)
        slug = normalize(
            "NFC", path.removeprefix("profiles/" if is_shared else self._folder).rpartition(".")[0]
        )
        company = company_of(slug) or file.company
        return Document(path, slug, file, {}, company, file.user, is_shared, frozenset())

    def _family(self, listing: Listing, path: str) -> dict[str, Entry]:
        return {p: entry for p, entry in listing.family(path).items() if re.search(r"(?<!\.test)\.ya?ml$", p)}

    def find(self, listing: Listing, slug: str) -> Document | None:
        return self._file(listing, slug) or self._stand_in(listing, slug)

    def _stand_in(self, listing: Listing, slug: str) -> Document | None:
        """The company's default file, where it is served under this slug."""
        file = self._file(listing, slug_shared(slug)) if company_of(slug) else None
        if file is None or not file.is_company_default:
            return None
        found = (self._file(listing, each) for each in self._slugs_seen_by(file.company))
        own = {each.slug: each for each in filter(None, found)}
        return next((each for each in stand_ins(self._agent, [file], own) if each.slug == slug), None)

    def _list_slugs(self, company: str | None) -> list[str]:
        """Of the agent's files in any commit, those that are in no other company's folder."""
        paths = (p for p in self._commits.every_path() if p.startswith(self._folder) and _is_document(p))
        slugs = {path.removeprefix(self._folder).rpartition(".")[0] for path in paths}
        return sorted(slug for slug in slugs if company_of(slug) in (None, company))

    def _file(self, listing: Listing, slug: str) -> Document | None:
        family = self._family(listing, path_of(self._agent, slug))
        path = min(filter(_is_document, family), default=None)
        return self._document(path, family[path]) if path and "." not in slug else None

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
        if (own := self.find(listing, slug)) is None or (own.is_shared and not own.copy_of):
            return None
        lineage = reach([own], partial(self._parents, listing))
        settings_entries = dict(listing.family(SETTINGS_FILES[0]))
        authors = [*lineage, *self._agents_own(listing)]
        settings = self._narrowed(settings_entries, authors)
        company = _folder_name(own.company, settings) if own.company else self._company
        paths = [*files_needed(self._agent, lineage, company), *self._sign_of_the_agent(listing, lineage)]
        entries = dict(item for path in paths for item in self._family(listing, path).items())
        named = [path for document in authors for path in named_files(document)]
        self.named_folders.update(path.split("/")[1] for path in named if path.startswith("profiles/"))
        entries |= {path: entry for path in named if (entry := self._commits.entry(listing, path))}
        entries |= self._schemas(
            listing, {each.path: entries[each.path] for each in authors} | settings_entries
        )
        whole = frozenset((entries | ({} if settings else settings_entries)).items())
        slugs = frozenset(each.slug for each in lineage)
        return Slice(self._agent, own.slug, company, whole, settings, self._commits, settings_entries, slugs)

    def _sign_of_the_agent(self, listing: Listing, lineage: list[Document]) -> Iterator[str]:
        """An agent exists only while its folder holds a file."""
        if all(each.is_shared for each in lineage):
            paths = (path for path in self._commits.every_path() if path.startswith(self._folder))
            yield from islice((path for path in paths if self._family(listing, path)), 1)

    def _agents_own(self, listing: Listing) -> Iterator[Document]:
        (stem,) = agent_files(self._agent)
        return (self._document(*item) for item in self._family(listing, stem).items())

    def _parents(self, listing: Listing, document: Document) -> Iterator[Document]:
        return filter(None, (self.find(listing, slug) for slug in parent_slugs(document)))

    def _schemas(self, listing: Listing, documents: Mapping[str, Entry]) -> dict[str, Entry]:
        schemas = listing.family("schemas/")
        names_in = partial(self._referred_names, {**schemas, **documents})
        return {path: schemas[path] for path in schema_files(self._agent, documents, schemas, names_in)}

    def _referred_names(self, entries: Mapping[str, Entry], path: str) -> set[str]:
        if (entry := entries[path]) not in self._refs:
            self._refs[entry] = referred_names(self._only(path, entry), path)
        return self._refs[entry]

    def _narrowed(self, entries: Mapping[str, Entry], authors: list[Document]) -> tuple[str, bytes] | None:
        if len(entries) != 1:
            return None
        ((path, entry),) = entries.items()
        owners = frozenset(filter(None, (self._company, *(each.company for each in authors))))
        named = frozenset[str]().union(*map(self._companies_named, authors))
        if (key := (entry, owners, named)) not in self._settings:
            self._settings[key] = narrowed_settings(self._only(path, entry), path, owners, named)
        content = self._settings[key]
        return None if content is None else (path, content)


def _companies_named(document: Document) -> frozenset[str]:
    return frozenset(companies_named(document.file.model_dump(exclude_unset=True)))


def _is_document(path: str) -> bool:
    name = posixpath.basename(path)
    return _DOCUMENT.fullmatch(name) is not None and not name.startswith("_agent.")


def _folder_name(written: str, settings: tuple[str, bytes] | None) -> str:
    listed = json.loads(settings[1]).get("companies") if settings else None
    return next(iter(entries_for(listed if isinstance(listed, dict) else {}, [written])), written)
