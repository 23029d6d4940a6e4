"""An agent's problems and its layers, found in small steps, so that after an edit few are taken again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from time import time
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.named_companies import reads_company
from profile_compiler.compile.checks.scopes import check_scopes
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.compile.targeting.audience import is_of_company
from profile_compiler.diagnostics import Problem
from profile_compiler.project.batches import Batch, batches_of, joined
from profile_compiler.project.case_files import check_case_files
from profile_compiler.project.index import is_clash, standing_of
from profile_compiler.project.layer_use import LayerUse
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import Folder

# Profiles are checked in batches of up to about this many.
_BATCH = 100
# So many batches are still checked together within a page's time, and sooner than each by itself.
_FEW = 4
# For when no page waits for its turn.
MANY = 32


class _Found(NamedTuple):
    # None until the batch has been checked.
    problems: list[Problem] | None
    layers: LayerUse
    # Those whose entries in the settings it depends on. None if it may depend on any.
    companies: frozenset[str | None] | None


class _Clashes(NamedTuple):
    documents: Mapping[str, Document]
    problems: list[Problem]


class Check:
    """`earlier` is the same agent's, in a project that this one was made from."""

    def __init__(self, project: Project, agent: str, earlier: "Check | None" = None) -> None:
        self._project, self._agent = project, agent
        self._found: dict[Batch, _Found] = earlier._still_true_in(project) if earlier else {}
        self._clashes: _Clashes | None = earlier._clashes if earlier else None
        self._stride = 1
        self._checked_cases: list[list[Problem]] = []

    def _still_true_in(self, later: Project) -> "dict[Batch, _Found]":
        """A batch with an edited file is another batch, and so is not looked up again."""
        if self._project.common.shared is later.common.shared:
            return self._found
        if (changed := later.only_entries_since(self._project)) is None:
            return {}
        known = self._found.items()
        return {batch: each for batch, each in known if each.companies and each.companies.isdisjoint(changed)}

    @cached_property
    def _batches(self) -> list[Batch]:
        batches = batches_of(self._project.index(self._agent), _BATCH)
        self._found = {batch: self._found[batch] for batch in batches if batch in self._found}
        return batches

    def steps(self, most: int = _FEW) -> Iterator[int]:
        """Does what is left to do, up to `most` batches at a time. Before each step, yields its profiles."""
        while batches := self._unchecked()[: min(self._stride, most)]:
            yield sum(len(each.own) for each in batches)
            agent = self._checked(joined(batches))
            # Whose a problem is can be told only of a batch that is checked alone.
            self._stride = 1 if agent.problems else 2 * len(batches)
            if len(batches) == 1 or not agent.problems:
                self._note(batches, agent, agent.problems)
        yield from self._check_cases()

    def _unchecked(self) -> list[Batch]:
        return [
            each for each in self._batches if each not in self._found or self._found[each].problems is None
        ]

    def steps_to_layers(self) -> Iterator[int]:
        """Like `steps`, for `layers` alone. Nothing is proven."""
        while batches := [each for each in self._batches if each not in self._found][: 2 * _FEW]:
            yield len(own := joined(batches).own)
            self._note(
                batches, self._project.subset(self._agent, own).unchecked().resolved(self._agent), None
            )

    def _note(self, batches: list[Batch], agent: CompiledAgent, problems: list[Problem] | None) -> None:
        for batch in batches:
            part = agent if len(batches) == 1 else _narrowed(agent, batch)
            self._found[batch] = _Found(problems, *_use_of(part, batch))

    def _checked(self, batch: Batch) -> CompiledAgent:
        """What a profile lacks is blamed on an ancestor that lacks it too, so then those are checked."""
        part = self._project.subset(self._agent, batch.own)
        agent = part.trusting(batch.ancestors).agent(self._agent)
        return part.agent(self._agent) if batch.ancestors and any(map(is_lack, agent.problems)) else agent

    def _check_cases(self) -> Iterator[int]:
        project, name = self._project, self._agent
        agent = CompiledAgent(project.index(name).sources, project.common, project.common.schemas.get(name))
        tests = list(project.layout.agents[name].tests.items())
        for start in range(len(self._checked_cases) * _BATCH, len(tests), _BATCH):
            yield 0
            part = Folder(tests=dict(tests[start : start + _BATCH]))
            self._checked_cases.append(check_case_files(project.tree, part, agent))

    @cached_property
    def layers(self) -> LayerUse:
        """The first batches have the newest reading of what everyone shares, so they are laid last."""
        sum(self.steps_to_layers())
        return LayerUse.joined(self._found[batch].layers for batch in reversed(self._batches))

    @cached_property
    def problems(self) -> list[Problem]:
        """A batch sees only some of a clash, and may blame another file for it."""
        sum(self.steps(MANY))
        index = self._project.index(self._agent)
        every = (each for batch in self._batches for each in self._found[batch].problems or ())
        found = [each for each in every if not is_clash(each)]
        self._clashes = _clashes_among(index.documents, self._clashes)
        clashes = filter(is_clash, (*self._clashes.problems, *index.problems))
        return [*found, *clashes, *(problem for batch in self._checked_cases for problem in batch)]


def _clashes_among(documents: Mapping[str, Document], earlier: _Clashes | None) -> _Clashes:
    """An edit that leaves a profile's callers alone brings none about."""
    if earlier and not earlier.problems and earlier.documents.keys() == documents.keys():
        edited = (
            (old, new) for slug, new in documents.items() if (old := earlier.documents[slug]) is not new
        )
        if all(standing_of(old) == standing_of(new) and not old.lost for old, new in edited):
            return _Clashes(documents, [])
    return _Clashes(documents, list(filter(is_clash, check_scopes(documents.values(), time()))))


def _narrowed(agent: CompiledAgent, batch: Batch) -> CompiledAgent:
    slugs = [each.slug for each in (*batch.ancestors, *batch.own)]
    by_env = agent.profiles.items()
    return replace(agent, profiles={env: {s: found[s] for s in slugs if s in found} for env, found in by_env})


def _use_of(agent: CompiledAgent, batch: Batch) -> tuple[LayerUse, frozenset[str | None] | None]:
    layers, owners = LayerUse.of(agent), frozenset(each.company for each in batch.own)
    in_other_batches = {each for each in batch.ancestors if not each.company}
    aims = (layer.audience for layer, document in layers.written.values() if document not in in_other_batches)
    facts = (test.fact for audience in aims for test in audience.target.tests())
    names_others = reads_company(agent.every_profile()) or any(map(is_of_company, facts))
    return layers, None if None in owners or names_others or agent.problems else owners
