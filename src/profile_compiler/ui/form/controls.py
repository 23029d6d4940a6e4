"""Values as the text of form controls, and back."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from profile_compiler.compile.paths import ABSENT
from profile_compiler.sources.strict_json import RepeatedKey, Unreadable, checked, loads
from profile_compiler.ui import words
from profile_loader._shared import canonical

Kind = Literal["text", "long", "number", "choice", "choices", "lines", "names", "switch", "json"]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,'’ \xa0\u202f]\d{3})+(\.\d+)?", re.ASCII)
# 1,200 is more than a thousand in London, and little more than one in Paris. Nobody means 130 by 130,000.
_DOUBTFUL = re.compile(r"([-+]?[1-9]\d{0,2})(,(?!000)\d{3}|\.000)", re.ASCII)
_ONE_LINE = 80


class Mistyped(Exception):
    """Its text is shown beside the field."""


class Ambiguous(Mistyped):
    def __init__(self, readings: Sequence[int | float]) -> None:
        super().__init__("Which number do you mean?")
        self.readings = readings


class Control(NamedTuple):
    kind: Kind
    choices: Sequence[Any] = ()
    # For a number: no decimals are allowed.
    is_whole: bool = False
    # What may follow a number, such as %.
    unit: str = ""

    def texts(self, value: Any) -> list[str]:
        """What a browser sends for this value when nobody touches it."""
        if self.kind == "choices":
            chosen = set(map(canonical, value or ())) if value is not ABSENT else set()
            return [text for text in map(canonical, self.choices) if text in chosen]
        if self.kind == "switch":
            return ["true"] if value is True else []
        if value is ABSENT or (value is None and self.kind not in ("choice", "json")):
            return [""]
        if self.kind in ("lines", "names"):
            return [("\n" if self.kind == "lines" else ", ").join(value)]
        if self.kind in ("number", "choice"):
            return [canonical(value)]
        return [words.as_json(value) if self.kind == "json" else as_sent(value)]

    def value(self, texts: list[str], old: Any) -> Any:
        """ABSENT for a control that was emptied. Raises Mistyped."""
        text = texts[0] if texts else ""
        if self.kind == "switch":
            return bool(texts)
        if self.kind == "choices":
            kept = [
                canonical(item) for item in (old if isinstance(old, list) else ()) if canonical(item) in texts
            ]
            return [parse_json(item) for item in dict.fromkeys([*kept, *texts])]
        if self.kind in ("lines", "names"):
            items = re.split("\n" if self.kind == "lines" else "[,\n]", text)
            return [item.strip() for item in items if item.strip()]
        if self.kind in ("text", "long"):
            is_one_line = self.kind == "text" and "\n" not in text.rstrip("\n")
            return text.rstrip("\n") if is_one_line else text
        if not text.strip():
            return ABSENT
        if self.kind == "number":
            return parse_number(text.strip().removesuffix(self.unit).rstrip(), self.is_whole)
        return parse_json(text)


def as_sent(text: str) -> str:
    """Browsers change line ends, and cannot hold a NUL."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def control_for(types: Sequence[str], choices: Sequence[Any], item: "Control | None", value: Any) -> Control:
    """`item` is the control for a list's items. A value that fits nothing friendlier is edited as JSON."""
    kinds = set(types) - {"null"}
    is_empty = value is ABSENT or value is None
    if kinds == {"boolean"} and not choices:
        choices = [True, False, *([None] if "null" in types else [])]
    if choices:
        is_listed = value is ABSENT or canonical(value) in map(canonical, choices)
        return Control("choice", choices if is_listed else [*choices, value])
    if kinds == {"string"} and (is_empty or isinstance(value, str)):
        is_long = isinstance(value, str) and (len(value) > _ONE_LINE or not value.isprintable())
        return Control("long" if is_long else "text")
    if kinds and kinds <= {"integer", "number"} and (is_empty or type(value) in (int, float)):
        return Control("number", is_whole=kinds == {"integer"})
    if kinds == {"array"} and item and (is_empty or isinstance(value, list)):
        return _list_control(item, [] if is_empty else value)
    return Control("json")


def control_like(control: Control, value: Any) -> Control:
    """The same control, unless it could not show the value."""
    try:
        fits = value is ABSENT or canonical(control.value(control.texts(value), value)) == canonical(value)
    except (Mistyped, TypeError, AttributeError):
        fits = False
    return control if fits else Control("long" if isinstance(value, str) else "json")


def _list_control(item: Control, values: list[Any]) -> Control:
    texts = set(map(canonical, values))
    if item.kind == "choice" and len(texts) == len(values) and texts <= set(map(canonical, item.choices)):
        return Control("choices", item.choices)
    is_plain = all(
        isinstance(each, str) and each.isprintable() and each == each.strip() != "" for each in values
    )
    return Control("lines" if item.kind == "text" and is_plain else "json")


def parse_number(text: str, is_whole: bool = False) -> int | float:
    if (found := _DOUBTFUL.fullmatch(text)) and not (is_whole and "," in text):
        small = float(f"{found[1]}.{found[2][1:]}")
        raise Ambiguous([int(found[1] + found[2][1:]), int(small) if small.is_integer() else small])
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^-\d.]", "", text)
    if "," in text:
        raise Mistyped("Write the number without commas, and with a point for decimals, such as 1200 or 1.5.")
    if not _NUMBER.fullmatch(text) or len(text) > 300 or abs(float(text)) == float("inf"):
        raise Mistyped("Write a number, such as 1200 or 1.5.")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def parse_json(text: str) -> Any:
    try:
        return checked(loads(text))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Mistyped(
            f'This is not valid JSON at {where}. Text needs straight double quotes, as in "hello".'
        ) from None
    except RepeatedKey as fault:
        raise Mistyped(f"`{fault.path[-1]}` is written twice.") from None
    except Unreadable:
        raise Mistyped("This holds a number that is too large, or is nested too deeply.") from None
