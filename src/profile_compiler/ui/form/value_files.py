"""The files that hold a profile's values: who reads each, and writing one as it was saved."""

import posixpath
from collections.abc import Iterator
from itertools import chain
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ParamPath
from profile_compiler.project.project import Project
from profile_compiler.sources.file_names import Numbering, slugify
from profile_compiler.sources.layout import stem_of
from profile_compiler.sources.text import encoding_of
from profile_compiler.sources.value_files import named_files, path_named
from profile_compiler.sources.yaml.splice import newline_of
from profile_compiler.ui import words
from profile_compiler.ui.saving.plan import Plan


def sharers(project: Project, document: Document, path: str) -> list[str]:
    """Who reads a file besides one entry of this profile's."""
    own = ["another part of this profile"] if sum(_readings(document, path)) > 1 else []
    agents = (project.index(name).documents.values() for name in project.agent_names)
    everyone = chain(project.common.shared.values(), *agents)
    others = (each for each in everyone if each.files and each.path != document.path)
    return own + [words.full_name(each) for each in others if any(_readings(each, path))]


def _readings(document: Document, path: str) -> Iterator[bool]:
    named = named_files(document.path, document.file)
    return (path_named(document.path, written) == path for written, _ in named)


def new_file(plan: Plan, document: Document, path: ParamPath, section: ParamPath, suffix: str) -> str:
    """A free path beside the profile, such as `europe.system-prompt.prod.md`."""
    parts = [slugify(words.spaced(" ".join(each)), "value") for each in (path, section[1::2]) if each]
    stems = Numbering().of(".".join([stem_of(document.path), *parts]))
    return next(stem + suffix for stem in stems if plan.read(stem + suffix) is None)


def is_beside(document: Document, path: str) -> bool:
    return stem_of(path) == stem_of(document.path)


def is_json(path: str | None) -> bool:
    return (path or "").lower().endswith(".json")


def suffix_of(path: str | None) -> str:
    """For a text that came from that file."""
    suffix = posixpath.splitext(path or "")[1].lower()
    return ".md" if suffix in ("", ".json", ".yaml", ".yml") else suffix


def write_value(plan: Plan, path: str, value: Any) -> None:
    """With the encoding and the line ends that the file has."""
    old = plan.read(path) or b""
    mark, codec = encoding_of(old)
    text = f"{words.as_json(value)}\n" if is_json(path) else value
    plan.write(path, mark + text.replace("\n", newline_of(old.decode(codec))).encode(codec))
