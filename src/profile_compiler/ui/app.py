"""The web application: its pages, and what they share."""

import operator
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from flask import Flask, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from profile_compiler.compile.paths import ABSENT
from profile_compiler.diagnostics import Failure, InvalidSources, OutsideError, Refusal, RequestError, counted
from profile_compiler.project.workers import collector_paused
from profile_compiler.report import wording
from profile_compiler.ui import words
from profile_compiler.ui.form import filling
from profile_compiler.ui.guard import PAGE_POLICY, Guard
from profile_compiler.ui.logs import Logs
from profile_compiler.ui.pages import (
    browse,
    compare,
    customer_edit,
    customers,
    edit,
    history,
    profile,
    rollout_edit,
    rollouts,
    secret,
    try_run,
    usage,
)
from profile_compiler.ui.request import Site, is_switched_off, kept_environment, render
from profile_compiler.ui.rollouts.written import address_of
from profile_compiler.ui.saving.submitting import saved_already
from profile_compiler.ui.workspace import Workspace
from profile_loader._shared import Placeholder

View = Callable[[], Response]
_READING: dict[str, View] = {
    "home": browse.home,
    "profiles": browse.profiles,
    "problems": browse.problems,
    "profile": profile.show,
    "history": history.show,
    "compare": compare.show,
    "try": try_run.show,
    "usage": usage.show,
    "new": edit.start,
    "customers": customers.show_all,
    "customer": customers.show,
    "rollouts": rollouts.show_all,
    "rollout": rollouts.show,
    "rollout-start": rollout_edit.start,
}
_WRITING: dict[str, View] = {
    "edit": edit.change,
    "create": edit.create,
    "secret": secret.change,
    "customer-add": customer_edit.add,
    "customer-edit": customer_edit.change,
    "customer-values": customer_edit.change_values,
    "customer-connection": customer_edit.change_connection,
    "rollout-add": rollout_edit.add,
    "rollout-edit": rollout_edit.change,
    "rollout-end": rollout_edit.end,
}
# A profile's file has at most 10 MB, and a form's encoding can triple that.
MAX_REQUEST_BYTES = 32 * 1024 * 1024


def address(page: str, /, **arguments: Any) -> str:
    """Relative, so that no page holds the token."""
    query = urlencode(
        {name: value for name, value in arguments.items() if value}, doseq=True, errors="replace"
    )
    return ("./" if page == "home" else page) + (f"?{query}" if query else "")


def create_app(workspace: Workspace, token: str, port: int, logs: Sequence[Path] = ()) -> Flask:
    app = pages_of(Site(workspace, Logs(logs) if logs else None, address))
    app.wsgi_app = Guard(app.wsgi_app, token, port)  # type: ignore[method-assign]
    return app


def pages_of(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    turn = Lock()
    for name, view in (_READING | _WRITING).items():
        methods = ["GET", "POST"] if name in _WRITING else ["GET"]
        page = _in_turn(_once(view) if name in _WRITING else view, turn)
        app.add_url_rule("/" if name == "home" else f"/{name}", name, page, methods=methods)
    app.register_error_handler(HTTPException, _in_turn(_refused, turn))
    app.register_error_handler(Failure, _in_turn(_failed, turn))
    app.register_error_handler(Refusal, _in_turn(_unreadable, turn))
    _equip_templates(app, site)
    return app


def _in_turn(view: Callable[..., Response], turn: Lock) -> Callable[..., Response]:
    """Pages share what has been compiled, and two saves must not cross."""

    @wraps(view)
    def locked(*arguments: Any) -> Response:
        with turn, collector_paused():
            return view(*arguments)

    return locked


def _once(view: View) -> View:
    return wraps(view)(lambda: saved_already() or view())


def _equip_templates(app: Flask, site: Site) -> None:
    def here(**changes: Any) -> str:
        arguments = {name: found if len(found) > 1 else found[0] for name, found in request.args.lists()}
        return site.link(request.endpoint, **arguments | {"saved": None} | changes)

    def link(page: str, /, **arguments: Any) -> str:
        """The environment stays, unless a link names its own."""
        is_placed = page.startswith("static/") or arguments.get("env") or arguments.get("seen")
        kept = {} if is_placed else {"seen" if page in _WRITING else "env": kept_environment()}
        return site.link(page, **arguments | kept)

    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.globals.update(
        link=link,
        kept_environment=kept_environment,
        is_switched_off=is_switched_off,
        address_of=address_of,
        here=here,
        is_live=site.exported is None,
        has_logs=site.logs is not None,
        policy=PAGE_POLICY,
        words=words,
        filling=filling,
        counted=counted,
        ABSENT=ABSENT,
    )
    jinja.filters["prose"] = words.prose
    jinja.tests["has"] = operator.contains
    jinja.tests["record"] = words.is_record
    jinja.tests["placeholder"] = lambda value: isinstance(value, Placeholder)
    for name in jinja.list_templates():
        jinja.get_template(name)


def _refused(error: HTTPException) -> Response:
    titles = {404: "Nothing here", 413: "That is too large to save", 500: "Something went wrong"}
    message = (
        "The terminal that runs `profile-compiler ui` has the details."
        if error.code == 500
        else error.description
    )
    title = titles.get(error.code or 0, "That cannot be done")
    keeps = error.code not in (400, 413)
    return render(
        "message.html", error.code or 500, title=title, message=message, diagnostics=(), keeps=keeps
    )


def _unreadable(refusal: Refusal) -> Response:
    problem = refusal.problem
    return _failed(RequestError(f"`{problem.place.file}` cannot be read: {wording.message(problem)}."))


def _failed(failure: Failure) -> Response:
    diagnostics = failure.diagnostics if isinstance(failure, InvalidSources) else ()
    title = "These problems come first" if diagnostics else "That cannot be done"
    status = 503 if isinstance(failure, OutsideError) else 422
    return render(
        "message.html", status, title=title, message=str(failure), diagnostics=diagnostics, keeps=True
    )
