"""A layer's values, written into a profile's own, so that all its runs get what the layer gave some."""

import posixpath
from collections.abc import Iterator
from typing import Any

from profile_compiler.compile.paths import ABSENT, ParamPath, spelt_in, value_at
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.sources.value_files import path_named
from profile_compiler.ui.form.applying import SectionEdit
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.profile_form import parameter_fields
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.form.value_files import is_json
from profile_compiler.ui.rollouts.written import Home
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import lay_step


class Fold:
    """Of `steps`, which are written in `origin`, into the file of `target`, whose content is `data`."""

    def __init__(
        self, plan: Plan, origin: Home, steps: WrittenSection, target: Home, data: dict[str, Any]
    ) -> None:
        self._plan, self._origin, self._steps, self._target, self._data = plan, origin, steps, target, data
        # One for each section, as it remembers what it has put into a JSON file.
        self._edits: dict[ParamPath, SectionEdit] = {}

    def into(self, env: str | None) -> None:
        """With None, the section for all environments. What those override, the layer had overridden."""
        own = self._section(env)
        later = [] if env else list(map(self._section, own.entries("environments")))
        below = self._below(env)
        for name in self._steps.unset:
            self._set(own, later, spelt_in(own.entries("params") | below, _path(name)), ABSENT, below)
        self._change_lists("remove", own, later)
        for path, value in _leaves(self._steps.entries("params")):
            if value != {} or not isinstance(value_at(own.entries("params") | below, path), dict):
                self._set(own, later, path, value, below)
        for name, written in self._steps.entries("files").items():
            self._set_file(own, later, name, written)
        self._change_lists("append", own, later)

    def _section(self, env: str | None) -> WrittenSection:
        return WrittenSection(self._data, (*self._target.keys, *(("environments", env) if env else ())))

    def _below(self, env: str | None) -> dict[str, Any]:
        target = self._target
        overview = self._plan.before.overview(target.agent)
        return parameter_fields(overview, target.document, env, target.is_for_agent).below.params

    def _set(
        self,
        own: WrittenSection,
        later: list[WrittenSection],
        path: ParamPath,
        value: Any,
        below: dict[str, Any],
    ) -> None:
        """As the form pins a value. A file that others read too is copied."""
        for section in later:
            section.inherit(path)
        own.drop_source(path)
        pinned = Field(path, "", None, value, inherited=value_at(below, path), is_pinned=True, answer="copy")
        edit = self._edits.setdefault(own.keys, SectionEdit(self._plan, self._target.document, own))
        edit.apply([pinned])

    def _set_file(self, own: WrittenSection, later: list[WrittenSection], name: str, written: str) -> None:
        """A file that the profile has for it takes the content. Otherwise it names the layer's."""
        origin, old = self._origin.document, own.entries("files").get(name)
        if old and is_json(old) == is_json(written):
            self._set(own, later, _path(name), origin.files[written].value, {})
            return
        for section in (*later, own):
            section.inherit(spelt_in(section.entries("params"), _path(name)))
        is_near = posixpath.dirname(origin.path) == posixpath.dirname(self._target.document.path)
        own.put(("files", name), written if is_near else f"/{path_named(origin.path, written)}")

    def _change_lists(self, operation: str, own: WrittenSection, later: list[WrittenSection]) -> None:
        for name, items in self._steps.entries(operation).items():
            step = {"op": operation, "value": items, "key": self._item_key(name)}
            for section in (own, *(each for each in later if _has_own_list(each, name))):
                self._change_list(section, name, step)

    def _item_key(self, name: str) -> str | None:
        schema = self._target.project.common.schemas[self._target.agent]
        return Shape(schema.links, [schema.parts]).at(_path(name)).item_key if schema else None

    def _change_list(self, section: WrittenSection, name: str, step: dict[str, Any]) -> None:
        """An inherited list stays so, and its parent's later items still arrive."""
        path, appended = (
            spelt_in(section.entries("params"), _path(name)),
            section.entries("append").get(name, []),
        )
        if _has_own_list(section, name):
            listed = _laid(
                value_at(section.entries("params"), path), step | {"op": "append", "value": appended}
            )
            self._set(section, [], path, _laid(listed, step), {})
            return
        section.put_list(("append", name), _laid(appended, step))
        if step["op"] == "remove":
            inherited = _laid(step["value"], step | {"value": appended})
            section.put_list(("remove", name), [*section.entries("remove").get(name, []), *inherited])


def _has_own_list(section: WrittenSection, name: str) -> bool:
    params = section.entries("params")
    return isinstance(value_at(params, spelt_in(params, _path(name))), list)


def _laid(items: list[Any], step: dict[str, Any]) -> list[Any]:
    return list(lay_step({"list": items}, step | {"path": ["list"]})["list"])


def _path(dotted: str) -> ParamPath:
    return tuple(dotted.split("."))


def _leaves(values: dict[str, Any], above: ParamPath = ()) -> Iterator[tuple[ParamPath, Any]]:
    """Maps merge, so each key is set by itself."""
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value
