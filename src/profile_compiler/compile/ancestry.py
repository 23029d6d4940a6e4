"""Tying each profile to its parents."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Node
from profile_compiler.diagnostics import Guesser, Phrase, Place, Problem
from profile_compiler.sources.layout import PACKS, SHARED
from profile_loader._shared import fold

MAX_DEPTH = 64
# A file's parents. None stands for one that it cannot have.
_Found = tuple[Document | None, ...]


class _Descent(NamedTuple):
    """What all the children of the same parents have in common."""

    depth: int
    parents: tuple[Node, ...] = ()
    ancestors: tuple[Node, ...] = ()
    is_whole: bool = False
    excused: frozenset[str] = frozenset()


def can_see(child: Document, parent: Document) -> bool:
    """Whether every caller of the child is also one of the parent."""
    return parent.company in (None, child.company) and parent.user in (None, child.user)


def parent_slug(document: Document, written: str) -> str:
    """In a pack, `_shared/` is what it was in the pack's own repository."""
    if document.slug.startswith(f"{PACKS}/") and written.startswith(f"{SHARED}/"):
        return "/".join([*document.slug.split("/")[:2], written.removeprefix(f"{SHARED}/")])
    return written


class Ancestry:
    def __init__(
        self,
        own: Mapping[str, Document],
        shared: Mapping[str, Document],
        prepare: Callable[[Document], Node],
        problems: list[Problem],
    ) -> None:
        self._own, self._shared = own, shared
        self._prepare = prepare
        self._problems = problems
        self._folded: dict[str, Document] | None = None
        self._depths: dict[Node, int] = {}
        self._above: dict[_Found, _Descent] = {}
        self._closest = Guesser()
        self._nodes: dict[Document, Node] = {}

    def link(self, documents: Iterable[Document]) -> list[Node]:
        """The documents and the shared ones that they reach, each after its parents."""
        self._prepared = {document: self._prepare(document) for document in documents}
        for document in list(self._prepared):
            if document not in self._nodes:
                self._walk(document)
        return list(self._nodes.values())

    def _walk(self, start: Document) -> None:
        # A loop, not recursion: a chain that is too long must be reported, not overflow the stack.
        stack: list[tuple[Document, Iterator[tuple[int, Document | None]], list[Document | None]]] = []
        open_at: dict[Document, int] = {}
        steps: list[int] = []

        def enter(document: Document) -> None:
            open_at[document] = len(stack)
            stack.append((document, self._parents(document), []))
            steps.append(0)

        enter(start)
        while stack:
            document, pending, parents = stack[-1]
            for steps[-1], parent in pending:
                if parent in open_at:
                    first = open_at[parent]
                    self._report_cycle([frame[0] for frame in stack[first:]], steps[first:])
                    parent = None
                parents.append(parent)
                if parent is not None and parent not in self._nodes:
                    enter(parent)
                    break
            else:
                self._nodes[document] = self._finish(document, tuple(parents))
                del open_at[document], stack[-1], steps[-1]

    def _finish(self, document: Document, found: _Found) -> Node:
        node = self._prepared.get(document) or self._prepare(document)
        if (above := self._above.get(found)) is None:
            above = self._above[found] = self._descent_from(found)
        if above.depth == MAX_DEPTH + 1:
            self._problems.append(document.place_of_parent().error("limit-exceeded.inheritance"))
        is_whole = node.is_whole and above.is_whole
        excused = node.excused | above.excused if above.excused else node.excused
        node = Node(document, node.parts, is_whole, excused, above.parents, above.ancestors)
        self._depths[node] = above.depth
        return node

    def _descent_from(self, found: _Found) -> _Descent:
        parents = tuple(dict.fromkeys(self._nodes[parent] for parent in found if parent is not None))
        depth = 1 + max((self._depths[parent] for parent in parents), default=-1)
        if depth > MAX_DEPTH:
            return _Descent(depth)
        ancestors = tuple(dict.fromkeys(chain.from_iterable(parent.lineage for parent in parents)))
        is_whole = None not in found and all(parent.is_whole for parent in parents)
        excused = frozenset[str]().union(*(parent.excused for parent in parents))
        return _Descent(depth, parents, ancestors, is_whole, excused)

    def _parents(self, document: Document) -> Iterator[tuple[int, Document | None]]:
        if document.base is not None:
            yield 0, self._own[document.base]
        for index, written in enumerate(document.file.extends):
            slug = parent_slug(document, written)
            parent = self._own.get(slug) or self._shared.get(slug) or self._loosely(slug)
            if parent is None or (document.is_shared and (parent.copy_of or not parent.is_shared)):
                self._problems.append(self._unknown(document, index, written))
                parent = None
            elif not can_see(document, parent):
                if not document.lost & {"company", "user"}:
                    self._problems.append(_fenced(document, index, parent))
                parent = None
            yield index, parent

    def _loosely(self, slug: str) -> Document | None:
        if self._folded is None:
            self._folded = {
                fold(name): document for name, document in chain(self._shared.items(), self._own.items())
            }
        return self._folded.get(fold(slug))

    def _unknown(self, document: Document, index: int, written: str) -> Problem:
        place = Place(document.path, ("extends", index))
        if document.is_shared and not written.startswith((SHARED, PACKS)):
            return place.error("unknown-parent.shared", name=written)
        bare = written.removeprefix("./").removesuffix(".yaml").removesuffix(".yml").replace("../", "")
        for slug in (bare, f"{document.slug.rpartition('/')[0]}/{bare}", f"{SHARED}/{bare}"):
            if (parent := self._loosely(slug)) and parent is not document and can_see(document, parent):
                return place.error("unknown-parent.profile", name=written, slug=parent.slug)
        candidates = chain(self._shared.values(), () if document.is_shared else self._own.values())
        visible = (other.slug for other in candidates if other is not document and can_see(document, other))
        guess = self._closest(bare, visible, (document.company, document.user))
        return place.error("unknown-parent.profile", name=written, slug=None, guess=guess)

    def _report_cycle(self, members: list[Document], steps: list[int]) -> None:
        first = min(range(len(members)), key=lambda index: members[index].slug)
        members, steps = members[first:] + members[:first], steps[first:] + steps[:first]
        places = [Place(member.path, ("extends", step)) for member, step in zip(members, steps, strict=True)]
        slugs = [member.slug for member in (*members, members[0])]
        shown = slugs if len(slugs) <= 12 else [*slugs[:10], "…", slugs[-1]]
        notes = tuple(
            place.note("note.extends", slug=slug, parent=parent)
            for place, slug, parent in zip(places[1:10], slugs[1:], slugs[2:], strict=False)
        )
        self._problems.append(places[0].error("inheritance-cycle.circle", *notes, slugs=shown))


def _fenced(document: Document, index: int, parent: Document) -> Problem:
    company = None if parent.company == document.company else parent.company
    owner = Phrase("frame.owner", company=company, user=None if company else parent.user)
    return Place(document.path, ("extends", index)).error("isolation.parent", slug=parent.slug, owner=owner)
