"""Reading no more of two trees than their differences call for."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from time import time

from profile_compiler.compile.agent import CompiledAgent, compile_agent
from profile_compiler.compile.inputs import AgentSources, Document
from profile_compiler.diagnostics import Problem, Refusal
from profile_compiler.project.project import Project
from profile_compiler.project.prompts import read_prompts
from profile_compiler.sources.git import GitTree
from profile_compiler.sources.layout import Folder
from profile_compiler.sources.models import AgentFile
from profile_compiler.sources.tree import SETTINGS_FILES, Tree


def differs(old: Tree, new: Tree, path: str) -> bool:
    """A blob is compared by its id, and is not read."""
    try:
        if isinstance(old, GitTree) and isinstance(new, GitTree):
            return old.entry(path) != new.entry(path)
        if isinstance(old, GitTree):
            entry, content = old.entry(path), new.read(path)
            if entry is None or content is None:
                return entry is not None or content is not None
            return entry.is_link or not entry.holds(content)
        return old.read(path) != new.read(path)
    except Refusal:
        return True


def _files(folder: Folder) -> Iterator[str]:
    yield from folder.documents.values()
    yield from (path for by_env in folder.secrets.values() for path in by_env.values())
    yield from [folder.agent_file] if folder.agent_file else []


def sources_of(project: Project, name: str, slugs: Collection[str], problems: list[Problem]) -> AgentSources:
    """The agent with only some of its profiles."""
    folder, reader = project.layout.agents[name], copy(project.reader)
    narrowed = replace(folder, documents={slug: folder.documents[slug] for slug in slugs})
    reader.layout = replace(project.layout, agents={name: narrowed})
    return reader.agent(name, problems)


def no_agent(project: Project, name: str) -> CompiledAgent:
    return CompiledAgent(
        AgentSources(name, AgentFile.model_construct(), None, True, {}), project.common, None
    )


class Edits:
    """The source files that differ between two projects, among those that some agents could depend on."""

    def __init__(self, before: Project, after: Project, names: Collection[str]) -> None:
        self.before, self.after = before, after
        paths: set[str] = set()
        for project in (before, after):
            layout = project.layout
            folders = (
                layout.shared,
                layout.integrations,
                *(layout.agents[n] for n in names if n in layout.agents),
            )
            paths.update(
                *map(_files, folders), (p for p in project.tree.files if not p.startswith("profiles/"))
            )
        self.paths = {path for path in paths if differs(before.tree, after.tree, path)}
        self.has_settings = not self.paths.isdisjoint(SETTINGS_FILES)
        self._schemas = {path for path in self.paths if path.startswith("schemas/")}
        self._has_shared = any(path.startswith("profiles/_") for path in self.paths)
        if isinstance(before.tree, GitTree):
            before.tree.fetch(self.paths)

    def may_affect(self, name: str) -> bool:
        old, new = (project.layout.agents.get(name) for project in (self.before, self.after))
        if old is None or new is None or self.has_settings or self._has_shared:
            return True
        if not self.paths.isdisjoint((*_files(old), *_files(new))) or self._affects_schema(name):
            return True
        problems: list[Problem] = []
        agent = CompiledAgent(sources_of(self.after, name, (), problems), self.after.common, None)
        prompts = (
            path for template in read_prompts(self.after.tree, agent, problems) for path in template.sources
        )
        return any(differs(self.before.tree, self.after.tree, path) for path in prompts) or bool(problems)

    def _affects_schema(self, name: str) -> bool:
        if not self._schemas:
            return False
        schemas = [project.common.schemas.get(name) for project in (self.before, self.after)]
        if any(schema is None or self._schemas & schema.links.files_from(schema.root) for schema in schemas):
            return True
        layout = self.after.layout
        documents = (*layout.shared.documents.values(), *layout.agents[name].documents.values())
        return any(map(self._may_hold_a_ref, documents))

    def _may_hold_a_ref(self, path: str) -> bool:
        """A profile's rule can refer to any schema file."""
        try:
            return b"$ref" in (self.after.tree.read(path) or b"").replace(b"\0", b"")
        except Refusal:
            return True

    def base(self, new: CompiledAgent) -> CompiledAgent:
        """The agent as it was. Files that did not change are not parsed again."""
        name, before = new.name, self.before
        if (folder := before.layout.agents.get(name)) is None:
            return no_agent(before, name)
        kept = {slug: doc for slug, doc in new.sources.documents.items() if self._is_as_it_was(doc, folder)}
        problems: list[Problem] = []
        sources = sources_of(before, name, [slug for slug in folder.documents if slug not in kept], problems)
        sources.documents = {**kept, **sources.documents}
        old = compile_agent(before.common, sources, time())
        old.problems += problems
        return old

    def _is_as_it_was(self, document: Document, folder: Folder) -> bool:
        secrets = {env: file.path for env, file in document.secrets.items()}
        return (
            folder.documents.get(document.slug) == document.path
            and folder.secrets.get(document.slug, {}) == secrets
            and self.paths.isdisjoint((document.path, *secrets.values()))
            and not (self.has_settings and document.file.company)
        )
