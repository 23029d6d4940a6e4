"""One agent's files, each read once. A page compiles only the few profiles that it shows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from time import time
from typing import NamedTuple
from zlib import crc32

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.ancestry import parent_slug
from profile_compiler.compile.checks.scopes import check_scopes
from profile_compiler.compile.inputs import AgentSources, Document
from profile_compiler.diagnostics import Problem
from profile_compiler.project.case_files import check_case_files
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import Folder, Layout
from profile_compiler.ui.cards import Card, card_of
from profile_compiler.ui.excerpts import excerpt
from profile_loader._shared import fold

# Profiles are checked in batches of up to about this many, so that one edit checks one batch again.
_BATCH = 100
_CLASHES = ("duplicate-name", "duplicate-default")
_Batch = tuple[Document, ...]


class _Entry(NamedTuple):
    # The stamps of its files.
    signature: object
    document: Document
    card: Card
    problems: list[Problem]


class Shelf:
    """`old` is the same agent's at an earlier moment, under the same settings."""

    def __init__(
        self, project: Project, agent: str, stamps: Mapping[str, object], old: "Shelf | None"
    ) -> None:
        self.project, self.agent = project, agent
        self.schema = project.common.schemas.get(agent)
        self._folder = project.layout.agents[agent]
        self._agent_problems: list[Problem] = []
        self.sources = self._read(Folder(agent_file=self._folder.agent_file), self._agent_problems)
        self._entries = self._read_entries(stamps, old)
        self.documents = {slug: self._entries[slug].document for slug in self._folder.documents}
        self._checked: dict[_Batch, list[Problem]] = {}
        if old and old.project.common is project.common:
            self._checked = old._checked
        self._checked_cases: list[list[Problem]] = []
        self._problems: list[Problem] | None = None
        self._parents: dict[tuple[str, ...], list[Document]] = {}

    def _read(self, folder: Folder, problems: list[Problem]) -> AgentSources:
        reader = copy(self.project.reader)
        reader.layout = Layout({self.agent: folder}, companies=self.project.layout.companies)
        return reader.agent(self.agent, problems)

    def _read_entries(self, stamps: Mapping[str, object], old: "Shelf | None") -> dict[str, _Entry]:
        signatures: dict[str, object] = {
            slug: (path, stamps[path]) for slug, path in self._folder.documents.items()
        }
        for slug in self._folder.secrets.keys() & signatures.keys():
            signatures[slug] = (
                signatures[slug],
                [(path, stamps[path]) for path in self._folder.secrets[slug].values()],
            )
        known = old._entries if old else {}
        entries = {slug: entry for slug, entry in known.items() if entry.signature == signatures.get(slug)}
        if old and old.project.layout.companies != self.project.layout.companies:
            # What `company:` means depends on which companies have folders.
            entries = {slug: entry for slug, entry in entries.items() if not entry.document.file.company}
        stale = [slug for slug in signatures if slug not in entries]
        for start in range(0, len(stale), _BATCH):
            entries |= self._read_some(stale[start : start + _BATCH], signatures)
        return entries

    def _read_some(self, slugs: list[str], signatures: Mapping[str, object]) -> dict[str, _Entry]:
        problems: list[Problem] = []
        part = Folder({slug: self._folder.documents[slug] for slug in slugs}, self._folder.secrets)
        documents = self._read(part, problems).documents
        if problems and len(slugs) > 1:  # One by one, to learn whose each is.
            return {slug: self._read_some([slug], signatures)[slug] for slug in slugs}
        return {
            slug: _Entry(signatures[slug], each, card_of(self.agent, each), problems)
            for slug, each in documents.items()
        }

    def find(self, slug: str) -> Document | None:
        """One of the agent's own or a shared one, by a name as `extends` takes it."""
        return (
            self.documents.get(slug) or self.project.common.shared.get(slug) or self._folded.get(fold(slug))
        )

    @cached_property
    def _folded(self) -> dict[str, Document]:
        return {fold(slug): each for slug, each in {**self.project.common.shared, **self.documents}.items()}

    def parents(self, document: Document) -> list[Document]:
        written = tuple(document.file.extends)
        slugs = tuple(parent_slug(document, each) for each in written) if document.is_shared else written
        if slugs not in self._parents:
            self._parents[slugs] = list(dict.fromkeys(filter(None, map(self.find, slugs))))
        return self._parents[slugs]

    @cached_property
    def children(self) -> dict[Document, list[Document]]:
        children: dict[Document, list[Document]] = {}
        for document in (*self.documents.values(), *self.project.common.shared.values()):
            for parent in self.parents(document):
                children.setdefault(parent, []).append(document)
        return children

    def with_heirs(self, document: Document) -> list[Document]:
        return _reach([document], lambda each: self.children.get(each, ()))

    def with_ancestors(self, documents: Iterable[Document]) -> list[Document]:
        return _reach(documents, self.parents)

    @cached_property
    def cards(self) -> list[Card]:
        """In order, with the shared files that the profiles build on."""
        shared = self.project.common.shared
        used = (
            [each for each in self.with_ancestors(self.documents.values()) if each.is_shared]
            if shared
            else []
        )
        cards = [
            *(entry.card for entry in self._entries.values()),
            *(card_of(self.agent, each) for each in used),
        ]
        return sorted(cards, key=attrgetter("rank"))

    @cached_property
    def listed(self) -> list[Document]:
        return [card.document for card in self.cards]

    @cached_property
    def served(self) -> list[Document]:
        return [each for each in self.documents.values() if not each.file.abstract]

    @cached_property
    def companies(self) -> set[str]:
        return {each.company for each in self.documents.values() if each.company}

    @cached_property
    def tags(self) -> set[str]:
        return {tag for each in self.documents.values() for tag in each.file.tags}

    def excerpt(self, documents: Iterable[Document]) -> Project:
        """The project as if this agent had only these profiles and their ancestors."""
        wanted = list(documents)
        lineage = sorted(self.with_ancestors(wanted), key=lambda each: each.path)
        own = [each for each in lineage if not each.is_shared]
        sources = replace(self.sources, documents={each.slug: each for each in (*own, *wanted)})
        problems = [problem for each in own for problem in self._entries[each.slug].problems]
        return excerpt(self.project, sources, lineage, self._agent_problems + problems)

    def clashes_around(self, document: Document) -> list[Problem]:
        """Faults between profiles that need not be related, such as two defaults, where it could be one."""
        everyone = self.documents.values()
        if document.company:
            rivals = [each for each in everyone if each.company in (None, document.company)]
        else:  # It can clash with a company's profile only by that one's id.
            rivals = [each for each in everyone if each.company is None or each.file.id]
        return [*check_scopes(rivals, time()), *self._misspellings]

    @cached_property
    def _misspellings(self) -> list[Problem]:
        """That two files spell one company differently shows only when they are read together."""
        problems: list[Problem] = []
        if len(set(map(fold, self.companies))) < len(self.companies):
            naming = {slug: each.path for slug, each in self.documents.items() if each.file.company}
            self._read(Folder(naming), problems)
        return problems

    @cached_property
    def _batches(self) -> list[_Batch]:
        count = 1 << (len(self.documents) // _BATCH).bit_length()
        batches: list[list[Document]] = [[] for _ in range(count)]
        for slug, document in self.documents.items():
            batches[crc32(slug.encode()) % count].append(document)
        whole = [
            tuple(each for each in self.with_ancestors(batch) if not each.is_shared) for batch in batches
        ]
        self._checked = {batch: self._checked[batch] for batch in whole if batch in self._checked}
        return whole

    def check(self) -> Iterator[int]:
        """Does what is left to do, in small steps, and yields how many profiles each has checked."""
        if self._problems is not None:
            return
        if "_batches" not in vars(self):
            self._batches  # noqa: B018 - a step of its own.
            yield 0
        for batch in self._batches:
            if batch not in self._checked:
                self._checked[batch] = self.excerpt(batch).compile(self.agent).problems
                yield len(batch)
        whole = CompiledAgent(
            replace(self.sources, documents=self.documents), self.project.common, self.schema
        )
        tests = list(self._folder.tests.items())
        for start in range(len(self._checked_cases) * _BATCH, len(tests), _BATCH):
            part = Folder(tests=dict(tests[start : start + _BATCH]))
            self._checked_cases.append(check_case_files(self.project.tree, part, whole))
            yield 0
        found = [problem for batch in self._batches for problem in self._checked[batch]]
        if len(self._batches) > 1:  # A batch sees only some of a clash, and may blame another file for it.
            found = [problem for problem in found if not _is_clash(problem)]
            found += check_scopes(self.documents.values(), time())
        self._problems = (
            found + self._misspellings + [problem for problems in self._checked_cases for problem in problems]
        )

    def problems(self) -> list[Problem]:
        for _ in self.check():
            pass
        return self._problems or []


def _is_clash(problem: Problem) -> bool:
    return problem.code in _CLASHES and bool(problem.notes)


def _reach(start: Iterable[Document], step: Callable[[Document], Iterable[Document]]) -> list[Document]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for document in found:
        for other in step(document):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
