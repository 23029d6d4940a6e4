"""Bringing a folder of bundles up to date, and touching nothing else in it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import time
from typing import NamedTuple

from profile_compiler.project.compilation import AgentOutput
from profile_compiler.project.writing import STAGING_SUFFIX, gzipped, write_files
from profile_loader import BundleError
from profile_loader._shared import parse_document, read_document

_ABANDONED_AFTER_SECONDS = 3600


class Plan(NamedTuple):
    folder: Path
    changed: dict[Path, bytes]
    unchanged: list[Path]
    obsolete: list[Path]

    def carry_out(self) -> None:
        write_files(self.changed)
        for path in self.obsolete:
            path.unlink(missing_ok=True)
        for leftover in _in_bundle_folders(self.folder, f".*{STAGING_SUFFIX}"):
            with suppress(OSError):  # A newer one may belong to a build that is running now.
                if leftover.stat().st_mtime < time() - _ABANDONED_AFTER_SECONDS:
                    leftover.unlink()


def plan_output(
    folder: Path, agents: Iterable[AgentOutput], *, zipped: bool, only_agent: str | None, only_env: str | None
) -> Plan:
    plan = Plan(folder, {}, [], [])
    current: dict[tuple[str, str | None], bytes] = {}
    for agent in agents:
        for env, content in agent.bundles.items():
            current[agent.name, env] = content
            path = folder / (env or "") / f"{agent.name}.json{'.gz' if zipped else ''}"
            stored = gzipped(content) if zipped else content
            if path.is_file() and path.read_bytes() == stored:
                plan.unchanged.append(path)
            else:
                plan.changed[path] = stored
    found = {*_in_bundle_folders(folder, "*.json"), *_in_bundle_folders(folder, "*.json.gz")}
    for path in sorted(found.difference(plan.changed, plan.unchanged)):
        name = path.name.removesuffix(".gz").removesuffix(".json")
        env = None if path.parent == folder else path.parent.name
        is_chosen = only_agent in (None, name) and only_env in (None, env)
        digest = _own_digest(path, name, env) if is_chosen else None
        # The same bundle in the other form, zipped or plain, may stay for as long as it is current.
        if digest and digest.encode() not in current.get((name, env), b"")[:100]:
            plan.obsolete.append(path)
    return plan


def owners_replaced(plan: Plan, company: str | None) -> Iterator[tuple[Path, str | None]]:
    """The bundles for other callers that the plan would replace or remove, and whose each is."""
    for path in (*plan.changed, *plan.obsolete):
        with suppress(OSError, BundleError):
            stored = path.read_bytes()
            # Most builds replace a plain bundle for everyone with another, and need not parse it.
            if company or b'"only_company"' in stored or path.suffix == ".gz":
                owner = parse_document(stored, str(path)).get("only_company")
                if owner != company:
                    yield path, owner


def _in_bundle_folders(folder: Path, pattern: str) -> Iterator[Path]:
    found = (*folder.glob(pattern), *folder.glob(f"*/{pattern}"))
    return (
        path
        for path in found
        if path.is_file()
        and not path.is_symlink()
        and (path.parent == folder or not path.parent.is_symlink())
    )


def _own_digest(path: Path, agent: str, env: str | None) -> str | None:
    """A file is ours only if it is a whole bundle, and lies where a build would have put it."""
    try:
        document = read_document(str(path))
    except BundleError:
        return None
    return str(document["digest"]) if (document.get("agent"), document.get("env")) == (agent, env) else None
