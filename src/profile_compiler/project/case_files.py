"""Reading and checking *.test.yaml files. Running their cases is cases/."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Note, Place, Problem, Refusal, did_you_mean
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.layout import Folder, company_of, unknown_environment
from profile_compiler.sources.models.cases import CASES_AS_TEXT, Case
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.typed import to_model
from profile_loader._shared import fold, identity


class WrittenCase(NamedTuple):
    case: Case
    name: str
    place: Place
    # The company whose folder holds the file.
    owner: str | None


def read_cases(tree: Tree, folder: Folder, problems: list[Problem]) -> Iterator[WrittenCase]:
    """The cases that have the right shape. The faults of the others are added to `problems`."""
    for slug, path in sorted(folder.tests.items()):
        for index, written in enumerate(_items(tree, path, problems)):
            place = Place(path, (index,))
            case, lost = to_model(written, place, Case, problems)
            if not lost:
                yield WrittenCase(case, case.name or f"case {index + 1}", place, company_of(slug))


def _items(tree: Tree, path: str, problems: list[Problem]) -> list[Any]:
    try:
        document = read_document(tree, path, problems, CASES_AS_TEXT)
    except Refusal as refusal:
        problems.append(refusal.problem)
        return []
    if isinstance(document, list):
        return document
    if document:
        hint = "start each case with `- name:`, and indent its `given:` and `expect:` to match"
        problems.append(Problem("invalid-value", "a test file must be a list of cases", Place(path), hint))
    return []


def check_case_files(tree: Tree, folder: Folder, agent: CompiledAgent) -> list[Problem]:
    problems: list[Problem] = []
    checks = _Checks(agent)
    for written in read_cases(tree, folder, problems):
        problems += checks.check(written)
    return problems


class _Checks:
    def __init__(self, agent: CompiledAgent) -> None:
        self._agent = agent
        self._settings = agent.common.settings
        self._named: dict[tuple[str, str], Place] = {}

    @cached_property
    def _users_outside_companies(self) -> set[str | None]:
        return {document.user for document in self._agent.sources.documents.values() if not document.company}

    def check(self, written: WrittenCase) -> Iterator[Problem]:
        case, place = written.case, written.place
        first = self._named.setdefault((place.file, written.name), place)
        if first != place:
            note = Note(first, "the other is at")
            yield Problem("duplicate-name", "another case has this name", place.child("name"), None, (note,))
        for index, env in enumerate(case.given.env):
            if env not in self._settings.environments:
                yield unknown_environment(
                    env, self._settings.environments, place.child("given", "env", index)
                )
        yield from _expectations(case, place)
        yield from self._stand_ins(case, place.child("given", "integrations"))
        if written.owner is not None:
            yield from self._isolation(case, place.child("given"), written.owner)
        if self._agent.schema is not None:
            yield from _plaintext(case, place, self._agent.schema)
            if self._agent.sources.is_whole:
                yield from self._names(case, place.child("expect"), self._agent.schema)

    def _isolation(self, case: Case, place: Place, owner: str) -> Iterator[Problem]:
        """A failing case prints what its caller got."""
        name_of = self._agent.common.companies.name_of
        if case.given.company is not None and name_of(case.given.company) != name_of(owner):
            message = f"a test in the folder of `{owner}` cannot act as another company"
            hint = f"write `{owner}`, or move the case out of the company's folder"
            yield Problem("isolation", message, place.child("company"), hint)
        if case.given.user is not None and identity(case.given.user) in self._users_outside_companies:
            message = f"a test in the folder of `{owner}` cannot act as a user who has profiles outside it"
            yield Problem("isolation", message, place.child("user"), "use another user id, or move the case")

    def _stand_ins(self, case: Case, place: Place) -> Iterator[Problem]:
        external = self._settings.external_integrations
        by_folded = {fold(name): integration for name, integration in external.items()}
        for name, fields in (case.given.integrations or {}).items():
            if fold(name) not in by_folded:
                message = f"`{name}` is not one of the external_integrations"
                hint = did_you_mean(name, external) or "a record in git needs no stand-in"
                yield Problem("unknown-integration", message, place.key_of(name), hint)
                continue
            for field in sorted(fields.keys() - by_folded[fold(name)].public):
                message = f"`{name}.{field}` is not public, so a test cannot hold its value"
                hint = did_you_mean(field, by_folded[fold(name)].public) or "remove it; tests read no secret"
                yield Problem("plaintext-secret", message, place.key_of(name, field), hint)

    def _names(self, case: Case, place: Place, schema: Schema) -> Iterator[Problem]:
        """A misspelt name would be absent for ever, and a misspelt secret's value would be printed."""
        passed = {*self._agent.sources.file.inputs, *case.given.data}
        named = [([name], place.key_of("data", name)) for name in case.expect.data]
        named += [
            ([n.partition(".")[0], n], place.child("absent", i)) for i, n in enumerate(case.expect.absent)
        ]
        for index, name in enumerate(case.expect.secrets or ()):
            if name not in schema.secret_names:
                message, hint = "this is not the name of a secret", did_you_mean(name, schema.secret_names)
                yield Problem("unknown-param", message, place.child("secrets", index), hint)
        for spellings, where in named:
            if not any(schema.allows(name) or name in passed for name in spellings):
                hint = did_you_mean(spellings[0], [*schema.parameters, *passed])
                yield Problem("unknown-param", f"there is no parameter `{spellings[0]}`", where, hint)


def _expectations(case: Case, place: Place) -> Iterator[Problem]:
    expect = case.expect
    of_a_run = (
        expect.reason or expect.data or expect.absent or (expect.profile, expect.secrets) != (None, None)
    )
    if not (of_a_run or expect.error):
        hint = "add `profile`, `reason`, `data`, `absent`, `secrets` or `error`"
        yield Problem(
            "invalid-value", "the case expects nothing, so it shows nothing", place.key_of("expect"), hint
        )
    if of_a_run and expect.error:
        message = "a case that expects an error gets no run, so it can expect nothing else"
        yield Problem("invalid-value", message, place.key_of("expect", "error"), "split it into two cases")


def _plaintext(case: Case, place: Place, schema: Schema) -> Iterator[Problem]:
    for path, values in (
        (("given", "data"), case.given.data),
        (("given", "context"), case.given.context),
        (("expect", "data"), case.expect.data),
    ):
        for name in sorted(schema.secret_names & values.keys()):
            hint = (
                "remove it, and change the secret if it was real; `expect.secrets` checks that a run has it"
            )
            message = f"`{name}` is a secret, so a test cannot hold its value"
            yield Problem("plaintext-secret", message, place.key_of(*path, name), hint)
