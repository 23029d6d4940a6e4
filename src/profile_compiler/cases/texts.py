"""Comparing a run's templates and prompts, filled in, with what its case expects."""

from collections.abc import Iterable, Iterator, Mapping

from profile_compiler.cases.expectations import Mismatch
from profile_compiler.compile.paths import ABSENT
from profile_compiler.diagnostics import Phrase
from profile_compiler.project.rendering import Rendered
from profile_compiler.sources.models.cases import ExpectedText


def text_mismatches(expected: Mapping[str, ExpectedText], results: Iterable[Rendered]) -> Iterator[Mismatch]:
    by_path = {result.path: result for result in results}
    for name, wanted in expected.items():
        result = by_path.get(name)
        if result is None or result.problem:
            yield Mismatch(f"render.{name}", ("render", name), "text", ABSENT, _why(name, by_path))
        else:
            yield from _differences(name, wanted, result.text)


def _why(name: str, by_path: Mapping[str, Rendered]) -> Phrase:
    for path, _, problem in by_path.values():
        if problem and name.startswith(path):
            return Phrase(problem.kind, **problem.fields)
    return Phrase("case.no-text", names=list(by_path)) if by_path else Phrase("case.no-texts")


def _differences(name: str, wanted: ExpectedText, text: str) -> Iterator[Mismatch]:
    if wanted.equals not in (None, text):
        yield Mismatch(f"render.{name}", ("render", name, "equals"), wanted.equals, text)
    for index, part in enumerate(wanted.contains):
        if part not in text:
            yield Mismatch(f"in {name}", ("render", name, "contains", index), part, ABSENT)
    for index, part in enumerate(wanted.lacks):
        if part in text:
            yield Mismatch(f"in {name}", ("render", name, "lacks", index), ABSENT, part)
