"""Comparing what a run got with what its case expects."""

from collections.abc import Iterator
from os.path import commonprefix
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ABSENT, spelt_in, value_at
from profile_compiler.diagnostics import KeyPath, Phrase, UserValue, brief, dotted
from profile_compiler.sources.models.cases import Expect
from profile_loader import ProfileError, Run
from profile_loader._shared import Placeholder, fold, identity, item_identity, secret_names

_SHOWN = 200


class Mismatch(NamedTuple):
    # Such as data.currency.
    subject: str
    # Where, below `expect`, it is written.
    path: KeyPath
    # Either may be ABSENT.
    expected: Any
    actual: Any
    advice: Phrase | None = None

    @property
    def phrase(self) -> Phrase:
        expected, actual = self.expected, self.actual
        if isinstance(expected, str) and isinstance(actual, str):
            # Long texts would otherwise be cut before they differ.
            skipped = len(commonprefix([expected, actual])) - _SHOWN // 4
            if skipped > 0 and max(len(expected), len(actual)) > _SHOWN - 2:
                expected, actual = "…" + expected[skipped:], "…" + actual[skipped:]
        return Phrase(
            "case.mismatch", what=self.subject, expected=self._side(expected), actual=self._side(actual)
        )

    def _side(self, value: Any) -> Phrase:
        if value is ABSENT:
            return Phrase("case.nothing")
        if self.path[:1] == ("data",) and type(value) is not Placeholder:
            return Phrase("case.value", value=UserValue(value, self.path[1:]))
        return Phrase("case.text", text=brief(value, _SHOWN))


def mismatches(expect: Expect, result: Run | ProfileError) -> Iterator[Mismatch]:
    if isinstance(result, ProfileError):
        if type(result).__name__ != expect.error:
            path = ("error",) if expect.error else ()
            advice = Phrase("case.text", text=str(result))
            yield Mismatch("error", path, expect.error or ABSENT, type(result).__name__, advice)
        return
    if expect.error:
        got = Phrase("case.run", slug=result.profile and result.profile.slug, reason=result.reason)
        yield Mismatch("error", ("error",), expect.error, ABSENT, got)
    if expect.profile is not None and not _is_called(result, expect.profile):
        slug = result.profile.slug if result.profile else None
        reason = Phrase("case.reason", reason=result.reason)
        yield Mismatch("profile", ("profile",), expect.profile or None, slug, reason)
    if expect.reason not in (None, result.reason):
        yield Mismatch("reason", ("reason",), expect.reason, result.reason)
    for name, expected in expect.data.items():
        yield from _differences(("data", name), expected, result.data.get(name, ABSENT))
    yield from _present(expect, result)
    yield from _layers(expect, result.record)
    if expect.secrets is not None and set(expect.secrets) != set(secret_names(result)):
        yield Mismatch("secrets", ("secrets",), sorted(expect.secrets), secret_names(result))


def _layers(expect: Expect, record: dict[str, Any]) -> Iterator[Mismatch]:
    if isinstance(expect.overlays, dict):
        for name, applies in expect.overlays.items():
            yield from _differences(("overlays", name), applies, name in record["overlays"])
    elif expect.overlays is not None:
        yield from _differences(("overlays",), expect.overlays, record["overlays"])
    for name, variant in expect.experiments.items():
        yield from _differences(("experiments", name), variant, record["experiments"].get(name))


def _is_called(run: Run, name: str) -> bool:
    if run.profile is None:
        return not name
    is_named = fold(name) in (fold(run.profile.slug), fold(run.profile.name))
    return is_named or identity(name.strip()) == identity(run.profile.id)


def _present(expect: Expect, run: Run) -> Iterator[Mismatch]:
    values = run.data | dict.fromkeys(secret_names(run), "<secret>")
    for index, name in enumerate(expect.absent):
        path = (name,) if name in values else spelt_in(values, tuple(name.split(".")))
        # What a placeholder holds is not known, so nothing inside it can be shown to be absent.
        actual = values[path[0]] if type(values.get(path[0])) is Placeholder else value_at(values, path)
        if actual is not ABSENT:
            yield Mismatch(name, ("absent", index), ABSENT, actual, _advice(actual))


def _differences(path: KeyPath, expected: Any, actual: Any) -> Iterator[Mismatch]:
    if expected and isinstance(expected, dict) and isinstance(actual, dict):
        for key, inner in expected.items():
            yield from _differences((*path, key), inner, actual.get(key, ABSENT))
    elif item_identity(expected) != item_identity(actual):
        yield Mismatch(dotted(path), path, expected, actual, _advice(actual))


def _advice(actual: Any) -> Phrase | None:
    return Phrase("case.stand-in") if type(actual) is Placeholder else None
