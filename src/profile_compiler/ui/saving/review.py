"""What a save would do: the errors that forbid it, or what it changes for whom."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Diagnostic, InvalidSources, Problem, errors_in
from profile_compiler.diff import AgentDiff, Change, Diff, compare
from profile_compiler.project.changeset import Changes
from profile_compiler.project.edits import Edits
from profile_compiler.project.index import Index
from profile_compiler.project.project import Project
from profile_compiler.secrets import ValueChecker
from profile_compiler.sources.layout import stem_of
from profile_compiler.ui.saving.plan import SecretsEdit
from profile_compiler.ui.snapshot import Snapshot


class Review:
    """`files` has the secrets files too, encrypted; `secrets` says what went into them."""

    def __init__(self, before: Snapshot, files: Changes, secrets: Mapping[str, SecretsEdit]) -> None:
        self.after, self.files, self._secrets = before.after(files), files, secrets
        self._edits = Edits(before.project, self.after.project)
        self._agents = list(filter(self._edits.may_affect, self.after.project.agent_names))

    @cached_property
    def errors(self) -> list[Problem]:
        """Another profile's old error does not forbid a save, or two broken files could never be mended."""
        own = [each for agent in self._agents for each in self._own_errors(agent)]
        return own + errors_in([*self._new_problems, *self._secrets_problems()])

    @cached_property
    def _new_problems(self) -> list[Problem]:
        return self._edits.new_problems(self._agents)

    def warnings(self) -> list[Diagnostic]:
        """Those of the changed files, and those that the change brings about elsewhere."""
        return self.after.project.diagnose(each for each in self._new_problems if each.severity != "error")

    def edited(self, agent: str) -> list[Document]:
        """A profile that lacks two secrets may get them one at a time, so a secrets file does not count."""
        index, paths = self.after.project.index(agent), self.files.keys() - self._secrets.keys()
        reached = self._edits.subsets(agent)[1].index(agent)
        found = (
            each
            for each in reached.needing(paths)
            if each.slug in reached.documents or each in reached.children
        )
        return list(filter(None, (index.find(each.slug) for each in found)))

    def _own_errors(self, agent: str) -> list[Problem]:
        edited = self.edited(agent)
        return _errors_in(self.after.project.subset(agent, edited), agent) if edited else []

    def _secrets_problems(self) -> Iterator[Problem]:
        for path, edit in self._secrets.items():
            values = {name: value for name, value in edit.entries.items() if value is not None}
            for agent in self._agents if values else ():
                yield from ValueChecker(self._edits.subsets(agent)[1], [agent]).check(path, values)

    def changes(self) -> Diff:
        """What an old error reaches is left out."""
        general: dict[Change, set[str]] = {}
        agents: list[AgentDiff] = []
        for agent in self._agents:
            with suppress(InvalidSources):
                diff = compare(*self._sound_sides(agent), agent=agent)
                for change in diff.changes:
                    general.setdefault(replace(change, companies=()), set()).update(change.companies)
                agents += diff.agents
        merged = (replace(change, companies=tuple(sorted(names))) for change, names in general.items())
        return Diff(tuple(merged), tuple(agents))

    def _sound_sides(self, agent: str) -> tuple[Project, Project]:
        edits, (old, new) = self._edits, self._edits.subsets(agent)
        if not (errors := _errors_in(new, agent)):
            return old, new
        slugs = _sound(edits.after.index(agent), new.index(agent).documents.values(), errors)
        old, new = (
            side.subset(agent, filter(None, map(side.index(agent).find, slugs)))
            for side in (edits.before, edits.after)
        )
        return old, new


def _errors_in(project: Project, agent: str) -> list[Problem]:
    return errors_in([*project.common_problems_of(agent), *project.agent(agent).problems])


def _sound(index: Index, documents: Collection[Document], errors: list[Problem]) -> list[str]:
    """The slugs of those that no error reaches. An error of no one profile is its file's."""
    slugs = {each.profile for each in errors}
    stems = {stem_of(each.place.file) for each in errors if each.profile is None}
    lineage = index.with_ancestors(documents)
    faulty = [each for each in lineage if each.slug in slugs or stem_of(each.path) in stems]
    broken = {each.slug for each in index.with_heirs(faulty)}
    return [each.slug for each in documents if each.slug not in broken]
