"""The files that give an editor completion, hover text and errors."""

import codecs
import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from profile_compiler.diagnostics import InvalidSources, RequestError, errors_in
from profile_compiler.editor.params import Json
from profile_compiler.editor.schemas import (
    GENERATED,
    agent_schema,
    file_schema,
    profile_schema,
    shared_schema,
)
from profile_compiler.editor.vscode import SETTINGS, with_schemas
from profile_compiler.project.project import Project
from profile_compiler.sources.models import AgentFile, RecordFile, Settings
from profile_compiler.sources.models.cases import Case
from profile_compiler.sources.tree import existing

FOLDER = ".vscode/profile-compiler"
_GLOB_SIGNS = "[](){}*?!+@|,\\"
_YAML = ".{yaml,yml}"


def editor_files(project: Project, settings: bytes | None) -> dict[str, bytes]:
    """Each schema, and VS Code's settings, by path. `settings` is what that file holds now."""
    _require_sound_schemas(project)
    files, mapping = {}, {}
    ignored = _ignored(project.settings.ignore)
    for name, schema, patterns in _schemas(project):
        path = f"{FOLDER}/{name}.json"
        files[path] = (json.dumps(schema, indent=2, ensure_ascii=False) + "\n").encode()
        mapping[f"./{path}"] = patterns if name == "settings" else [*patterns, *ignored]
    return files | {SETTINGS: _merged(settings or b"", mapping)}


def pending_changes(root: Path, project: Project) -> dict[str, bytes | None]:
    """What differs from the files on disk. None removes the schema of an agent that is gone."""
    tree = project.tree
    wanted = editor_files(project, existing(tree, SETTINGS))
    changes: dict[str, bytes | None] = {
        path: content
        for path, content in wanted.items()
        if content.splitlines() != (existing(tree, path) or b"").splitlines()
    }
    for file in sorted((root / FOLDER).glob("*.json")):
        path = f"{FOLDER}/{file.name}"
        if path not in wanted and GENERATED.encode() in (existing(tree, path) or b""):
            changes[path] = None
    return changes


def _require_sound_schemas(project: Project) -> None:
    project.common  # noqa: B018 - reading the schemas finds their faults.
    errors = [
        problem
        for problem in errors_in(project.reader.problems)
        if problem.place.file.startswith("schemas/") or problem.place.file == project.reader.settings_path
    ]
    if errors:
        raise InvalidSources(project.diagnose(errors), "nothing was written; mend the errors above first")


def _schemas(project: Project) -> Iterator[tuple[str, Json, list[str]]]:
    yield "settings", file_schema("profile-compiler settings", Settings), [f"/profile-compiler{_YAML}"]
    common = project.common
    schemas = {name: schema for name, schema in common.schemas.items() if schema}
    known = [f"!{pattern}" for name in schemas for pattern in _agent_file_of(name)]
    yield "agent", file_schema("Agent", AgentFile), [f"/profiles/*/_agent{_YAML}", *known]
    yield "tests", file_schema("Test cases", list[Case]), [f"/profiles/**/*.test{_YAML}"]
    yield "integration", file_schema("Integration record", RecordFile), _sources_in("_integrations")
    yield "shared", shared_schema("Shared profile", common, schemas), _sources_in("_shared")
    for name, schema in schemas.items():
        stem = _file_stem(name)
        yield f"{stem}.agent", agent_schema(f"Agent {name}", common, schema), _agent_file_of(name)
        yield f"{stem}.profile", profile_schema(f"Profile of {name}", common, [schema]), _sources_in(name)


def _file_stem(agent: str) -> str:
    """The name becomes part of a URL, where `#` and `%` would mean something."""
    safe = re.sub(r"[^\w.-]", "-", agent, flags=re.ASCII)
    return safe if safe == agent else f"{safe}-{sha256(agent.encode()).hexdigest()[:8]}"


def _agent_file_of(agent: str) -> list[str]:
    return [f"{start}/_agent{_YAML}" for start in _globs(f"profiles/{agent}")]


def _sources_in(folder: str) -> list[str]:
    """Secrets and test files have a second dot in their names."""
    patterns = []
    for start in _globs(f"profiles/{folder}"):
        patterns += [f"{start}/**/*{_YAML}", f"!{start}/**/*.*{_YAML}", f"!{start}/_agent{_YAML}"]
    return patterns


def _ignored(patterns: list[str]) -> list[str]:
    globs = (glob for pattern in patterns for glob in _globs(pattern.removeprefix("./").strip("/"), "*?"))
    return [f"!{glob}{tail}" for glob in globs for tail in ("", "/**")]


def _globs(path: str, wildcards: str = "") -> list[str]:
    """The language server matches a file's URL, which editors may or may not percent-encode."""
    escaped = "".join(f"\\{c}" if c in _GLOB_SIGNS and c not in wildcards else c for c in path)
    return [*dict.fromkeys([f"/{escaped}", f"/{quote(path, safe='/' + wildcards)}"])]


def _merged(settings: bytes, mapping: dict[str, list[str]]) -> bytes:
    try:
        text = settings.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RequestError(f"{SETTINGS} is not UTF-8 text, which VS Code needs; save it as UTF-8") from None
    mark = codecs.BOM_UTF8 if settings.startswith(codecs.BOM_UTF8) else b""
    return mark + with_schemas(text, mapping, f"./{FOLDER}/").encode()
