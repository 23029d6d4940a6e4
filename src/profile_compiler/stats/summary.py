"""From logs and a repository to `Stats`. Importing this needs neither DuckDB nor SciPy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import RequestError, did_you_mean, listing
from profile_compiler.extras import require_extras
from profile_compiler.stats.configured import Configured, read_configured
from profile_compiler.stats.counts import Tallies, tally
from profile_compiler.stats.model import GROUPINGS, Column, Experiment, Selection, Stats, UnusedProfile

if TYPE_CHECKING:
    from profile_compiler.project.project import Project

_EVERY_RUN = Selection()


def summarise(
    logs: Sequence[Path],
    project: Project | Callable[[], Project | None] | None,
    selection: Selection = _EVERY_RUN,
    *,
    groupings: Mapping[str, tuple[Column, ...]] = GROUPINGS,
) -> Stats:
    """`project` may be a function that opens it, which then runs while the logs are read."""
    require_extras("reading logs", "stats")
    if not logs:
        raise RequestError("there is no log to read")

    def prepare() -> Configured:
        configured = read_configured(project() if callable(project) else project, selection.agent)
        if configured.shares:
            import_module("profile_compiler.stats.experiments")
        return configured

    # DuckDB leaves the interpreter idle, and loading SciPy and the repository takes nearly as long.
    import_module("duckdb")  # First, or the two imports would share the interpreter while DuckDB waits.
    with ThreadPoolExecutor(1) as pool:
        preparing = pool.submit(prepare)
        tallies = tally(logs, selection, groupings)
        return _interpret(tallies, preparing.result(), selection)


def _interpret(tallies: Tallies, configured: Configured, selection: Selection) -> Stats:
    agents = {agent for agent, _ in tallies.sources} | set(configured.agents)
    if selection.agent is not None and selection.agent.lower() not in map(str.lower, agents):
        raise _unknown("agent", selection.agent, agents)
    envs = {env for env in (*(env for _, env in tallies.sources), *configured.environments) if env}
    if selection.env is not None and selection.env not in envs:
        raise _unknown("environment", selection.env, envs)
    return Stats(
        runs=sum(tallies.profiles.values()),
        metrics=tallies.metrics,
        usage=tallies.usage,
        experiments=_experiments(tallies, configured) if tallies.experiments else [],
        unused=_unused(tallies, configured),
        skipped=tallies.skipped,
        notes=tallies.notes + configured.notes,
    )


def _experiments(tallies: Tallies, configured: Configured) -> list[Experiment]:
    from profile_compiler.stats.experiments import judge

    keys = sorted(tallies.experiments, key=lambda key: (key[0], key[2], key[1] or ""))
    return [judge(key, tallies.experiments[key], configured.shares.get(key, {})) for key in keys]


def _unknown(what: str, name: str, known: Collection[str]) -> RequestError:
    hint = did_you_mean(name, known) or (f"they name {listing(sorted(known))}" if known else "they name none")
    return RequestError(f"neither the logs nor the repository has the {what} `{name}`; {hint}")


def _unused(tallies: Tallies, configured: Configured) -> list[UnusedProfile] | None:
    if configured.profiles is None:
        return None
    return [
        UnusedProfile(agent, slug)
        for agent, slugs in configured.profiles.items()
        for slug in slugs
        if (agent, slug) not in tallies.profiles
    ]
