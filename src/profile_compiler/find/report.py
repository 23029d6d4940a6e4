"""What `find` prints."""

from collections.abc import Iterable, Iterator
from typing import Any

from click import style

from profile_compiler.compile.origins import Origin
from profile_compiler.diagnostics import listing
from profile_compiler.explain import shown, where, where_as_json
from profile_compiler.find.query import Query
from profile_compiler.find.search import Match
from profile_compiler.project.project import Project
from profile_compiler.report.terminal import printable

_MOST_NAMES = 20


def in_order(project: Project, matches: Iterable[Match]) -> list[Match]:
    def position(match: Match) -> tuple[str, str, int]:
        return match.agent, match.origin.place.file, project.locator.span(match.origin.place).line

    return sorted(matches, key=position)


def paragraphs(project: Project, query: Query, matches: list[Match]) -> Iterator[str]:
    unknown = [each for each in matches if each.origin.source and query.values is not None]
    known = [each for each in matches if not each.origin.source or query.values is None]
    yield from (_paragraph(project, query, each) for each in known) if known else ["Nobody is served that."]
    if unknown:
        yield "These get their value at run time, so it was not searched:"
        yield from (_paragraph(project, query, each) for each in unknown)


def _paragraph(project: Project, query: Query, match: Match) -> str:
    origin, who = match.origin, match.who
    value = origin.source.placeholder if origin.source else shown(origin.value)
    facts = {
        "from": f"{_giver(origin)}, at {where(project, origin.place)}",
        "only": "; ".join(f"{key} {term}" for key, term in _terms(origin).items()),
        "in": ", ".join(filter(None, match.envs)),
        "profiles": listing(sorted(who.profiles), _MOST_NAMES),
        "companies": listing(_names(who.companies), _MOST_NAMES),
        "on request": listing(_names(who.on_request - who.companies), _MOST_NAMES),
    }
    lines = (printable(f"  {name:<10}  {text}") for name, text in facts.items() if text)
    return "\n".join([style(printable(f"{match.agent}: {query.name}: {value}"), bold=True), *lines])


def _names(companies: set[str | None]) -> list[str]:
    return sorted(filter(None, companies))


def _giver(origin: Origin) -> str:
    if origin.patch is None:
        return origin.node.document.slug if origin.node else "the schema"
    layer, variant = origin.patch
    return f"{layer.kind} {layer.name}" + (f", variant {variant}" if variant else "")


def _terms(origin: Origin) -> dict[str, Any]:
    """What must hold for a run to get its overlay or variant."""
    if origin.patch is None:
        return {}
    layer, share = origin.patch.layer, origin.patch.share
    return layer.audience.terms | ({} if share is None else {"share": share}) | layer.conditions


def as_json(project: Project, match: Match) -> dict[str, Any]:
    origin, who = match.origin, match.who
    what = {"source": origin.source.kind, **origin.source.terms} if origin.source else {"value": origin.value}
    patch = origin.patch
    layer = {patch.layer.kind: patch.layer.name, "variant": patch.variant, **_terms(origin)} if patch else {}
    return {
        "agent": match.agent,
        **what,
        "set_by": origin.node and origin.node.document.slug,
        **layer,
        **where_as_json(project, origin.place),
        "environments": list(filter(None, match.envs)),
        "profiles": sorted(who.profiles),
        "companies": _names(who.companies),
        "on_request": _names(who.on_request - who.companies),
    }
