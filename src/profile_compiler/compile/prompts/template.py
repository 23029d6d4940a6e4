"""What a prompt is, whatever its syntax."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from profile_compiler.diagnostics import KeyPath, Place, Problem, Refusal

MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 20_000
# For filling in one prompt once. A unit is a character made or read; a step costs more.
MAX_WORK = 20_000_000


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
    def __init__(
        self,
        path: str,
        sources: Mapping[str, str],
        uses: Iterable[Use],
        inputs: Iterable[str],
        warnings: Iterable[Problem] = (),
    ) -> None:
        self.path = path
        # The text of the prompt and of each file that it includes, by path.
        self.sources = sources
        first: dict[object, Use] = {}
        for use in uses:
            first.setdefault((use.path, use.when), use)
        self.uses = list(first.values())
        self.reads = frozenset(use.name for use in self.uses)
        self.inputs = frozenset(inputs)
        self.warnings = list(warnings)

    @abstractmethod
    def render(self, data: Mapping[str, Any]) -> str:
        """An input that is not in `data` shows as <name>. Raises Refusal."""

    @abstractmethod
    def pieces(self, path: str) -> Iterator[Piece]:
        """What one of `sources` says, without its comments and spacing."""

    @abstractmethod
    def guard_for(self, variable: str) -> str:
        """How to write a variable that may have no value."""


def too_much_work(place: Place) -> Refusal:
    return place.refusal("limit-exceeded.prompt-work")
