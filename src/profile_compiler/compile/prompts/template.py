"""What a prompt is, whatever its syntax."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from profile_compiler.compile.prompts.failures import problem_of
from profile_compiler.diagnostics import KeyPath, Place, Problem, Refusal
from profile_loader._shared import Placeholder, templates

MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 20_000


class Condition(NamedTuple):
    path: KeyPath
    is_defined: bool


class Use(NamedTuple):
    """A read of a variable, or of a path into one, that happens only while all of `when` holds."""

    path: KeyPath
    place: Place
    when: frozenset[Condition] = frozenset()

    @property
    def name(self) -> str:
        return str(self.path[0])

    @property
    def is_guarded(self) -> bool:
        return any(is_defined and path[: len(self.path)] == self.path for path, is_defined in self.when)


class Piece(NamedTuple):
    """The words of some text on one line, or the names and signs of one tag."""

    line: int
    words: tuple[str, ...]
    is_tag: bool = False
    # How many more lines a tag runs over.
    overrun: int = 0


def text_pieces(text: str, first_line: int) -> Iterator[Piece]:
    for line, part in enumerate(text.split("\n"), first_line):
        if words := tuple(part.split()):
            yield Piece(line, words)


class Template(ABC):
    _compiled: "templates.filling.Compiled"

    def __init__(
        self,
        path: str,
        syntax: str,
        sources: Mapping[str, str],
        uses: Iterable[Use],
        inputs: Iterable[str],
        warnings: Iterable[Problem] = (),
    ) -> None:
        self.path = path
        self.syntax = syntax
        # The text of the prompt and of each file that it includes, by path.
        self.sources = sources
        first: dict[object, Use] = {}
        for use in uses:
            first.setdefault((use.path, use.when), use)
        self.uses = list(first.values())
        self.reads = frozenset(use.name for use in self.uses)
        self.inputs = frozenset(inputs)
        self.needed = [use for use in self.uses if not (use.is_guarded or use.name in self.inputs)]
        self.warnings = list(warnings)

    @cached_property
    def statements(self) -> frozenset[frozenset[KeyPath]]:
        """For each part that is worked out by itself, the paths that it reads or tests."""
        paths: dict[str, set[KeyPath]] = {}
        for use in self.uses:
            paths.setdefault(use.name, set()).update([use.path], (guard.path for guard in use.when))
        together = (names & self.reads for names in self._names_by_statement())
        return frozenset(frozenset(path for name in names for path in paths[name]) for names in together)

    def _names_by_statement(self) -> Iterable[set[str]]:
        return ({name} for name in self.reads)

    def render(self, data: Mapping[str, Any]) -> str:
        """An input that is not in `data` shows as <name>. Raises Refusal."""
        values = with_placeholders({name: data[name] for name in self.reads & data.keys()}, self.inputs)
        try:
            return templates.filling.fill_alone(self._compiled, values)
        except templates.failure.Failure as failure:
            raise Refusal(problem_of(failure, Place(failure.template, at=(failure.line, 1)))) from None

    @abstractmethod
    def pieces(self, path: str) -> Iterator[Piece]:
        """What one of `sources` says, without its comments and spacing."""

    @abstractmethod
    def guard_for(self, variable: str) -> str:
        """How to write a variable that may have no value."""


def with_placeholders(data: Mapping[str, Any], inputs: Iterable[str]) -> dict[str, Any]:
    """What only a real run has passes through whatever a template does with it."""
    unknown = templates.placeholder.Unknown
    given = {name: unknown(value) if type(value) is Placeholder else value for name, value in data.items()}
    return {name: unknown(f"<{name}>") for name in inputs} | given
