"""What came of parsing each file, so that a project made from another parses only what differs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from typing import Any, TypeVar

from profile_compiler.diagnostics import Problem

T = TypeVar("T")
_Results = dict[Hashable, tuple[Any, list[Problem]]]
_ParseAll = Callable[[list[str]], list[tuple[T, list[Problem]]]]


class Parsed:
    def __init__(self) -> None:
        self._original: _Results = {}
        # Each later version of a file has results of its own, which go when no project has it any more.
        self._changed: dict[str, _Results] = {}

    def after(self, changed: Iterable[str]) -> "Parsed":
        later = copy(self)
        later._changed = self._changed | {path: {} for path in changed}
        return later

    def get(
        self, path: str, given: Hashable, parse: Callable[[list[Problem]], T], problems: list[Problem]
    ) -> T:
        """`given` is all that the result depends on, apart from the file."""
        results = self._changed.get(path, self._original)
        if (known := results.get((path, given))) is None:
            found: list[Problem] = []
            known = results[path, given] = parse(found), found
        problems += known[1]
        result: T = known[0]
        return result

    def get_all(
        self, paths: Sequence[str], given: Hashable, parse_all: _ParseAll[T], problems: list[Problem]
    ) -> list[T]:
        """Like `get`. Those that are not known yet are parsed together."""
        results = {path: self._changed.get(path, self._original) for path in paths}
        unknown = [path for path in paths if (path, given) not in results[path]]
        for path, parsed in zip(unknown, parse_all(unknown), strict=True):
            results[path].setdefault((path, given), parsed)
        known = [results[path][path, given] for path in paths]
        problems += [problem for _, found in known for problem in found]
        return [result for result, _ in known]

    def first(self, path: str, given: Hashable, value: T) -> T:
        """The same object each time, so that what is unchanged can be told by identity."""
        return self.get(path, given, lambda _: value, [])

    def differences(self, other: "Parsed") -> set[str] | None:
        """The files that may differ. None unless the two come from one original."""
        if self._original is not other._original:
            return None
        paths = self._changed.keys() | other._changed.keys()
        return {path for path in paths if self._changed.get(path) is not other._changed.get(path)}
