"""Creating and changing a profile. A save comes only after a review of exactly what it will write."""

from collections.abc import Mapping
from typing import Any

from flask import abort, redirect, request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import InvalidSources
from profile_compiler.project.changeset import ChangedMeanwhile
from profile_compiler.project.journal import digest
from profile_compiler.sources.layout import PACKS
from profile_compiler.ui import saving
from profile_compiler.ui.form import applying, changes
from profile_compiler.ui.form.creating import begin, slug_of_parent
from profile_compiler.ui.form.fields import Field, ParameterFields, detail_fields, flattened
from profile_compiler.ui.form.first_secrets import FirstSecrets
from profile_compiler.ui.form.review import place_errors, review
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_overview,
    named_environment,
    render,
    site,
    snapshot,
)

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
    overview = asked_overview()
    errors: dict[str, str] = {}
    new = begin(overview, {name: asked(name) for name in _QUESTIONS}, errors)
    if errors:
        return start(errors)
    saving.check_writable(site().workspace.root, new.path)
    begun = snapshot().after({new.path: new.content})
    if (document := begun.overview(overview.agent).documents.get(new.slug)) is None:
        return start({"name": f"This would be saved as `{new.path}`, which the repository does not allow."})
    return _Form(begun.overview(overview.agent), document, new.content, None, is_new=True).respond()


def change() -> Response:
    overview = asked_overview()
    document = asked_document(overview)
    if document.slug.startswith(PACKS):
        abort(403, "A pack is a copy from another repository. Change it there, or build a profile on it.")
    content = b"" if document.lost else snapshot().tree.read(document.path) or b""
    return _Form(overview, document, content, named_environment(), is_new=False).respond()


class _Form:
    def __init__(
        self, overview: Overview, document: Document, content: bytes, env: str | None, *, is_new: bool
    ) -> None:
        self._overview, self._document, self._content, self._env, self._is_new = (
            overview,
            document,
            content,
            env,
            is_new,
        )
        project = overview.subset([document])
        agent = project.agent(overview.agent)
        if agent.schema is None or document.lost:
            found = project.diagnose([*project.common_problems, *agent.problems])
            raise InvalidSources(found, "The form needs them mended in a text editor.")
        node = agent.profiles[project.environments[0]][document.slug].node
        self._details = detail_fields(document)
        environments, redaction = project.settings.environments, project.redaction(agent.name)
        self._parameters = ParameterFields(node, agent.schema, env, environments, redaction).fields()
        self._fields = flattened([*self._parameters, *self._details])
        self._secrets = FirstSecrets(document, self._fields if is_new else [])
        self._found = digest(None if is_new else content)

    def respond(self) -> Response:
        if request.method != "POST":
            return self._switch() if asked("switch") else self._page()
        applying.fill(self._fields, request.form)
        if request.form.get("file") != self._found:
            return self._page(409, state="conflict")
        self._name_parents_by_slug()
        return self._submit(request.form.get("reviewed") if "save" in request.form else None)

    def _name_parents_by_slug(self) -> None:
        """The pages call profiles by their names, so that is what people type."""
        field = next(each for each in self._details if each.path == ("extends",))
        if field.is_changed and field.control and field.control.kind == "names":
            typed = field.control.value(field.texts, field.value)
            field.texts = field.control.texts(
                [slug_of_parent(self._overview, self._document, each) for each in typed]
            )

    def _switch(self) -> Response:
        for field in self._details:
            if field.path == ("active",):
                field.texts = ["true"] if asked("switch") == "on" else []
        return self._submit(None)

    def _submit(self, reviewed: str | None) -> Response:
        path, slug, agent = self._document.path, self._document.slug, self._overview.agent
        contents = {path: applying.edited(path, self._content, self._fields, self._env)}
        contents |= self._secrets.files(
            site().workspace.root, snapshot(), agent, contents[path], request.form
        )
        if contents[path] == self._content and not self._is_new and not self._mistyped:
            return self._page(state="unchanged")
        found = review(snapshot(), agent, slug, contents)
        loose = place_errors(found, self._fields, path, self._env)
        if found.errors or self._mistyped:
            return self._page(422, state="invalid", diagnostics=loose)
        proposal = digest(repr(contents).encode())
        if reviewed != proposal:
            shown = changes.described(found.diffs, found.after)
            return self._page(
                state="review",
                reviewed=proposal,
                changes=shown,
                paths=list(contents),
                is_again=bool(reviewed),
            )
        try:
            saving.save(site().workspace.root, contents, {path: self._found})
        except ChangedMeanwhile:
            return self._page(409, state="conflict")
        return redirect(site().link("profile", agent=agent, slug=slug, env=self._env, saved="profile"), 303)

    @property
    def _mistyped(self) -> list[Field]:
        return [field for field in self._fields if field.errors]

    def _page(self, status: int = 200, *, state: str = "editing", **more: Any) -> Response:
        return render(
            "edit.html",
            status,
            agent=self._overview.agent,
            env=self._env,
            document=self._document,
            is_new=self._is_new,
            details=self._details,
            parameters=self._parameters,
            faulty=self._mistyped,
            secrets=self._secrets,
            file=self._found,
            state=state,
            **more,
        )
