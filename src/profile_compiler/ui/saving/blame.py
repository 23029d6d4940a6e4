"""Each error beside the field that caused it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.diagnostics import Diagnostic, Problem
from profile_compiler.project.changeset import Changes
from profile_compiler.project.index import is_clash
from profile_compiler.sources.layout import agent_of, stem_of
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.section import is_within
from profile_compiler.ui.saving.error_words import at_its_line, in_plain_words
from profile_compiler.ui.saving.review import Review
from profile_compiler.ui.snapshot import Snapshot

_VALUE_KEYS = ("params", "computed", "integrations")
_PATH_KEYS = ("append", "remove", "files")
# Beside one field, more would only say the same of further profiles.
_MOST_ERRORS = 3
# Each costs a compilation of one profile for every touched field.
_MOST_TRIALS = 5


class Blame:
    """`files_without` plans the edit again, as if one field had not been touched."""

    def __init__(
        self, before: Snapshot, found: Review, fields: list[Field], files_without: Callable[[Field], Changes]
    ) -> None:
        self._found, self._fields = found, fields
        self._touched = [field for field in fields if field.is_touched]
        self._stems = set(map(stem_of, found.files))
        self._readers = cache(lambda agent: {each.slug for each in found.edited(agent)} if agent else ())
        self._without = cache(lambda field: before.project.after({**self._sealed, **files_without(field)}))
        self._sealed = {path: content for path, content in found.files.items() if ".sops." in path}
        self._trials = iter(range(_MOST_TRIALS))
        self._causes: dict[Any, Field | None] = {}

    def place(self) -> list[Diagnostic]:
        """Returns the errors that no field caused."""
        by_field: dict[Field | None, list[Problem]] = {}
        for problem in self._found.errors:
            by_field.setdefault(self._field_of(problem), []).append(problem)
        for field, problems in by_field.items():
            if field and not field.errors:
                self._note(field, problems)
        return self._found.after.project.diagnose(by_field.get(None, []))

    def _note(self, field: Field, problems: list[Problem]) -> None:
        """The edited profile's own errors come first: its heirs mostly have the same."""
        own = [each for each in problems if self._other(each) is None]
        project = self._found.after.project
        for diagnostic in project.diagnose(own or problems[:100])[:_MOST_ERRORS]:
            problem = diagnostic.problem
            rest = max(len(diagnostic.profiles) - 1, 0)
            said = in_plain_words(problem, field, self._found.after, self._other(problem), rest)
            field.add_error(at_its_line(diagnostic, said) if own and field.syntax else said)

    def _document(self, problem: Problem) -> Document | None:
        agent, project = problem.agent or agent_of(problem.place.file), self._found.after.project
        if agent not in project.layout.agents:
            return None
        slug = problem.place.file.removeprefix(f"profiles/{agent}/").partition(".")[0]
        return project.index(agent).find(problem.profile or slug)

    def _other(self, problem: Problem) -> Document | None:
        """The profile that has the error, unless it is an edited one."""
        document = self._document(problem)
        if document is None or stem_of(document.path) in self._stems:
            return None
        return None if document.slug in self._readers(problem.agent or agent_of(document.path)) else document

    def _field_of(self, problem: Problem) -> Field | None:
        """An heir with a value of its own can fail on it because of another field."""
        is_anothers = self._other(problem) and not is_clash(problem)
        by_key = {
            (each.is_detail, each.path): each for each in (self._touched if is_anothers else self._fields)
        }
        named = next((by_key[key] for key in self._keys(problem) if key in by_key), None)
        if named and not (is_anothers and self._touched[1:]):
            return named
        if problem.gist not in self._causes:
            self._causes[problem.gist] = self._cause(problem, named)
        return self._causes[problem.gist] or named

    def _keys(self, problem: Problem) -> Iterator[tuple[bool, tuple[str, ...]]]:
        """The fields that a problem may be about, the likeliest first."""
        yield from ((False, each.path) for each in self._fields if _is_lacking_secret(each, problem))
        if isinstance(name := problem.fields.get("name"), str) and not _names_no_field(problem):
            yield False, (name,)
        places = (problem.place, *(note.place for note in problem.notes))
        for place in (each for each in places if each.file in self._found.files):
            yield from ((False, each.path) for each in self._fields if each.file == place.file)
            steps = tuple(map(str, place.path))
            yield from ((False, steps[:1]),) if place.file in self._sealed else _keys_at(steps)
        if isinstance(subject := problem.fields.get("subject"), tuple):
            yield from _prefixes(tuple(map(str, subject)))

    def _cause(self, problem: Problem, likeliest: Field | None) -> Field | None:
        """The touched field without which the error would not be."""
        document, agent = self._document(problem), problem.agent or agent_of(problem.place.file)
        if document is None or agent is None or next(self._trials, None) is None:
            return None
        suspects = sorted(self._touched, key=lambda each: each is not likeliest)
        return next((each for each in suspects if not self._stays(problem, agent, document, each)), None)

    def _stays(self, problem: Problem, agent: str, document: Document, field: Field) -> bool:
        project = self._without(field)
        index = project.index(agent)
        if (twin := index.find(document.slug)) is None:
            return False
        problems = project.subset(agent, [twin, *index.rivals(twin)[:10]]).agent(agent).problems
        return any(each.gist == problem.gist for each in problems)


def _names_no_field(problem: Problem) -> bool:
    """What one agent's prompt cannot read may be a field in another's form, but is not the cause."""
    return problem.code == "duplicate-name" or problem.kind in (
        "prompt-variable.unknown",
        "prompt-variable.secret",
    )


def _is_lacking_secret(field: Field, problem: Problem) -> bool:
    """A schema misses a nested secret by its own name, or by that of the map which would hold it."""
    is_empty = field.is_reset or field.is_dropped or not (field.source or field.stored_in or field.is_changed)
    is_left_out = is_empty or field.errors
    if not (field.is_secret and is_left_out and is_lack(problem) and "subject" in problem.fields):
        return False
    return is_within(field.path[0], ".".join(map(str, problem.fields["subject"])))


def _keys_at(steps: tuple[str, ...]) -> Iterator[tuple[bool, tuple[str, ...]]]:
    """For a place in a file, in whichever section."""
    for depth, step in enumerate(steps[:-1]):
        if step in _VALUE_KEYS:
            yield from _prefixes(steps[depth + 1 :])
        elif step in _PATH_KEYS:
            yield from _prefixes(tuple(steps[depth + 1].split(".")))
    yield from ((True, steps[:depth]) for depth in range(len(steps), 0, -1))
    for end in range(len(steps), 1, -1) if set(steps).isdisjoint(_VALUE_KEYS) else ():
        yield from ((True, steps[start:end]) for start in range(1, end))


def _prefixes(path: tuple[str, ...]) -> Iterator[tuple[bool, tuple[str, ...]]]:
    return ((False, path[:depth]) for depth in range(len(path), 0, -1))
