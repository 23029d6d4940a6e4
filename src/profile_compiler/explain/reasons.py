"""Why each default, overlay and experiment did or did not apply to a run. The loader has decided already."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.scopes import Scope, scopes_of
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Place
from profile_compiler.explain.layer_reasons import LayerReasons
from profile_compiler.explain.values import layer_stories
from profile_compiler.sources.models import as_written
from profile_loader import Run
from profile_loader._shared import caller_of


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
        reasons = LayerReasons(run, agent.common.companies)
        for story in layer_stories(agent.profiles[run.record["env"]][run.profile.slug]):
            layer = story.layer
            if story.ended_by:
                yield Verdict(layer.kind, layer.name, False, *story.ended_by)
            else:
                yield Verdict(layer.kind, layer.name, *reasons.of(layer), layer.place._replace(key=True))


def run_verdicts(agent: CompiledAgent, run: Run) -> list[Verdict]:
    return [*default_verdicts(agent, run), *layer_verdicts(agent, run)]
