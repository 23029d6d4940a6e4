"""Compiling sources that are only in memory, for property tests."""

import json

from profile_compiler.project.compilation import compile_all
from profile_compiler.project.project import Project
from profile_compiler.sources.tree import EditedTree


class EmptyTree:
    files = {}

    def read(self, path):
        return None


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def project_of(files, base=None):
    changes = {name: None if content is None else as_bytes(content) for name, content in files.items()}
    return Project(EditedTree(base or EmptyTree(), changes))


def errors_of(project):
    return [found for found in compile_all(project).diagnostics if found.severity == "error"]
