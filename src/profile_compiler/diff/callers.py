"""Which companies an agent serves, and which of its profiles each of them gets."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from time import time
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.scopes import Scope, scopes_of
from profile_compiler.compile.inputs import Document
from profile_compiler.diff.before_after import Sides
from profile_compiler.diff.profiles import Match

Defaults = dict[Scope, Document]
EVERYONE_ELSE: Scope = None, None


class Crowd(NamedTuple):
    """Companies that can get a profile. None stands for a caller of no company, or of an unknown one."""

    companies: tuple[str | None, ...]
    # The profile is their own or their default, or they have no default. Otherwise they have to ask for it.
    is_served: bool


STRANGERS = Crowd((None,), False)


def defaults_among(documents: Iterable[Document | None], now: float) -> Defaults:
    return {
        (document.company, document.user): document
        for document in documents
        if document and document.file.default and document.file.active
        if not document.has_expired(now)
    }


def default_of(defaults: Defaults, scope: Scope) -> Document | None:
    return next((defaults[wider] for wider in scopes_of(*scope) if wider in defaults), None)


class Callers:
    """`unread` are the profiles that no edit reaches. With `only`, no other company is looked at."""

    def __init__(
        self,
        sides: Sides,
        matches: list[Match],
        unread: Collection[Document] = (),
        only: Collection[str] | None = None,
    ) -> None:
        self.now = time()
        self._sides, self._only, self._unread = sides, only, unread
        # What a file that could not be read said of itself is not known, so it is taken as unchanged.
        self.matches = [(new if old and new and old.lost else old, new) for old, new in matches]
        self.old_defaults = defaults_among((old for old, _ in self.matches), self.now)
        self.new_defaults = defaults_among((new for _, new in self.matches), self.now)

    def among(self, names: Collection[str]) -> "Callers":
        return Callers(self._sides, self.matches, self._unread, names)

    @cached_property
    def names(self) -> dict[str, None]:
        """Those that are switched on, before and after. One that is not listed is served as a stranger."""
        agents = self._sides.old, self._sides.new
        known = (name for agent in agents for name in _known(agent)) if self._only is None else self._only
        olds, news = (agent.common.settings.companies or {} for agent in agents)
        return {name: None for name in known if all(e.active for e in (olds.get(name), news.get(name)) if e)}

    @cached_property
    def relabelled(self) -> dict[str, frozenset[str]]:
        """Each with the labels that differ."""
        old, new = self._sides.old.common.companies, self._sides.new.common.companies
        differing = {name: old.labels_of(name).items() ^ new.labels_of(name).items() for name in self.names}
        return {name: frozenset(key for key, _ in labels) for name, labels in differing.items() if labels}

    @cached_property
    def _with_default(self) -> set[Scope]:
        """The scopes that have one now."""
        return {*self.new_defaults, *defaults_among(self._unread, self.now)}

    @cached_property
    def _by_own_default(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those that have none on either side, and the others."""
        scopes = {*self.old_defaults, *self._with_default}
        without = tuple(name for name in self.names if (name, None) not in scopes)
        return without, tuple(name for name in self.names if (name, None) in scopes)

    def deciding(self, scope: Scope) -> tuple[str, ...]:
        """The companies whose default this scope decides."""
        if scope == EVERYONE_ELSE:
            return self._by_own_default[0]
        return (scope[0],) if scope[0] in self.names else ()

    def crowds(self, document: Document) -> Iterator[Crowd]:
        """Of a profile that is no company's own. The agent's default is not asked for by name."""
        without, others = self._by_own_default
        if not self.is_agents_default(document):
            yield Crowd(without, EVERYONE_ELSE not in self._with_default and not document.user)
            yield Crowd(others, False)
        elif not self.is_switched(EVERYONE_ELSE):
            yield Crowd(without, True)
        yield STRANGERS

    def is_agents_default(self, document: Document) -> bool:
        return self.new_defaults.get(EVERYONE_ELSE) is document

    def is_switched(self, scope: Scope) -> bool:
        """Whether its default is another profile now."""
        before, after = default_of(self.old_defaults, scope), default_of(self.new_defaults, scope)
        return before is None or after is None or self.later[before] is not after

    @cached_property
    def later(self) -> dict[Document, Document | None]:
        return {old: new for old, new in self.matches if old}

    @cached_property
    def earlier(self) -> dict[Document, Document | None]:
        return {new: old for old, new in self.matches if new}


def _known(agent: CompiledAgent) -> Iterator[str]:
    """Without a list in the settings, a company is also known by a `for` that names it."""
    yield from agent.common.companies.names
    yield from filter(None, (document.company for document in agent.sources.documents.values()))
    if not agent.common.companies.are_listed:
        layers = (layer for profile in agent.every_profile() for layer in profile.layers)
        targets = dict.fromkeys(layer.audience.target for layer in layers)
        tests = (test for target in targets for test in target.tests() if test.fact == "company")
        yield from (str(name) for test in tests for name in test.values)
