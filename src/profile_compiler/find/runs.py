"""The runs that tell who can get a value: for companies that get the same layers, one with each of them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.company_defaults import is_scopes_default
from profile_compiler.compile.layers import Layer, Patch, names_in
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.targeting.reach import CompanyClass, Reach, Reached
from profile_compiler.project.census import phase_of
from profile_compiler.traversal import grouped


class PossibleRun(NamedTuple):
    profile: Resolved
    patches: tuple[Patch, ...]
    # Those whose own profile or default it is. None is a caller of no company.
    companies: Collection[str | None]
    # Those who can ask for a profile that is everyone's.
    on_request: Collection[str | None]


def possible_runs(agent: CompiledAgent, reach: Reach, name: str, now: float) -> Iterator[PossibleRun]:
    """Now or later, as far as the parameter goes."""
    served = [each for each in agent.active(reach.env) if not each.document.has_expired(now)]
    with_default = {each.document.company for each in served if is_scopes_default(each.document)} - {None}
    for layers, profiles in _by_layers(served, name, now).items():
        yield from _of_owners([each for each in profiles if each.document.company], layers, reach, now)
        shared = [each for each in profiles if not each.document.company]
        for alike in reach.classes(layers, [None, *reach.companies.active_names]) if shared else ():
            for profile in shared:
                yield from _of_everyone(profile, alike, with_default, now)


def _by_layers(profiles: list[Resolved], name: str, now: float) -> dict[tuple[Layer, ...], list[Resolved]]:
    """By those that may still change the parameter."""
    bearing = {
        layers: tuple(each for each in layers if name in names_in(each) and phase_of(each, now) != "over")
        for layers in {profile.layers for profile in profiles}
    }
    return grouped(profiles, lambda profile: bearing[profile.layers])


def _of_owners(
    profiles: list[Resolved], layers: tuple[Layer, ...], reach: Reach, now: float
) -> Iterator[PossibleRun]:
    classes = reach.classes(layers, dict.fromkeys(each.document.company for each in profiles))
    choices = [(alike.companies, list(_choices(alike.layers, now))) for alike in classes]
    by_company = {company: each for companies, each in choices for company in companies}
    for profile in profiles:
        owner = profile.document.company
        yield from (PossibleRun(profile, patches, [owner], []) for patches in by_company[owner])


def _of_everyone(
    profile: Resolved, alike: CompanyClass, with_default: set[str | None], now: float
) -> Iterator[PossibleRun]:
    is_default = is_scopes_default(profile.document)
    unasked = set(alike.companies) - with_default if is_default else set()
    for patches in _choices(alike.layers, now):
        yield PossibleRun(profile, patches, unasked, alike.companies)


def _choices(layers: tuple[Reached, ...], now: float) -> Iterator[tuple[Patch, ...]]:
    """Those that every run gets: alone, and then with each of the others."""
    certain = {patch for each in layers if _is_certain(each, now) for patch in _patches(each)}
    every = [patch for each in layers for patch in _patches(each)]
    for extra in (None, *(patch for patch in every if patch not in certain)):
        yield tuple(patch for patch in every if patch in certain or patch == extra)


def _is_certain(reached: Reached, now: float) -> bool:
    lasts = reached.layer.conditions.keys() <= {"starts"} and phase_of(reached.layer, now) == "running"
    return reached.is_for_all and lasts


def _patches(reached: Reached) -> list[Patch]:
    variants = (each for each in reached.layer.sections if reached.variant in (None, each))
    return [Patch(reached.layer, variant) for variant in variants]
