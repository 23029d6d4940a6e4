"""From logs and a repository to `Stats`. Importing this needs neither DuckDB nor SciPy."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from math import fsum
from pathlib import Path
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import RequestError, did_you_mean, listing
from profile_compiler.extras import require_extras
from profile_compiler.stats.configured import Configured, read_configured, without_repository
from profile_compiler.stats.counts import Tallies, tally
from profile_compiler.stats.draws import read_draws
from profile_compiler.stats.model import Experiment, LabelSplit, Selection, Stats, UnusedProfile
from profile_compiler.stats.samples import LayerKey
from profile_compiler.stats.splits import by_label, by_overlay
from profile_compiler.stats.totals import added
from profile_loader._shared import CONTROL

if TYPE_CHECKING:
    from profile_compiler.project.project import Project


def summarise(
    logs: Sequence[Path], open_project: Callable[[], Project | None], selection: Selection
) -> Stats:
    """The repository is read while the logs are."""
    require_extras("reading logs", "stats")
    # DuckDB leaves the interpreter idle, and loading SciPy and the repository takes nearly as long.
    import_module("duckdb")  # First, or the two imports would share the interpreter while DuckDB waits.
    with ThreadPoolExecutor(1) as pool:
        preparing = pool.submit(lambda: _prepare(open_project(), selection))
        tallies = tally(logs, selection, lambda: read_draws(preparing.result(), selection))
        return interpret(tallies, preparing.result(), selection)


def _prepare(project: Project | None, selection: Selection) -> Configured:
    if project is None:
        return without_repository()
    from profile_compiler.project.checking import Check

    configured = read_configured(project, selection.agent, partial(Check, project))
    if any(use.written for use in (configured.layers or {}).values()):
        import_module("profile_compiler.stats.experiments")
    return configured


def interpret(tallies: Tallies, configured: Configured, selection: Selection) -> Stats:
    _refuse_unknown(tallies, configured, selection)
    by_agent = tallies.usage["agent"]
    totals, used = added(by_agent), {row.key["agent"] for row in by_agent}
    return Stats(
        runs=sum(row.runs for row in by_agent),
        metrics=list(totals),
        usage=tallies.usage,
        experiments=[_experiment(key, tallies, configured) for key in sorted(tallies.experiments, key=_rank)],
        unused=_unused(tallies, configured),
        skipped=tallies.skipped,
        notes=tallies.notes + configured.notes,
        totals=totals,
        unused_agents=[agent for agent in configured.layers or () if agent not in used],
        labels=[_label(label, tallies, configured) for label in selection.labels],
        overlays=[by_overlay(key, tallies.overlays[key]) for key in sorted(tallies.overlays, key=_rank)],
    )


def _rank(key: LayerKey) -> tuple[str, ...]:
    return key[0], key[2], key[1] or ""


def _refuse_unknown(tallies: Tallies, configured: Configured, selection: Selection) -> None:
    agents = {agent for agent, _ in tallies.sources} | set(configured.agents)
    if selection.agent is not None and selection.agent.lower() not in map(str.lower, agents):
        raise _unknown("agent", selection.agent, agents)
    envs = {env for env in (*(env for _, env in tallies.sources), *configured.environments) if env}
    if selection.env is not None and selection.env not in envs:
        raise _unknown("environment", selection.env, envs)
    for name in selection.overlays:
        if name not in (known := {key[2] for key in tallies.overlays}.union(configured.overlay_names())):
            raise _unknown("overlay", name, known)


def _unknown(what: str, name: str, known: Collection[str]) -> RequestError:
    hint = did_you_mean(name, known) or (f"they name {listing(sorted(known))}" if known else "they name none")
    return RequestError(f"neither the logs nor the repository has the {what} `{name}`; {hint}")


def _experiment(key: LayerKey, tallies: Tallies, configured: Configured) -> Experiment:
    from profile_compiler.stats.experiments import Shares, judge

    alike: dict[frozenset[tuple[str, float]], set[str]] = {}
    for layer, slugs in configured.holders("experiment", key):
        if layer.kind == "experiment":
            percents = {CONTROL: max(100 - fsum(layer.shares.values()), 0)} | layer.shares
            alike.setdefault(frozenset(percents.items()), set()).update(slugs)
    shares = [Shares(dict(percents), slugs) for percents, slugs in alike.items()]
    return judge(key, tallies.experiments[key], shares, CONTROL)


def _label(label: str, tallies: Tallies, configured: Configured) -> LabelSplit:
    if configured.companies is None:
        raise RequestError("labels are in a profiles repository's settings; name one with -C")
    if label not in (known := configured.companies.label_values):
        hint = did_you_mean(label, known) or (
            f"they have {listing(sorted(known))}" if known else "none has any"
        )
        raise RequestError(f"no company in the settings has the label `{label}`; {hint}")
    return by_label(label, tallies.usage["company"], configured.companies)


def _unused(tallies: Tallies, configured: Configured) -> list[UnusedProfile] | None:
    if configured.layers is None:
        return None
    served = ((agent, slug) for agent, layers in configured.layers.items() for slug in layers.profiles())
    return [UnusedProfile(*each) for each in served if each not in tallies.profiles]
