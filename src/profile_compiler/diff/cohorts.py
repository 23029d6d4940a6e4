"""Companies whose runs change alike, so that each such group is compared once."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.stack import Always
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diff.before_after import EnvPair, Pair, Sides
from profile_compiler.diff.callers import STRANGERS, Callers, Crowd
from profile_compiler.diff.runs import Layers, Runs
from profile_compiler.traversal import grouped

_Stacked = tuple[Layer | Always, ...]
_Companies = tuple[str | None, ...]


class Question(NamedTuple):
    """For whom do these parameters of a profile differ?"""

    pair: Pair
    names: frozenset[str]
    # Questions with different ones are never answered together.
    topic: Hashable


class Cohort(NamedTuple):
    # The first of those that it answers.
    question: Question
    companies: _Companies
    is_served: bool
    runs: Runs
    # By the company that owns them.
    slugs: dict[str | None, list[str]]


class Cohorts:
    """For one environment."""

    def __init__(self, sides: Sides, callers: Callers, envs: EnvPair) -> None:
        self._sides, self._callers = sides, callers
        self._reaches = Reach(sides.old.common.companies, envs[0]), Reach(sides.new.common.companies, envs[1])
        self._touching = cache(self._layers_touching)
        # The companies are known by identity, and kept.
        self._classes: dict[Hashable, tuple[list[tuple[_Companies, Layers]], _Companies]] = {}

    def answering(self, questions: Iterable[Question]) -> Iterator[Cohort]:
        """Profiles that hold the same for the parameters in question are taken together."""
        for alike in grouped(questions, self._likeness).values():
            question, slugs = alike[0], dict[str | None, list[str]]()
            for each in alike:
                slugs.setdefault(each.pair.new.document.company, []).append(each.pair.new.slug)
            owners = Crowd(tuple(name for name in slugs if name in self._callers.names), True)
            for crowd in self._callers.crowds(question.pair.new.document) if None in slugs else [owners]:
                yield from self.of(question, crowd, slugs)

    def of(self, question: Question, crowd: Crowd, slugs: dict[str | None, list[str]]) -> Iterator[Cohort]:
        old, new = (self._touching(profile.stack.layers, question.names) for profile in question.pair)
        if (key := (old, new, id(crowd.companies))) not in self._classes:
            self._classes[key] = self._classes_of(old, new, crowd), crowd.companies
        for companies, layers in self._classes[key][0]:
            runs = Runs(self._sides, question.pair, layers, self._callers.now, crowd is not STRANGERS)
            yield Cohort(question, companies, crowd.is_served, runs, slugs)

    def _likeness(self, question: Question) -> Hashable:
        pair, names, topic = question
        document = pair.new.document
        role = document.company is None and (bool(document.user), self._callers.is_agents_default(document))
        return names, topic, role, self._gist(pair.old, names), self._gist(pair.new, names)

    def _gist(self, profile: Resolved, names: frozenset[str]) -> Hashable:
        """By identity: profiles share their ancestors' values, and all are kept."""
        params, sources = profile.stack.base
        values = tuple(id(params[name]) if name in params else None for name in names)
        fed = tuple(source for source in sources.values() if source.path[0] in names)
        return values, fed, self._touching(profile.stack.layers, names)

    def _layers_touching(self, layers: _Stacked, names: frozenset[str]) -> _Stacked:
        return tuple(layer for layer in layers if not names.isdisjoint(self._sides.names_in(layer)))

    def _classes_of(self, old: _Stacked, new: _Stacked, crowd: Crowd) -> list[tuple[_Companies, Layers]]:
        if not old and not new:
            return [(crowd.companies, Layers((), ()))] if crowd.companies else []
        by_share = crowd is not STRANGERS
        return [
            (tuple(now.companies), Layers(was.layers, now.layers))
            for was in self._reaches[0].classes(_named(old), crowd.companies, by_share=by_share)
            for now in self._reaches[1].classes(_named(new), was.companies, by_share=by_share)
        ]


def _named(layers: _Stacked) -> Sequence[Layer]:
    return [layer for layer in layers if not isinstance(layer, Always)]
