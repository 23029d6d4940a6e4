"""Running test cases through the real loader, with no key and no application."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from profile_compiler.cases.expectations import Mismatch, mismatches
from profile_compiler.cases.layer_names import LayerNames
from profile_compiler.cases.texts import text_mismatches
from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.paths import ABSENT, spelt_in
from profile_compiler.compile.secret_signs import sign_of
from profile_compiler.diagnostics import InvalidSources, Note, Phrase, Problem
from profile_compiler.explain import origin_in_run, run_verdicts
from profile_compiler.project.case_files import WrittenCase, read_cases
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project
from profile_compiler.project.rendering import rendered
from profile_compiler.redaction import HIDDEN, Redaction
from profile_compiler.sources.models.cases import Expect, Given
from profile_loader import ProfileError, Run


class Failure(NamedTuple):
    mismatch: Mismatch
    problem: Problem


class Outcome(NamedTuple):
    """One case in one environment."""

    agent: str
    written: WrittenCase
    env: str | None
    failures: list[Failure]


def run_cases(project: Project, name: str, only_env: str | None = None) -> Iterator[Outcome]:
    """Raises InvalidSources if the agent has cases, and it or they have errors."""
    folder = project.layout.agents[name]
    if not folder.tests:
        return
    agent = project.valid_agent(name)
    cases, names = list(read_cases(project.tree, folder, [])), LayerNames(agent)
    if misspelt := [problem for written in cases for problem in names.check(written)]:
        raise InvalidSources(project.diagnose(misspelt))
    for written in cases:
        named = written.case.given.env
        for env in project.environments:
            if only_env in (None, env) and (not named or env in named):
                result = _resolve(project, name, env, written.case.given)
                found = _mismatches(project, agent, written.case.expect, result)
                yield Outcome(name, written, env, [_failure(m, written, agent, env, result) for m in found])


def _mismatches(
    project: Project, agent: CompiledAgent, expect: Expect, result: Run | ProfileError
) -> Iterator[Mismatch]:
    if not isinstance(result, Run):
        yield from mismatches(expect, result)
        return
    redaction = project.redaction(agent.name)
    yield from (_redacted(found, redaction, agent, result) for found in mismatches(expect, result))
    if expect.render:
        texts = text_mismatches(expect.render, rendered(project, agent, result))
        yield from (_redacted_text(found, redaction) for found in texts)


def _resolve(project: Project, agent: str, env: str | None, given: Given) -> Run | ProfileError:
    loader = preview_loader(project, agent, env, given.functions, given.integrations)
    try:
        return loader.resolve(**given.model_dump(exclude={"env", "functions", "integrations"}))
    except ProfileError as error:
        return error


def _redacted(mismatch: Mismatch, redaction: Redaction, agent: CompiledAgent, run: Run) -> Mismatch:
    if mismatch.path[:1] not in (("data",), ("absent",)):
        return mismatch
    is_data = mismatch.path[0] == "data"
    path = mismatch.path[1:] if is_data else spelt_in(run.data, tuple(mismatch.subject.split(".")))
    is_derived = path[0] in redaction.derived(agent, run)

    def shown(side: Any) -> Any:
        if side is ABSENT:
            return side
        return HIDDEN if is_derived else redaction.masked(path, side)

    return mismatch._replace(expected=shown(mismatch.expected), actual=shown(mismatch.actual))


def _redacted_text(mismatch: Mismatch, redaction: Redaction) -> Mismatch:
    """What was filled in is redacted already, but not what the case itself says."""
    expected, actual = (
        redaction.masked(mismatch.path[1:2], side) if sign_of(side) else side
        for side in (mismatch.expected, mismatch.actual)
    )
    return mismatch._replace(expected=expected, actual=actual)


def _failure(
    mismatch: Mismatch,
    written: WrittenCase,
    agent: CompiledAgent,
    env: str | None,
    result: Run | ProfileError,
) -> Failure:
    place = written.place.child("expect", *mismatch.path) if mismatch.path else written.place.key_of("expect")
    notes = tuple(_origin(mismatch, agent, result)) if isinstance(result, Run) else ()
    advice = mismatch.advice or (_why(mismatch, agent, result) if isinstance(result, Run) else None)
    problem = place.error(
        "test-failed.case", *notes, name=written.name, mismatch=mismatch.phrase, advice=advice
    )
    return Failure(mismatch, replace(problem, env=env))


def _why(mismatch: Mismatch, agent: CompiledAgent, run: Run) -> Phrase | None:
    """Of the one overlay or experiment that it is about."""
    verdicts = run_verdicts(agent, run) if mismatch.path[:1] in (("overlays",), ("experiments",)) else ()
    reasons = [each.why for each in verdicts if mismatch.path == (f"{each.kind}s", each.name)]
    return Phrase("case.text", text=reasons[-1]) if reasons else None


def _origin(mismatch: Mismatch, agent: CompiledAgent, run: Run) -> Iterator[Note]:
    if mismatch.path[:1] == ("data",) and mismatch.actual is not ABSENT:
        origin = origin_in_run(agent, run, mismatch.path[1:])
        if origin and not (origin.patch or origin.source):
            yield origin.place.note("note.value")
