"""What can be wrong.

Checks report a `Problem`: a kind, a place and named fields. Its sentences are in report/catalogue/, under
its kind. The place is a path into a document; only when there is a problem is that file read again for lines
and columns, which makes a `Diagnostic`. A clean build tracks no positions.
"""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar

KeyPath = tuple[str | int, ...]
Severity = Literal["error", "warning"]


class Place(NamedTuple):
    """A value in a file, or with `key` its key. `at` is a line and column from 1, known already."""

    file: str
    path: KeyPath = ()
    key: bool = False
    at: tuple[int, int] | None = None
    # For a fault inside a string: how many of its characters come before the fault.
    offset: int | None = None

    def child(self, *steps: str | int) -> "Place":
        return Place(self.file, self.path + steps)

    def key_of(self, *steps: str | int) -> "Place":
        return Place(self.file, self.path + steps, key=True)

    def error(self, kind: str, /, *notes: "Note", **fields: Any) -> "Problem":
        return Problem(kind, self, fields, notes)

    def warning(self, kind: str, /, *notes: "Note", **fields: Any) -> "Problem":
        return self.error(kind, *notes, **fields).as_warning()

    def refusal(self, kind: str, /, *notes: "Note", **fields: Any) -> "Refusal":
        return Refusal(self.error(kind, *notes, **fields))

    def note(self, kind: str, /, **fields: Any) -> "Note":
        return Note(self, Phrase(kind, **fields))


@dataclass(init=False, unsafe_hash=True)
class Phrase:
    """A part of a sentence that a check chooses, such as a requirement or some advice."""

    kind: str
    fields: Mapping[str, Any] = field(hash=False)

    def __init__(self, kind: str, /, **fields: Any) -> None:
        self.kind, self.fields = kind, fields


class UserValue(NamedTuple):
    """A field that holds what a user gave for a parameter, or is made from it. Redaction may remove it."""

    value: Any
    path: KeyPath


class Note(NamedTuple):
    """Another place that bears on a problem."""

    place: Place
    phrase: Phrase


@dataclass(frozen=True, slots=True)
class Problem:
    """Made by `Place.error` or `Place.warning`. Those that say the same at one place are reported as one."""

    # The public code, a dot, and a name.
    kind: str
    place: Place
    fields: Mapping[str, Any] = field(hash=False)
    notes: tuple[Note, ...] = ()
    profile: str | None = None
    agent: str | None = None
    # None when the problem does not depend on the environment.
    env: str | None = None
    severity: Severity = "error"

    @property
    def code(self) -> str:
        return self.kind.partition(".")[0]

    @property
    def gist(self) -> Hashable:
        """Equal for problems that say the same, whatever their place, their advice and their caller."""
        unsaid = ("advice", "guess", "made_from", "caller")
        return self.kind, repr([item for item in self.fields.items() if item[0] not in unsaid])

    @property
    def identity(self) -> Hashable:
        """Equal for a problem that an edit has left as it was."""
        return self.gist, self.place, self.profile, self.env

    @property
    def advises_retyping(self) -> bool:
        """Whether its advice repeats the text of its line, as in `write "1.10"`."""
        advice = self.fields.get("advice")
        return advice is not None and advice.kind in ("as-written.in-quotes", "as-written.in-brackets")

    def with_fields(self, **fields: Any) -> "Problem":
        return replace(self, fields={**self.fields, **fields})

    def reworded(self, kind: str, /) -> "Problem":
        return replace(self, kind=kind, fields={})

    def as_warning(self) -> "Problem":
        return replace(self, severity="warning")


@dataclass(frozen=True, slots=True)
class Related:
    file: str
    line: int
    column: int
    message: str
    suffix: str = ""

    @property
    def sentence(self) -> str:
        return f"{self.message} {self.file}:{self.line}{self.suffix}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A problem after redaction, at its line and in words."""

    problem: Problem
    message: str
    file: str
    line: int
    column: int
    hint: str | None = None
    related: tuple[Related, ...] = ()
    profiles: tuple[str, ...] = ()
    # The line itself and the width to underline; None where the line may hold a secret.
    source: str | None = None
    width: int = 1

    @property
    def code(self) -> str:
        return self.problem.code

    @property
    def severity(self) -> Severity:
        return self.problem.severity


_Found = TypeVar("_Found", Problem, Diagnostic)


def errors_in(found: Iterable[_Found]) -> list[_Found]:
    return [each for each in found if each.severity == "error"]


class Failure(Exception):
    """Something that ends a command with a message, and never with a traceback."""


class RequestError(Failure):
    """The request is wrong: exit 1."""


class OutsideError(Failure):
    """Something outside the sources failed, such as git, sops or the disk: exit 2."""


class InvalidSources(Failure):
    """The sources do not compile: exit 1."""

    def __init__(self, diagnostics: Sequence[Diagnostic], message: str = "") -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


class Refusal(Exception):
    """Raised by a reader that cannot go on with its file."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.kind)
        self.problem = problem


def closest(name: str, choices: Iterable[str], likeness: float = 0.7) -> str | None:
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in sorted(choices)}
    matches = get_close_matches(name.strip().casefold()[:200], by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, choices: Iterable[str]) -> str | None:
    match = closest(name, choices)
    return None if match is None else f"did you mean `{match}`?"


class Guesser:
    """`closest` among very many choices. One rename can leave thousands asking, so it soon gives up."""

    def __init__(self) -> None:
        self._guesses: dict[Hashable, str | None] = {}

    def __call__(self, name: str, choices: Iterable[str], among: Hashable = None) -> str | None:
        if (name, among) not in self._guesses and len(self._guesses) < 20:
            self._guesses[name, among] = closest(name, choices)
        return self._guesses.get((name, among))


def brief(value: Any, limit: int = 60) -> str:
    """A value as JSON, cut to fit in a message."""
    return shortened(json.dumps(value, ensure_ascii=False), limit)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listing(items: Iterable[str], limit: int = 8) -> str:
    names = list(items)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def dotted(path: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
