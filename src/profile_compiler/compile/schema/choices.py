"""An `anyOf` or `oneOf` between maps, and what a patch that switches its branch leaves behind."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.keywords import listed_values
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.diagnostics import Place
from profile_loader._shared import item_identity

_KEYWORDS = ("anyOf", "oneOf")


class _Branch:
    """`nodes` all apply to a map of this branch."""

    def __init__(self, links: SchemaLinks, nodes: Sequence[Place]) -> None:
        self._links = links
        self._schemas = [links.keywords(node) for node in nodes]
        self._members = {key: links.closure(places) for key, places in links.properties(nodes).items()}
        self.required = {key for schema in self._schemas for key in schema.get("required", ())}
        self.keys = self.required | self._members.keys()

    def member(self, key: str) -> "_Branch":
        return _Branch(
            self._links, self._links.closure(self._members.get(key, ()), ("$ref", "allOf", *_KEYWORDS))
        )

    def admits(self, part: dict[str, Any]) -> bool:
        """As far as its closed keys and its fixed values, such as `kind: api`, can tell."""
        return all(self._has_room_for(key) and self._allows(key, value) for key, value in part.items())

    def _has_room_for(self, key: str) -> bool:
        return key in self._members or not any(
            schema.get("additionalProperties", schema.get("unevaluatedProperties")) is False
            and "patternProperties" not in schema
            for schema in self._schemas
        )

    def _allows(self, key: str, value: Any) -> bool:
        schemas = map(self._links.keywords, () if isinstance(value, dict) else self._members.get(key, ()))
        lists = (each for each in map(listed_values, schemas) if each is not None)
        return all(item_identity(value) in map(item_identity, allowed) for allowed in lists)


class Choice(NamedTuple):
    branches: list[_Branch]
    is_exclusive: bool

    def left_behind(self, patch: dict[str, Any], below: Callable[[], Sequence[Any]]) -> Iterator[ParamPath]:
        new = self._chosen_by(patch)
        for value in below() if 0 < len(new) < len(self.branches) else ():
            old = self._held_by(value) if isinstance(value, dict) else []
            if old and set(old).isdisjoint(new):
                dropped = list(_only_declared_by(old, new, value))
                result = {key: item for key, item in value.items() if (key,) not in dropped} | patch
                yield from dropped if any(branch.admits(result) for branch in new) else ()

    def _chosen_by(self, patch: dict[str, Any]) -> list[_Branch]:
        """Where only one may fit, a patch that has all that a branch requires means that branch."""
        fitting = [branch for branch in self.branches if branch.admits(patch)]
        met = [branch for branch in fitting if branch.required and branch.required <= patch.keys()]
        if self.is_exclusive and met:
            return [branch for branch in fitting if any(other.required <= branch.keys for other in met)]
        return fitting

    def _held_by(self, value: dict[str, Any]) -> list[_Branch]:
        """Of those that admit it, the ones that declare the most of it."""
        known = {branch: len(branch.keys & value.keys()) for branch in self.branches if branch.admits(value)}
        return [branch for branch, count in known.items() if count == max(known.values())]


def _only_declared_by(old: list[_Branch], new: list[_Branch], value: dict[str, Any]) -> Iterator[ParamPath]:
    for key, inner in value.items():
        if not any(key in branch.keys for branch in old):
            continue
        if not any(key in branch.keys for branch in new):
            yield (key,)
        elif isinstance(inner, dict):
            olds, news = ([branch.member(key) for branch in side] for side in (old, new))
            yield from ((key, *path) for path in _only_declared_by(olds, news, inner))


def choices_at(links: SchemaLinks, node: Place, common: Sequence[Place]) -> list[Choice]:
    """`common` are the subschemas that apply whichever branch does."""
    choices, schema = [], links.keywords(node)
    for keyword in (each for each in _KEYWORDS if each in schema):
        leaves = [leaf for branch in links.under([node], [keyword]) for leaf in _leaves(links, branch)]
        if len(leaves) > 1:
            choices.append(Choice([_Branch(links, [*leaf, *common]) for leaf in leaves], keyword == "oneOf"))
    return choices


def _leaves(links: SchemaLinks, branch: Place) -> Iterator[list[Place]]:
    """A branch that is itself a choice stands for its own branches. Those for other types are left out."""
    nodes = links.closure([branch])
    schema = links.merged(nodes)
    if inner := links.under(nodes, _KEYWORDS):
        yield from ([*nodes, *leaf] for child in inner for leaf in _leaves(links, child))
    elif "object" in schema.get("type", "object") and not schema.keys() & {"const", "enum"}:
        yield nodes
