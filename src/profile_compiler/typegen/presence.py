"""Which keys every run has, whatever its environment, profile, overlays and variants.

An outline is data in which only the keys of maps count.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.stack import Always
from profile_compiler.compile.steps import Values
from profile_compiler.traversal import grouped

Outline = dict[str, Any]


def in_every_run(profiles: Iterable[Resolved]) -> Outline:
    """Profiles with the same layers are joined first, so that those are laid once."""
    alike = grouped(profiles, lambda profile: profile.stack.layers).items()
    beneath = {
        layers: _common([_beneath_layers(each.stack.base) for each in group]) for layers, group in alike
    }
    return _common([reduce(_after, layers, outline) for layers, outline in beneath.items()])


def _beneath_layers(values: Values) -> Outline:
    sure = (name for name, each in values.sources.items() if not (each.may_give_nothing or each.spot))
    return values.params | dict.fromkeys(sure)


def _after(below: Outline, layer: Layer | Always) -> Outline:
    laid = [section.lay(Values(below, {})).params for section in layer.sections.values()]
    return _common(laid if isinstance(layer, Always) else [below, *laid])


def _common(outlines: list[Outline]) -> Outline:
    return reduce(_in_both, outlines) if outlines else {}


def _in_both(one: Any, other: Any) -> Any:
    if one is other:
        return one
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return None
    return {key: _in_both(inner, other[key]) for key, inner in one.items() if key in other}
