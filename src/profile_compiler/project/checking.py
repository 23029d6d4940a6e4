"""All of an agent's problems, found in small steps, so that after an edit few steps are taken again."""

from collections.abc import Iterator
from functools import cached_property
from time import time
from typing import NamedTuple
from zlib import crc32

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.scopes import check_scopes
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Problem
from profile_compiler.project.case_files import check_case_files
from profile_compiler.project.index import is_clash
from profile_compiler.project.layer_use import LayerUse
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import Folder

# Profiles are checked in batches of up to about this many.
_BATCH = 100
_Batch = tuple[Document, ...]


class _Found(NamedTuple):
    problems: list[Problem]
    layers: LayerUse


class Check:
    """`earlier` is the same agent's, in a project that this one was made from."""

    def __init__(self, project: Project, agent: str, earlier: "Check | None" = None) -> None:
        self._project, self._agent = project, agent
        self._checked: dict[_Batch, _Found] = {}
        if earlier and earlier._project.common.shared is project.common.shared:
            self._checked = earlier._checked
        self._checked_cases: list[list[Problem]] = []
        self._batches: list[_Batch] | None = None

    def steps(self) -> Iterator[int]:
        """Does what is left to do, and yields how many profiles each step has checked."""
        if self._batches is None:
            self._batches = list(self._make_batches())
            self._checked = {batch: self._checked[batch] for batch in self._batches if batch in self._checked}
            yield 0
        for batch in self._batches:
            if batch not in self._checked:
                agent = self._project.subset(self._agent, batch).agent(self._agent)
                self._checked[batch] = _Found(agent.problems, LayerUse.of(agent))
                yield len(batch)
        yield from self._check_cases()

    def _make_batches(self) -> Iterator[_Batch]:
        index = self._project.index(self._agent)
        count = 1 << (len(index.documents) // _BATCH).bit_length()
        batches: list[list[Document]] = [[] for _ in range(count)]
        for slug, document in {**index.documents, **index.sources.addressed}.items():
            batches[crc32(slug.encode()) % count].append(document)
        for batch in batches:
            own = (each for each in index.with_ancestors(batch) if each.slug in index.documents)
            yield tuple(dict.fromkeys([*own, *batch]))

    def _check_cases(self) -> Iterator[int]:
        project, name = self._project, self._agent
        agent = CompiledAgent(project.index(name).sources, project.common, project.common.schemas.get(name))
        tests = list(project.layout.agents[name].tests.items())
        for start in range(len(self._checked_cases) * _BATCH, len(tests), _BATCH):
            part = Folder(tests=dict(tests[start : start + _BATCH]))
            self._checked_cases.append(check_case_files(project.tree, part, agent))
            yield 0

    @cached_property
    def layers(self) -> LayerUse:
        sum(self.steps())
        return LayerUse.joined(each.layers for each in self._checked.values())

    @cached_property
    def problems(self) -> list[Problem]:
        """A batch sees only some of a clash, and may blame another file for it."""
        sum(self.steps())
        index = self._project.index(self._agent)
        found = [each for batch in self._checked.values() for each in batch.problems if not is_clash(each)]
        clashes = filter(is_clash, (*check_scopes(index.documents.values(), time()), *index.problems))
        return [*found, *clashes, *(problem for batch in self._checked_cases for problem in batch)]
