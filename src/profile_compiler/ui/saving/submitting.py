"""Try, check and save. A save comes only after a review of exactly what it will write."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from flask import redirect, request
from werkzeug.wrappers import Response

from profile_compiler.diagnostics import Diagnostic, InvalidSources, OutsideError, RequestError
from profile_compiler.project.changeset import ChangedMeanwhile, Changes
from profile_compiler.project.journal import digest, digest_on_disk
from profile_compiler.project.workers import collector_paused
from profile_compiler.secrets import NoKeyHere, with_entries
from profile_compiler.ui import words
from profile_compiler.ui.form.changes import Described, described, reach_of
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.request import render_form, site, snapshot
from profile_compiler.ui.saving.blame import Blame
from profile_compiler.ui.saving.memory import signature
from profile_compiler.ui.saving.plan import Plan, SecretsEdit
from profile_compiler.ui.saving.review import Review

# Is given the touched fields. It may be called more than once, and notes on a field what is wrong with it.
Planner = Callable[[Plan, list[Field]], None]
State = Literal["editing", "unchanged", "invalid", "clash", "conflict", "review"]
_NO_KEY = "This machine has no private key for the file, so it can only start the file afresh."


@dataclass(frozen=True, slots=True)
class Outcome:
    """Why nothing has been saved yet. The macros in saving.html show it."""

    state: State = "editing"
    # The errors that no field caused; or in a review, the warnings.
    diagnostics: Sequence[Diagnostic] = ()
    # By agent; those of the settings are under "".
    changes: Mapping[str, list[Described]] = field(default_factory=dict)
    files: Changes = field(default_factory=dict)
    reviewed: str = ""
    # Why a review comes a second time.
    again: Literal["", "files", "form"] = ""
    # Whose values change, in a sentence.
    reach: str = ""

    @property
    def status(self) -> int:
        is_collision = self.state in ("clash", "conflict") or self.again == "files"
        is_refused = self.state == "invalid" and request.method == "POST"
        return 409 if is_collision else 422 if is_refused else 200


def submit(
    fields: list[Field],
    planner: Planner,
    page: Callable[[Outcome], Response],
    done: str,
    *,
    reviews: bool = True,
) -> Response:
    """`fields` are flattened and filled. After a save, the browser goes to `done`."""
    with collector_paused():
        outcome = (
            Outcome() if "moved" in request.form else _Submission(fields, planner).outcome(done, reviews)
        )
    return redirect(done, 303) if outcome is None else page(outcome)


def form_page(template: str, **context: Any) -> Callable[[Outcome], Response]:
    return lambda outcome: render_form(template, outcome.status, outcome=outcome, **context)


def saved_already() -> Response | None:
    """A second click on Save sends the same form. That is saved, while the files are as it left them."""
    done, digests = site().saves.get(_request_signature()) or ("", {})
    root = site().workspace.root
    is_intact = all(digest_on_disk(root, path) == written for path, written in digests.items())
    return redirect(done, 303) if done and is_intact else None


def _request_signature() -> str:
    return signature(request.full_path, list(request.form.items(multi=True)))


def plan_of(planner: Planner, fields: list[Field]) -> Plan:
    plan = Plan(site().workspace.root, snapshot())
    planner(plan, fields)
    return plan


class _Submission:
    def __init__(self, fields: list[Field], planner: Planner) -> None:
        self._fields, self._planner = fields, planner
        self._touched = [each for each in fields if each.is_touched and not each.errors]
        self._plan = plan_of(planner, self._touched)

    def outcome(self, done: str, reviews: bool) -> Outcome | None:
        if any(each.clashes or (each.is_secret and each.is_overtaken) for each in self._fields):
            return Outcome("clash")
        try:
            files = self._files()
        except InvalidSources as failure:
            return Outcome("invalid", failure.diagnostics)
        if not files and not self._is_faulty:
            return Outcome("unchanged")
        found = Review(snapshot(), files, self._plan.secrets)
        if self._is_faulty or found.errors:
            return self._refusal(found)
        is_confirmed = "save" in request.form and request.form.get("reviewed") == self._proposal
        if request.method != "POST" or (reviews and not is_confirmed):
            return self._review(found)
        return self._save(files, done)

    @property
    def _is_faulty(self) -> bool:
        return any(each.errors for each in self._fields)

    def _files(self) -> dict[str, bytes | None]:
        files = dict(self._plan.files)
        for path, edit in self._plan.secrets.items():
            try:
                files[path] = self._sealed(path, edit)
            except (RequestError, OutsideError) as failure:
                files.pop(path, None)
                self._refuse_secrets(edit, failure)
        return {path: content for path, content in files.items() if content != self._plan.found(path)}

    def _sealed(self, path: str, edit: SecretsEdit) -> bytes | None:
        project = snapshot().project
        project = project.after({path: None}) if path in self._plan.files else project
        return with_entries(self._plan.root, project, path, edit.owner, edit.entries)

    def _refuse_secrets(self, edit: SecretsEdit, failure: Exception) -> None:
        fields = [each for each in self._fields if each.is_secret and each.path[-1] in edit.entries]
        if not fields:
            raise failure
        told = words.sentence(str(failure).replace("\nhint: ", ". Hint: "))
        fields[0].add_error(_NO_KEY if isinstance(failure, NoKeyHere) else told)

    def _refusal(self, found: Review) -> Outcome:
        loose = Blame(snapshot(), found, self._fields, self._files_without).place() if found.files else []
        return Outcome("invalid", loose)

    def _files_without(self, left_out: Field) -> Changes:
        return plan_of(self._planner, [each for each in self._touched if each is not left_out]).files

    @property
    def _proposal(self) -> str:
        """The paths, what they hold, and what is to become of them. Ciphertext would differ each time."""
        plan = self._plan
        parts = plan.paths, list(map(plan.found, plan.paths)), (plan.files, plan.secrets)
        return ".".join(map(signature, parts))

    def _review(self, found: Review) -> Outcome:
        proposal = self._proposal
        seen, now = request.form.get("reviewed", "").split("."), proposal.split(".")
        again: Literal["files", "form"] = "files" if seen[0] == now[0] and seen[1:2] != now[1:2] else "form"
        diff = found.changes()
        shown = described(diff.changes, diff.agents, found.after)
        return Outcome(
            "review",
            found.warnings(),
            shown,
            found.files,
            proposal,
            again if "save" in request.form else "",
            reach_of(diff),
        )

    def _save(self, files: Changes, done: str) -> Outcome | None:
        try:
            self._plan.changeset.plus(files).write()
        except ChangedMeanwhile:
            return Outcome("conflict")
        site().saves.keep((done, {path: digest(each) for path, each in files.items()}), _request_signature())
        for each in self._fields:
            site().held.forget(each.handle)
        return None
