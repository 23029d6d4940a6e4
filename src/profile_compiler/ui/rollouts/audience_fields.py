"""A `for` as tick boxes and lists of names. What they cannot show is left as it is written."""

from collections.abc import Iterable, Iterator
from typing import Any

from profile_compiler.compile.paths import ABSENT, ParamPath, value_at
from profile_compiler.compile.secret_signs import sign_of
from profile_compiler.project.project import Project
from profile_compiler.ui import words
from profile_compiler.ui.customers.directory import shown_label_values
from profile_compiler.ui.form.controls import Control
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.section import WrittenSection

# More choices than this are typed.
_MOST_BOXES = 20
_NAMES = "By name, with commas between."


def audience_fields(project: Project, written: Any) -> list[Field]:
    """None for a list of alternatives, nor for a part that may hold a secret."""
    if isinstance(written, list):
        return []
    fields = (_field(written, *each) for each in _questions(project, written))
    return [each for each in fields if not any(sign_of(name, each.path[-1]) for name in each.value)]


def _questions(project: Project, written: Any) -> Iterator[tuple[ParamPath, str, Iterable[str] | None, str]]:
    for key, values in shown_label_values(project.common.companies).items():
        yield ("labels", key), words.spaced(key), values, f"With none, any {key}."
    if project.settings.segments:
        yield ("segment",), "Groups", project.settings.segments, "With none, any group."
    yield ("company",), "Only these customers", None, f"{_NAMES} With none, any customer."
    excepted = value_at(written, ("not",))
    if excepted is ABSENT or (isinstance(excepted, dict) and excepted.keys() == {"company"}):
        yield ("not", "company"), "Except these customers", None, _NAMES
    if project.settings.environments:
        yield ("env",), "Environments", project.settings.environments, "With none, all of them."


def _field(written: Any, path: ParamPath, label: str, choices: Iterable[str] | None, about: str) -> Field:
    found = value_at(written, path)
    names = [] if found is ABSENT else found if isinstance(found, list) else [found]
    offered = list(dict.fromkeys([*(choices or ()), *names]))
    if choices is not None and len(offered) <= _MOST_BOXES:
        control = Control("choices", offered)
    else:
        control = Control("lines" if any("," in each for each in names) else "names")
    return Field(("for", *path), label, control, names, about, is_detail=True)


def has_more(written: Any, fields: list[Field]) -> bool:
    """Whether it says something that no field shows."""
    if not isinstance(written, dict):
        return isinstance(written, list)
    shown = {each.path[1:end] for each in fields for end in (2, 3)}
    labels = {("labels", key) for key in written.get("labels") or ()}
    return not {*((key,) for key in written), *labels} <= shown


def change_audience(layer: WrittenSection, field: Field) -> None:
    is_one_name = len(field.latest) == 1 and not isinstance(layer.get(*field.path), list)
    layer.put_or_remove(field.path, field.latest[0] if is_one_name else field.latest or None)
