"""The call of `resolve` that the form describes."""

from collections.abc import Mapping
from typing import Any

from profile_compiler.compile.paths import ABSENT
from profile_compiler.diagnostics import brief
from profile_compiler.project.preview import Answers, Caller
from profile_compiler.ui.form.controls import Mistyped, parse_json
from profile_compiler.ui.trying.boxes import Box
from profile_compiler.ui.trying.questions import Supplied
from profile_loader._shared import canonical, to_seconds


class Call:
    """It cannot be made while it has `errors`, which go by the name of the control."""

    def __init__(self, form: Mapping[str, str], passed: list[Box], supplied: Mapping[Supplied, Box]) -> None:
        self._form = form
        self.errors: dict[str, str] = {}
        self.caller: Caller = {
            **{name: self._text(name) for name in ("profile", "user", "company", "unit")},
            **{group: self._map(group, passed) for group in ("context", "data")},
            "now": self._time(),
            "prefer": self._text("prefer") or "data",
            "fallback": self._text("fallback") not in (None, "0", "false"),
        }
        values = {source: self._value(box) for source, box in supplied.items()}
        self.answers: Answers = {source: value for source, value in values.items() if value is not ABSENT}

    def _text(self, name: str) -> str | None:
        return self._form.get(name, "").strip() or None

    def _time(self) -> str | None:
        try:
            to_seconds(self._text("now") or "2000-01-01")
        except (ValueError, OverflowError):
            self.errors["now"] = "Write a date such as 2027-01-31, or a time such as 2027-01-31T09:00."
        return self._text("now")

    def _value(self, box: Box) -> Any:
        try:
            return box.value(self._form)
        except Mistyped as fault:
            self.errors[box.name] = str(fault)
            return ABSENT

    def _map(self, group: str, boxes: list[Box]) -> dict[str, Any]:
        values = self._json(group)
        for box in boxes:
            if box.group == group and (value := self._value(box)) is not ABSENT:
                self._put(values, box, value)
        return values

    def _json(self, name: str) -> dict[str, Any]:
        fault = ""
        try:
            if isinstance(value := parse_json(self._text(name) or "{}"), dict):
                return value
        except Mistyped as error:
            fault = f" {error}"
        self.errors[name] = f'Write names and values as JSON, such as `{{"channel": "sms"}}`.{fault}'
        return {}

    def _put(self, values: Any, box: Box, value: Any) -> None:
        for depth, key in enumerate(box.path, 1):
            is_last = depth == len(box.path)
            values = values.setdefault(key, value if is_last else {})
            if canonical(values) != canonical(value) if is_last else not isinstance(values, dict):
                given = f"`{'.'.join(box.path[:depth])}` as `{brief(values)}`"
                self.errors[box.name] = f"The JSON below already gives {given}. Keep only one of the two."
                return
