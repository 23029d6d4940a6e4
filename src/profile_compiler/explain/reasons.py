"""Why each default, overlay and experiment did or did not apply to a run. The loader has decided already."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.scopes import Scope, scopes_of
from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.overlays import Overlay
from profile_compiler.diagnostics import Place
from profile_compiler.explain.values import layer_stories
from profile_compiler.sources.models import as_written
from profile_loader import Run
from profile_loader._shared import CONTROL, caller_of, trace_of


class Verdict(NamedTuple):
    kind: Literal["default", "overlay", "experiment"]
    # A default's slug, or whose default is lacking; else the overlay's or experiment's name.
    name: str
    applied: bool
    why: str
    place: Place | None = None


def default_verdicts(agent: CompiledAgent, run: Run) -> Iterator[Verdict]:
    """From the narrowest scope to the widest."""
    caller = caller_of(run)
    defaults: dict[Scope, list[Document]] = {scope: [] for scope in scopes_of(caller.company, caller.user)}
    for document in agent.sources.documents.values():
        if document.file.default and (document.company, document.user) in defaults:
            defaults[document.company, document.user].append(document)
    chosen = run.profile.slug if run.profile and run.reason != "explicit" else None
    is_settled = run.reason == "explicit"
    for (scope_company, scope_user), documents in defaults.items():
        owner = " in ".join(filter(None, (scope_user, scope_company))) or "the agent"
        if not documents:
            yield Verdict("default", owner, False, "has no default")
        for document in documents:
            if document.slug == chosen:
                why = f"it is the default of {owner}"
            elif not document.file.active:
                why = "it is switched off"
            elif is_settled:
                why = "a profile was asked for" if chosen is None else "a narrower default comes first"
            else:
                why = f"it expired on {as_written(document.file.expires or '', 'expires')}"
            is_settled |= document.slug == chosen
            yield Verdict(
                "default", document.slug, document.slug == chosen, why, Place(document.path, ("default",))
            )


def layer_verdicts(agent: CompiledAgent, run: Run) -> Iterator[Verdict]:
    if run.profile is not None:
        for story in layer_stories(agent.profiles[run.record["env"]][run.profile.slug]):
            layer = story.layer
            if story.ended_by:
                yield Verdict(layer.kind, layer.name, False, *story.ended_by)
            else:
                outcome = _overlay(layer, run) if isinstance(layer, Overlay) else _experiment(layer, run)
                yield Verdict(layer.kind, layer.name, *outcome, layer.place._replace(key=True))


def _overlay(overlay: Overlay, run: Run) -> tuple[bool, str]:
    terms, cause = overlay.conditions, trace_of(run).skipped.get(overlay.name)
    if cause == "when":
        return False, f"`{terms['when']}` does not hold"
    if cause is not None:
        verb = "starts" if cause == "starts" else "expired"
        return False, f"it {verb} on {as_written(terms[cause], cause)}"
    reasons = ["it is within its dates"] if terms.keys() & {"starts", "expires"} else []
    reasons += [f"`{terms['when']}` holds"] if "when" in terms else []
    return True, ", and ".join(reasons) or "it has no dates or condition"


def _experiment(experiment: Experiment, run: Run) -> tuple[bool, str]:
    variant = run.record["experiments"].get(experiment.name)
    if variant is None and experiment.name in trace_of(run).varied:
        return False, "all that it varies is replaced"
    if variant is None:
        return False, "the run has no user, company or unit"
    return variant != CONTROL, f"{caller_of(run).default_unit} is in `{variant}`"


def run_verdicts(agent: CompiledAgent, run: Run) -> list[Verdict]:
    return [*default_verdicts(agent, run), *layer_verdicts(agent, run)]
