"""An overlay at `share: 0` waits to be raised, often in a hurry. What would then fail is a warning now."""

from dataclasses import replace
from functools import cache

from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.late_steps import as_written
from profile_compiler.compile.proof.prover import Prover
from profile_compiler.compile.stack import Always, Stack
from profile_compiler.diagnostics import Phrase, Problem

_Layers = tuple[Layer | Always, ...]


class StandbyProver:
    """Proves today's runs, and then those that such overlays would add."""

    def __init__(self, check: RunCheck, population: Population) -> None:
        self._prover = Prover(check, population)
        # The prover shares its work among profiles that have the same layers, so each is raised once.
        self._raised_layer, self._raised_layers = cache(_raised), cache(self._raise_all)

    def prove(self, profile: Resolved) -> list[Problem]:
        found = self._prover.prove(profile)
        if not self._has_standby(profile):
            return found
        known = {(each.kind, each.place) for each in found}
        later = self._prover.prove(replace(profile, stack=self._raised_stack(profile.stack)))
        new = (each for each in later if (each.kind, each.place) not in known and each.code != "unproven")
        return [*found, *map(_once_raised, new)]

    def _has_standby(self, profile: Resolved) -> bool:
        """As written, many heirs have the same layers, so that answer is known already."""
        layers = profile.stack.layers
        return bool(
            layers and self._raised_layers(as_written(profile).layers) and self._raised_layers(layers)
        )

    def _raise_all(self, layers: _Layers) -> _Layers | None:
        raised = tuple(map(self._raised_layer, layers))
        return None if raised == layers else raised

    def _raised_stack(self, stack: Stack) -> Stack:
        origin = stack.origin and self._raised_stack(stack.origin)
        return stack._replace(layers=self._raised_layers(stack.layers) or stack.layers, origin=origin)


def _raised(layer: Layer | Always) -> Layer | Always:
    """With the caller's own unit, every company has runs both in it and outside it."""
    if isinstance(layer, Overlay) and layer.share == 0:
        return replace(layer, share=50, audience=replace(layer.audience, unit=None))
    return layer


def _once_raised(problem: Problem) -> Problem:
    cause = Phrase("cause.standby", earlier=problem.fields.get("cause"))
    return problem.as_warning().with_fields(cause=cause, caller=None)
