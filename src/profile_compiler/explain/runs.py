"""Where a run's values came from, and what `resolve` prints."""

from collections.abc import Iterator

from click import style

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import applied_patches
from profile_compiler.compile.origins import Origin, last_origin
from profile_compiler.diagnostics import KeyPath
from profile_compiler.explain.reasons import run_verdicts
from profile_compiler.explain.tables import shown, verdict_table
from profile_compiler.project.project import Project
from profile_compiler.report.terminal import printable, table
from profile_loader import Run


def origin_in_run(agent: CompiledAgent, run: Run, path: KeyPath) -> Origin | None:
    """None for a value that the caller gave."""
    record = run.record
    if run.profile is None or agent.schema is None or path[0] in record["overridden"]:
        return None
    profile = agent.profiles[record["env"]][run.profile.slug]
    source = profile.sources.get(str(path[0])) if len(path) == 1 else None
    path = source.path if source else path
    origin = last_origin(profile, path, agent.schema, applied_patches(profile.layers, record))
    return origin if origin and origin.action != "unset" else None


def run_paragraphs(project: Project, agent: CompiledAgent, run: Run, secrets: list[str]) -> Iterator[str]:
    yield _heading(run)
    values = {name: shown(value, whole=True) for name, value in run.data.items()}
    values |= dict.fromkeys(secrets, "<secret>")
    if rows := [(name, _giver(origin_in_run(agent, run, (name,))), values[name]) for name in sorted(values)]:
        yield table(("PARAMETER", "FROM", "VALUE"), rows)
    yield verdict_table(project, run_verdicts(agent, run))


def _heading(run: Run) -> str:
    title, facts = "No profile", [run.reason]
    if env := run.record["env"]:
        facts.append(f"in {env}")
    if chosen := run.profile:
        title = chosen.name if chosen.name == chosen.slug else f"{chosen.name} ({chosen.slug})"
        facts.append(f"version {chosen.version}")
    return f"{style(printable(title), bold=True)}: {', '.join(facts)}"


def _giver(origin: Origin | None) -> str:
    if origin is None:
        return "the caller"
    if origin.patch is not None:
        return f"{origin.patch.layer.kind} {origin.patch.layer.name}"
    if origin.source is not None:
        return origin.source.label
    return origin.node.document.slug if origin.node else "the schema"
