"""The overlays and experiments that cases name. A misspelt one would never apply, and so pass for ever.

It takes the whole agent, which `validate` does not hold at once.
"""

from collections.abc import Iterator

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.project.case_files import WrittenCase
from profile_loader._shared import CONTROL


class LayerNames:
    def __init__(self, agent: CompiledAgent) -> None:
        # By kind and name, with an experiment's arms.
        self._known: dict[str, dict[str, set[str | None]]] = {"overlay": {}, "experiment": {}}
        for node in {node for profile in agent.every_profile() for node in profile.authors}:
            for layer in filter(None, node.layers.values()):
                self._known[layer.kind].setdefault(layer.name, {None, CONTROL}).update(layer.sections)

    def check(self, written: WrittenCase) -> Iterator[Problem]:
        expect, place = written.case.expect, written.place.child("expect")
        for index, name in enumerate(expect.overlays or ()):
            at = place.key_of("overlays", name if isinstance(expect.overlays, dict) else index)
            yield from self._check_name("overlay", name, at)
        for name, variant in expect.experiments.items():
            yield from self._check_name("experiment", name, place.key_of("experiments", name))
            yield from self._check_variant(name, variant, place.child("experiments", name))

    def _check_name(self, kind: str, name: str, place: Place) -> Iterator[Problem]:
        if name not in self._known[kind]:
            guess = closest(name, sorted(self._known[kind]))
            yield place.error("unknown-target.layer", layer=kind, name=name, guess=guess)

    def _check_variant(self, name: str, variant: str | None, place: Place) -> Iterator[Problem]:
        if variant not in (arms := self._known["experiment"].get(name, {variant})):
            guess = closest(variant or "", sorted(filter(None, arms)))
            yield place.error("unknown-target.variant", name=name, variant=variant, guess=guess)
