"""Who a layer is for, and how that is written in a bundle and for people."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.diagnostics import listing
from profile_loader._shared import canonical
from profile_loader._shared import targets as t


@dataclass(frozen=True, eq=False)
class Audience:
    """A layer's `for` and `unit`. In a resolved profile, `env` is decided and so gone from the target."""

    target: t.Target = t.EVERYONE
    # `user`, `company` or `context.KEY`. None leaves it to the caller.
    unit: str | None = None

    def given(self, facts: "t.Facts") -> "Audience":
        is_touched = any(facts(test.fact) is not t.UNKNOWN for test in self.target.tests())
        return replace(self, target=self.target.given(facts)) if is_touched else self

    @cached_property
    def stored(self) -> dict[str, Any]:
        """Its keys in a bundle's layer."""
        return self._keys(None if self.target is t.EVERYONE else stored_target(self.target))

    @cached_property
    def terms(self) -> dict[str, str]:
        """The same keys, for people."""
        return self._keys(None if self.target is t.EVERYONE else target_text(self.target))

    def _keys(self, target: Any) -> dict[str, Any]:
        return {key: value for key, value in (("for", target), ("unit", self.unit)) if value}


ANYONE = Audience()


def in_environment(env: str | None) -> "t.Facts":
    return lambda fact: env if fact == "env" else t.UNKNOWN


def is_of_company(fact: str) -> bool:
    return fact == "company" or fact.startswith(t.LABELS)


def key_of(fact: str) -> str:
    """The key of a label or of the context. Other facts have none."""
    return fact.partition(".")[2]


def values_of(test: t.Test) -> list[Any]:
    """As they may be shown."""
    return [unless_suspect(value, key_of(test.fact)) for value in stored_values(test)]


def stored_values(test: t.Test) -> list[Any]:
    """In an order that does not depend on how they were written."""
    return sorted(map(t.plain, test.values), key=_rank)


def _rank(value: Any) -> Any:
    return (0, value) if isinstance(value, str) else (1, canonical(value))


def stored_target(target: t.Target) -> dict[str, Any]:
    if isinstance(target, t.Test):
        return {"fact": target.fact, "in": stored_values(target)}
    parts = list(map(stored_target, target.parts))
    return {"not": parts[0]} if isinstance(target, t.Not) else {_joiner(target): parts}


def with_long_lists(stored: dict[str, Any], key_of: Callable[[list[Any]], str | None]) -> dict[str, Any]:
    """A stored target, in which each list that has a key goes by that."""
    if "fact" in stored:
        return {"fact": stored["fact"], "long": key} if (key := key_of(stored["in"])) else stored
    if "not" in stored:
        return {"not": with_long_lists(stored["not"], key_of)}
    return {joiner: [with_long_lists(part, key_of) for part in parts] for joiner, parts in stored.items()}


def _joiner(target: t.Target) -> str:
    return "all" if isinstance(target, t.AllOf) else "any"


def target_text(target: t.Target, limit: int | None = None) -> str:
    """As in `labels.plan = pro and not company in [acme, globex]`. `limit` cuts each list of values."""
    if isinstance(target, t.Test):
        return _test_text(target, limit)
    if not target.parts:
        return "everyone" if target is t.EVERYONE else "nobody"
    parts = [
        f"({target_text(p, limit)})" if len(p.parts) > 1 else target_text(p, limit) for p in target.parts
    ]
    if isinstance(target, t.Not):
        return f"not {parts[0]}"
    return (" and " if isinstance(target, t.AllOf) else " or ").join(parts)


def _test_text(test: t.Test, limit: int | None) -> str:
    is_typed = test.fact.startswith(t.CONTEXT)
    values = [canonical(value) if is_typed else value for value in values_of(test)]
    shown = listing(values, limit or len(values))
    return f"{test.fact} = {shown}" if len(values) == 1 else f"{test.fact} in [{shown}]"


def structure(target: t.Target) -> Hashable:
    """Equal for targets that are made alike."""
    if isinstance(target, t.Test):
        return target.fact, target.values
    return type(target), *map(structure, target.parts)
