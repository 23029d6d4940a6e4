"""Following a profile back through the commits that renamed it or its agent."""

from collections.abc import Mapping
from typing import NamedTuple

from profile_compiler.history.commits import Commits, Step
from profile_compiler.history.slices import Slice, Slicer
from profile_compiler.sources.layout import AGENT_SCHEMA


def former_agents(commits: Commits, agent: str) -> list[str]:
    """Those whose schema is gone. This one may have been any of them."""
    matches = filter(None, map(AGENT_SCHEMA.fullmatch, commits.removed()))
    return sorted({match[1] for match in matches} - {agent})


class Name(NamedTuple):
    agent: str
    slug: str


def _earlier_name(slicers: Mapping[str, Slicer], name: Name, step: Step) -> Name:
    """What a profile that the parent commit lacks was called there."""
    slug = slicers[name.agent].earlier_slug(name.slug, step)
    came = slicers[name.agent].moves(slug, step)[1]
    if slug != name.slug or came is None:
        return name._replace(slug=slug)
    moves = {agent: slicer.moves(slug, step) for agent, slicer in slicers.items()}
    gone = {agent: old for agent, (old, new) in moves.items() if old and not new}
    agents = [agent for agent, old in gone.items() if old == came] or list(gone)
    return Name(agents[0], slug) if len(agents) == 1 else name


def slices_by_commit(commits: Commits, slicers: Mapping[str, Slicer], name: Name) -> dict[str, Slice | None]:
    names: dict[str | None, Name] = {None: name}
    slices: dict[str, Slice | None] = {}
    for commit, child, step, listing in commits.walk():
        name = names[child]
        found = slicers[name.agent].slice(listing, name.slug)
        if found is None and (name := _earlier_name(slicers, name, step)) != names[child]:
            found = slicers[name.agent].slice(listing, name.slug)
        slices[commit], names[commit] = found, Name(found.agent, found.slug) if found else name
    return slices
