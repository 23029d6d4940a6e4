"""A project with a few more files, without sorting every company's folder out again."""

import re
from collections.abc import Collection
from dataclasses import replace

from profile_compiler.project.project import Project
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.layout import COMPANIES, Folder
from profile_compiler.sources.tree import EditedTree, Tree
from profile_loader._shared import fold

_COMPANY_FOLDER = re.compile(rf"profiles/[^/]+/{COMPANIES}/([^/]+)/")


def _owner(path: str) -> str | None:
    match = _COMPANY_FOLDER.match(path)
    return fold(match[1]) if match else None


def with_additions(before: Project, tree: Tree, added: Collection[str]) -> Project | None:
    """`before` has no misplaced file. None if anything is amiss, which only a whole reading can report.

    A new file can collide only with global files and its own company's, so the others are left out.
    """
    owners = {None, *map(_owner, added)}
    agents = {path.split("/")[1] for path in added}
    project = Project(
        EditedTree(tree, dict.fromkeys(path for path in tree.files if _owner(path) not in owners))
    )
    near, old = project.layout, before.layout
    if project.reader.problems or not agents <= near.agents.keys() & old.agents.keys():
        return None
    folders = old.agents | {name: _joined(old.agents[name], near.agents[name]) for name in agents}
    project.layout = project.reader.layout = replace(
        old, agents=folders, companies=near.companies | old.companies
    )
    project.tree = project.reader.tree = tree
    project.reader.companies = Companies(project.settings.companies, project.layout.companies)
    return project


def _joined(old: Folder, near: Folder) -> Folder:
    documents = dict(sorted((old.documents | near.documents).items(), key=lambda item: item[1]))
    return replace(old, documents=documents, secrets=old.secrets | near.secrets)
