"""Why an overlay or an experiment did or did not apply to a run. The loader has decided already."""

from collections.abc import Hashable, Iterator

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.compile.targeting.audience import key_of, target_text
from profile_compiler.diagnostics import brief
from profile_compiler.project.census import phase_of
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.models import as_written
from profile_loader import Run
from profile_loader._shared import (
    CONTROL,
    caller_of,
    run_fact,
    shares,
    targets,
    trace_of,
    unit_of,
)

_VALUES_SHOWN = 5


class LayerReasons:
    def __init__(self, run: Run, companies: Companies) -> None:
        self._caller, self._trace = caller_of(run), trace_of(run)
        self._company_fact = companies.facts_of(self._caller.company)

    def of(self, layer: Layer) -> tuple[bool, str]:
        """Whether it applied, and why."""
        target = layer.audience.target
        if target.given(self._fact) is targets.NOBODY:
            return False, f"{_for_text(target)}, and the caller has {' and '.join(self._facts_in(target))}"
        if layer.starts and phase_of(layer, self._caller.now) == "waiting":
            return False, f"it starts on {as_written(layer.starts, 'starts')}"
        if layer.expires and phase_of(layer, self._caller.now) == "over":
            return False, f"it expired on {as_written(layer.expires, 'expires')}"
        return self._overlay(layer) if isinstance(layer, Overlay) else self._experiment(layer)

    def _fact(self, fact: str) -> Hashable:
        value = self._company_fact(fact)
        return run_fact(self._caller, fact) if value is targets.UNKNOWN else value

    def _facts_in(self, target: targets.Target) -> Iterator[str]:
        for fact in dict.fromkeys(test.fact for test in target.tests()):
            value = unless_suspect(targets.plain(self._fact(fact)), key_of(fact))
            shown = brief(value) if fact.startswith(targets.CONTEXT) else value
            yield f"no `{fact}`" if value is None else f"`{fact} = {shown}`"

    def _overlay(self, overlay: Overlay) -> tuple[bool, str]:
        unit, when = self._unit(overlay), overlay.conditions.get("when")
        if overlay.share is not None and not shares.is_in(overlay.name, overlay.share, unit):
            return False, f"{unit} is outside its {overlay.share}%" if unit else _no_unit(overlay)
        if overlay.name not in self._trace.overlays:
            return False, f"`{when}` does not hold"
        target = overlay.audience.target
        reasons = [] if target is targets.EVERYONE else [_for_text(target)]
        reasons += ["it is within its dates"] if overlay.starts or overlay.expires else []
        reasons += [] if overlay.share is None else [f"{unit} is within its {overlay.share}%"]
        reasons += [f"`{when}` holds"] if when else []
        return True, ", and ".join(reasons) or "it has no dates or condition"

    def _experiment(self, experiment: Experiment) -> tuple[bool, str]:
        variant = self._trace.experiments.get(experiment.name)
        if variant is None and experiment.name in self._trace.varied:
            return False, "all that it varies is replaced"
        if variant is None:
            return False, _no_unit(experiment)
        return variant != CONTROL, f"{self._unit(experiment)} is in `{variant}`"

    def _unit(self, layer: Layer) -> str | None:
        unit = layer.audience.unit
        return unit_of(self._caller, unit) if unit else self._caller.default_unit


def _for_text(target: targets.Target) -> str:
    return f"it is for `{target_text(target, _VALUES_SHOWN)}`"


def _no_unit(layer: Layer) -> str:
    unit = layer.audience.unit
    return f"the run has no `{unit}`" if unit else "the run has no user, company or unit"
