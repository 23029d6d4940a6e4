"""Who gets an overlay or an experiment, and when, in plain words."""

from collections.abc import Iterator

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.targeting.audience import values_of
from profile_compiler.compile.targeting.reach import Reached, has_share
from profile_compiler.diagnostics import listing
from profile_compiler.ui import words
from profile_loader._shared import CONTROL
from profile_loader._shared import targets as t

_NAMED = 5
_SUBJECTS = {"company": "the customer", "user": "the user", "env": "the environment"}
_UNITS = {"company": "customers", "user": "users", None: "users"}


def whom(layer: Layer) -> str:
    target, when = layer.audience.target, layer.conditions.get("when")
    if target is t.NOBODY:
        return "Nobody"
    conditions = [*([] if target is t.EVERYONE else [_condition(target)]), *([f"`{when}`"] if when else [])]
    return f"When {', and '.join(conditions)}" if conditions else "Everyone"


def _condition(target: t.Target) -> str:
    if isinstance(target, t.Test):
        return _test(target, "is")
    if isinstance(target, t.Not):
        [part] = target.parts
        return _test(part, "is not") if isinstance(part, t.Test) else f"not ({_condition(part)})"
    parts = (f"({_condition(each)})" if len(each.parts) > 1 else _condition(each) for each in target.parts)
    return (", and " if isinstance(target, t.AllOf) else ", or ").join(parts)


def _test(test: t.Test, verb: str) -> str:
    kind, _, key = test.fact.partition(".")
    subject = _SUBJECTS.get(test.fact) or (f"the run's {key}" if kind == "context" else f"the {key}")
    *first, last = [each if isinstance(each, str) else words.as_json(each) for each in values_of(test)]
    if len(first) >= _NAMED:
        return f"{subject} {verb} one of {listing([*first, last], _NAMED)}"
    return f"{subject} {verb} {' or '.join(filter(None, [', '.join(first), last]))}"


def shares(layer: Layer) -> list[str]:
    units = units_of(layer.audience.unit)
    if isinstance(layer, Experiment):
        return [f"{share:g}% of {units} get {name}" for name, share in layer.shares.items()]
    return ["All of them" if layer.share is None else f"{layer.share:g}% of {units}"]


def units_of(unit: str | None) -> str:
    return _UNITS.get(unit) or f"{str(unit).removeprefix(t.CONTEXT)} values"


def dates(layer: Layer) -> list[str]:
    starts = [f"From {words.moment(layer.starts)}"] if layer.starts else []
    return starts + ([f"Through {words.moment(layer.expires, is_end=True)}"] if layer.expires else [])


def arm(variant: str) -> str:
    return "the control group" if variant == CONTROL else f"the variant {variant}"


def per_run(reached: Reached) -> Iterator[str]:
    """What is still to be decided once the company is known."""
    if reached.rest is not t.EVERYONE:
        yield f"when {_condition(reached.rest)}"
    if when := reached.layer.conditions.get("when"):
        yield f"when `{when}`"
    if reached.is_drawn:
        yield from shares(reached.layer)


def plan_labels(layer: Layer) -> list[str]:
    """The labels that alone decide who gets it. None, if anything else does."""
    facts = dict.fromkeys(test.fact for test in layer.audience.target.tests())
    if has_share(layer) or layer.conditions or not all(fact.startswith(t.LABELS) for fact in facts):
        return []
    return [fact.removeprefix(t.LABELS) for fact in facts]
