"""What one company gets from an agent, and who gave each value. The loader decides; no secret is opened."""

from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, applied_patches
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.origins import Origin, origins, still_holding
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.targeting.reach import Reach, Reached
from profile_compiler.explain.values import in_schema_order, leaves
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project
from profile_compiler.redaction import Redaction
from profile_loader import Run
from profile_loader._shared import secret_names


class Given(NamedTuple):
    """All of it may be shown."""

    path: ParamPath
    value: Any
    source: Source | None
    is_secret: bool
    # What last set it whole, and then each `append` and `remove` since. Their values are left out.
    origins: list[Origin]


class Served(NamedTuple):
    """To a run that names the company, and no user, profile or context."""

    document: Document
    values: list[Given]
    # Those that some run of the company can get. Their dates and conditions are not looked at.
    open_to: tuple[Reached, ...]
    # Those that this run got, each with its arm if it is an experiment.
    applied: dict[Layer, str | None]


def served_to(
    project: Project, name: str, env: str | None, company: str, *, checks: bool = True
) -> Served | None:
    """None if it gets no profile. Raises InvalidSources, or the loader's ProfileError."""
    part = project.subset(name, project.index(name).defaults_for(company)).for_company(company)
    part = part if checks else part.unchecked()
    run = preview_loader(part, name, env).resolve(company=company)
    if run.profile is None:
        return None
    agent = part.agent(name)
    profile = agent.profiles[env][run.profile.slug]
    [alike] = Reach(part.common.companies, env).classes(profile.layers, [company])
    values = given_values(agent, profile, run, part.redaction(name))
    return Served(profile.document, values, alike.layers, _applied(profile, run))


def _applied(profile: Resolved, run: Run) -> dict[Layer, str | None]:
    taken = {"overlay": dict.fromkeys(run.record["overlays"]), "experiment": run.record["experiments"]}
    return {each: taken[each.kind][each.name] for each in profile.layers if each.name in taken[each.kind]}


def given_values(agent: CompiledAgent, profile: Resolved, run: Run, redaction: Redaction) -> list[Given]:
    """In the schema's order, with the secrets last."""
    schema = agent.schema
    assert schema is not None
    data, patches = redaction.run_data(agent, run), applied_patches(profile.layers, run.record)

    def given(path: ParamPath, at: ParamPath, is_secret: bool) -> Given:
        found = still_holding(origins(profile, at, schema, patches))
        source = redaction.source(found[0].source) if found and found[0].source else None
        bare = [each._replace(value=None, source=None) for each in found]
        return Given(path, value_at(data, path), source, is_secret, bare)

    secrets = (given((name,), profile.sources[name].path, True) for name in secret_names(run))
    return [*(given(path, path, False) for path in in_schema_order(leaves(data), schema)), *secrets]
