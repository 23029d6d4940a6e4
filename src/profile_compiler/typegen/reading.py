"""From a schema to the types of what is left of its values once the secrets are out."""

import json
import posixpath
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from profile_compiler.compile.schema.drafts import CHECKING_KEYWORDS
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place, RequestError
from profile_compiler.sources.yaml.values import MAX_DEPTH
from profile_compiler.traversal import reach
from profile_compiler.typegen.branches import CHOICES, Branch, branches_of, children
from profile_compiler.typegen.model import Alias, Basic, Constant, Field, ListOf, MapOf, Record, Type, union
from profile_compiler.typegen.names import capitalized
from profile_loader._shared import Part

MAX_TYPES = 20_000


class Position(NamedTuple):
    """Where a value lies: the name that a type gets from that, and what is secret there."""

    name: str
    part: Part | None = None

    def at_key(self, key: str) -> "Position":
        return Position(self.name + capitalized(key), self.part and self.part.under(key))

    def at_other_keys(self) -> "Position":
        return Position(f"{self.name}Entry", self.part and self.part.others)

    def in_branch(self, branch: Branch) -> "Position":
        return self._replace(name=self.name + capitalized(branch.tag)) if branch.tag else self

    @property
    def is_secret(self) -> bool:
        return self.part is not None and self.part.is_secret


class SchemaReader:
    def __init__(self, schema: Schema) -> None:
        self._schema, self._links = schema, schema.links
        self._types: dict[Hashable, Type] = {}
        self._records: dict[Hashable, Record] = {}
        # What is being read. One that is met again within itself gets an alias.
        self._open: dict[Hashable, Alias | None] = {}
        # Records are filled in turn, since a chain of references can be longer than the call stack.
        self._unfilled: list[tuple[Record, Branch, Position]] = []

    def parameters(self, in_use: Sequence[str]) -> Record:
        """One record, whatever choices the top level has. Names in use count, as a schema may be open."""
        whole = Record(("Data",), self._description([self._schema.root]))
        (branch,) = branches_of(self._links, [self._schema.root], choices=()) or [Branch(self._links)]
        self._fill(whole, branch, Position("", self._schema.nesting.root), in_use)
        for unfilled in self._unfilled:
            self._fill(*unfilled)
        whole.fields = {k: each for k, each in whole.fields.items() if k not in self._schema.secret_names}
        return whole

    def _type(self, nodes: Sequence[Place], position: Position) -> Type:
        if position.is_secret:
            return Basic.NEVER
        nodes = tuple(dict.fromkeys(map(self._referred_to, nodes)))
        key = nodes, position.part
        if key in self._open:
            alias = self._open[key] = self._open[key] or Alias(_names(nodes, position))
            return alias
        if key not in self._types:
            self._types[key] = self._read(key, nodes, position) if len(self._open) < MAX_DEPTH else Basic.ANY
        return self._types[key]

    def _read(self, key: Hashable, nodes: Sequence[Place], position: Position) -> Type:
        if len(self._types) + len(self._records) > MAX_TYPES:
            raise RequestError(f"the schema comes to more than {MAX_TYPES:,} types, which is the limit")
        self._open[key] = None
        branches = branches_of(self._links, nodes)
        found = union(
            each
            for branch in branches
            for each in self._of_branch(branch, position.in_branch(branch) if branches[1:] else position)
        )
        if alias := self._open.pop(key):
            alias.target = found
        return alias or found

    def _referred_to(self, node: Place) -> Place:
        """A bare `$ref` is its target, so that all who refer to one definition share its type."""
        targets = children(self._links, node, ["$ref"])
        is_bare = targets and CHECKING_KEYWORDS.isdisjoint(self._links.heeded(node))
        return self._referred_to(targets[0]) if is_bare else node

    def _of_branch(self, branch: Branch, position: Position) -> Iterator[Type]:
        constants, types = branch.constants, branch.types
        if constants is not None:
            yield from (self._of_constant(value, branch, position) for value in constants)
        elif types is None:
            yield Basic.ANY
        else:
            yield from (self._of_kind(name, branch, position) for name in types)

    def _of_constant(self, value: Any, branch: Branch, position: Position) -> Type:
        if isinstance(value, dict | list):
            return self._of_kind("object" if isinstance(value, dict) else "array", branch, position)
        return Basic.NULL if value is None else Constant(json.dumps(value))

    def _of_kind(self, name: str, branch: Branch, position: Position) -> Type:
        if name == "object":
            has_keys = branch.declared or branch.conditional_keys
            return self._record(branch, position) if has_keys else self._map(branch, position)
        return self._list(branch, Position(f"{position.name}Item")) if name == "array" else Basic(name)

    def _list(self, branch: Branch, position: Position) -> ListOf:
        first = tuple(self._type(nodes, position) for nodes in branch.first_items)
        is_full = any(most <= len(first) for most in branch.said("maxItems"))
        rest = Basic.NEVER if is_full else self._type(branch.at_index(len(first)), position)
        return ListOf(rest, first, int(min(len(first), max(branch.said("minItems"), default=0))))

    def _map(self, branch: Branch, position: Position) -> Type:
        value = self._others(branch, position) if branch.at_other_keys() else Basic.ANY
        return self._record(branch, position) if value is Basic.NEVER else MapOf(value)

    def _others(self, branch: Branch, position: Position) -> Type:
        return union(self._type(nodes, position.at_other_keys()) for nodes in branch.at_other_keys())

    def _record(self, branch: Branch, position: Position) -> Record:
        nodes = branch.map_nodes
        key = nodes, branch.conditional, position.part
        if key not in self._records:
            # A key's description stands at the key.
            described = [node for node in nodes if node.path[-2:-1] != ("properties",)]
            record = self._records[key] = Record(_names(nodes, position), self._description(described))
            self._unfilled.append((record, branch, position._replace(name=record.names[0])))
        return self._records[key]

    def _fill(self, record: Record, branch: Branch, position: Position, more: Sequence[str] = ()) -> None:
        declared, required, conditional = branch.declared, branch.required, branch.conditional_keys
        for key in dict.fromkeys([*declared, *conditional, *required, *more]):
            cases = [[]] if key in declared or key not in conditional else [[c] for c in conditional[key]]
            ways = [[*case, *branch.at_key(key)] for case in cases]
            found = self._field(ways, position.at_key(key), key in required)
            if found.type is not Basic.NEVER:
                record.fields[key] = found
        record.others = self._others(branch, position)

    def _field(self, ways: list[list[Place]], position: Position, is_required: bool) -> Field:
        nodes = self._links.closure(node for way in ways for node in way)
        return Field(
            union(self._type(way, position) for way in ways),
            is_required and not _may_be_only_secrets(position.part),
            self._description([*nodes, *self._but_for_null(nodes)]),
            self._links.merged(nodes).get("deprecated") is True,
        )

    def _but_for_null(self, nodes: list[Place]) -> list[Place]:
        """Of a choice between one thing and null, that thing."""
        options = (child for node in nodes for child in children(self._links, node, CHOICES))
        things = [option for option in options if self._links.keywords(option).get("type") != "null"]
        return self._links.closure(things) if len(things) == 1 else []

    def _description(self, nodes: Sequence[Place]) -> str:
        return str(self._links.merged(nodes).get("description", "")).strip()


def _may_be_only_secrets(part: Part | None) -> bool:
    """The schema counts such a map as there, though the data may lack it."""
    if part is None or part.is_explicit:
        return False
    inside = reach([part], lambda each: filter(None, (*each.properties.values(), each.others)))
    return any(each.is_secret for each in inside)


def _names(nodes: Sequence[Place], position: Position) -> tuple[str, ...]:
    """A definition, or a file, that is used as it stands gives its own name."""
    if len(nodes) == 1 and nodes[0].path[-2:-1] in (("$defs",), ("definitions",)):
        return capitalized(str(nodes[0].path[-1])), position.name
    if len(nodes) == 1 and not nodes[0].path:
        return capitalized(posixpath.basename(nodes[0].file).partition(".")[0]), position.name
    return (position.name,)
