"""A repository's secrets files: where they are, whose they are, and their keyless faults."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from profile_compiler.diagnostics import Diagnostic, Problem, RequestError
from profile_compiler.project.project import Project
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.layout import Folder, company_of
from profile_compiler.sources.tree import SOURCE_FOLDERS, EditedTree, Tree, WorkingTree

SECRETS_SUFFIX = re.compile(r"\.sops\.ya?ml$")


class Home(NamedTuple):
    """The profile or record that a secrets file lies beside. `agent` is None in a special folder."""

    agent: str | None
    folder: Folder
    slug: str


def path_from_root(root: Path, start: Path, written: str) -> str:
    """A path as typed: from the current folder or, as messages print them, from the root."""
    is_from_root = Path(written).parts[:1] in [(name,) for name in SOURCE_FOLDERS]
    path = Path(os.path.abspath((root if is_from_root and start.is_relative_to(root) else start) / written))
    if not path.is_relative_to(root):
        path = path.parent.resolve() / path.name
    if not path.is_relative_to(root):
        raise RequestError(f"{written} is outside the repository")
    return path.relative_to(root).as_posix()


class Repository:
    """With `company`, no other company's files are read."""

    def __init__(self, root: Path, tree: Tree | None = None, company: str | None = None) -> None:
        self.root = root
        self.project = Project(tree or WorkingTree(root), company=company)
        self.rules = self.project.reader.sops_rules
        layout = self.project.layout
        folders = [*layout.agents.items(), (None, layout.shared), (None, layout.integrations)]
        self.homes = {
            path: Home(agent, folder, slug)
            for agent, folder in folders
            for slug, paths in folder.secrets.items()
            for path in paths.values()
        }
        self.misplaced = {
            problem.place.file: problem
            for problem in layout.problems
            if SECRETS_SUFFIX.search(problem.place.file) and problem.code != "missing-schema"
        }
        self._named_owners = self._read_named_owners()

    def files_under(self, paths: Sequence[str]) -> list[str]:
        """Every secrets file, or those at or below `paths`."""
        files = self.homes.keys() | self.misplaced.keys()
        chosen = set() if paths else files
        for path in paths:
            found = {path} & files or {file for file in files if path == "." or file.startswith(f"{path}/")}
            if not found:
                raise RequestError(f"there is no secrets file at {path}")
            chosen |= found
        return sorted(chosen)

    def _read_named_owners(self) -> dict[str, str | None]:
        """By profile file. Outside a company's folder, its `company` key decides."""
        project = self.project
        agents = {home.agent for home in self.homes.values() if home.agent and not company_of(home.slug)}
        groups = [project.common.shared, *(project.reader.agent(name, []).documents for name in agents)]
        return {document.path: document.company for group in groups for document in group.values()}

    def owner_of(self, path: str) -> str | None:
        _, folder, slug = self.homes[path]
        return company_of(slug) or self._named_owners.get(folder.documents[slug])

    def read(self, path: str, content: bytes | None = None) -> tuple[SecretsFile, list[Problem]]:
        """The file, or `content` in its place, with every fault that shows without a key."""
        if path in self.misplaced:
            return SecretsFile(path, "", {}, (), is_readable=False), [self.misplaced[path]]
        tree = self.project.tree if content is None else EditedTree(self.project.tree, {path: content})
        problems = list(self.rules.faults)
        return read_secrets_file(tree, path, self.owner_of(path), self.rules, problems), problems

    def locate(self, problems: Iterable[Problem]) -> list[Diagnostic]:
        return self.project.locator.diagnose(problems, self.project.settings.environments)
