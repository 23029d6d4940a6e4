"""The companies that a repository knows, whether or not its settings list them."""

from collections.abc import Iterator
from itertools import chain

from profile_compiler.compile.inputs import Document
from profile_compiler.project.project import Project
from profile_compiler.sources.companies import Companies, company_key
from profile_compiler.sources.models import For, long_form
from profile_compiler.sources.models.targets import matches_in


def known_companies(project: Project) -> Companies:
    """Without a list, all that one would have to hold: those that own a file, or that a `for` names."""
    listed = project.reader.companies
    if listed.are_listed:
        return listed
    documents = list(all_documents(project))
    owners = dict.fromkeys([*listed.names, *(each.company for each in documents if each.company)])
    named = (company_key(name) for written in _aims(project, documents) for name in _named_in(written))
    return Companies(None, owners | dict.fromkeys(name for name in named if not listed.find(name)))


def all_documents(project: Project) -> Iterator[Document]:
    yield from project.common.shared.values()
    for sources in (project.index(name).sources for name in project.agent_names):
        yield from chain(sources.documents.values(), filter(None, [sources.own_document]))


def _aims(project: Project, documents: list[Document]) -> Iterator[For | None]:
    yield from project.settings.segments.values()
    yield from (policy.for_ for policy in project.settings.policies.values())
    for body in (body for each in documents for body in (each.file, *each.agents.values())):
        if body.overlays or body.experiments:
            yield from (overlay.for_ for overlay in body.overlays.values() if overlay)
            yield from (long_form(each)[0].for_ for each in body.experiments.values() if each)


def _named_in(written: For | None) -> Iterator[str]:
    return (name for match in matches_in(written) for name in match.company or ())
