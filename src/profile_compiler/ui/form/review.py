"""What a save would do: the errors that forbid it, or what it changes for whom."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from profile_compiler.compile.ancestry import can_see
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Diagnostic, Problem
from profile_compiler.diff.compare import compare
from profile_compiler.diff.model import AgentDiff
from profile_compiler.project.project import Project
from profile_compiler.sources.layout import stem_of
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.shelf import Shelf
from profile_compiler.ui.snapshot import Snapshot

# An agent of up to this many profiles is compared whole; of a larger one, only what the edit can reach.
_SMALL = 200


class Review(NamedTuple):
    after: Snapshot
    errors: list[Problem]
    diffs: list[AgentDiff]


def review(before: Snapshot, agent: str, slug: str, contents: Mapping[str, bytes]) -> Review:
    after = before.after(contents)
    standing = set(map(_identity, before.project.common_problems))
    errors = [each for each in _errors(after.project.common_problems) if _identity(each) not in standing]
    diffs: list[AgentDiff] = []
    document = after.shelf(agent).find(slug)
    for name in () if document is None else after.project.agent_names if document.is_shared else [agent]:
        old, new = before.shelf(name), after.shelf(name)
        if document and (name == agent or len(new.with_heirs(document)) > 1):
            found, old_part, new_part = _judge(old, new, document)
            errors += found
            if not errors:
                diffs += compare(old_part, new_part, agent=name).agents
    return Review(after, errors, [] if errors else diffs)


def _errors(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


def _identity(problem: Problem) -> tuple[object, ...]:
    return problem.code, problem.message, problem.place, problem.profile, problem.env


def _judge(old: Shelf, new: Shelf, edited: Document) -> tuple[list[Problem], Project, Project]:
    """Another profile's old error does not forbid a save, or two broken files could never be mended."""
    reached = _reached(new, edited)
    new_part, clashes = new.excerpt(reached), new.clashes_around(edited)
    errors = _errors([*new_part.common_problems, *new_part.agent(new.agent).problems, *clashes])
    if errors:
        old_part = _same_part(old, reached)
        standing = set(
            map(
                _identity,
                [*old_part.common_problems, *old_part.agent(old.agent).problems, *old.clashes_around(edited)],
            )
        )
        alone = new.excerpt([edited])
        own = [*alone.common_problems, *alone.agent(new.agent).problems]
        own += [each for each in clashes if each.place.file == edited.path]
        if blocking := _errors(own) + [each for each in errors if _identity(each) not in standing]:
            return blocking, old_part, new_part
        reached = _sound(new, reached, edited, errors)
        new_part = new.excerpt(reached)
    return [], _same_part(old, reached), new_part


def _reached(shelf: Shelf, edited: Document) -> list[Document]:
    """With the defaults that its callers would otherwise get."""
    if len(shelf.documents) <= _SMALL:
        return [*shelf.documents.values(), edited]
    wider = [each for each in shelf.documents.values() if each.file.default and can_see(edited, each)]
    return [*(each for each in shelf.with_heirs(edited) if each is edited or not each.is_shared), *wider]


def _sound(
    shelf: Shelf, documents: list[Document], edited: Document, errors: list[Problem]
) -> list[Document]:
    """Those that no error reaches. A file with secrets is named by its stem."""
    slugs = {each.profile for each in errors}
    stems = {stem_of(each.place.file) for each in errors}
    kept = set(shelf.with_ancestors([edited]))
    broken: set[Document] = set()
    for document in shelf.with_ancestors(documents):
        if document not in kept and (document.slug in slugs or stem_of(document.path) in stems):
            broken.update(shelf.with_heirs(document))
    return [each for each in documents if each not in broken]


def _same_part(shelf: Shelf, documents: list[Document]) -> Project:
    return shelf.excerpt(filter(None, (shelf.find(each.slug) for each in documents)))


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
    if problem.code == "isolation" or _is_lack(problem.code, problem.message):
        yield from ((False, (name,)) for name in re.findall("`([^`]*)`", problem.message))
    if problem.place.file == path:
        steps = tuple(map(str, problem.place.path))
        steps = steps[2:] if steps[:2] == ("environments", env) else steps
        if steps[:1] in (("params",), ("computed",), ("integrations",)):
            yield from ((False, steps[1:depth]) for depth in range(len(steps), 1, -1))
        yield True, steps[:1]


def _is_lack(code: str, message: str) -> bool:
    is_read = code == "invalid-expression" and message.endswith("has no value")
    return is_read or code in ("missing-param", "prompt-variable")


def _beside(field: Field, diagnostic: Diagnostic) -> str:
    """Without the advice on what to type into the file, which the form does for its user."""
    if _is_lack(diagnostic.code, diagnostic.message) and len(field.path) == 1 and not field.children:
        return "This needs a value."
    if diagnostic.code == "isolation" and field.is_secret:
        return "A company cannot use everyone's secret. Give it its own, or do without."
    subject = ".".join(field.path)
    message = re.sub(
        rf"^`?{re.escape(subject)}(\[\d+\])?`? ",
        lambda m: "Each item " if m[1] else "This ",
        diagnostic.message,
    )
    message = re.sub(r"must be (true|false)$", lambda m: f"must be {words.text(m[1] == 'true')}", message)
    message = f"{message[:1].upper()}{message[1:]}."
    if diagnostic.code == "rule-violation" and diagnostic.related:
        message += f" The rule is in `{diagnostic.related[0].file}`."
    elif diagnostic.hint and diagnostic.hint.startswith("did you mean"):
        message += f" D{diagnostic.hint[1:]}"
    return message
