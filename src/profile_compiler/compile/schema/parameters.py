"""What an agent's schema says about its parameters."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, islice
from typing import Any

from profile_compiler.compile.paths import ParamPath, value_at, without
from profile_compiler.compile.schema.deprecations import Deprecations
from profile_compiler.compile.schema.flags import flag_faults
from profile_compiler.compile.schema.keywords import OTHER_KEYS, listed_values, type_names
from profile_compiler.compile.schema.links import IN_PLACE, SchemaLinks
from profile_compiler.compile.schema.marks import MAX_PARTS, Marks
from profile_compiler.compile.schema.parts import Parts
from profile_compiler.compile.schema.patterns import matcher
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.sources.yaml.values import MAX_DEPTH
from profile_loader._shared import Nesting, Part, Spot, type_name

_SHAPE_BUDGET = 2000
_PARTS = {"items": ("items", "prefixItems"), "others": ("additionalProperties", "patternProperties")}


@dataclass(slots=True)
class Parameter:
    name: str
    # Every subschema that always applies to it; the first is where it is declared.
    nodes: list[Place] = field(default_factory=list)
    # The same for each branch, when only branches such as `then` or `oneOf` declare it.
    cases: list[list[Place]] = field(default_factory=list)
    # Empty when any type will do.
    types: list[str] = field(default_factory=list)
    description: str | None = None
    is_secret: bool = False
    is_shared_secret: bool = False
    is_locked: bool = False
    is_required: bool = False
    default_place: Place | None = None
    # For a secret inside a parameter, whose name is its dotted path.
    spot: Spot | None = None

    @property
    def described_by(self) -> list[Place]:
        return self.nodes or [node for case in self.cases for node in case]


class Declarations:
    """The names that files may use."""

    def __init__(
        self, parameters: dict[str, Parameter], patterns: Iterable[str] = (), is_open: bool = False
    ) -> None:
        self.parameters = parameters
        self.secret_names = {name for name, parameter in parameters.items() if parameter.is_secret}
        self.plain_names = parameters.keys() - self.secret_names
        self.integer_names = [
            name for name, parameter in parameters.items() if parameter.types == ["integer"]
        ]
        self.patterns = list(patterns)
        self.is_open = is_open
        self._matchers = list(map(matcher, self.patterns))

    def declares(self, name: str) -> bool:
        return name in self.parameters or any(each.is_valid(name) for each in self._matchers)

    def path_of(self, dotted: str) -> ParamPath:
        """A parameter's own name may hold a dot."""
        return (dotted,) if dotted in self.parameters else tuple(dotted.split(".", MAX_DEPTH))

    def allows(self, name: str) -> bool:
        return self.is_open or self.declares(name)

    def with_integers(self, values: dict[str, Any]) -> dict[str, Any]:
        """1e3 is an integer to JSON Schema, but an application could not count to it."""
        for name in self.integer_names:
            if type(value := values.get(name)) is float and value.is_integer():
                values = values | {name: int(value)}
        return values

    def types_of(self, name: str) -> list[str]:
        parameter = self.parameters.get(name) or self.secret(name)
        return parameter.types if parameter else []

    def secret(self, name: str) -> Parameter | None:
        """A secret parameter, or in one agent's schema also a nested secret."""
        return self.parameters[name] if name in self.secret_names else None


def any_of(schemas: Iterable[Declarations]) -> Declarations:
    """What holds for a shared file whichever agent uses it."""
    parameters: dict[str, Parameter] = {}
    patterns: list[str] = []
    for schema in schemas:
        patterns += schema.patterns
        for name, own in schema.parameters.items():
            known = parameters.setdefault(name, Parameter(name, own.nodes, own.cases, is_secret=True))
            known.is_secret &= own.is_secret
    return Declarations(parameters, dict.fromkeys(patterns))


class Schema(Declarations):
    def __init__(self, links: SchemaLinks, path: str) -> None:
        self.links = links
        self.root = Place(path)
        self.parts = Parts(links, self.root)
        self.shape = Shape(links, [self.parts])
        self.deprecations = Deprecations(links, self.root)
        self.validator = links.validator(self.root)
        self._tops = links.closure([self.root])
        tops = [links.keywords(node) for node in self._tops]
        required = {name for top in tops for name in top.get("required", ())}
        declared = links.properties(self._tops)
        everywhere = declared | links.properties(self.parts.nodes(()))
        super().__init__(
            {
                name: self._parameter(name, declared.get(name, []), anywhere, name in required)
                for name, anywhere in everywhere.items()
            },
            [pattern for each in self.parts.keywords(()) for pattern in each.get("patternProperties", ())],
            any(top.get(key, False) is not False for top in tops for key in OTHER_KEYS),
        )
        self.defaults: dict[str, Any] = {
            name: links.at(parameter.default_place)
            for name, parameter in self.parameters.items()
            if parameter.default_place and not parameter.is_secret
        }
        marks = {name: Marks(links, nodes) for name, nodes in everywhere.items()}
        # Only of the parameters that have a secret or a lock inside.
        self.marks = {name: each for name, each in marks.items() if len(each.declared_at) > 1}
        self.nesting = Nesting({name: self.stored_parts(name) for name in self.parameters})
        self._nested_secrets: dict[str, Parameter | None] = {}
        blanks = self.nesting.root.secrets_in(self.defaults)
        self.defaults = self.with_integers(reduce(without, blanks, self.defaults))

    def stored_parts(self, name: str) -> dict[str, Any]:
        """What a bundle says of a parameter's inside."""
        marks = self.marks.get(name)
        if marks is None or marks.is_too_large:
            return {}
        typed = (self._typed(*each) for each in zip(marks.parts, marks.declared_at, strict=True))
        return {"nested": list(typed)}

    def _typed(self, part: dict[str, Any], declared_at: list[Place]) -> dict[str, Any]:
        types = self._nested_parameter("", declared_at).types if "secret" in part else []
        return part | {"types": types} if types else part

    def _nested_parameter(self, name: str, declared_at: list[Place]) -> Parameter:
        return self._parameter(name, declared_at if len(declared_at) == 1 else [], declared_at, False)

    def secret(self, name: str) -> Parameter | None:
        if not self.nesting.secret_holders or name in self.parameters:
            return super().secret(name)
        if name not in self._nested_secrets:
            spot = self.nesting.find(name)
            self._nested_secrets[name] = self._nested_secret(name, spot) if spot else None
        return self._nested_secrets[name]

    def _nested_secret(self, name: str, spot: Spot) -> Parameter:
        secret = self._nested_parameter(name, self.marks[spot.path[0]].declared_at[spot.part.index])
        secret.is_locked, secret.spot = spot.is_locked, spot
        return secret

    @property
    def secret_patterns(self) -> list[str]:
        """The names of all secrets, with `*` for any key."""
        paths = (path for path, part in self.marked_parts() if part.is_secret)
        return [*self.secret_names, *map(".".join, paths)]

    @cached_property
    def secret_keys(self) -> dict[str, set[str]]:
        """By the last key of a nested secret, the parameters that hold one."""
        found: dict[str, set[str]] = {}
        for path, part in self.marked_parts():
            if part.is_secret and path[-1] != "*":
                found.setdefault(path[-1], set()).add(path[0])
        return found

    @cached_property
    def names_of_secrets(self) -> set[str]:
        """What a secret is written under, at any depth."""
        return self.secret_names | self.secret_keys.keys()

    def secrets_for(self, params: dict[str, Any]) -> Iterator[str]:
        """The names of the nested secrets that have a place in these values."""
        patterns = (path for path, part in self.marked_parts() if part.is_secret)
        names = (".".join(path) for pattern in patterns for path in _matches(pattern, params))
        return (name for name in names if (spot := self.nesting.find(name)) and spot.fits(params))

    def marked_parts(self) -> Iterator[tuple[ParamPath, Part]]:
        """The secret and locked ones inside parameters. A schema that recurs is followed once round."""
        found = islice(_inside((), self.nesting.root, ()), 10 * MAX_PARTS)
        return ((path, part) for path, part in found if len(path) > 1 and (part.is_secret or part.is_locked))

    def secrets_in(self, path: ParamPath, value: Any) -> Iterator[ParamPath]:
        """The nested secrets that a value is or holds, at whichever keys its dotted path may mean."""
        for keys, way in self.nesting.readings(".".join(path)):
            yield from ((*keys, *rest) for rest in way[-1].secrets_in(value))

    def _parameter(
        self, name: str, always: list[Place], anywhere: list[Place], is_required: bool
    ) -> Parameter:
        nodes = self.links.closure(always)
        cases = [] if always else [self.links.closure([node]) for node in anywhere]
        schemas = [self.links.keywords(node) for node in chain(nodes, *cases)]
        secrecy = [schema["x-secret"] for schema in schemas if schema.get("x-secret")]
        defaults = (node.child("default") for node in nodes if "default" in self.links.keywords(node))
        return Parameter(
            name,
            nodes,
            cases,
            types=self.types_at(nodes) if always else self._types_in_any(cases),
            description=next((schema["description"] for schema in schemas if "description" in schema), None),
            is_secret=bool(secrecy),
            is_shared_secret=secrecy[:1] == ["shared"],
            is_locked=any(schema.get("x-locked") for schema in schemas),
            is_required=is_required,
            default_place=next(defaults, None),
        )

    def types_at(self, nodes: list[Place]) -> list[str]:
        """The types that all of these subschemas allow. Empty when they do not say."""
        allowed: set[str] | None = None
        for node in nodes:
            for types in self._type_limits(node):
                types |= {"integer"} if "number" in types else set()
                allowed = types if allowed is None else allowed & types
        return sorted((allowed or set()) - ({"integer"} if "number" in (allowed or ()) else set()))

    def _types_in_any(self, cases: list[list[Place]]) -> list[str]:
        each = [self.types_at(case) for case in cases]
        types = {name for names in each for name in names} if all(each) else set()
        return sorted(types - {"integer"} if "number" in types else types)

    def _type_limits(self, node: Place) -> Iterator[set[str]]:
        schema = self.links.keywords(node)
        if "type" in schema:
            yield set(type_names(schema["type"]))
        elif (values := listed_values(schema)) is not None:
            yield set(map(type_name, values))
        for keyword in schema.keys() & {"anyOf", "oneOf"}:
            branches = self.links.under([node], [keyword])
            if types := self._types_in_any([self.links.closure([branch]) for branch in branches]):
                yield set(types)

    def path_fault(self, path: tuple[str, ...], place: Place) -> Problem | None:
        """Why no value can lie at a dotted path."""
        nodes = self.parameters[path[0]].nodes if path[0] in self.parameters else []
        for depth in range(1, len(path)):
            holder, members = ".".join(path[:depth]), self.links.properties(nodes)
            if "object" not in (self.types_at(nodes) or ["object"]):
                return place.error("unknown-param.not-a-map", holder=holder, key=path[depth])
            if path[depth] not in members and not any("." in name for name in members):
                schemas = [self.links.keywords(node) for node in nodes]
                is_closed = any(
                    s.get("additionalProperties") is False and "patternProperties" not in s for s in schemas
                )
                if is_closed:
                    guess = closest(path[depth], members)
                    return place.error(
                        "unknown-param.closed-map", holder=holder, key=path[depth], guess=guess
                    )
            nodes = self.links.closure(members.get(path[depth], ()))
        return None

    def typing_of(self, name: str) -> dict[str, Any]:
        """A parameter's types, and where its parts are numbers, which expressions are given as doubles."""
        nodes = self.parameters[name].described_by if name in self.parameters else []
        types, inside = self.types_of(name), self._number_shape(nodes, set(), iter(range(_SHAPE_BUDGET)))
        return {"types": types, **inside} if types else inside

    def _number_shape(self, nodes: list[Place], above: set[Place], budget: Iterator[int]) -> dict[str, Any]:
        """A recursive schema is followed once round, and a huge one only so far."""
        nodes = self.links.closure(nodes, ("$ref", "allOf", "anyOf", "oneOf"))
        if not nodes or len(above) > MAX_DEPTH or not above.isdisjoint(nodes) or next(budget, None) is None:
            return {}

        def inner(declared_at: list[Place]) -> dict[str, Any]:
            is_number = "number" in self.types_at(self.links.closure(declared_at))
            inside = self._number_shape(declared_at, above | {*nodes}, budget)
            return {"types": ["number"], **inside} if is_number else inside

        shape = {key: inner(self.links.under(nodes, keywords)) for key, keywords in _PARTS.items()}
        members = sorted(self.links.properties(nodes).items())
        properties = {name: inner(places) for name, places in members}
        shape["properties"] = {name: part for name, part in properties.items() if part or shape["others"]}
        return {key: part for key, part in shape.items() if part}

    def faults(self) -> Iterator[Problem]:
        if "object" not in (self.types_at(self._tops) or ["object"]) or self.links.at(self.root) is False:
            yield self.root.child("type").error("invalid-schema.not-an-object")
        only_in_branches = {name for name, parameter in self.parameters.items() if parameter.cases}
        yield from flag_faults(self.links, self.root, only_in_branches)
        yield from self._nested_faults()
        for parameter in self.parameters.values():
            places = self.links.closure(parameter.described_by, IN_PLACE) if parameter.is_secret else ()
            for node in places:
                if may_leak(self.links.keywords(node).get("default")):
                    yield node.child("default").error("plaintext-secret.default", subject=(parameter.name,))
        for node in self._tops:
            whole: Any = self.links.keywords(node).get("default")
            for name in self.secret_names.intersection(whole if isinstance(whole, dict) else ()):
                if may_leak(whole[name]):
                    yield node.child("default", name).error("plaintext-secret.default", subject=(name,))

    def _nested_faults(self) -> Iterator[Problem]:
        for name, marks in self.marks.items():
            if marks.is_too_large:
                place = self.parameters[name].described_by[0].key_of()
                yield place.error("limit-exceeded.marked-parts", name=name, limit=MAX_PARTS)
        for part, nodes in self._described_parts():
            for node in nodes:
                yield from _leaking_defaults(part, node, self.links.keywords(node).get("default"))

    def _described_parts(self) -> Iterator[tuple[Part, list[Place]]]:
        yield self.nesting.root, self._tops
        for name, parts in self.nesting.parts.items():
            for part, declared_at in zip(parts, self.marks[name].declared_at, strict=True):
                yield part, self.links.closure(declared_at, IN_PLACE)


def _inside(path: ParamPath, holder: Part, above: tuple[Part, ...]) -> Iterator[tuple[ParamPath, Part]]:
    for key, part in (*holder.properties.items(), ("*", holder.others)):
        if part and part not in above:
            yield (*path, key), part
            yield from _inside((*path, key), part, (*above, part))


def _matches(pattern: ParamPath, value: Any) -> Iterator[ParamPath]:
    held = value if isinstance(value, dict) else {}
    if not pattern:
        yield ()
    for key in held if pattern[:1] == ("*",) else pattern[:1]:
        yield from ((key, *rest) for rest in _matches(pattern[1:], held.get(key)))


def _leaking_defaults(part: Part, node: Place, default: Any) -> Iterator[Problem]:
    for path in part.secrets_in(default):
        if may_leak(value_at(default, path)):
            subject = path or node.path[-1:]
            yield node.child("default", *path).error("plaintext-secret.default", subject=subject)


def may_leak(value: Any) -> bool:
    """Not an empty value, nor the stars that pydantic writes for a SecretStr."""
    return value not in (None, "", [], {}, "*" * 10)
