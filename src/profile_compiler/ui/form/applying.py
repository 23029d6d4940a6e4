"""From a submitted form to the profile's file. A field that nobody touched changes nothing."""

from typing import Any

from werkzeug.datastructures import MultiDict

from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.redaction import HIDDEN
from profile_compiler.sources.models import ProfileFile
from profile_compiler.sources.text import decode
from profile_compiler.sources.yaml.edit import edit_yaml
from profile_compiler.sources.yaml.values import parse_yaml
from profile_compiler.ui.form.controls import Mistyped, as_sent
from profile_compiler.ui.form.fields import Field
from profile_loader._shared import canonical, clone

_GO_WITHOUT_SAYING = {"active": True, "default": False, "abstract": False, "priority": 0}


def fill(fields: list[Field], form: MultiDict[str, str]) -> None:
    """`was` comes back with each control, so a parent that changed meanwhile does not look like an edit."""
    for field in fields:
        field.is_reset = field.is_own and f"reset.{field.name}" in form
        field.is_dropped = bool(field.is_secret and field.inherited_source) and f"drop.{field.name}" in form
        if field.control and f"was.{field.name}" in form:
            shown = field.texts, field.was
            field.texts, field.was = list(map(as_sent, form.getlist(field.name))), form[f"was.{field.name}"]
            if not field.is_changed:
                field.texts, field.was = shown


def edited(path: str, content: bytes, fields: list[Field], env: str | None) -> bytes:
    """What is mistyped is noted on its field, and left out."""
    original = parse_yaml(path, decode(path, content), ProfileFile.as_text)[0] or {}
    file = _File(clone(original), ("environments", env) if env else ())
    for field in fields:
        try:
            if field.is_reset:
                file.inherit(field.path)
            elif field.is_dropped:
                file.do_without(field.path)
            elif field.control and field.is_changed:
                value = field.control.value(field.texts, field.value)
                (file.change_detail if field.is_detail else file.change_parameter)(field, value)
        except Mistyped as fault:
            field.errors.append(str(fault))
    return (
        content
        if canonical(file.data) == canonical(original)
        else edit_yaml(path, content, {(): file.data}, ProfileFile.as_text)
    )


class _File:
    def __init__(self, data: dict[str, Any], section: ParamPath) -> None:
        self.data, self._section = data, section

    def change_detail(self, field: Field, value: Any) -> None:
        key = field.path[0]
        value = value.strip() if isinstance(value, str) else value
        if value is ABSENT or value in ("", []) or value == _GO_WITHOUT_SAYING.get(key):
            self.data.pop(key, None)
        else:
            is_one_name = key == "extends" and len(value) == 1 and not isinstance(self.data.get(key), list)
            self.data[key] = value[0] if is_one_name else value

    def change_parameter(self, field: Field, value: Any) -> None:
        # Emptying a field must not write an empty value where there would otherwise be none.
        if value is ABSENT or (value in ("", []) and field.inherited is ABSENT):
            self.inherit(field.path)
        else:
            self._drop_source(field.path)
            self._change(field.path, field.value, value, field.inherited)

    def _change(self, path: ParamPath, old: Any, new: Any, inherited: Any) -> None:
        """Maps merge, so only the keys that differ are written, and the others stay inherited."""
        if isinstance(old, dict) and isinstance(new, dict):
            for key in dict.fromkeys([*old, *new]):
                self._change(
                    (*path, key), old.get(key, ABSENT), new.get(key, ABSENT), value_at(inherited, [key])
                )
            if not new and inherited is ABSENT:
                self._put((*self._section, "params", *path), {})
        elif new is ABSENT:
            self._remove((*self._section, "params", *path))
            if inherited is not ABSENT:
                self.do_without(path)
        elif old is ABSENT or canonical(old) != canonical(new):
            if old is not ABSENT and HIDDEN in canonical(old) and HIDDEN in canonical(new):
                raise Mistyped(f"Saving would lose what `{HIDDEN}` stands for. Replace it, or edit the file.")
            self._put((*self._section, "params", *path), new)

    def do_without(self, path: ParamPath) -> None:
        if ".".join(path) not in self._unset:
            self._put((*self._section, "unset"), [*self._unset, ".".join(path)])

    def inherit(self, path: ParamPath) -> None:
        self._remove((*self._section, "params", *path))
        self._drop_source(path)
        kept = [each for each in self._unset if not f"{each}.".startswith(f"{'.'.join(path)}.")]
        if kept != self._unset:
            self._put((*self._section, "unset"), kept)
            if not kept:
                self._remove((*self._section, "unset"))

    @property
    def _unset(self) -> list[str]:
        written = value_at(self.data, (*self._section, "unset"))
        return written if isinstance(written, list) else [written] if isinstance(written, str) else []

    def _drop_source(self, path: ParamPath) -> None:
        for kind in ("computed", "integrations") if len(path) == 1 else ():
            self._remove((*self._section, kind, *path))

    def _put(self, keys: ParamPath, value: Any) -> None:
        holder = self.data
        for key in keys[:-1]:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[keys[-1]] = value

    def _remove(self, keys: ParamPath) -> None:
        """With the maps that this empties."""
        holder = value_at(self.data, keys[:-1])
        if isinstance(holder, dict) and keys[-1] in holder:
            del holder[keys[-1]]
            if not holder and keys[:-1]:
                self._remove(keys[:-1])
