"""Which companies each change to an agent's profiles reaches: those that are served something else for it."""

from collections.abc import Iterator
from functools import cache

from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.targeting.audience import is_of_company
from profile_compiler.diff.before_after import Pair, Sides
from profile_compiler.diff.callers import Callers
from profile_compiler.diff.cohorts import Cohort, Cohorts, Question
from profile_compiler.diff.findings import Finding, Findings, Reach
from profile_compiler.diff.runs import Runs, standing

_LAYERS = ("overlay", "experiment")


class _Found:
    """A finding in one environment. It is known by identity, which is quicker to compare."""

    def __init__(self, finding: Finding, reach: Reach) -> None:
        self.finding, self.reach = finding, reach
        self.is_layer = finding.kind in _LAYERS


def name_companies(
    cohorts: Cohorts, sides: Sides, callers: Callers, pairs: list[Pair], findings: Findings, env: str | None
) -> None:
    found = [_Found(*each) for each in findings.in_environment(env)]
    naming = _Naming(sides, findings)
    about_values = [each for each in found if each.is_layer or each.finding.path]
    for cohort in cohorts.answering(naming.questions(pairs, about_values)):
        naming.settle(cohort)
    by_slug = {pair.new.slug: pair for pair in pairs}
    for each in found:
        if each.finding.kind in ("record", "prompt"):
            _name_readers(each, callers, by_slug, findings, naming.named)
        elif each.finding.kind == "profile":
            _name_owner(each, sides, callers, findings)


class _Naming:
    def __init__(self, sides: Sides, findings: Findings) -> None:
        self._sides, self._findings = sides, findings
        self.named: set[str] = set()
        self._names = cache(self._names_of)

    def questions(self, pairs: list[Pair], found: list[_Found]) -> Iterator[Question]:
        by_slug: dict[str, list[_Found]] = {}
        for each in found:
            for slug in each.reach.profiles:
                by_slug.setdefault(slug, []).append(each)
        for pair in pairs:
            if topic := tuple(by_slug.get(pair.new.slug, ())):
                layers = (*pair.old.layers, *pair.new.layers) if any(e.is_layer for e in topic) else ()
                yield Question(pair, self._names(topic, layers), topic)

    def _names_of(self, topic: tuple[_Found, ...], layers: tuple[Layer, ...]) -> frozenset[str]:
        return frozenset(path[0] for each in topic for path in self._paths(each.finding, layers))

    def _paths(self, finding: Finding, layers: tuple[Layer, ...]) -> list[ParamPath]:
        if finding.path:
            return [finding.path]
        return [
            (name,) for layer in layers if _is_about(finding, layer) for name in self._sides.names_in(layer)
        ]

    def settle(self, cohort: Cohort) -> None:
        runs, topic = cohort.runs, cohort.question.topic
        assert isinstance(topic, tuple)
        if not self._findings.changes_values:
            self._findings.changes_values = any(runs.differ_at((name,)) for name in cohort.question.names)
        for each in topic:
            if (cohort.is_served or _is_aimed(each.finding, runs.pair)) and self._reaches(each, runs):
                companies = list(filter(None, cohort.companies))
                self.named.update(companies)
                _add(each, runs, companies)

    def _reaches(self, found: _Found, runs: Runs) -> bool:
        finding = found.finding
        if not found.is_layer:
            return not runs.is_replaced(finding.path) and runs.differ_at(finding.path)
        was, now = runs.layers.of(finding.kind, finding.subject)
        layers = tuple(each.layer for each in (was, now) if each)
        if finding.is_about_terms and standing(was) == standing(now):
            return False
        arms = {finding.variant if each.is_drawn else each.variant for each in (was, now) if each}
        is_in_arm = finding.variant is None or finding.variant in arms
        return bool(layers) and is_in_arm and any(map(runs.differ_at, self._paths(finding, layers)))


def _add(found: _Found, runs: Runs, companies: list[str]) -> None:
    found.reach.companies.update(companies)
    if found.finding.is_about_terms:
        was, now = runs.layers.of(found.finding.kind, found.finding.subject)
        found.reach.joined.update(() if was else companies)
        found.reach.left.update(() if now else companies)


def _is_about(finding: Finding, layer: Layer) -> bool:
    return (layer.kind, layer.name) == (finding.kind, finding.subject)


def _is_aimed(finding: Finding, pair: Pair) -> bool:
    """Whether it is about a layer that tells companies apart."""
    if finding.kind not in _LAYERS:
        return False
    audiences = [layer.audience for side in pair for layer in side.layers if _is_about(finding, layer)]
    facts = {test.fact for audience in audiences for test in audience.target.tests()}
    facts.update(audience.unit or "" for audience in audiences)
    return any(map(is_of_company, facts))


def _name_readers(
    found: _Found, callers: Callers, pairs: dict[str, Pair], findings: Findings, differing: set[str]
) -> None:
    """A prompt or a record reaches those that are served a profile which reads it."""
    finding, served = found.finding, _served(callers, [pairs[slug] for slug in found.reach.profiles])
    follows_values = finding.kind == "prompt" and finding.cause is None
    if finding.kind == "record":
        served &= {finding.aspect}
        differing |= served
    found.reach.companies |= served & differing if follows_values else served
    findings.changes_values |= not follows_values


def _served(callers: Callers, pairs: list[Pair]) -> set[str]:
    documents = [pair.new.document for pair in pairs]
    crowds = (crowd for each in documents if not each.company for crowd in callers.crowds(each))
    lists = {id(crowd.companies): crowd.companies for crowd in crowds if crowd.is_served}
    return callers.names.keys() & {*(each.company for each in documents)}.union(*lists.values())


def _name_owner(found: _Found, sides: Sides, callers: Callers, findings: Findings) -> None:
    """Of a profile that comes or goes. For a default, that depends on what takes its place."""
    finding = found.finding
    if finding.action in ("changed", "renamed") and finding.aspect not in ("company", "user", "shadows"):
        return
    for slug in found.reach.profiles:
        for document in filter(None, (side.sources.documents.get(slug) for side in (sides.old, sides.new))):
            if not document.file.default or finding.action in ("changed", "not-compared"):
                findings.changes_values = True
                found.reach.companies |= callers.names.keys() & {document.company}
