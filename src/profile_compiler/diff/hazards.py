"""What a changed value may do beyond being another value."""

from collections.abc import Iterable
from typing import Any

from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.source_kinds import IntegrationSource, SecretSource
from profile_compiler.diff.before_after import Delta, Pair, Sides, holdings
from profile_compiler.diff.list_items import identities, list_paths
from profile_compiler.diff.model import Hazard


def hazard_of(sides: Sides, pair: Pair, delta: Delta) -> Hazard | None:
    name = delta.path[0]
    if delta.after is None and _was_required(sides, name) and name not in holdings(pair.new):
        return "breaks-applications"
    if delta.after is None or (delta.items and any(item.after is None for item in delta.items.changed)):
        ancestors = {*pair.old.node.ancestors, *pair.new.node.ancestors}
        if _lacks_items(sides, pair, delta.path, ancestors):
            return "drops-inherited-items"
    return key_hazard(*pair, ".".join(delta.path))


def _was_required(sides: Sides, name: str) -> bool:
    """One that the schema no longer declares is marked there."""
    old, new = (agent.schema.parameters if agent.schema else {} for agent in (sides.old, sides.new))
    return name in old and old[name].is_required and name in new


def _lacks_items(sides: Sides, pair: Pair, path: ParamPath, ancestors: Iterable[Node]) -> bool:
    """Whether it loses an item that one of them still has."""
    key, profiles = sides.item_key(path), sides.new.profiles[pair.new.env]
    lost = identities(pair.old, path, key) - identities(pair.new, path, key)
    givers = filter(None, (profiles.get(node.document.slug) for node in ancestors))
    return bool(lost) and any(lost & identities(giver, path, key) for giver in givers)


def replaced_lists(sides: Sides, profile: Resolved) -> list[ParamPath]:
    """Where a profile lacks an item of a parent's."""
    parents = (sides.new.profiles[profile.env][node.document.slug] for node in profile.node.parents)
    written = {name for section in profile.node.sections_in(profile.env) for name in section.names}
    return [
        path
        for parent in parents
        for path in list_paths({name: held for name, held in parent.params.items() if name in written})
        if _lacks_items(sides, Pair(parent, profile), path, [parent.node])
    ]


def key_hazard(old: Resolved, new: Resolved, name: str) -> Hazard | None:
    """Callers who had a key of their own now use, and spend, that of a wider scope."""
    was, now = old.sources.get(name), new.sources.get(name)
    if not isinstance(now, SecretSource) or now.document.user or not _is_own_key(was, now):
        return None
    return "company-key" if now.document.company else "platform-key"


def _is_own_key(was: Any, now: SecretSource) -> bool:
    if isinstance(was, SecretSource):
        return bool(was.document.user or (was.document.company and not now.document.company))
    return isinstance(was, IntegrationSource) and not now.document.company
