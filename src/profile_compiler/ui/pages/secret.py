"""Setting one secret. No response holds its value, not even one that refuses it."""

from functools import partial

from flask import abort, request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.project.journal import digest
from profile_compiler.sources.layout import PACKS
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.filling import fill
from profile_compiler.ui.form.profile_form import parameter_fields
from profile_compiler.ui.form.secrets import change_secret, secrets_path
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.request import asked, asked_document, asked_overview, named_environment, render, site
from profile_compiler.ui.saving.plan import Plan, check_writable
from profile_compiler.ui.saving.submitting import Outcome, submit


def change() -> Response:
    overview, env, name = asked_overview(), named_environment(), asked("name")
    document = asked_document(overview)
    if overview.schema is None or not overview.schema.secret(name) or document.slug.startswith(PACKS):
        abort(404, "This profile cannot have a secret of that name.")
    check_writable(site().workspace.root, secrets_path(document, env))
    field = parameter_fields(overview, document, env).field(name)
    page = partial(_page, overview, document, env, field)
    if request.method != "POST":
        return page(Outcome())
    fill([field])
    if "moved" not in request.form:
        field.is_overtaken |= "replace" in request.form and request.form.get("file") != _stamp(document, env)
        if not field.is_changed and not field.errors:
            field.add_error("Type the new value.")
    done = site().link("profile", agent=overview.agent, slug=document.slug, env=env, saved="secret")
    return submit([field], partial(_plan, document, env), page, done, reviews=False)


def _plan(document: Document, env: str | None, plan: Plan, touched: list[Field]) -> None:
    for field in touched:
        if "replace" in request.form:
            plan.write(secrets_path(document, env), None)
        change_secret(plan, document, env, field)


def _stamp(document: Document, env: str | None) -> str:
    return digest(document.secrets[env].text.encode() if env in document.secrets else None)


def _page(
    overview: Overview, document: Document, env: str | None, field: Field, outcome: Outcome
) -> Response:
    file = document.secrets.get(env)
    # An entry that is not encrypted may have a pasted secret for its name.
    entries = [entry for entry, ciphertext in file.entries.items() if ciphertext] if file else []
    return render(
        "secret.html",
        outcome.status,
        agent=overview.agent,
        env=env,
        document=document,
        field=field,
        path=secrets_path(document, env),
        file=_stamp(document, env),
        others=[words.label(overview.schema, (entry,)) for entry in entries if entry != field.path[0]],
        heirs=document in overview.index.children,
        outcome=outcome,
    )
