"""One agent's profiles and how they are related, known without compiling any."""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain
from time import time

from profile_compiler.compile.checks.scopes import check_scopes
from profile_compiler.compile.inputs import AgentSources, Common, Document
from profile_compiler.diagnostics import Problem
from profile_compiler.project.dependencies import family_of, named_files, parent_slugs
from profile_compiler.sources.typed import EVERYTHING
from profile_compiler.traversal import grouped, reach
from profile_loader._shared import fold


class Index:
    """`problems` came of reading the files."""

    def __init__(self, sources: AgentSources, common: Common, problems: list[Problem]) -> None:
        self.sources, self.problems = sources, problems
        self.documents = sources.documents
        self._shared = common.shared
        self._parents: dict[tuple[str, ...], list[Document]] = {}

    def _everyone(self) -> Iterable[Document]:
        return chain(self.documents.values(), self._shared.values())

    def find(self, slug: str) -> Document | None:
        """One of the agent's own or a shared one, by a name as `extends` takes it."""
        return self.documents.get(slug) or self._shared.get(slug) or self._folded.get(fold(slug))

    @cached_property
    def _folded(self) -> dict[str, Document]:
        return {fold(slug): each for slug, each in chain(self._shared.items(), self.documents.items())}

    def defaults_for(self, company: str) -> list[Document]:
        """All that may be what its callers get without asking: its own, and everyone's."""
        return [*self._defaults.get(company, ()), *self._defaults.get(None, ())]

    @cached_property
    def _defaults(self) -> dict[str | None, list[Document]]:
        """A file with a fault may have been meant as one."""
        meant = (
            each
            for each in self.documents.values()
            if each.user is None and (each.file.default or each.lost & {"default", EVERYTHING})
        )
        return grouped(meant, lambda each: each.company)

    def parents(self, document: Document) -> list[Document]:
        slugs = parent_slugs(document)
        if slugs not in self._parents:
            self._parents[slugs] = list(dict.fromkeys(filter(None, map(self.find, slugs))))
        return self._parents[slugs]

    @cached_property
    def children(self) -> dict[Document, list[Document]]:
        children: dict[Document, list[Document]] = {}
        for document in self._everyone():
            for parent in self.parents(document):
                children.setdefault(parent, []).append(document)
        return children

    def with_heirs(self, documents: Iterable[Document]) -> list[Document]:
        return reach(documents, lambda each: self.children.get(each, ()))

    def with_ancestors(self, documents: Iterable[Document]) -> list[Document]:
        return reach(documents, self.parents)

    def ancestors_of(self, documents: Iterable[Document]) -> list[Document]:
        """Thousands mostly have the same parents, so each list of them is followed once."""
        unlike = {(each.is_shared and each, *each.file.extends): each for each in documents}.values()
        return self.with_ancestors(parent for each in unlike for parent in self.parents(each))

    @property
    def shared_ancestors(self) -> list[Document]:
        documents = chain(self.documents.values(), self.sources.addressed.values())
        return [each for each in self.ancestors_of(documents) if each.is_shared] if self._shared else []

    def needing(self, paths: Collection[str]) -> list[Document]:
        """Those whose own file, secrets or named files are among these."""
        families = set(map(family_of, paths))
        return [
            each for each in self._everyone() if not families.isdisjoint(map(family_of, named_files(each)))
        ]

    def rivals(self, document: Document) -> list[Document]:
        """Those that some caller could get in its place: by a name or id that both have, or as a default."""
        names, company = _names(document), fold(document.company or "")
        return [
            each
            for each in self.documents.values()
            if not company or not each.company or fold(each.company) == company
            if (each.file.default and document.file.default) or not names.isdisjoint(_names(each))
        ]

    def clashes_around(self, document: Document) -> list[Problem]:
        """Faults between profiles that need not be related, such as two defaults, where it could be one."""
        everyone = self.documents.values()
        if document.company:
            rivals = [each for each in everyone if each.company in (None, document.company)]
        else:  # It can clash with a company's profile only by that one's id.
            rivals = [each for each in everyone if each.company is None or each.file.id]
        return [*check_scopes(rivals, time()), *filter(is_clash, self.problems)]


def is_clash(problem: Problem) -> bool:
    """It shows only when two profiles are read together."""
    is_between_files = bool(problem.notes) or problem.place.path == ("company",)
    return problem.code in ("duplicate-name", "duplicate-default") and is_between_files


def standing_of(document: Document | None) -> object:
    """What decides which callers get it."""
    if document is None:
        return None
    keys = ("name", "id", "default", "active", "abstract", "expires")
    return document.company, document.user, *(getattr(document.file, key) for key in keys)


def _names(document: Document) -> set[str]:
    return {fold(name) for name in (document.slug, document.file.name, document.file.id) if name}
