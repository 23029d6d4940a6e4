"""Reading profile-compiler.yaml, in which no two things may have one name."""

from collections.abc import Iterator
from unicodedata import normalize

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.typed import read_typed
from profile_loader._shared import fold


def read_settings(
    tree: Tree, path: str | None, problems: list[Problem]
) -> tuple[Settings, frozenset[str], Companies]:
    """The settings, those of their keys that were lost to a fault, and their companies."""
    if path is None:
        return Settings.model_construct(), frozenset(), Companies(None)
    settings, lost = read_typed(tree, path, Settings, problems)
    if settings.companies is not None:
        settings.companies = {normalize("NFC", name): each for name, each in settings.companies.items()}
    problems += _repeated_names(settings, Place(path))
    settings.environments = list(dict.fromkeys(settings.environments))
    if settings.only_listed_companies and settings.companies is None and not lost:
        problems.append(Place(path, ("only_listed_companies",)).error("invalid-value.no-companies"))
    return settings, lost, Companies(settings.companies)


def _repeated_names(settings: Settings, top: Place) -> Iterator[Problem]:
    companies, environments = settings.companies or {}, enumerate(settings.environments)
    known_as = [(name, name, top.key_of("companies", name)) for name in companies]
    known_as += [(c.id, name, top.child("companies", name, "id")) for name, c in companies.items() if c.id]
    yield from _distinct("company", known_as)
    yield from _distinct("environment", [(e, str(i), top.child("environments", i)) for i, e in environments])
    yield from _distinct(
        "integration",
        [(n, n, top.key_of("external_integrations", n)) for n in settings.external_integrations],
    )


def _distinct(kind: str, names: list[tuple[str, str, Place]]) -> Iterator[Problem]:
    """Each item is a name, what it names, and where."""
    seen: dict[str, tuple[str, Place]] = {}
    for name, named, place in names:
        first, first_place = seen.setdefault(fold(name), (named, place))
        if first != named:
            yield place.error("duplicate-name.setting", first_place.note("note.other"), name=name, sort=kind)
