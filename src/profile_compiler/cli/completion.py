"""Shell completion. It runs at each press of Tab, so it reads little and compiles nothing."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from profile_compiler.diagnostics import Failure, Refusal
from profile_compiler.sources.tree import SETTINGS_FILES, find_root

# Bash puts a completion on the command line unquoted, so a name such as `$(x)` is not offered.
_SAFE_WORD = re.compile(r"\w[\w./@+-]*")
_PROFILE_FILE = re.compile(r"([^.]+)\.ya?ml")

_Names = Callable[[Path, str], Iterable[str]]


def _completer(names: _Names) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    def complete(context: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
        try:
            start = os.path.expanduser(context.find_root().params.get("directory") or ".")
            found = set(names(find_root(Path(os.path.realpath(start, strict=True))), _agent_in(context)))
        except (Failure, Refusal, OSError):
            return []
        return sorted(name for name in found if name.startswith(incomplete) and _SAFE_WORD.fullmatch(name))

    return complete


def _agent_in(context: click.Context) -> str:
    """While an option still waits for its value, click leaves the arguments unparsed."""
    return str(context.params.get("agent") or next(iter(context.args), ""))


def _folders(parent: Path) -> list[str]:
    if not parent.is_dir():
        return []
    return [entry.name for entry in os.scandir(parent) if entry.is_dir(follow_symlinks=False)]


def _slugs(folder: Path, prefix: str = "") -> Iterable[str]:
    for directory, _, files in os.walk(folder):
        inside = "".join(f"{part}/" for part in Path(directory).relative_to(folder).parts)
        for match in map(_PROFILE_FILE.fullmatch, files):
            if match and match[1] != "_agent":
                yield prefix + inside + match[1]


def _setting(root: Path, key: str) -> list[str]:
    from profile_compiler.sources.text import decode
    from profile_compiler.sources.yaml.values import parse_yaml

    path = next((name for name in SETTINGS_FILES if (root / name).is_file()), None)
    if path is None or (root / path).is_symlink():
        return []
    settings, _ = parse_yaml(path, decode(path, (root / path).read_bytes()), True)
    value = settings.get(key) if isinstance(settings, dict) else None
    return [name for name in (value if isinstance(value, dict | list) else [value]) if isinstance(name, str)]


def _agents(root: Path, _: str) -> list[str]:
    return [name for name in _folders(root / "profiles") if not name.startswith("_")]


def _profiles(root: Path, asked: str) -> Iterable[str]:
    for agent in _agents(root, asked):
        if agent.casefold() == asked.casefold():
            yield from _slugs(root / "profiles" / agent)


def _parents(root: Path, asked: str) -> Iterable[str]:
    yield from _profiles(root, asked)
    for folder in ("_shared", "_packs"):
        yield from _slugs(root / "profiles" / folder, f"{folder}/")


def _environments(root: Path, _: str) -> list[str]:
    return _setting(root, "environments")


def _companies(root: Path, _: str) -> list[str]:
    profiles = root / "profiles"
    owners = [name for folder in _folders(profiles) for name in _folders(profiles / folder / "companies")]
    return [*_setting(root, "companies"), *owners]


complete_agent = _completer(_agents)
complete_profile = _completer(_profiles)
complete_parent = _completer(_parents)
complete_environment = _completer(_environments)
complete_company = _completer(_companies)
