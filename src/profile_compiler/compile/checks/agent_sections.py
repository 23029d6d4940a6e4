"""What a shared file says of agents: whose sections it has, and whether it can be a default."""

from collections.abc import Iterator

from profile_compiler.compile.inputs import Common, Document
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.sources.layout import SHARED


def check_reach(document: Document, common: Common) -> Iterator[Problem]:
    """A pack was written for other agents too, and its `default` counts for nothing."""
    if document.slug.startswith(SHARED):
        yield from _unknown_agents(document, common)
        yield from _false_default(document) if document.file.default else ()


def _unknown_agents(document: Document, common: Common) -> Iterator[Problem]:
    for name in document.agents:
        if name not in common.schemas:
            place, guess = Place(document.path).key_of("agents", name), closest(name, common.schemas)
            yield place.error("unknown-agent.section", name=name, agents=sorted(common.schemas), guess=guess)


def _false_default(document: Document) -> Iterator[Problem]:
    place = Place(document.path, ("default",))
    if document.is_company_default:
        return
    if document.file.abstract:
        yield place.error("invalid-value.abstract-default")
    elif document.user:
        yield place.error("invalid-value.users-shared-default")
    elif "user" not in document.lost:
        yield place.error("invalid-value.shared-default")
