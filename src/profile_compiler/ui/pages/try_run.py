"""Trying a run, through the real loader: which profile is chosen and why, its data, and its prompts."""

import json
import re
from collections.abc import Iterator
from heapq import nsmallest
from typing import Any, NamedTuple

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.origins import Origin
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
)
from profile_compiler.diagnostics import InvalidSources
from profile_compiler.explain import in_schema_order, leaves, origin_in_run, run_verdicts
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project
from profile_compiler.project.rendering import rendered
from profile_compiler.redaction import Redaction
from profile_compiler.report import wording
from profile_compiler.ui import words
from profile_compiler.ui.form.controls import Mistyped, parse_json
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import asked, asked_environment, asked_overview, render
from profile_loader import ProfileError, Run
from profile_loader._shared import fold, secret_names, to_seconds


class Value(NamedTuple):
    path: tuple[str, ...]
    value: Any
    giver: str


class Prompt(NamedTuple):
    path: str
    text: str
    fault: str | None


def show() -> Response:
    overview, env = asked_overview(), asked_environment()
    errors: dict[str, str] = {}
    caller = {
        "user": asked("user") or None,
        "company": asked("company") or None,
        "now": _time(errors),
        "context": _map("context", errors) | {key: _typed(text) for key, text in _filled("context.")},
        "data": _map("data", errors) | dict(_filled("data.")),
    }
    project = overview.subset(_candidates(overview))
    companies = project.settings.companies
    return render(
        "try.html",
        agent=overview.agent,
        env=env,
        schema=overview.schema,
        errors=errors,
        inputs=overview.sources.file.inputs,
        context_keys=_context_keys(project.agent(overview.agent)),
        offered=[each for each in overview.listed[:MENU_LIMIT] if not each.is_abstract],
        companies=nsmallest(MENU_LIMIT, overview.companies if companies is None else companies),
        users=nsmallest(MENU_LIMIT, {each.user for each in overview.documents.values() if each.user}),
        **{"run": None, "refusal": None, "diagnostics": ()}
        | ({} if errors else _outcome(project, overview.agent, env, caller)),
    )


def _filled(prefix: str) -> Iterator[tuple[str, str]]:
    for name in request.args:
        if name.startswith(prefix) and asked(name):
            yield name.removeprefix(prefix), asked(name)


def _typed(text: str) -> Any:
    try:
        return parse_json(text)
    except Mistyped:
        return text


def _map(name: str, errors: dict[str, str]) -> dict[str, Any]:
    value = _typed(asked(name) or "{}")
    if not isinstance(value, dict):
        errors[name] = f"Write names and values as JSON, such as `{json.dumps({'channel': 'sms'})}`."
    return value if isinstance(value, dict) else {}


def _time(errors: dict[str, str]) -> str | None:
    try:
        to_seconds(asked("now") or "2000-01-01")
    except (ValueError, OverflowError):
        errors["now"] = "Write a date such as 2027-01-31, or a time such as 2027-01-31T09:00."
    return asked("now") or None


def _candidates(overview: Overview) -> list[Document]:
    """More than the loader could choose for this caller, but far fewer than all."""
    user, company, wanted = (fold(asked(name)) for name in ("user", "company", "profile"))
    listed = overview.project.settings.companies or {}
    companies = {
        "",
        company,
        *(fold(name) for name, each in listed.items() if each.id and fold(each.id) == company),
    }
    visible = (
        each
        for each in overview.documents.values()
        if fold(each.company or "") in companies and fold(each.user or "") in ("", user)
    )
    return [
        each
        for each in visible
        if each.file.default
        or (each.lost and (each.company or each.user))  # It may have been meant as this caller's default.
        or (wanted and wanted in (fold(each.slug), fold(each.file.name or ""), fold(each.file.id or "")))
    ]


def _context_keys(agent: CompiledAgent) -> list[str]:
    profiles = [profile for each in agent.profiles.values() for profile in each.values()]
    texts = [layer.when or "" for p in profiles for layer in p.layers if isinstance(layer, Overlay)]
    texts += [s.expression for p in profiles for s in p.sources.values() if isinstance(s, ExpressionSource)]
    read = {key for text in texts for key in re.findall(r"\bcontext\.(\w+)(?![\w(])", text)}
    return sorted(read | {key for key, _ in _filled("context.")})


def _outcome(project: Project, name: str, env: str | None, caller: dict[str, Any]) -> dict[str, Any]:
    try:
        run = preview_loader(project, name, env).resolve(asked("profile") or None, **caller)
    except InvalidSources as failure:
        return {"diagnostics": failure.diagnostics}
    except ProfileError as error:
        return {"refusal": error}
    agent, redaction = project.agent(name), project.redaction(name)
    run.data = redaction.run_data(agent, run)
    return {
        "run": run,
        "documents": agent.sources.documents,
        "verdicts": run_verdicts(agent, run),
        "data": list(_values(agent, run, redaction)),
        "secrets": secret_names(run),
        "prompts": list(_prompts(project, agent, run)),
    }


def _values(agent: CompiledAgent, run: Run, redaction: Redaction) -> Iterator[Value]:
    assert agent.schema is not None
    for path in in_schema_order(leaves(run.data), agent.schema):
        yield Value(path, value_at(run.data, path), _giver(origin_in_run(agent, run, path), redaction))


def _giver(origin: Origin | None, redaction: Redaction) -> str:
    if origin is None:
        return "The caller"
    if origin.source is not None:
        return redaction.source(origin.source).sentence
    if origin.patch is not None:
        return f"The {origin.patch.layer.kind} `{origin.patch.layer.name}`"
    return words.name(origin.node.document) if origin.node else "Built-in default"


def _prompts(project: Project, agent: CompiledAgent, run: Run) -> Iterator[Prompt]:
    for path, text, problem in rendered(project, agent, run):
        yield Prompt(path, text, wording.message(problem) if problem else None)
