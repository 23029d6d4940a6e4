"""From touched fields to one section of a profile's file, and to the files that it names."""

import json
import posixpath
from collections.abc import Iterable
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ABSENT, ParamPath, value_at
from profile_compiler.diagnostics import listing
from profile_compiler.redaction import HIDDEN
from profile_compiler.sources.value_files import path_named
from profile_compiler.ui.form import value_files
from profile_compiler.ui.form.controls import Mistyped
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.lists import ListSteps, list_steps
from profile_compiler.ui.form.merging import is_same
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import canonical, lay_step


class SectionEdit:
    """What cannot be written is noted on its field, and left out."""

    def __init__(self, plan: Plan, document: Document, section: WrittenSection) -> None:
        self._plan, self._document, self._section = plan, document, section
        # By the name in `files`: the new value of its file.
        self._values: dict[str, Any] = {}

    def apply(self, fields: Iterable[Field]) -> None:
        named = set(map(self._path_of, self._section.entries("files")))
        for field in fields:
            try:
                self._apply(field)
            except Mistyped as fault:
                field.add_error(str(fault))
        for name in self._values.keys() & self._section.entries("files").keys():
            value_files.write_value(self._plan, self._path_of(name), self._values[name])
        for path in named - set(map(self._path_of, self._section.entries("files"))):
            if value_files.is_beside(self._document, path) and not self._sharers(path):
                self._plan.write(path, None)

    def _apply(self, field: Field) -> None:
        if field.is_secret:
            self._secret(field)
        elif field.is_reset:
            self._section.inherit(field.path)
        elif not field.is_changed:
            self._set(field, field.path, field.value, field.inherited)
        elif not self._is_emptied(field):
            self._section.drop_source(field.path)
            if self._is_rearranged(field):
                self._start_again(field)
            elif field.is_pinned:
                self._set(field, field.path, field.new, field.inherited)
            else:
                self._change(field, field.path, field.value, field.new, field.inherited)

    def _is_rearranged(self, field: Field) -> bool:
        """Whether the order of a map's keys counts, and is one that no merge gives."""
        counts = field.keeps_order or self._plan.before.project.settings.key_order == "written"
        are_maps = isinstance(field.value, dict) and isinstance(field.new, dict)
        if not (counts and are_maps) or self._file_at(field.path):
            return False
        return json.dumps(_as_merged(field.value, field.new)) != json.dumps(field.new)

    def _start_again(self, field: Field) -> None:
        """A JSON file replaces an inherited map whole, and keeps its order."""
        _refuse_hidden(field, field.new)
        self._section.inherit(field.path)
        self._start_file(".".join(field.path), ".json", field.new)

    def _secret(self, field: Field) -> None:
        """The secret itself is in another file."""
        if field.is_reset or field.is_dropped:
            self._section.inherit(field.path)
        if field.is_dropped and field.inherited_source:
            self._section.do_without(field.path)

    def _is_emptied(self, field: Field) -> bool:
        """An emptied box can mean three things. Where nothing is inherited, they come to the same."""
        inherits = field.inherited is not ABSENT or field.inherited_source is not None
        is_blank = field.new is ABSENT or (isinstance(field.new, str) and not field.new.strip())
        if not is_blank and (inherits or field.new != []):
            return False
        answer = (
            field.ask("You emptied this. What should hold?", _ways_to_empty(field)) if inherits else "none"
        )
        if answer == "inherit":
            self._section.inherit(field.path)
        elif answer == "none":
            self._section.inherit(field.path)
            self._set(field, field.path, ABSENT, field.inherited_source or field.inherited)
        return answer != "empty"

    def _change(self, field: Field, path: ParamPath, old: Any, new: Any, inherited: Any) -> None:
        """Maps merge, so only the keys that differ are written, and the others stay inherited."""
        if isinstance(old, dict) and isinstance(new, dict) and not self._is_whole_file(path, new):
            for key in old | new:
                old_part, new_part = old.get(key, ABSENT), new.get(key, ABSENT)
                if not is_same(old_part, new_part):
                    self._change(field, (*path, key), old_part, new_part, value_at(inherited, [key]))
            if not new and inherited is ABSENT:
                self._set(field, path, {}, inherited)
        elif not (isinstance(new, list) and self._adjust_list(field, path, new, inherited)):
            self._set(field, path, new, inherited)

    def _is_whole_file(self, path: ParamPath, value: Any) -> bool:
        """Then its keys are written in the order typed."""
        return ".".join(path) in self._section.entries("files") and HIDDEN not in canonical(value)

    def _adjust_list(self, field: Field, path: ParamPath, new: list[Any], inherited: Any) -> bool:
        """False if the section has a list of its own, which stays so."""
        section, name = self._section, ".".join(path)
        own = ListSteps(*(section.entries(kind).get(name) or [] for kind in ListSteps._fields))
        is_own = section.get("params", *path) is not ABSENT or section.is_unset(path) or self._file_at(path)
        if is_own or not (isinstance(inherited, list) or (own.append and new)):
            return False
        below = inherited if isinstance(inherited, list) else []
        if field.control and field.control.kind == "choices":  # Tick boxes say nothing of order.
            new = sorted(new, key=lambda item: below.index(item) if item in below else len(below))
        key = field.shape.at(path[len(field.path) :]).item_key if field.shape else None
        if (steps := list_steps(below, new, key, own)) is None:
            return False
        _refuse_hidden(field, list(steps))
        for kind, items in steps._asdict().items():
            section.put_list((kind, name), items)
        return True

    def _set(self, field: Field, path: ParamPath, new: Any, inherited: Any) -> None:
        _refuse_hidden(field, new)
        section, name = self._section, self._file_at(path)
        if name and self._set_in_file(field, name, path, new):
            return
        section.drop_steps(path)
        if new is ABSENT:
            section.remove("params", *path)
            if inherited is not ABSENT:
                section.do_without(path)
        elif self._wants_file(field, path, new):
            self._start_file(".".join(path), value_files.suffix_of(field.inherited_file), new)
        elif field.is_pinned and field.keeps_order and isinstance(new, dict):
            self._start_file(".".join(path), ".json", new)
        else:
            section.put(("params", *path), new)

    def _wants_file(self, field: Field, path: ParamPath, new: Any) -> bool:
        """A text that the section already has in `params` stays there."""
        is_prose = field.syntax or (field.inherited_file and not value_files.is_json(field.inherited_file))
        is_new = self._section.get("params", *path) is ABSENT
        return bool(is_prose) and is_new and isinstance(new, str) and path == field.path

    def _file_at(self, path: ParamPath) -> str | None:
        """The entry of `files` that gives the value at a path."""
        names = (".".join(path[:depth]) for depth in range(len(path), 0, -1))
        return next((name for name in names if name in self._section.entries("files")), None)

    def _path_of(self, name: str) -> str:
        return path_named(self._document.path, self._section.entries("files")[name])

    def _sharers(self, path: str) -> list[str]:
        return value_files.sharers(self._plan.before.project, self._document, path)

    def _set_in_file(self, field: Field, name: str, path: ParamPath, new: Any) -> bool:
        """False if the file is no place for the value."""
        file = self._path_of(name)
        inner = next(path[depth:] for depth in range(len(path) + 1) if ".".join(path[:depth]) == name)
        if not inner and (new is ABSENT or not (isinstance(new, str) or value_files.is_json(file))):
            return False
        for kind in ListSteps._fields:
            self._section.remove(kind, ".".join(path))
        value = (
            lay_step({name: self._value_of(name)}, value_step((name, *inner), new))[name] if inner else new
        )
        if name in self._values or not self._makes_copy(field, file):
            self._values[name] = value
        else:
            self._start_file(name, posixpath.splitext(file)[1], value)
        return True

    def _value_of(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        return self._document.files[self._section.entries("files")[name]].value

    def _makes_copy(self, field: Field, file: str) -> bool:
        if not (others := self._sharers(file)):
            return False
        question = f"This is in `{file}`, which is also read by {listing(others, 3)}. Whom is the change for?"
        options = {"copy": "Only here, in a copy of the file", "shared": "All who read the file"}
        return field.ask(question, options) != "shared"

    def _start_file(self, name: str, suffix: str, value: Any) -> None:
        file = value_files.new_file(self._plan, self._document, (name,), self._section.keys, suffix)
        self._plan.write(file, b"")
        self._section.put(("files", name), posixpath.basename(file))
        self._values[name] = value


def value_step(path: ParamPath, value: Any) -> dict[str, Any]:
    return {"op": "unset", "path": path} if value is ABSENT else {"op": "set", "path": path, "value": value}


def _as_merged(old: Any, new: Any) -> Any:
    """`new`, with its keys in the order that writing only what differs gives."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old if is_same(old, new) else new
    return {key: _as_merged(old.get(key, ABSENT), new[key]) for key in old | new if key in new}


def _ways_to_empty(field: Field) -> dict[str, str]:
    ways = {"inherit": f"What {field.giver or 'it inherits'} has"}
    ways |= {} if field.is_required else {"none": "No value at all"}
    return ways | ({"empty": "An empty text"} if isinstance(field.new, str) else {})


def _refuse_hidden(field: Field, new: Any) -> None:
    if all(each is not ABSENT and HIDDEN in canonical(each) for each in (field.value, new)):
        raise Mistyped(f"Saving would lose what `{HIDDEN}` stands for. Replace it, or edit the file.")
