"""A file under _shared/companies/NAME/ with `default: true`: the company's default in agents that have none.

There it is a profile like any other, laid over the agent's default.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.model import Node
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.layout import SHARED
from profile_compiler.sources.typed import EVERYTHING

# For a profile whose slug one of the agent's own files has. No file's slug has a dot.
_SECOND_CHOICE = ".shared"
_DECIDING_KEYS = {EVERYTHING, "default", "active"}


def slugs_served(slug: str) -> tuple[str, str]:
    """What a shared file may be called in an agent. The first is what a file there would be called."""
    own = slug.removeprefix(f"{SHARED}/")
    return own, own + _SECOND_CHOICE


def slug_shared(served: str) -> str:
    return f"{SHARED}/{served.removesuffix(_SECOND_CHOICE)}"


def is_scopes_default(document: Document) -> bool:
    """The one of its company, or of the agent."""
    file = document.file
    return file.default and file.active and not document.is_abstract and document.user is None


def stand_ins(
    agent: str, files: Iterable[Document], own: Mapping[str, Document], wanted: Collection[str] | None = None
) -> Iterator[Document]:
    """The profiles that the companies' default files make. `wanted` are the slugs of a subset."""
    defaults = {each.company: each.slug for each in own.values() if is_scopes_default(each)}
    unread = (each for each in own.values() if each.company is None and each.lost & _DECIDING_KEYS)
    lost = {"extends"} if None not in defaults and any(unread) else set()
    for file in files:
        if file.company not in defaults and file.is_default_for(agent):
            free = (s for s in slugs_served(file.slug) if s not in own and (wanted is None or s in wanted))
            if slug := next(free, None):
                yield replace(file, slug=slug, lost=file.lost | lost, copy_of=file, base=defaults.get(None))


def check_own_defaults(nodes: Iterable[Node], agent: str, common: Common) -> Iterator[Problem]:
    """A company's settings would quietly not reach this agent."""
    for node in nodes if common.company_defaults else ():
        own = node.document
        if own.company and not own.is_shared and node.is_whole and is_scopes_default(own):
            reached = {above.document for above in node.ancestors}
            for file in common.company_defaults.get(own.company, ()):
                if file not in reached and file.file.active and file.is_default_for(agent):
                    yield _passed_over(own, file, agent)


def _passed_over(own: Document, file: Document, agent: str) -> Problem:
    note = Place(file.path, ("default",)).note("note.company-default")
    place = Place(own.path, ("extends" if own.file.extends else "default",))
    return place.warning("duplicate-default.shared", note, company=own.company, slug=file.slug, agent=agent)


def with_way_out(problem: Problem, document: Document, agent: str) -> Problem:
    """What a file lacks in an agent that has no default, and that it was perhaps never meant for."""
    if document.copy_of is None or document.base is not None or not is_lack(problem):
        return problem
    note = Place(document.path, ("default",)).note("note.stands-alone", agent=agent)
    return replace(problem, notes=(*problem.notes, note))
