"""Setting a secret. No response holds its value, not even one that refuses it."""

from collections.abc import Sequence

from flask import abort, redirect, request
from werkzeug.wrappers import Response

from profile_compiler.diagnostics import Diagnostic, InvalidSources, OutsideError, RequestError
from profile_compiler.project.journal import digest
from profile_compiler.secrets import NoKeyHere, set_secret
from profile_compiler.sources.layout import PACKS
from profile_compiler.ui import saving, words
from profile_compiler.ui.form.controls import as_sent
from profile_compiler.ui.form.first_secrets import secrets_path
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_overview,
    named_environment,
    render,
    site,
    snapshot,
)


def change() -> Response:
    overview, env, name = asked_overview(), named_environment(), asked("name")
    document = asked_document(overview)
    if overview.schema is None or not overview.schema.secret(name) or document.slug.startswith(PACKS):
        abort(404, "This profile cannot have a secret of that name.")
    path = secrets_path(document, env)
    saving.check_writable(site().workspace.root, path)
    file = document.secrets.get(env)
    found = digest(snapshot().tree.read(path) if file else None)
    error, diagnostics = _submit(path, name, found) if request.method == "POST" else (None, ())
    if request.method == "POST" and error is None:
        return redirect(
            site().link("profile", agent=overview.agent, slug=document.slug, env=env, saved="secret"), 303
        )
    # An entry that is not encrypted may have a pasted secret for its name.
    entries = [entry for entry, ciphertext in file.entries.items() if ciphertext] if file else []
    return render(
        "secret.html",
        422 if error else 200,
        agent=overview.agent,
        env=env,
        document=document,
        label=words.label(overview.schema, (name,)),
        path=path,
        file=found,
        has_file=file is not None,
        is_set=name in entries,
        others=[words.label(overview.schema, (entry,)) for entry in entries if entry != name],
        kept_in=[
            each for each, other in document.secrets.items() if each and not env and name in other.entries
        ],
        heirs=document in overview.index.children,
        error=error,
        diagnostics=diagnostics,
    )


def _submit(path: str, name: str, found: str) -> tuple[str | None, Sequence[Diagnostic]]:
    form = request.form
    if form.get("file") != found:
        return "Nothing was saved, because the secrets file changed meanwhile. Type the value again.", ()
    if bool(form.get("value")) == bool(form.get("lines")):
        return "Type the new value into one of the two boxes.", ()
    try:
        set_secret(
            site().workspace.root,
            path,
            name,
            form.get("value") or as_sent(form["lines"]),
            replace="replace" in form,
        )
    except InvalidSources as failure:
        if all(each.code in ("invalid-value", "rule-violation") for each in failure.diagnostics):
            return " ".join(f"{words.sentence(each.message)}." for each in failure.diagnostics), ()
        return "Nothing was saved, because of the problems above.", failure.diagnostics
    except NoKeyHere:
        return "This machine has no private key for the file, so it can only start the file afresh.", ()
    except (RequestError, OutsideError) as failure:
        return str(failure).replace("\nhint: ", ". Hint: "), ()
    return None, ()
