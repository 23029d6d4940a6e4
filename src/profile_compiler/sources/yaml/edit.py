"""Writing YAML: a new document, or an edit that leaves the rest of a file as it was typed.

Whatever is written is first read back by the compiler's own reader, and must be equal.
"""

import json
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from profile_compiler.diagnostics import KeyPath, Refusal, RequestError, dotted
from profile_compiler.report import wording
from profile_compiler.sources.text import decode, encoding_of
from profile_compiler.sources.yaml.dump import Style, block_lines, inline
from profile_compiler.sources.yaml.splice import fingerprint, newline_of, splice
from profile_compiler.sources.yaml.values import TextShape, parse_yaml


class _Change(Enum):
    DELETE = "delete"


DELETE = _Change.DELETE


def dump_yaml(value: Any, comment: str = "") -> bytes:
    """A new file that holds a JSON value, below a comment of any number of lines."""
    value = _as_json(value)
    lines = block_lines(value, Style()) if value and isinstance(value, dict | list) else [inline(value)]
    text = "".join(f"{line}\n" for line in [*comment_lines(comment), *lines])
    if not _holds("", text, value, None):
        raise RequestError("the value is too large or too deeply nested to be written as YAML")
    return text.encode()


def comment_lines(text: str) -> list[str]:
    """Any text as YAML comments, from which no character can break out."""
    lines = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    return [f"# {line}".rstrip() for line in lines]


def edit_yaml(path: str, content: bytes, changes: Mapping[KeyPath, Any], as_text: TextShape = None) -> bytes:
    """`content` with a JSON value, or DELETE, put at each key path in turn. `path` is for messages.

    Missing maps are made on the way, and an index one past a list's end appends. A map or a list that
    is set whole keeps the lines, and so the comments, of the parts that stay equal.
    """
    wanted = _as_json(old := _read(path, content, as_text))
    for keys, value in changes.items():
        wanted = _changed(wanted, keys, value if value is DELETE else _as_json(value), (path,))
    if fingerprint(wanted) == fingerprint(old):
        return content
    mark, encoding = encoding_of(content)
    for text in _attempts(path, content[len(mark) :].decode(encoding), old, wanted, as_text):
        if _holds(path, text, wanted, as_text):
            return mark + text.encode(encoding)
    raise RequestError(
        f"{path} cannot be changed in this way without harming the rest of it; edit it by hand"
    )


def _read(path: str, content: bytes, as_text: TextShape) -> Any:
    try:
        value, problems = parse_yaml(path, decode(path, content), as_text)
    except Refusal as refusal:
        value, problems = None, [refusal.problem]
    if problems:
        line = problems[0].place.at[0] if problems[0].place.at else 1
        raise RequestError(
            f"{path}:{line}: {wording.message(problems[0])}; mend that before changing the file"
        )
    if not isinstance(value, dict | list | None):
        raise RequestError(f"{path} holds a single value where keys are expected; mend that first")
    return {} if value is None else value


def _as_json(value: Any) -> Any:
    """A copy that shares no part with itself, as the values of aliases do."""
    try:
        return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except (ValueError, RecursionError):
        raise RequestError("the value holds NaN, half of a Unicode character, or is too large") from None


def _changed(holder: Any, keys: KeyPath, value: Any, trail: KeyPath) -> Any:
    if not keys:
        return {} if value is DELETE else value
    key, rest = keys[0], keys[1:]
    if holder is None:
        if value is DELETE:
            return None
        holder = [] if isinstance(key, int) else {}
    if not isinstance(holder, list if isinstance(key, int) else dict):
        kind = "list" if isinstance(key, int) else "map"
        raise RequestError(f"{trail[0]}: `{dotted(trail[1:]) or 'the file'}` is not a {kind}")
    return _changed_at(holder, key, rest, value, (*trail, key))


def _changed_at(holder: Any, key: str | int, rest: KeyPath, value: Any, trail: KeyPath) -> Any:
    if 0 <= key < len(holder) if isinstance(key, int) else key in holder:
        if value is DELETE and not rest:
            del holder[key]
        else:
            holder[key] = _changed(holder[key], rest, value, trail)
    elif value is DELETE:
        pass
    elif isinstance(key, str):
        holder[key] = _changed(None, rest, value, trail)
    elif key == len(holder):
        holder.append(_changed(None, rest, value, trail))
    else:
        raise RequestError(f"{trail[0]}: there is no `{dotted(trail[1:])}`")
    return holder


def _attempts(path: str, text: str, old: Any, wanted: Any, as_text: TextShape) -> Iterator[str]:
    """A `|` block can swallow a comment below it, or need the last line break; hence the second tries."""
    newline = newline_of(text)
    ended = text if not text or text.endswith(("\n", "\r")) else text + newline
    old = old if old and ended == text else parse_yaml(path, ended, as_text)[0]
    for literals in (True, False):
        edited = splice(ended, old, wanted, literals=literals)
        if ended != text:
            yield edited.removesuffix(newline)
        yield edited


def _holds(path: str, text: str, wanted: Any, as_text: TextShape) -> bool:
    try:
        value, problems = parse_yaml(path, decode(path, text.encode()), as_text)
    except Refusal:
        return False
    held = {} if value is None and wanted == {} else value
    return not problems and fingerprint(held) == fingerprint(wanted)
