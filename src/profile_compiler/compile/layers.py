"""Layers: overlays and experiments, whose sections only some runs get."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any, NamedTuple

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.sections import Section
from profile_compiler.diagnostics import Place
from profile_loader._shared import to_seconds

Layer = Overlay | Experiment


class Patch(NamedTuple):
    """An overlay, or one variant of an experiment."""

    layer: Layer
    variant: str | None

    @property
    def section(self) -> Section:
        return self.layer.sections[self.variant]

    @property
    def share(self) -> float | None:
        """In percent. None for an overlay that is not rolled out by share."""
        return self.layer.share if isinstance(self.layer, Overlay) else self.layer.shares[self.variant or ""]

    @property
    def place(self) -> Place:
        """Where its values are written."""
        section = self.section
        return section.place if section.edits else section.place.child("params")


def patches_of(layers: Iterable[Layer]) -> Iterator[Patch]:
    return (Patch(layer, variant) for layer in layers for variant in layer.sections)


def applied_patches(layers: Iterable[Layer], record: Mapping[str, Any]) -> tuple[Patch, ...]:
    """Those that a run got, by its record."""

    def is_applied(patch: Patch) -> bool:
        if isinstance(patch.layer, Overlay):
            return patch.layer.name in record["overlays"]
        return bool(record["experiments"].get(patch.layer.name) == patch.variant)

    return tuple(filter(is_applied, patches_of(layers)))


def period_of(layer: Layer) -> tuple[float, float]:
    """Its first moment and its last, in seconds."""
    starts = to_seconds(layer.starts) if layer.starts else -inf
    return starts, to_seconds(layer.expires) if layer.expires else inf


def names_in(*layers: Layer) -> set[str]:
    """The parameters that they may change."""
    return {name for layer in layers for section in layer.sections.values() for name in section.names}
