"""JSON Schema documents, with each `$ref` tied to a file under schemas/ and to nothing else."""

import posixpath
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import getitem
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

import jsonschema_rs

from profile_compiler.compile.paths import matching_step
from profile_compiler.compile.schema.drafts import (
    LATEST,
    address_of,
    check_draft,
    draft_named,
    ignored_keywords,
)
from profile_compiler.compile.schema.mistakes import check_document, check_keywords
from profile_compiler.compile.schema.patterns import (
    for_validator,
    is_pattern,
    needs_respelling,
    respell,
    respelt_keys,
)
from profile_compiler.diagnostics import KeyPath, Place, Problem, Refusal, closest, errors_in
from profile_compiler.traversal import reach
from profile_loader._shared import clone

_ONE = {"additionalProperties", "unevaluatedProperties", "items", "additionalItems", "unevaluatedItems"}
_ONE |= {"contains", "propertyNames", "not", "if", "then", "else", "contentSchema"}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems", "items"}
_MAPS = {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
# These apply to the value itself, not to a part of it.
IN_PLACE = {
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
}
EVERY = _ONE | _LISTS | _MAPS | {"$ref"}
_DATA = ("default", "const", "enum", "examples")
_MAX_CHAIN = 64
_MAX_EXPANSION = 10_000
_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000)


def _uri(node: Place) -> str:
    """In the validator's copy of the file."""
    steps = (
        for_validator(str(step)) if above == "patternProperties" else str(step)
        for above, step in pairwise(("", *node.path))
    )
    pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
    return f"file:///{quote(node.file)}#{quote(pointer)}"


class SchemaLinks:
    """A subschema is named by its Place. `fetch` gives a file's value, or raises Refusal."""

    def __init__(self, paths: Iterable[str], fetch: Callable[[str], Any]) -> None:
        self._paths = set(paths)
        self._fetch = fetch
        self._documents: dict[str, Any] = {}
        self._faults: dict[str, list[Problem]] = {}
        self._targets: dict[Place, Place] = {}
        self._held: dict[Place, list[tuple[str, Place]]] = {}
        self._reaches: dict[str, set[str]] = {}
        self._names: dict[str, dict[str, Place]] = {}
        self._schemas: set[Place] = set()
        self._linked: set[Place] = set()
        self._with_patterns: dict[str, set[Place]] = {}
        self._drafts: dict[str, dict[KeyPath, str]] = {}
        self._expansions: dict[Place, int] = {}
        self._validators: dict[Place, Any] = {}

    def at(self, node: Place) -> Any:
        value = self._documents[node.file]
        for step in node.path:
            value = value[step]
        return value

    def keywords(self, node: Place) -> dict[str, Any]:
        schema = self.at(node)
        return schema if isinstance(schema, dict) else {}

    def draft(self, node: Place) -> str:
        """The nearest that is named: a bundled schema keeps its own."""
        named = self._drafts.get(node.file, {})
        around = (node.path[:end] for end in range(len(node.path), -1, -1))
        return next((named[path] for path in around if path in named), LATEST)

    def heeded(self, node: Place) -> dict[str, Any]:
        """The keywords, less those that its draft ignores."""
        ignored = ignored_keywords(self.keywords(node), self.draft(node))
        return {key: value for key, value in self.keywords(node).items() if key not in ignored}

    def children(self, node: Place) -> list[tuple[str, Place]]:
        """Each subschema that a schema holds or refers to, with its keyword."""
        if node not in self._held:
            self._held[node] = list(self._subschemas(node))
        return (
            [("$ref", self._targets[node]), *self._held[node]] if node in self._targets else self._held[node]
        )

    def under(self, nodes: Iterable[Place], keywords: Container[str]) -> list[Place]:
        """The children that these schemas have by some keywords."""
        return [child for node in nodes for via, child in self.children(node) if via in keywords]

    def _subschemas(self, node: Place) -> Iterator[tuple[str, Place]]:
        for keyword, value in self.keywords(node).items():
            if keyword in _LISTS and isinstance(value, list):
                yield from ((keyword, node.child(keyword, index)) for index in range(len(value)))
            elif keyword in _MAPS and isinstance(value, dict):
                yield from (
                    (keyword, node.child(keyword, key)) for key in value if type(value[key]) is not list
                )
            elif keyword in _ONE:
                yield keyword, node.child(keyword)

    def closure(self, nodes: Iterable[Place], through: Iterable[str] = ("$ref", "allOf")) -> list[Place]:
        """The nodes and all that they bring through some keywords, nearest first."""
        found = list(nodes)
        seen, keywords = set(found), set(through)
        for node in found:
            for keyword, child in self.children(node):
                if keyword in keywords and child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def files_from(self, node: Place) -> set[str]:
        """The files that hold a subschema and all that it reaches."""
        return {reached.file for reached in self.closure([node], EVERY)}

    def merged(self, nodes: Sequence[Place]) -> dict[str, Any]:
        """The keywords of several subschemas, where the first wins."""
        return {key: value for node in reversed(nodes) for key, value in self.keywords(node).items()}

    def properties(self, nodes: Iterable[Place]) -> dict[str, list[Place]]:
        """By name, where these subschemas declare each property."""
        declared: dict[str, list[Place]] = {}
        for node in nodes:
            for name in self.keywords(node).get("properties", ()):
                declared.setdefault(name, []).append(node.child("properties", name))
        return declared

    def follow(self, node: Place, steps: Sequence[str | int]) -> Iterator[Place]:
        """The places along a validator's evaluation path."""
        for step in steps:
            holder = self.at(node)
            if node.path[-1:] == ("patternProperties",) and node not in self._linked:
                step = respelt_keys(holder).get(str(step), step)
            if step == "$ref" and node in self._targets:
                node = self._targets[node]
            elif (key := matching_step(holder, step)) is not None:
                node = node.child(key)
            else:
                return
            yield node

    def validator(self, node: Place) -> Any:
        if node not in self._validators:
            files = sorted(self._reach(node.file))
            registry = jsonschema_rs.Registry(
                [(_uri(Place(file))[:-1], self._for_validator(file)) for file in files]
            )
            self._validators[node] = jsonschema_rs.validator_for(
                {"$ref": _uri(node)},
                registry=registry,
                offline=True,
                validate_formats=True,
                formats={"regex": is_pattern},
                pattern_options=_PATTERNS,
            )
        return self._validators[node]

    def _for_validator(self, file: str) -> Any:
        """Messages, editors and exports keep each pattern as written, so the validator's are in a copy."""
        nodes = self._with_patterns.get(file, ())
        document = clone(self._documents[file]) if nodes else self._documents[file]
        for node in sorted(nodes, key=lambda node: -len(node.path)):
            respell(reduce(getitem, node.path, document))
        return document

    def open(self, file: str, document: Any = ...) -> list[Problem]:
        """The faults of a file, or of a rule given as `document`, and of all that it refers to."""
        self._load(file, document)
        self._link_all(Place(file))
        faults = [fault for reached in sorted(self._reach(file)) for fault in self._faults[reached]]
        if not errors_in(faults):
            try:
                for node in self.closure([Place(file)], EVERY):
                    self._expansion(node, [])
                self.validator(Place(file))
            except Refusal as refusal:
                faults.append(refusal.problem)
            except ValueError:
                faults.append(Place(file).error("invalid-schema.unusable"))
        return faults

    def _reach(self, file: str) -> set[str]:
        return set(reach([file], self._reaches.__getitem__))

    def _load(self, file: str, document: Any = ...) -> None:
        if file in self._documents:
            return
        self._reaches[file], self._names[file] = set(), {}
        try:
            document = clone(self._fetch(file) if document is ... else document)
            document = {} if document is None and file in self._paths else document
            self._faults[file] = check_document(file, document)
        except Refusal as refusal:
            self._faults[file] = [refusal.problem]
        self._documents[file] = {} if self._faults[file] else document
        for node in self.closure([Place(file)], _ONE | _LISTS | _MAPS):
            self._schemas.add(node)
            if draft := draft_named(self.keywords(node).get("$schema")):
                self._drafts.setdefault(file, {})[node.path] = draft
                self.keywords(node)["$schema"] = address_of(draft)
            self._take_names(node)

    def _take_names(self, node: Place) -> None:
        """`$id` is taken out: the validator would resolve every path against a remote one."""
        schema, names = self.keywords(node), self._names[node.file]
        is_draft_4 = self.draft(Place(node.file)) == "draft-04"
        if isinstance(name := schema.pop("id" if is_draft_4 else "$id", None), str):
            names[name.removesuffix("#")] = node
        for keyword in ("$anchor", "$dynamicAnchor"):
            if keyword in schema:
                names[f"#{schema[keyword]}"] = node

    def _link_all(self, start: Place) -> None:
        pending = [start]
        while pending:
            node = pending.pop()
            if node in self._linked:
                continue
            self._linked.add(node)
            schema = self.keywords(node)
            if needs_respelling(schema):
                self._with_patterns.setdefault(node.file, set()).add(node)
            self._faults[node.file] += check_keywords(node, schema, strictly=node.file not in self._paths)
            for keyword in ("$dynamicRef", "$recursiveRef"):
                if keyword in schema:
                    problem = node.key_of(keyword).error("invalid-schema.unsupported", keyword=keyword)
                    self._faults[node.file].append(problem)
            if isinstance(schema.get("$ref"), str):
                pending += self._link(node, schema)
            target = self.keywords(self._targets[node]) if node in self._targets else {}
            self._faults[node.file] += check_draft(node, schema, self.draft(node), target)
            pending += [child for _, child in self.children(node)]

    def _link(self, node: Place, schema: dict[str, Any]) -> list[Place]:
        address, _, fragment = schema["$ref"].partition("#")
        try:
            resource = self._resource(node, address)
            self._reaches[node.file].add(resource.file)
            if errors_in(self._faults[resource.file]):
                return []
            target = self._within(resource, unquote(fragment), node)
        except Refusal as refusal:
            self._faults[node.file].append(refusal.problem)
            return []
        self._targets[node] = target
        schema["$ref"] = _uri(target)
        return [Place(target.file), target]

    def _resource(self, node: Place, address: str) -> Place:
        own = {name: place for name, place in self._names[node.file].items() if not name.startswith("#")}
        if not address:
            around = [place for place in own.values() if node.path[: len(place.path)] == place.path]
            return max(around, key=lambda place: len(place.path), default=Place(node.file))
        file = posixpath.normpath(posixpath.join(posixpath.dirname(node.file), unquote(address)))
        if file in self._paths:
            self._load(file)
            return Place(file)
        if found := own.get(address) or self._by_id(address, own):
            return found
        if ":" in address or not file.startswith("schemas/"):
            raise node.child("$ref").refusal("invalid-schema.ref-outside")
        nearby = (posixpath.relpath(f"/{path}", f"/{posixpath.dirname(node.file)}") for path in self._paths)
        raise node.child("$ref").refusal("invalid-schema.no-file", file=file, guess=closest(address, nearby))

    def _by_id(self, address: str, bases: Iterable[str]) -> Place | None:
        try:
            wanted = [urldefrag(urljoin(base, address))[0] for base in (*bases, "")]
            wanted = [name for name in wanted if urlsplit(name).scheme]
        except ValueError:
            return None
        for file in sorted(self._paths) if wanted else ():
            self._load(file)
            for name in wanted:
                if name in self._names[file]:
                    return self._names[file][name]
        return None

    def _within(self, resource: Place, fragment: str, node: Place) -> Place:
        target: Place | None = resource
        guess = None
        if fragment and not fragment.startswith("/"):
            target = self._names[resource.file].get(f"#{fragment}")
        for step in fragment.split("/")[1:] if fragment.startswith("/") else ():
            if step in _DATA and target in self._schemas:
                # Linking rewrites what it reaches, and this is a value that callers are served.
                raise node.child("$ref").refusal("invalid-schema.ref-into-data", keyword=step)
            holder = self.at(target) if target else None
            key = matching_step(holder, step.replace("~1", "/").replace("~0", "~"))
            guess = closest(step, holder) if key is None and isinstance(holder, dict) else guess
            target = None if key is None or target is None else target.child(key)
        if target is None or not isinstance(self.at(target), dict | bool):
            raise node.child("$ref").refusal("invalid-schema.no-target", fragment=fragment, guess=guess)
        return target

    def _expansion(self, node: Place, chain: list[Place]) -> int:
        """How many schemas one value meets here. A loop would never end, and doubling would not soon."""
        if node in chain:
            loop = [step for step in chain[chain.index(node) :] if step in self._targets]
            names = [_short(self._targets[step]) for step in (loop[-1], *loop)]
            raise loop[-1].child("$ref").refusal("invalid-schema.ref-loop", names=names)
        if node not in self._expansions:
            if len(chain) > _MAX_CHAIN:
                raise node.refusal("limit-exceeded.ref-depth")
            count = 1 + sum(self._expansion(child, [*chain, node]) for child in self.under([node], IN_PLACE))
            if count > _MAX_EXPANSION:
                raise node.refusal("limit-exceeded.ref-expansion")
            self._expansions[node] = count
        return self._expansions[node]


def _short(node: Place) -> str:
    return "/".join(map(str, ("#", *node.path))) if node.path else posixpath.basename(node.file)
