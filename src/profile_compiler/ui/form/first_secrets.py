"""The secrets of a new profile, which may not be valid without them.

They are encrypted at the review, so what the form carries on to the save is ciphertext.
"""

from collections.abc import Mapping
from pathlib import Path

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.report import wording
from profile_compiler.secrets import ValueChecker
from profile_compiler.sops.calls import encrypt_new
from profile_compiler.sources.layout import secrets_beside
from profile_compiler.ui import words
from profile_compiler.ui.form.controls import as_sent
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.snapshot import Snapshot


def secrets_path(document: Document, env: str | None) -> str:
    if env in document.secrets:
        return document.secrets[env].path
    return secrets_beside(document.path, env)


class FirstSecrets:
    def __init__(self, document: Document, fields: list[Field]) -> None:
        self._document, self._path = document, secrets_path(document, None)
        self._fields = {field.path[0]: field for field in fields if field.is_secret}
        # The secrets file, and the names in it.
        self.sealed = ""
        self.ready: list[str] = []

    def files(
        self, root: Path, sources: Snapshot, agent: str, profile: bytes, form: Mapping[str, str]
    ) -> dict[str, bytes]:
        """The secrets file, if there is to be one. What is wrong with a secret is noted on its field."""
        typed = {name: form[field.name] for name, field in self._fields.items() if form.get(field.name)}
        self.ready = [name for name, field in self._fields.items() if f"ready.{field.name}" in form]
        self.sealed = as_sent(form.get("sealed", "")) if self.ready else ""
        if typed:
            for name in set(self.ready) - typed.keys():
                self._fields[name].errors.append("Type this one again too: they are encrypted together.")
            self.sealed = self._seal(root, sources, agent, profile, typed)
            self.ready = list(typed) if self.sealed else []
        return {self._path: self.sealed.encode()} if self.sealed else {}

    def _seal(self, root: Path, sources: Snapshot, agent: str, profile: bytes, typed: dict[str, str]) -> str:
        try:
            content = encrypt_new(root, self._path, typed, self._document.company)
        except (RequestError, OutsideError) as failure:
            self._fields[next(iter(typed))].errors.append(words.sentence(str(failure)))
            return ""
        overview = sources.after({self._document.path: profile, self._path: content}).overview(agent)
        checker = ValueChecker(overview.subset([overview.documents[self._document.slug]]), [agent])
        problems = checker.check(self._path, typed)
        for problem in problems:
            self._fields[str(problem.place.path[0])].errors.append(
                f"{words.sentence(wording.message(problem))}."
            )
        return "" if problems else content.decode()
