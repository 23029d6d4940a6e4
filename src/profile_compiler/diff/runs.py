"""Whether some run of a company gets other values after a change, whatever its user, context and time."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import fsum, inf, prod
from typing import Any, NamedTuple

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer, Patch, period_of
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.paths import overlap
from profile_compiler.compile.stack import Always
from profile_compiler.compile.steps import LIST_EDITS
from profile_compiler.compile.targeting.audience import structure
from profile_compiler.compile.targeting.reach import Reached
from profile_compiler.diff.before_after import Delta, Pair, Sides
from profile_loader._shared import targets as t

# With more kinds of run than this for one parameter, only a few are tried, and the rest are taken to differ.
MOST_RUNS = 512
_TIME = "time"

# What only a run decides: each fact, draw and `when`, and the time.
_Run = dict[Hashable, Any]
_Choices = dict[Hashable, list[Any]]


class Difference(NamedTuple):
    path: ParamPath
    # None where there were too many runs to try.
    delta: Delta | None
    # The overlays and variants of that run that the company does not always get.
    given: tuple[Patch, ...] = ()


class Layers(NamedTuple):
    """What a company can get of a profile's layers, before and after."""

    old: tuple[Reached, ...]
    new: tuple[Reached, ...]

    def of(self, kind: str, name: str) -> list[Reached | None]:
        key = kind, name
        return [next((e for e in side if (e.layer.kind, e.layer.name) == key), None) for side in self]


def standing(reached: Reached | None) -> Hashable:
    """Equal where the same runs get a layer, in the same arm."""
    if reached is None:
        return None
    layer = reached.layer
    draw = reached.is_drawn and (_draw_of(layer), layer.share if isinstance(layer, Overlay) else None)
    return structure(reached.rest), reached.variant, draw, *layer.stored_conditions.items()


class Runs:
    """Those of companies that are alike. Without `has_company`, a run may lack the unit of an experiment."""

    def __init__(self, sides: Sides, pair: Pair, layers: Layers, now: float, has_company: bool) -> None:
        self.pair, self.layers = pair, layers
        self._sides, self._now, self._has_company = sides, now, has_company
        self.differ_at = cache(self._differ_at)

    def _differ_at(self, path: ParamPath) -> bool:
        return any(overlap(path, each.path) for each in self.differences(path[0]))

    def differences(self, name: str) -> Iterator[Difference]:
        """Those of the plainest run first."""
        old, new = (
            [each for each in side if name in self._sides.names_in(each.layer)] for side in self.layers
        )
        choices = self._choices([*old, *new])
        is_too_many = prod(map(len, choices.values())) > MOST_RUNS
        for run in _one_at_a_time(choices) if is_too_many else _every(choices):
            patches = _patches(old, run), _patches(new, run)
            given = tuple(patch for patch, each in (patches[1] or patches[0]).items() if self._varies(each))
            yield from (Difference(delta.path, delta, given) for delta in self._deltas(name, *patches))
        if is_too_many:
            yield Difference((name,), None)

    def _deltas(self, name: str, old: Iterable[Patch], new: Iterable[Patch]) -> Iterator[Delta]:
        return self._sides.between(
            _held(self.pair.old, old, name), _held(self.pair.new, new, name), self.pair
        )

    def plain_deltas(self) -> Iterator[Delta]:
        """Of a run that gets only the layers that all do."""
        steady = ([each for each in side if not self._varies(each)] for side in self.layers)
        patches = (_patches(side, {_TIME: self._now}) for side in steady)
        old, new = (profile.values_with(each) for profile, each in zip(self.pair, patches, strict=True))
        return self._sides.between(old.params | old.sources, new.params | new.sources, self.pair)

    def is_replaced(self, path: ParamPath) -> bool:
        """Whether, before and after, every run gets what is there from a layer alone."""
        if any(isinstance(layer, Always) for profile in self.pair for layer in profile.stack.layers):
            return False
        return all(any(_replaces(e, path) and not self._varies(e) for e in side) for side in self.layers)

    def _varies(self, reached: Reached) -> bool:
        starts, expires = period_of(reached.layer)
        is_always = starts <= self._now and expires == inf and "when" not in reached.layer.conditions
        return not (reached.is_for_all and is_always)

    def _choices(self, layers: list[Reached]) -> _Choices:
        """For all that a run decides, enough values to tell these layers apart."""
        periods = (period_of(each.layer) for each in layers)
        turns = {turn for starts, expires in periods for turn in (starts, expires + 1)}
        choices: _Choices = {_TIME: [self._now, *sorted(turn for turn in turns if self._now < turn < inf)]}
        for each in layers:
            if when := each.layer.stored_conditions.get("when"):
                choices["when", when] = [False, True]
            if each.is_drawn:
                known = choices.get(_draw_of(each.layer), [])
                choices[_draw_of(each.layer)] = list(dict.fromkeys([*known, *self._outcomes(each.layer)]))
        return choices | _facts([test for each in layers for test in each.rest.tests()])

    def _outcomes(self, layer: Layer) -> list[Any]:
        """A place among the units, in percent; or an arm."""
        if isinstance(layer, Overlay):
            return [layer.share, 0]
        has_unit = self._has_company and layer.audience.unit in (None, "company")
        control = [] if has_unit and fsum(layer.shares.values()) >= 100 else [None]
        return [*control, *(variant for variant, share in layer.shares.items() if share)]


def _draw_of(layer: Layer) -> Hashable:
    """Equal for layers that one number decides."""
    shares = frozenset(layer.shares.items()) if isinstance(layer, Experiment) else None
    return layer.name, layer.audience.unit, shares


def _facts(tests: Sequence[t.Test]) -> _Choices:
    """No value, and one of each set of values that the tests treat alike."""
    found: _Choices = {}
    for fact in dict.fromkeys(test.fact for test in tests):
        lists = list(dict.fromkeys(test.values for test in tests if test.fact == fact))
        values = sorted(frozenset().union(*lists), key=repr)
        found[fact] = [None, *{tuple(value in each for each in lists): value for value in values}.values()]
    return found


def _every(choices: _Choices) -> Iterator[_Run]:
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def _one_at_a_time(choices: _Choices) -> Iterator[_Run]:
    plain = {key: values[0] for key, values in choices.items()}
    yield plain
    yield from (plain | {key: value} for key, values in choices.items() for value in values[1:])


def _patches(layers: list[Reached], run: _Run) -> dict[Patch, Reached]:
    found = {Patch(each.layer, _variant(each, run)): each for each in filter(partial(_applies, run), layers)}
    return {patch: each for patch, each in found.items() if patch.variant in patch.layer.sections}


def _applies(run: _Run, reached: Reached) -> bool:
    layer = reached.layer
    starts, expires = period_of(layer)
    if isinstance(layer, Overlay):
        is_outside = reached.is_drawn and run[_draw_of(layer)] >= layer.share
        if is_outside or (layer.when and not run["when", layer.when]):
            return False
    return starts <= run[_TIME] <= expires and reached.rest.given(run.__getitem__) is t.EVERYONE


def _variant(reached: Reached, run: _Run) -> str | None:
    is_drawn = reached.is_drawn and isinstance(reached.layer, Experiment)
    return run[_draw_of(reached.layer)] if is_drawn else reached.variant


def _held(profile: Resolved, patches: Iterable[Patch], name: str) -> dict[str, Any]:
    """A parameter's value or Source, and the secrets inside it."""
    params, sources = profile.values_with(patches)
    held = {key: source for key, source in sources.items() if source.path[0] == name}
    return held | {name: params[name]} if name in params else held


def _replaces(reached: Reached, path: ParamPath) -> bool:
    section = reached.layer.sections.get(reached.variant)
    effects = section.effects_at(path) if section else ()
    return any(e.action not in LIST_EDITS and not isinstance(e.value, dict) for e in effects)
