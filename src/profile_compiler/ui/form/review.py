"""What a save would do: the errors that forbid it, or what it changes for whom."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Diagnostic, Phrase, Problem
from profile_compiler.diff import AgentDiff, compare
from profile_compiler.project.edits import Edits
from profile_compiler.project.index import Index
from profile_compiler.project.project import Project
from profile_compiler.report import wording
from profile_compiler.sources.layout import stem_of
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.snapshot import Snapshot


class Review(NamedTuple):
    after: Snapshot
    errors: list[Problem]
    diffs: list[AgentDiff]


def review(before: Snapshot, agent: str, slug: str, contents: Mapping[str, bytes]) -> Review:
    """Another profile's old error does not forbid a save, or two broken files could never be mended."""
    after = before.after(contents)
    edits = Edits(before.project, after.project)
    if (edited := after.project.index(agent).find(slug)) is None:
        return Review(after, _errors(edits.new_problems(())), [])
    names = after.project.agent_names if edited.is_shared else [agent]
    names = [
        name for name in names if name == agent or len(after.project.index(name).with_heirs([edited])) > 1
    ]
    own = [each for name in names for each in _errors_in(after.project.subset(name, [edited]), name)]
    if errors := own + _errors(edits.new_problems(names)):
        return Review(after, errors, [])
    return Review(after, [], [diff for name in names for diff in _diffs(edits, name, edited)])


def _errors(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def _errors_in(project: Project, agent: str) -> list[Problem]:
    return _errors([*project.common_problems, *project.agent(agent).problems])


def _diffs(edits: Edits, agent: str, edited: Document) -> tuple[AgentDiff, ...]:
    reached = edits.subsets(agent)[1]
    documents = [*reached.index(agent).documents.values(), edited]
    slugs = _sound(edits.after.index(agent), documents, edited, _errors_in(reached, agent))
    old, new = (
        side.subset(agent, filter(None, map(side.index(agent).find, slugs)))
        for side in (edits.before, edits.after)
    )
    return compare(old, new, agent=agent).agents


def _sound(index: Index, documents: list[Document], edited: Document, errors: list[Problem]) -> list[str]:
    """The slugs of those that no error reaches. A file with secrets is named by its stem."""
    slugs = {each.profile for each in errors}
    stems = {stem_of(each.place.file) for each in errors}
    kept = {each.slug for each in index.with_ancestors([edited])}
    faulty = [
        each
        for each in index.with_ancestors(documents)
        if each.slug not in kept and (each.slug in slugs or stem_of(each.path) in stems)
    ]
    broken = {each.slug for each in index.with_heirs(faulty)}
    return [each.slug for each in documents if each.slug not in broken]


def place_errors(found: Review, fields: list[Field], path: str, env: str | None) -> list[Diagnostic]:
    """Puts each error beside its field, and returns those that have none."""
    by_field: dict[Field | None, list[Problem]] = {}
    by_path = {(field.is_detail, field.path): field for field in fields}
    for problem in found.errors:
        field = next((by_path[key] for key in _field_keys(problem, path, env) if key in by_path), None)
        by_field.setdefault(field, []).append(problem)
    loose = found.after.project.diagnose(by_field.pop(None, []))
    for field, problems in by_field.items():
        if field and not field.errors:
            field.errors += dict.fromkeys(
                _beside(field, each) for each in found.after.project.diagnose(problems)
            )
    return loose


def _field_keys(problem: Problem, path: str, env: str | None) -> Iterator[tuple[bool, tuple[str, ...]]]:
    """The fields that a problem may be about, the likeliest first."""
    if problem.code == "isolation" or _is_lack(problem):
        yield False, (problem.fields.get("name", ""),)
    if problem.place.file == path:
        steps = tuple(map(str, problem.place.path))
        steps = steps[2:] if steps[:2] == ("environments", env) else steps
        if steps[:1] in (("params",), ("computed",), ("integrations",)):
            yield from ((False, steps[1:depth]) for depth in range(len(steps), 1, -1))
        yield True, steps[:1]


def _is_lack(problem: Problem) -> bool:
    return problem.kind == "invalid-expression.reads-nothing" or problem.code in (
        "missing-param",
        "prompt-variable",
    )


def _beside(field: Field, diagnostic: Diagnostic) -> str:
    problem = diagnostic.problem
    if _is_lack(problem) and len(field.path) == 1 and not field.children:
        return wording.said(Phrase("form.lacking"))
    if problem.code == "isolation" and field.is_secret:
        return wording.said(Phrase("form.global-secret"))
    error = words.sentence(wording.message(_as_in_the_form(problem, field)))
    rule_file = problem.notes[0].place.file if problem.code == "rule-violation" and problem.notes else None
    return wording.said(
        Phrase("form.error", error=error, rule_file=rule_file, guess=problem.fields.get("guess"))
    )


def _as_in_the_form(problem: Problem, field: Field) -> Problem:
    """The field needs no naming, and a switch has words of its own."""
    subject, requirement = problem.fields.get("subject", ()), problem.fields.get("requirement")
    if subject == field.path:
        problem = problem.with_fields(subject=Phrase("form.this"))
    elif subject[:-1] == field.path and isinstance(subject[-1], int):
        problem = problem.with_fields(subject=Phrase("form.each-item"))
    if requirement and requirement.kind == "must.equal" and not problem.fields["given"]:
        allowed = requirement.fields["values"]  # None if it is hidden.
        value = allowed and allowed.value[0]
        if isinstance(value, bool):
            return problem.with_fields(requirement=Phrase("must.be", what=words.text(value)))
    return problem
