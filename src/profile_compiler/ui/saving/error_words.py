"""A compiler's error as a form says it: by labels and names, and with nothing to type into a file."""

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.diagnostics import Diagnostic, Phrase, Problem
from profile_compiler.report import wording
from profile_compiler.sources.layout import agent_of
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.request import asked
from profile_compiler.ui.snapshot import Snapshot


def in_plain_words(problem: Problem, field: Field, after: Snapshot, other: Document | None, rest: int) -> str:
    """`other` has the error, if the edited profile does not; `rest` more profiles have it too."""
    agent = problem.agent or agent_of(problem.place.file) or ""
    if problem.code in ("duplicate-default", "duplicate-name") and (
        rival := _rival(problem, after, agent, other)
    ):
        return wording.said(_clash(problem, words.full_name(rival)))
    schema = after.project.common.schemas.get(agent)
    error = wording.said(_phrase(problem, field, schema, is_own=other is None))
    if other:
        error = wording.said(
            Phrase("form.breaks", profile=words.full_name(other), rest=rest or None, error=error)
        )
    return (
        wording.said(Phrase("form.in-agent", agent=words.spaced(agent), error=error))
        if _is_another(agent)
        else error
    )


def _is_another(agent: str) -> bool:
    """Than the one whose page this is."""
    return bool(agent) and asked("agent") not in ("", agent)


def at_its_line(diagnostic: Diagnostic, said: str) -> str:
    """The lines of a template's file are those of its editor."""
    return said if diagnostic.file.endswith((".yaml", ".yml", ".json")) else f"Line {diagnostic.line}: {said}"


def _rival(problem: Problem, after: Snapshot, agent: str, other: Document | None) -> Document | None:
    if other or not problem.notes or agent not in after.project.layout.agents:
        return other if problem.notes and problem.notes[0].place.file != problem.place.file else None
    path = problem.notes[0].place.file
    documents = after.project.index(agent).documents.values() if path != problem.place.file else ()
    return next((each for each in documents if each.path == path), None)


def _clash(problem: Problem, rival: str) -> Phrase:
    if problem.code == "duplicate-default":
        return Phrase("form.second-default", rival=rival)
    return Phrase("form.taken-name", rival=rival)


def _phrase(problem: Problem, field: Field, schema: Schema | None, *, is_own: bool) -> Phrase:
    fields = problem.fields
    if _lacks_a_parameter(problem) and "name" in fields:
        is_this = is_own and field.path == (fields["name"],)
        return Phrase(
            "form.lacking", what=Phrase("form.this") if is_this else words.label(schema, (fields["name"],))
        )
    if is_lack(problem) and field.is_secret and is_own:
        return Phrase("form.lacking", what=Phrase("form.this"))
    if problem.kind == "invalid-value.abstract-default":
        return Phrase("form.abstract-default")
    if problem.kind == "prompt-variable.lacking":
        return Phrase("form.read-by-prompt", label=words.label(schema, tuple(fields["name"].split("."))))
    if problem.kind == "isolation.global-secret":
        return Phrase("form.global-secret" if is_own else "form.global-secret-above")
    if problem.code == "conflicting-source" and field.is_secret:
        return Phrase("form.second-source")
    if problem.kind in ("invalid-value.secret", "invalid-value.secret-type") and field.is_secret:
        return Phrase("form.unfit-secret", limits=field.limits or None, types=fields.get("types"))
    if problem.code == "nothing-to-unset" and not is_own:
        return Phrase("form.left-out")
    error = words.sentence(wording.message(_relabelled(problem, field, schema, is_own)))
    rule_file = problem.notes[0].place.file if problem.code == "rule-violation" and problem.notes else None
    return Phrase("form.error", error=error, rule_file=rule_file, guess=fields.get("guess"))


def _lacks_a_parameter(problem: Problem) -> bool:
    return problem.kind in ("invalid-expression.reads-nothing", "missing-param.required")


def _relabelled(problem: Problem, field: Field, schema: Schema | None, is_own: bool) -> Problem:
    """The field needs no naming, and a switch has words of its own."""
    subject, requirement = problem.fields.get("subject"), problem.fields.get("requirement")
    if isinstance(subject, tuple) and subject:
        problem = problem.with_fields(subject=_subject(subject, field, schema, is_own))
    if customer := _customer_hit(problem):
        problem = problem.with_fields(caller=Phrase("form.hits", customer=customer))
    if requirement and requirement.kind == "must.have-format":
        for limit in words.limits({"format": requirement.fields["format"]}):
            return problem.with_fields(requirement=Phrase("must.be", what=limit))
    if requirement and requirement.kind == "must.equal" and not problem.fields["given"]:
        allowed = requirement.fields["values"]  # None if it is hidden.
        value = allowed and allowed.value[0]
        if isinstance(value, bool):
            return problem.with_fields(requirement=Phrase("must.be", what=words.text(value)))
    return problem


def _customer_hit(problem: Problem) -> str | None:
    caller = problem.fields.get("caller")
    facts = (caller and caller.fields.get("facts")) or ()
    return next((each.fields["id"] for each in facts if each.fields.get("fact") == "company"), None)


def _subject(path: tuple[str | int, ...], field: Field, schema: Schema | None, is_own: bool) -> Phrase:
    if is_own and path == field.path:
        return Phrase("form.this")
    if is_own and path[:-1] == field.path and isinstance(path[-1], int):
        return Phrase("form.each-item")
    steps = tuple(step if isinstance(step, str) else f"item {step + 1}" for step in path)
    return Phrase("form.setting", label=words.label(schema, steps))
