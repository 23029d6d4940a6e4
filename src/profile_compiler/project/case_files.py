"""Reading and checking *.test.yaml files. Running their cases is cases/."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.secrets import check_value
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place, Problem, Refusal, closest, errors_in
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
        problems.append(Place(path).error("invalid-value.cases"))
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
            yield place.child("name").error("duplicate-name.case", first.note("note.other"))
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
            yield place.child("company").error("isolation.case-company", owner=owner)
        if case.given.user is not None and identity(case.given.user) in self._users_outside_companies:
            yield place.child("user").error("isolation.case-user", owner=owner)

    def _stand_ins(self, case: Case, place: Place) -> Iterator[Problem]:
        external = self._settings.external_integrations
        by_folded = {fold(name): integration for name, integration in external.items()}
        for name, fields in (case.given.integrations or {}).items():
            if fold(name) not in by_folded:
                yield place.key_of(name).error(
                    "unknown-integration.stand-in", name=name, guess=closest(name, external)
                )
                continue
            for field in sorted(fields.keys() - by_folded[fold(name)].public):
                guess = closest(field, by_folded[fold(name)].public)
                yield place.key_of(name, field).error(
                    "plaintext-secret.stand-in", name=name, field=field, guess=guess
                )

    def _names(self, case: Case, place: Place, schema: Schema) -> Iterator[Problem]:
        """A misspelt name would be absent for ever, and a misspelt secret's value would be printed."""
        passed = {*self._agent.sources.file.inputs, *case.given.data}
        named = [([name], place.key_of("data", name)) for name in case.expect.data]
        named += [
            ([n.partition(".")[0], n], place.child("absent", i)) for i, n in enumerate(case.expect.absent)
        ]
        for index, name in enumerate(case.expect.secrets or ()):
            if not schema.secret(name):
                guess = closest(name, schema.secret_names)
                yield place.child("secrets", index).error("unknown-param.secret", guess=guess)
        for spellings, where in named:
            if not any(schema.allows(name) or name in passed for name in spellings):
                guess = closest(spellings[0], [*schema.parameters, *passed])
                yield where.error("unknown-param.expected", name=spellings[0], guess=guess)


def _expectations(case: Case, place: Place) -> Iterator[Problem]:
    expect = case.expect
    has_parts = any((expect.reason, expect.data, expect.absent, expect.render, expect.experiments))
    has_parts |= expect.overlays not in (None, {})
    of_a_run = has_parts or (expect.profile, expect.secrets) != (None, None)
    for name, text in expect.render.items():
        if text.equals is None and not (text.contains or text.lacks):
            yield place.key_of("expect", "render", name).error("invalid-value.expects-no-text")
    if not (of_a_run or expect.error):
        yield place.key_of("expect").error("invalid-value.expects-nothing")
    if of_a_run and expect.error:
        yield place.key_of("expect", "error").error("invalid-value.expects-both")


def _plaintext(case: Case, place: Place, schema: Schema) -> Iterator[Problem]:
    for path, values in (
        (("given", "data"), case.given.data),
        (("given", "context"), case.given.context),
        (("expect", "data"), case.expect.data),
    ):
        for name in sorted(filter(schema.secret, values)):
            yield place.key_of(*path, name).error("plaintext-secret.case", name=name)
        for secret in schema.nesting.root.secrets_in(values):
            yield place.key_of(*path, *secret).error("plaintext-secret.case", name=".".join(secret))
        for name in sorted(schema.plain_names & values.keys()):
            yield from errors_in(check_value((name,), values[name], place.child(*path, name), schema))
