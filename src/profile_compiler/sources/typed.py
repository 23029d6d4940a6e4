"""Reading a file into its model. A faulty entry is reported and dropped, and the rest is still checked."""

import types
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Generic, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import Tag, ValidationError

from profile_compiler.diagnostics import KeyPath, Phrase, Place, Problem, Refusal, UserValue, closest
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.models import FileModel, ProfileFile, Unacceptable
from profile_compiler.sources.tree import ReadAhead, Tree
from profile_compiler.sources.wrong_type import what_to_write
from profile_loader._shared import clone, type_name

M = TypeVar("M", bound=FileModel)

_WANTED_TYPES = {
    "string_type": "string",
    "int_type": "integer",
    "float_type": "number",
    "bool_type": "boolean",
    "list_type": "array",
    "dict_type": "object",
    "model_type": "object",
}
# Stands among the lost keys for all of them.
EVERYTHING = "*"
_NOTHING: frozenset[str] = frozenset()
_UNREADABLE = object()


class Typed(NamedTuple, Generic[M]):
    model: M
    # The top-level keys that lost something, by the names that their author probably meant.
    lost: frozenset[str]


def read_typed(tree: Tree, path: str, model: type[M], problems: list[Problem]) -> Typed[M]:
    return _typed(_data_of(tree, path, model, problems), path, model, problems)


def read_all_typed(tree: Tree, model: type[M], paths: Sequence[str]) -> list[tuple[Typed[M], list[Problem]]]:
    """Each with its problems. All go through one stage before the next, which the processor does quicker."""
    tree, found = ReadAhead(tree, paths), {path: list[Problem]() for path in paths}
    data = {path: _data_of(tree, path, model, found[path]) for path in paths}
    return [(_typed(data[path], path, model, found[path]), found[path]) for path in paths]


def _data_of(tree: Tree, path: str, model: type[FileModel], problems: list[Problem]) -> Any:
    try:
        return read_document(tree, path, problems, model.as_text)
    except Refusal as refusal:
        problems.append(refusal.problem)
        return _UNREADABLE


def _typed(data: Any, path: str, model: type[M], problems: list[Problem]) -> Typed[M]:
    if data is _UNREADABLE:
        return Typed(model.model_construct(), frozenset([EVERYTHING]))
    return to_model(data, Place(path), model, problems)


def to_model(data: Any, place: Place, model: type[M], problems: list[Problem]) -> Typed[M]:
    try:
        return Typed(model.model_validate(data), _NOTHING)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    faults = [_fault(model, place, error) for error in errors]
    meant = {fault.meant for fault in faults if fault.problem.code == "unknown-key"}
    problems += [
        fault.problem for fault in faults if fault.problem.code != "missing-key" or fault.meant not in meant
    ]
    lost = frozenset(str(fault.meant[0]) if fault.meant else EVERYTHING for fault in faults)
    return Typed(_salvage(clone(data), model, errors), lost)


def _salvage(data: Any, model: type[M], errors: list[Any]) -> M:
    while all(paths := [_path(error)[: -1 if error["type"] == "missing" else None] for error in errors]):
        for holder, key in [_entry_on(data, path) for path in paths]:
            holder.pop(key, None)
        try:
            return model.model_validate(data)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
    return model.model_construct()


def _entry_on(data: Any, path: KeyPath) -> tuple[Any, str | int]:
    """The innermost map entry on the path, so a list goes as a whole."""
    holder, key = data, path[0]
    for step in path[1:]:
        if not isinstance(holder.get(key), dict) or step not in holder[key]:
            break
        holder, key = holder[key], step
    return holder, key


def _path(error: Mapping[str, Any]) -> KeyPath:
    """Without the names of unions' branches, which pydantic puts in."""
    steps = error["loc"]
    return tuple(step for index, step in enumerate(steps) if not _is_branch(step, steps[:index]))


def _is_branch(step: str | int, before: KeyPath) -> bool:
    before = before[2:] if before[:1] == ("agents",) else before
    if step in ("<one>", "<any>"):
        return before[-1:] in (("for",), ("not",)) or before[:-1] == ("segments",)
    if step in ("<long>", "<short>"):
        return before[:-1] == ("experiments",)
    return step in ("<expression>", "<function>") and len(before) in (2, 4) and before[-2] == "computed"


class _Fault(NamedTuple):
    problem: Problem
    meant: KeyPath


def _fault(model: type[FileModel], place: Place, error: Mapping[str, Any]) -> _Fault:
    path = _path(error)
    if error["type"] == "extra_forbidden":
        return _unknown_key(_keys_at(model, error["loc"][:-1]), place, path)
    if error["type"] == "missing":
        return _Fault(
            place.key_of(*path[:-1]).error("missing-key.key", subject=path[:-1], key=path[-1]), path
        )
    requirement, advice = _requirement(error)
    problem = place.child(*path).error(
        "invalid-value.entry" if place.path else "invalid-value.file",
        subject=path,
        requirement=requirement,
        advice=advice,
    )
    return _Fault(problem, path)


def _requirement(error: Mapping[str, Any]) -> tuple[Phrase, Phrase | None]:
    """Names no value: whether it is a secret is not known here."""
    context, value = error.get("ctx", {}), error["input"]
    if isinstance(cause := context.get("error"), Unacceptable):
        return cause.requirement, cause.advice
    if wanted := _WANTED_TYPES.get(error["type"]):
        advice = what_to_write([wanted], value)
        if wanted == "object" and isinstance(value, str | list):
            advice = Phrase("advice.write-a-map")
        if isinstance(value, str) and ":\xa0" in value:
            advice = Phrase("advice.plain-space")
        if wanted == "integer" and type(value) is float:
            return Phrase("must.be-whole"), advice
        given = UserValue(["number" if type(value) is int else type_name(value)], ())
        return Phrase("must.have-other-type", types=[wanted], given_type=given), advice
    if error["type"] == "literal_error":
        return Phrase("must.be", what=context["expected"].replace("'", "`")), None
    for key, bound in (("ge", "bound.at-least"), ("le", "bound.at-most")):
        if key in context:
            return Phrase("must.keep-bound", bound=Phrase(bound), limit=f"{context[key]:g}"), None
    return Phrase("must.be-allowed"), None


def _unknown_key(known: list[str], place: Place, path: KeyPath) -> _Fault:
    match = closest(str(path[-1]), known) or ("params" if path[-1] == "parameters" else None)
    advice = _where_it_goes(str(path[-1]), known)
    problem = place.key_of(*path).error(
        "unknown-key.key", name=path[-1], within=path[:-1] or None, guess=match, advice=advice
    )
    return _Fault(problem, (*path[:-1], match or path[-1]))


def _where_it_goes(key: str, known: list[str]) -> Phrase:
    if "params" not in known:
        is_company = "labels" in known and "id" in known
        return Phrase("advice.under-labels") if is_company else Phrase("advice.keys-here", keys=known)
    if key in ("labels", "policies", "segments"):
        return Phrase("advice.in-the-settings", name=key)
    if key == "agents":
        return Phrase("advice.in-a-shared-file")
    is_a_profiles = key in ProfileFile.model_fields
    return Phrase("advice.at-a-profiles-top", name=key) if is_a_profiles else Phrase("advice.under-params")


def _keys_at(annotation: Any, path: KeyPath) -> list[str]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        branch = tuple(each.tag for each in arguments if isinstance(each, Tag))
        return _keys_at(arguments[0], path[len(branch) :]) if path[: len(branch)] == branch else []
    if origin in (Union, types.UnionType):
        return [key for choice in arguments for key in _keys_at(choice, path)]
    if origin in (dict, list):
        return _keys_at(arguments[-1], path[1:])
    fields = {field.alias or name: field for name, field in getattr(annotation, "model_fields", {}).items()}
    if not path:
        return list(fields)
    return _keys_at(fields[path[0]].annotation, path[1:]) if path[0] in fields else []
