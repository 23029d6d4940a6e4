"""Adding a company, and changing its entry, its own values and its connections."""

from functools import partial

from flask import abort, request
from werkzeug.wrappers import Response

from profile_compiler.diagnostics import InvalidSources
from profile_compiler.ui.customers.connections import connections_of
from profile_compiler.ui.customers.entry_form import EntryForm
from profile_compiler.ui.customers.own_values import beginning, default_of
from profile_compiler.ui.customers.standing import note_layers
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.filling import fill
from profile_compiler.ui.form.profile_form import ProfileForm
from profile_compiler.ui.pages.customers import asked_customer
from profile_compiler.ui.pages.edit import previews_of
from profile_compiler.ui.request import asked, asked_overview, named_environment, site, snapshot
from profile_compiler.ui.saving.plan import Plan
from profile_compiler.ui.saving.submitting import Outcome, form_page, submit
from profile_loader._shared import fold


def add() -> Response:
    form = _entry_form(is_new=True)
    agent = asked("agent")
    done = site().link("new", agent=agent, company=form.name) if agent else _done(form.name)
    return _respond_with_entry(form, done)


def change() -> Response:
    form = _entry_form(is_new=False)
    if asked("switch"):
        form.switch(asked("switch") == "on")
    return _respond_with_entry(form, _done(form.name))


def _entry_form(*, is_new: bool) -> EntryForm:
    project = snapshot().project
    if project.reader.lost_settings:
        found = project.diagnose(project.reader.problems)
        raise InvalidSources(found, "The settings need mending in a text editor.")
    return EntryForm(snapshot().directory, None if is_new else asked_customer())


def _respond_with_entry(form: EntryForm, done: str) -> Response:
    page = form_page("customer_entry.html", form=form, is_listed=snapshot().directory.companies.are_listed)
    if request.method != "POST" and not asked("switch"):
        return page(Outcome())
    form.check()
    return submit(form.fields, form.plan, page, done)


def _done(company: str) -> str:
    return site().link("customer", company=company, env=asked("env") or asked("seen"), saved="1")


def change_values() -> Response:
    company = asked_customer().name
    form = _values_form(company)
    note_layers(
        form.fields, snapshot().project, form.overview.agent, form.env or asked("seen") or None, company
    )
    for field in (each for each in form.parameters if each.is_secret and form.document.is_shared):
        field.aside = "A key that you set here goes to every agent that has a setting of this name."
    page = form_page(
        "customer_values.html",
        agent=form.overview.agent,
        env=form.env,
        company=company,
        document=form.document,
        is_new=form.beginning is not None,
        form=form,
        previews=previews_of(form),
    )
    if not _is_submitted():
        return page(Outcome())
    return submit(form.fields, partial(_plan_values, form), page, _done(company))


def _is_submitted() -> bool:
    return request.method == "POST" and "preview" not in request.form


def _values_form(company: str) -> ProfileForm:
    sources, agent, content = snapshot(), asked_overview().agent, None
    if default_of(sources.project, agent, company) is None:
        plan = Plan(site().workspace.root, sources)
        path, content = beginning(plan, agent, company, is_to_save=_is_submitted())
        sources = sources.after({path: content})
    document = default_of(sources.project, agent, company) or abort(422, "It cannot have a default here.")
    for_agent = document.is_shared and asked("agents") != "all"
    return ProfileForm(
        sources.overview(agent), document, named_environment(), beginning=content, for_agent=for_agent
    )


def _plan_values(form: ProfileForm, plan: Plan, touched: list[Field]) -> None:
    """A company with nothing of its own needs no file."""
    if touched:
        form.plan(plan, touched)


def change_connection() -> Response:
    project, company, env = snapshot().project, asked_customer().name, named_environment()
    found = (each for each in connections_of(project, company) if fold(each.name) == fold(asked("name")))
    connection = next(found, None) or abort(404, f"No profile reads a connection called `{asked('name')}`.")
    fields = connection.fields(project, env)
    fill(fields)
    page = form_page("customer_connection.html", env=env, connection=connection, rows=fields)
    if request.method != "POST":
        return page(Outcome())
    return submit(fields, partial(connection.plan, env), page, _done(company))
