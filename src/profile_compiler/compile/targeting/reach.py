"""Which companies a layer reaches, by `for` and by share. The time is linear in the companies."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.targeting.audience import in_environment, structure
from profile_compiler.sources.companies import Companies
from profile_compiler.traversal import grouped
from profile_loader._shared import shares
from profile_loader._shared import targets as t

# Stands for the draw of a company that is outside an overlay's share.
_OUT = object()


class Reached(NamedTuple):
    """A layer that some of a company's runs can get. Its dates and its `when` are not looked at."""

    layer: Layer
    # What is left of its `for`, on users and context. EVERYONE if nothing is.
    rest: t.Target
    # Whether it is still drawn for each run: it has a share, and the company does not settle it.
    is_drawn: bool
    # The company's arm, which may be `control`, in an experiment that is not drawn for each run.
    variant: str | None = None

    @property
    def is_for_all(self) -> bool:
        """Whether all the company's callers get the same of it."""
        return self.rest is t.EVERYONE and not self.is_drawn


class CompanyClass(NamedTuple):
    """Companies that get the same layers. None among them stands for callers without a company."""

    companies: list[str | None]
    # In the order that they are laid down.
    layers: tuple[Reached, ...]


class Reach:
    """For one environment. Keep it while asking of many profiles: it remembers each draw."""

    def __init__(self, companies: Companies, env: str | None) -> None:
        self.companies, self.env = companies, env
        self._draws: dict[Hashable, dict[str | None, object]] = {}
        self._standings: dict[Hashable, list[tuple[frozenset[str], Reached]]] = {}
        self._groups: dict[Hashable, list[list[str | None]]] = {}

    def standings(self, layer: Layer) -> list[tuple[frozenset[str], Reached]]:
        """The companies with a caller who can get it, by how. It is remembered for layers aimed alike."""
        key = layer.name, _sizes(layer), layer.audience.unit, structure(layer.audience.target)
        if key not in self._standings:
            found = (each for each in self.classes([layer], self._only_for(layer)) if each.layers)
            self._standings[key] = [(frozenset(filter(None, names)), only) for names, (only,) in found]
        return [(names, reached._replace(layer=layer)) for names, reached in self._standings[key]]

    def _only_for(self, layer: Layer) -> list[str] | None:
        """The companies that it names, if it is for no other. Thousands need then not be looked at."""
        target = layer.audience.target
        if target.given(lambda fact: None if fact == "company" else t.UNKNOWN) is not t.NOBODY:
            return None
        named = set().union(*(test.values for test in target.tests() if test.fact == "company"))
        return list(filter(named.__contains__, self.companies.active_names))

    def classes(
        self, layers: Sequence[Layer], among: Iterable[str | None] | None = None, *, by_share: bool = True
    ) -> list[CompanyClass]:
        """Of `among`, or else of every known company that is switched on.

        `among` may have None, and names that are not listed. Without `by_share`, no company is drawn: the
        classes are fewer, and each has all that it would get in any draw.
        """
        targets = [layer.audience.given(in_environment(self.env)).target for layer in layers]
        found: dict[Hashable, CompanyClass] = {}
        for alike in self._all_alike(targets) if among is None else self._alike(targets, among):
            facts = self.companies.facts_of(alike[0])
            rests = zip(layers, (target.given(facts) for target in targets), strict=True)
            open_to = [
                Reached(layer, rest, has_share(layer)) for layer, rest in rests if _is_open(layer, rest)
            ]
            for companies, reached in self._drawn(alike, open_to) if by_share else [(alike, tuple(open_to))]:
                key = tuple((each.layer, structure(each.rest), each.variant) for each in reached)
                found.setdefault(key, CompanyClass([], reached)).companies.extend(companies)
        return list(found.values())

    def _all_alike(self, targets: list[t.Target]) -> list[list[str | None]]:
        tests = (test for target in targets for test in target.tests())
        key = frozenset(test.values if test.fact == "company" else test.fact for test in tests)
        if key not in self._groups:
            self._groups[key] = list(self._alike(targets, self.companies.active_names))
        return self._groups[key]

    def _alike(self, targets: list[t.Target], among: Iterable[str | None]) -> Iterable[list[str | None]]:
        likeness, labels_of = t.Likeness(targets), self.companies.labels_of
        return grouped(among, lambda company: likeness.key(company, labels_of(company))).values()

    def _drawn(self, alike: list[str | None], open_to: list[Reached]) -> Iterable[CompanyClass]:
        settled = [each.layer for each in open_to if each.is_drawn and each.layer.audience.unit == "company"]
        columns = [self._draws_of(layer, alike) for layer in settled]
        groups: dict[tuple[object, ...], list[str | None]] = {}
        for row in zip(alike, *columns, strict=True):
            groups.setdefault(row[1:], []).append(row[0])
        for draws, companies in groups.items():
            yield CompanyClass(companies, _after(open_to, dict(zip(settled, draws, strict=True))))

    def _draws_of(self, layer: Layer, companies: list[str | None]) -> list[object]:
        known = self._draws.setdefault((layer.name, _sizes(layer)), {})
        known |= {company: _draw(layer, company) for company in companies if company not in known}
        return [known[company] for company in companies]


def has_share(layer: Layer) -> bool:
    return isinstance(layer, Experiment) or layer.share is not None


def _sizes(layer: Layer) -> Hashable:
    return layer.share if isinstance(layer, Overlay) else tuple(layer.shares.items())


def _is_open(layer: Layer, rest: t.Target) -> bool:
    return rest is not t.NOBODY and not (isinstance(layer, Overlay) and layer.share == 0)


def _draw(layer: Layer, company: str | None) -> object:
    if isinstance(layer, Overlay):
        return None if shares.is_in(layer.name, layer.share or 0, company) else _OUT
    return shares.assign(layer.name, layer.shares, company) if company else _OUT


def _after(open_to: list[Reached], draws: dict[Layer, object]) -> tuple[Reached, ...]:
    inside = (each for each in open_to if draws.get(each.layer) is not _OUT)
    return tuple(_settled(each, draws[each.layer]) if each.layer in draws else each for each in inside)


def _settled(reached: Reached, draw: object) -> Reached:
    return reached._replace(is_drawn=False, variant=draw if isinstance(draw, str) else None)
