"""One agent before and after, and its values in a form that is safe to show."""

from collections.abc import Iterator
from typing import Any, NamedTuple, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diff.model import HIDDEN, SECRET, Value
from profile_compiler.redaction import Redaction
from profile_loader._shared import Placeholder, canonical, fold


class Pair(NamedTuple):
    """A profile that is served on both sides, in one environment."""

    old: Resolved
    new: Resolved


class Delta(NamedTuple):
    path: ParamPath
    before: Value | None
    after: Value | None


class Sides:
    def __init__(self, old: CompiledAgent, new: CompiledAgent, later: Redaction) -> None:
        self.old, self.new = old, new
        self.redaction = later.with_earlier(new.schema, old.schema)
        # The parameters whose value changed for some profile, gathered as they are compared.
        self.moved: set[str] = set()
        # By identity: profiles share their ancestors' objects, which outlive this one.
        self._deltas: dict[tuple[str, int, int], list[Delta]] = {}

    def hides_field(self, source: IntegrationSource, company: str) -> bool:
        """Whether the field that a source reads is a secret of the company's record, on either side."""
        integration = fold(source.integration)
        records = (agent.common.records.get(integration, {}).get(company) for agent in (self.old, self.new))
        files = (file for record in records if record for file in record.secrets.values())
        return any(source.field in file.entries for file in files)

    def shown(self, path: ParamPath, held: Any) -> Value | None:
        """`held` is a parameter's value, a part of it, its Source, or ABSENT."""
        if held is ABSENT:
            return None
        if isinstance(held, Source):
            return self._shown_source(self.redaction.masked(path, held))
        return HIDDEN if self.redaction.hides(path, held) else Value.of(self.redaction.masked(path, held))

    def _shown_source(self, source: Source) -> Value:
        match source:
            case SecretSource():
                return SECRET
            case FaultySource():
                return Value("invalid")
            case IntegrationSource():
                return Value.of(source.terms, "integration")
            case ExpressionSource():
                is_hidden = isinstance(source.expression, Placeholder)
                return HIDDEN if is_hidden else Value.of(source.expression, "expression")
            case FunctionSource():
                is_hidden = self.redaction.hides_name(source.name)
                return HIDDEN if is_hidden else Value.of(source.terms, "function")
            case _:
                assert_never(source)

    def deltas(self, name: str, old: Any, new: Any) -> list[Delta]:
        """Where two values of a parameter differ, leaf by leaf."""
        key = name, id(old), id(new)
        if key not in self._deltas:
            leaves = list(_leaves((name,), old, new))
            if leaves and self.redaction.hides_name(name):  # Its keys are part of the secret.
                leaves = [((name,), old, new)]
            self._deltas[key] = [Delta(at, self.shown(at, a), self.shown(at, b)) for at, a, b in leaves]
        return self._deltas[key]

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
