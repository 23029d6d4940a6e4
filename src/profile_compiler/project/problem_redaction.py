"""Redaction, applied to a problem's fields before they are put into words."""

import re
from dataclasses import replace
from typing import Any

from profile_compiler.compile.secret_signs import HIDDEN, sign_of
from profile_compiler.diagnostics import Phrase, Problem, UserValue
from profile_compiler.redaction import Quoting, Redaction
from profile_compiler.sources.layout import SECRETS_ENDINGS
from profile_compiler.sources.positions import Span


def redacted(problem: Problem, quoting: Quoting, span: Span, is_on_secret_line: bool) -> Problem:
    """Without any text of the sources that may be a secret."""
    place = problem.place
    if place.file.endswith(SECRETS_ENDINGS):
        return problem  # The checks of secrets files never tell a value.
    if problem.code in ("unknown-param", "unknown-key") and place.path[-1:] == (problem.fields.get("name"),):
        return without_hidden_values(_without_secret_key(problem, quoting, span), quoting.redaction)
    if is_on_secret_line and place.path[-2:-1] == ("files",) and "path" in problem.fields:
        problem = problem.with_fields(path=HIDDEN, advice=None)  # The secret, where a file's name belongs.
    is_secret = is_on_secret_line or quoting.hides_value(place.file, span)
    if is_secret and problem.code == "invalid-expression":
        return problem.reworded("invalid-expression.unreadable")
    return without_hidden_values(problem, None if is_secret else quoting.redaction)


def _without_secret_key(problem: Problem, quoting: Quoting, span: Span) -> Problem:
    """A slip in the syntax can make a key of a value."""
    name = problem.fields["name"]
    if glued := re.match(r"[^:=]*[:=]", name):
        return problem.with_fields(name=f"{glued[0]}…", guess=None, advice=Phrase("advice.space-after-colon"))
    if quoting.hides_key(problem.place.file, span, name) and not problem.fields.get("guess"):
        return problem.with_fields(name="…", advice=Phrase("advice.quote-the-value"))
    return problem


def without_hidden_values(problem: Problem, redaction: Redaction | None) -> Problem:
    """With no policy, every user's value is hidden. A hint would tell what a hidden value is like."""
    fields = dict(problem.fields)
    inputs = fields.pop("made_from", {})  # The parameters that its values were worked out from.
    if redaction and any(redaction.masked((name,), value) is not value for name, value in inputs.items()):
        redaction = None
    hidden: list[UserValue] = []
    shown = replace(problem, fields=_shown(fields, redaction, hidden))
    if hidden:
        return shown.with_fields(
            guess=None, advice=shown.fields["advice"] if shown.advises_retyping else None
        )
    return shown


def _shown(field: Any, redaction: Redaction | None, hidden: list[UserValue]) -> Any:
    if isinstance(field, dict):
        return {name: _shown(inner, redaction, hidden) for name, inner in field.items()}
    if isinstance(field, Phrase):
        return Phrase(field.kind, **_shown(field.fields, redaction, hidden))
    if not isinstance(field, UserValue):
        return _unless_suspect(field, redaction, hidden)
    if redaction is None or (
        redaction.hides(field.path, field.value) if field.path else sign_of(field.value)
    ):
        hidden.append(field)
        return None
    return field._replace(value=redaction.masked(field.path, field.value)) if field.path else field


def _unless_suspect(field: Any, redaction: Redaction | None, hidden: list[UserValue]) -> Any:
    """A token can be pasted where any name belongs: a company's, a file's, a key's."""
    if type(field) in (list, tuple):
        return type(field)(_shown(each, redaction, hidden) for each in field)
    if not sign_of(field):
        return field
    hidden.append(UserValue(field, ()))
    return HIDDEN
