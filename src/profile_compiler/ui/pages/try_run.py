"""Trying a run, through the real loader: which profile is chosen and why, its data, and its prompts."""

from heapq import nsmallest
from typing import Any

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.diagnostics import InvalidSources
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project
from profile_compiler.sources.companies import Companies
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import asked, asked_environment, asked_overview, render, snapshot
from profile_compiler.ui.rollouts.written import address_of
from profile_compiler.ui.trying.boxes import KINDS, Box
from profile_compiler.ui.trying.call import Call
from profile_compiler.ui.trying.names import Names
from profile_compiler.ui.trying.questions import Questions, Supplied, supplied_to
from profile_compiler.ui.trying.result import Result
from profile_loader import ProfileError


def show() -> Response:
    overview, env, companies = asked_overview(), asked_environment(), snapshot().directory.companies
    names = Names(overview, companies, asked("company"), asked("user"), asked("profile"))
    project = overview.subset(names.candidates()).for_company(companies.find(asked("company")))
    project = project.unchecked() if snapshot().is_known_to_be_valid else project
    agent = project.agent(overview.agent)
    questions = agent.schema and Questions(agent, agent.schema, env, project.redaction(agent.name))
    passed, supplied = (questions.passed(request.args), questions.supplied()) if questions else ([], {})
    call = Call(request.args, passed, supplied)
    outcome = {} if call.errors else _outcome(project, agent, env, call)
    return render(
        "try.html",
        agent=agent.name,
        env=env,
        schema=overview.schema,
        call=call,
        errors=call.errors,
        boxes=[*passed, *_in_use(supplied, outcome.get("result"))],
        kinds=KINDS,
        doubts=names.doubts(),
        address_of=address_of,
        suggestions=_suggestions(overview, companies, names),
        **outcome,
    )


def _outcome(project: Project, agent: CompiledAgent, env: str | None, call: Call) -> dict[str, Any]:
    try:
        run = preview_loader(project, agent.name, env, answers=call.answers).resolve(**call.caller)
    except InvalidSources as failure:
        return {"diagnostics": failure.diagnostics}
    except ProfileError as error:
        return {"refusal": error}
    return {"result": Result(project, agent, run)}


def _in_use(supplied: dict[Supplied, Box], result: Result | None) -> list[Box]:
    """Those of the profile that was chosen; or, while none is, of each that may be."""
    sources = supplied_to(result.profile) if result and result.profile else supplied
    return list({supplied[each].name: supplied[each] for each in sources if each in supplied}.values())


def _suggestions(overview: Overview, companies: Companies, names: Names) -> dict[str, list[str]]:
    return {
        "company": nsmallest(MENU_LIMIT, companies.names),
        "user": nsmallest(MENU_LIMIT, {each.user for each in overview.documents.values() if each.user}),
        "profile": nsmallest(MENU_LIMIT, (each.slug for each in names.visible if not each.is_abstract)),
    }
