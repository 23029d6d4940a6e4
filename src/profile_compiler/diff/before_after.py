"""One agent before and after, and its values in a form that is safe to show."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import closest
from profile_compiler.diff.model import HIDDEN, SECRET, Value
from profile_loader._shared import Placeholder, canonical, fold

_SOUNDS_SECRET = re.compile(r"(?i)secret|passw|credential|token$|(?:api|access|private).?key")
MASK = Placeholder("<hidden>")


class Pair(NamedTuple):
    """A profile that is served on both sides, in one environment."""

    old: Resolved
    new: Resolved


class Delta(NamedTuple):
    path: ParamPath
    before: Value | None
    after: Value | None


class Marks(NamedTuple):
    """What later revisions say of an agent's parameters."""

    secret: frozenset[str]
    plain: frozenset[str]

    @classmethod
    def of(cls, schema: Schema) -> "Marks":
        return cls(frozenset(schema.secret_names), frozenset(schema.plain_names))


class Sides:
    def __init__(self, old: CompiledAgent, new: CompiledAgent, later: Marks | None = None) -> None:
        self.old, self.new = old, new
        marks = [*filter(None, [later]), *(Marks.of(agent.schema) for agent in (new, old) if agent.schema)]
        self._secret_names = set[str]().union(*(mark.secret for mark in marks))
        self._plain_names = marks[0].plain if marks else frozenset()
        # The parameters whose value changed for some profile, gathered as they are compared.
        self.moved: set[str] = set()
        self._hidden: dict[str, bool] = {}
        # By identity: profiles share their ancestors' objects, which outlive this one.
        self._deltas: dict[tuple[str, int, int], list[Delta]] = {}
        self._masked: dict[int, Any] = {}

    def hides(self, name: str) -> bool:
        """A secret may have been kept in plaintext, and under another name, before it was marked."""
        if name not in self._hidden:
            is_suspect = name not in self._plain_names and bool(
                _SOUNDS_SECRET.search(name) or closest(name, self._secret_names)
            )
            self._hidden[name] = is_suspect or name in self._secret_names
        return self._hidden[name]

    def hides_field(self, source: IntegrationSource, company: str) -> bool:
        """Whether the field that a source reads is a secret of the company's record, on either side."""
        integration = fold(source.integration)
        records = (agent.common.records.get(integration, {}).get(company) for agent in (self.old, self.new))
        files = (file for record in records if record for file in record.secrets.values())
        return any(source.field in file.entries for file in files)

    def shown(self, name: str, held: Any) -> Value | None:
        """`held` is a parameter's value, a part of it, its Source, or ABSENT."""
        if held is ABSENT:
            return None
        if not isinstance(held, Source):
            return HIDDEN if self.hides(name) else Value.of(self.masked(held))
        match held:
            case SecretSource():
                return SECRET
            case FaultySource():
                return Value("invalid")
            case IntegrationSource():
                return Value.of(held.terms, "integration")
            case ExpressionSource():
                return HIDDEN if self.hides(name) else Value.of(held.expression, "expression")
            case FunctionSource():
                terms = held.terms | {"args": self.masked(held.args)}
                return HIDDEN if self.hides(name) else Value.of(terms, "function")
            case _:
                assert_never(held)

    def deltas(self, name: str, old: Any, new: Any) -> list[Delta]:
        """Where two values of a parameter differ, leaf by leaf."""
        key = name, id(old), id(new)
        if key not in self._deltas:
            leaves = list(_leaves((name,), old, new))
            if leaves and self.hides(name):  # Its keys are part of the secret.
                leaves = [((name,), old, new)]
            self._deltas[key] = [Delta(path, self.part(path, a), self.part(path, b)) for path, a, b in leaves]
        return self._deltas[key]

    def part(self, path: ParamPath, held: Any) -> Value | None:
        is_hidden = isinstance(held, str) and any(map(self.hides, path[1:]))
        return HIDDEN if is_hidden else self.shown(path[0], held)

    def masked(self, value: Any) -> Any:
        """An entry of a map may since have become a secret parameter of its own."""
        if not isinstance(value, dict | list):
            return value
        if id(value) not in self._masked:
            self._masked[id(value)] = (
                list(map(self.masked, value))
                if isinstance(value, list)
                else {
                    k: MASK if type(v) is str and self.hides(k) else self.masked(v) for k, v in value.items()
                }
            )
        return self._masked[id(value)]

    def between(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Delta]:
        for name, held in new.items():
            if (was := old.get(name, ABSENT)) is not held:
                yield from self.deltas(name, was, held)
        for name in sorted(old.keys() - new.keys()):
            yield from self.deltas(name, old[name], ABSENT)


def holdings(profile: Resolved) -> dict[str, Any]:
    """Each parameter's value or Source."""
    return profile.params | profile.sources if profile.sources else profile.params


def is_same(old: Any, new: Any) -> bool:
    """As JSON: Python takes true for 1."""
    if old is new:
        return True
    if isinstance(old, Source) and isinstance(new, Source):
        return old.identity == new.identity
    if type(old) is not type(new) or old != new:
        return False
    return not isinstance(old, dict | list) or canonical(old) == canonical(new)


def _leaves(path: ParamPath, old: Any, new: Any) -> Iterator[tuple[ParamPath, Any, Any]]:
    if is_same(old, new):
        return
    olds: Any = {} if old is ABSENT else old
    news: Any = {} if new is ABSENT else new
    if isinstance(olds, dict) and isinstance(news, dict) and (olds or news):
        for key in news | olds:
            yield from _leaves((*path, key), olds.get(key, ABSENT), news.get(key, ABSENT))
    else:
        yield path, old, new
