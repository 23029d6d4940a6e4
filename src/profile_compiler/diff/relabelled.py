"""What changes for a company whose labels do, such as one that moves to another plan: value by value."""

from collections.abc import Hashable, Iterator
from functools import cache

from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.diagnostics import Place
from profile_compiler.diff.before_after import Pair, Sides
from profile_compiler.diff.callers import Callers
from profile_compiler.diff.cohorts import Cohort, Cohorts, Question
from profile_compiler.diff.findings import Cause, Finding, Findings, Reach
from profile_compiler.diff.runs import Difference, Runs, standing
from profile_compiler.diff.values import gist_of, value_finding
from profile_loader._shared import targets as t


class Relabelled:
    """For one environment. `settings` has the path of the settings' file, before and after."""

    def __init__(self, sides: Sides, callers: Callers, findings: Findings, settings: tuple[str, str]) -> None:
        self._sides, self._callers, self._findings, self._settings = sides, callers, findings, settings
        self._labels = {t.LABELS + key for keys in callers.relabelled.values() for key in keys}
        self._is_aimed = cache(self._tests_a_label)
        self._reaches: dict[Hashable, Reach] = {}

    def compare(self, cohorts: Cohorts, pairs: list[Pair]) -> None:
        for cohort in cohorts.answering(self._questions(pairs)):
            companies = list(filter(None, cohort.companies))
            for difference in self._differences(cohort.runs) if companies else ():
                self._findings.changes_values = True
                self._add(cohort, difference, companies)

    def _tests_a_label(self, layer: Layer) -> bool:
        return any(test.fact in self._labels for test in layer.audience.target.tests())

    def _questions(self, pairs: list[Pair]) -> Iterator[Question]:
        for pair in pairs:
            if (owner := pair.new.document.company) is None or owner in self._callers.relabelled:
                layers = filter(self._is_aimed, (*pair.old.layers, *pair.new.layers))
                if names := frozenset().union(*map(self._sides.names_in, layers)):
                    yield Question(pair, names, None)

    def _differences(self, runs: Runs) -> Iterator[Difference]:
        """At each path, that of the plainest run that has one."""
        layers = (each.layer for side in runs.layers for each in side if self._is_aimed(each.layer))
        moved = (
            layer for layer in layers if len(set(map(standing, runs.layers.of(layer.kind, layer.name)))) > 1
        )
        for name in sorted(frozenset().union(*map(self._sides.names_in, moved))):
            first: dict[Hashable, Difference] = {}
            for difference in runs.differences(name):
                if difference.delta or not first:
                    first.setdefault(difference.path, difference)
            yield from first.values()

    def _add(self, cohort: Cohort, difference: Difference, companies: list[str]) -> None:
        delta, aspect = difference.delta, ", ".join(map(_with, difference.given))
        if (key := (difference.path, delta and gist_of(delta), aspect)) not in self._reaches:
            cause = self._cause(min(companies))
            unknown = Finding("value", "changed", difference.path[0], cause=cause)
            finding = value_finding(delta, cause, aspect) if delta else unknown
            finding = finding._replace(path=(), is_by_labels=True)
            self._reaches[key] = self._findings.add(finding, cohort.runs.pair.new.env)
        reach = self._reaches[key]
        reach.companies.update(companies)
        reach.profiles.update(slug for owner in (None, *companies) for slug in cohort.slugs.get(owner, ()))

    def _cause(self, company: str) -> Cause:
        keys = self._callers.relabelled[company]
        kept = keys & self._sides.new.common.companies.labels_of(company).keys()
        place = Place(self._settings[bool(kept)]).key_of("companies", company, "labels", min(kept or keys))
        return Cause(place, is_old=not kept)


def _with(patch: Patch) -> str:
    layer = patch.layer
    return f"in {layer.kind} {layer.name}" + (f" ({patch.variant})" if patch.variant else "")
