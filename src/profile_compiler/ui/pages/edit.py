"""Creating and changing a profile."""

from collections.abc import Mapping
from functools import partial

from flask import abort, request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.project.journal import digest
from profile_compiler.sources.layout import PACKS
from profile_compiler.ui.customers.standing import note_layers
from profile_compiler.ui.form.creating import begin
from profile_compiler.ui.form.preview import Preview, previews
from profile_compiler.ui.form.profile_form import ProfileForm
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_overview,
    named_environment,
    render,
    render_form,
    site,
    snapshot,
)
from profile_compiler.ui.saving.plan import check_writable
from profile_compiler.ui.saving.submitting import Outcome, plan_of, submit

_QUESTIONS = ("name", "company", "user", "parent")


def start(errors: Mapping[str, str] | None = None) -> Response:
    overview = asked_overview()
    companies = overview.project.reader.companies
    return render(
        "new.html",
        422 if errors else 200,
        agent=overview.agent,
        env=None,
        errors=errors or {},
        companies=sorted(companies.names),
        is_closed=companies.are_listed,
        parents=list(dict.fromkeys([*overview.listed, *overview.project.common.shared.values()])),
        menu_limit=MENU_LIMIT,
    )


def create() -> Response:
    overview, is_begun = asked_overview(), request.method == "POST"
    errors: dict[str, str] = {}
    answers = {name: asked(name) for name in _QUESTIONS} | {"new name": request.form.get("detail-name", "")}
    new = begin(overview, answers, errors, is_begun=is_begun)
    if not errors:
        check_writable(site().workspace.root, new.path)
        begun = snapshot().after({new.path: new.content}).overview(overview.agent)
        if document := begun.documents.get(new.slug):
            return _respond(ProfileForm(begun, document, None, beginning=new.content))
        errors["name"] = f"This would be saved as `{new.path}`, which the repository does not allow."
    return abort(422, " ".join(errors.values())) if is_begun else start(errors)


def change() -> Response:
    overview = asked_overview()
    document = _renamed(overview) or asked_document(overview)
    if document.slug.startswith(PACKS):
        abort(403, "A pack is a copy from another repository. Change it there, or build a profile on it.")
    form = ProfileForm(overview, document, named_environment(), for_agent=_is_for_agent(document))
    if asked("switch") and (active := form.detail("active")):
        active.change_to(asked("switch") == "on")
    for field in form.parameters:
        field.is_reset |= field.is_own and field.path == (asked("remove"),)
    return _respond(form)


def _is_for_agent(document: Document) -> bool:
    """Unless asked otherwise, a shared file is edited where its values for this agent are the last word."""
    usual = "one" if document.copy_of or asked("agent") in document.agents else "all"
    return document.is_shared and (asked("agents") or usual) == "one"


def _renamed(overview: Overview) -> Document | None:
    """The profile that the form was opened on, if its file has another name now."""
    if request.method != "POST" or overview.index.find(asked("slug")):
        return None
    if slug := request.form.get("to", "").strip():
        return asked_document(overview, slug)
    alike = [each for each in overview.listed if _identity(each) == request.form.get("file.identity")]
    return alike[0] if len(alike) == 1 else None


def _identity(document: Document) -> str:
    return digest(repr((document.company, document.file.name or document.file)).encode(errors="replace"))


def _respond(form: ProfileForm) -> Response:
    page = partial(_page, form)
    is_only_shown = request.method != "POST" and not (asked("switch") or asked("remove"))
    if is_only_shown or "preview" in request.form:
        return page(Outcome())
    env = form.env or asked("seen")
    done = site().link(
        "profile", agent=form.overview.agent, slug=form.document.slug, env=env, saved="profile"
    )
    return submit(form.fields, form.plan, page, done)


def previews_of(form: ProfileForm) -> dict[str, Preview]:
    if not (names := [each.path[0] for each in form.parameters if each.syntax]):
        return {}
    touched = [each for each in form.fields if each.is_touched and each.is_readable and not each.is_secret]
    project = (
        snapshot().project.after(plan_of(form.plan, touched).files) if touched else form.overview.project
    )
    env, edited = form.env or asked("seen") or None, [each.path[0] for each in touched if each.syntax]
    return previews(project, form.overview.agent, form.document.slug, env, names, edited)


def _page(form: ProfileForm, outcome: Outcome) -> Response:
    if company := form.document.company:
        env, agent = form.env or asked("seen") or None, form.overview.agent
        note_layers(form.fields, snapshot().project, agent, env, company, form.document.slug)
    return render_form(
        "edit.html",
        outcome.status,
        agent=form.overview.agent,
        env=form.env,
        document=form.document,
        is_new=form.beginning is not None,
        identity=_identity(form.document),
        form=form,
        previews=previews_of(form),
        outcome=outcome,
    )
