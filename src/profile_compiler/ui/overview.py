"""One agent as the pages list it."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from operator import attrgetter

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import errors_in
from profile_compiler.project.checking import Check
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import SHARED
from profile_compiler.ui.cards import Card, card_of

_NO_PROFILE = re.compile(r"(\.sops|\.test|/_agent)\.ya?ml$|\.(md|txt|json)$")


class Overview:
    """`old` is the same agent's at an earlier moment."""

    def __init__(self, project: Project, agent: str, old: "Overview | None") -> None:
        self.project, self.agent = project, agent
        self.schema = project.common.schemas.get(agent)
        self.index = project.index(agent)
        self.sources, self.documents = self.index.sources, self.index.documents
        self.check: Check = Check(project, agent, old.check if old else None)
        known = old._cards if old else {}
        self._cards: dict[Document, Card] = {
            each: known.get(each) or card_of(agent, each) for each in self.documents.values()
        }

    def subset(self, documents: Iterable[Document]) -> Project:
        return self.project.subset(self.agent, documents)

    @cached_property
    def cards(self) -> list[Card]:
        """In order, with the shared files that the profiles build on."""
        lineage = self.index.with_ancestors(self._cards) if self.project.common.shared else ()
        shared = (card_of(self.agent, each) for each in lineage if each.is_shared and not each.copy_of)
        return sorted([*self._cards.values(), *shared], key=attrgetter("rank"))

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
    def unread(self) -> list[str]:
        """The files that hold a profile of this agent, or were meant to, and could not be read whole."""
        folders = f"profiles/{self.agent}/", f"profiles/{SHARED}/"
        faulty = errors_in([*self.project.reader.problems, *self.index.problems])
        paths = {each.place.file for each in faulty if each.place.file.startswith(folders)}
        documents = chain(self.documents.values(), self.project.common.shared.values())
        whole = {each.path for each in documents if not each.lost} if paths else set()
        return sorted(path for path in paths - whole if not _NO_PROFILE.search(path))

    @cached_property
    def tags(self) -> set[str]:
        return {tag for each in self.documents.values() for tag in each.file.tags}
