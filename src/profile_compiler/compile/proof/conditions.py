"""What a caller must be to get a layer, or to miss it. Times and draws are facts too, as in a `for`."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from math import fsum
from typing import NamedTuple

from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.targeting.reach import has_share
from profile_loader._shared import shares
from profile_loader._shared import targets as t

NOW, UNIT = "now", "unit"
# An id that nothing names. Among all such ids, every draw is taken to happen with every other.
ANY_ID: Hashable = type("AnyId", (), {"__repr__": lambda _: "~"})()
_IN, _OUT = "in", "control"
_TICK = timedelta(microseconds=1)


class Callers(NamedTuple):
    """The callers of one profile, in one company, that one check binds."""

    # None for callers without a company.
    company: Hashable
    # What is left of the check's `for`.
    target: t.Target
    # The profile's own.
    user: Hashable
    expires: str | None


def unit_fact(layer: Layer) -> str:
    return layer.audience.unit or UNIT


def draw_fact(layer: Layer) -> str:
    return f"draw.{layer.kind}.{layer.name}"


def draw(layer: Layer, unit: Hashable) -> str:
    """As the loader draws. A unit that is no id misses every share."""
    text = str(unit) if isinstance(unit, str | int) else ""
    if isinstance(layer, Overlay):
        return _IN if layer.share is None or shares.is_in(layer.name, layer.share, text) else _OUT
    return shares.assign(layer.name, layer.shares, text) if text else _OUT


def arm_of(patch: Patch) -> str:
    """The draw that gives it."""
    return _IN if patch.variant is None else patch.variant


def is_opaque(layer: Layer) -> bool:
    return isinstance(layer, Overlay) and bool(layer.when)


def is_within_dates(layer: Layer, now: datetime) -> bool:
    has_started = not layer.starts or moment(layer.starts) <= now
    return has_started and (not layer.expires or now <= moment(layer.expires))


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=None)


def turning_points(layers: Iterable[Layer], expires: str | None) -> list[datetime]:
    """The first instant of each period in which other layers hold than before."""
    dates = [(None, expires), *((layer.starts, layer.expires) for layer in layers)]
    ends = (moment(end) for _, end in dates if end)
    afters = {end + _TICK for end in ends if end < datetime.max}
    return sorted(afters | {moment(start) for start, _ in dates if start})


class Conditions:
    """For some layers, each with what the company leaves of its `for`. No `now` is before every date."""

    def __init__(self, layers: Sequence[tuple[Layer, t.Target]], callers: Callers) -> None:
        self._rests, self._callers = dict(layers), callers
        self._instants = turning_points(self._rests, callers.expires)
        self._named: dict[str, frozenset[Hashable]] = {}
        self.of_all = t.all_of([callers.target, self._until(callers.expires), self._owner()])

    def to_get(self, patch: Patch) -> t.Target:
        layer = patch.layer
        return t.all_of([self._reaches(layer), self._draws(layer, arm_of(patch))])

    def to_miss(self, layer: Layer) -> t.Target:
        """A `when` can always fail."""
        if is_opaque(layer):
            return t.EVERYONE
        return t.any_of([t.negation(self._reaches(layer)), self._lacks_unit(layer), self._draws(layer, _OUT)])

    def named(self, fact: str) -> frozenset[Hashable]:
        """The values of a fact that some condition singles out."""
        if fact not in self._named:
            targets = (self._callers.target, self._owner(), *self._rests.values())
            lists = (test.values for target in targets for test in target.tests() if test.fact == fact)
            self._named[fact] = frozenset().union(*lists) - {ANY_ID}
        return self._named[fact]

    def _owner(self) -> t.Target:
        return t.Test("user", frozenset([self._callers.user])) if self._callers.user else t.EVERYONE

    def _reaches(self, layer: Layer) -> t.Target:
        return t.all_of([self._rests[layer], self._since(layer.starts), self._until(layer.expires)])

    def _since(self, start: str | None) -> t.Target:
        return (
            _one_of(NOW, (each for each in self._instants if each >= moment(start))) if start else t.EVERYONE
        )

    def _until(self, end: str | None) -> t.Target:
        return t.negation(_one_of(NOW, (each for each in self._instants if end and each > moment(end))))

    def _draws(self, layer: Layer, arm: str) -> t.Target:
        if not has_share(layer):
            return t.EVERYONE if arm == _IN else t.NOBODY
        fact, company = unit_fact(layer), self._callers.company
        freely = _one_of(draw_fact(layer), [arm] if arm in _possible_arms(layer) else [])
        if fact == "company":
            return freely if company is ANY_ID else t.EVERYONE if draw(layer, company) == arm else t.NOBODY
        named = _one_of(fact, (unit for unit in self.named(fact) if draw(layer, unit) == arm))
        return t.any_of([t.all_of([_one_of(fact, [ANY_ID]), freely]), named])

    def _lacks_unit(self, layer: Layer) -> t.Target:
        """Without `unit`, a layer draws by the caller's own unit, or else its user, or else its company."""
        fact = unit_fact(layer)
        if not has_share(layer) or (fact in ("company", UNIT) and self._callers.company is not None):
            return t.NOBODY
        facts = (UNIT, "user") if fact == UNIT else () if fact == "company" else (fact,)
        return t.all_of(t.negation(_one_of(each, [ANY_ID, *self.named(each)])) for each in facts)


def _one_of(fact: str, values: Iterable[Hashable]) -> t.Target:
    listed = frozenset(values)
    return t.Test(fact, listed) if listed else t.NOBODY


def _possible_arms(layer: Layer) -> Iterator[str]:
    sizes = {_IN: layer.share or 0} if isinstance(layer, Overlay) else layer.shares
    return (arm for arm, size in (sizes | {_OUT: 100 - fsum(sizes.values())}).items() if size > 0)
