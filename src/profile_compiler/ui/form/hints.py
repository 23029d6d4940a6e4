"""What a field expects, in plain words."""

import re
from typing import Any

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field

_PLAIN_PATTERN = re.compile(r"(\^?)([\w /:=@-]+)(?:\.[*+]\$?|(\$?))")
_ENDS = {("^", ""): "starts with", ("", "$"): "ends with", ("", ""): "contains", ("^", "$"): "is"}


def limits(keywords: dict[str, Any]) -> list[str]:
    """Listed values are in the menu already, or for a secret are not to be shown."""
    found = words.limits({key: keywords[key] for key in keywords.keys() - {"enum", "const"}})
    return [_pattern(keywords["pattern"]), *found] if isinstance(keywords.get("pattern"), str) else found


def _pattern(pattern: str) -> str:
    if found := _PLAIN_PATTERN.fullmatch(pattern):
        return f"{_ENDS[found[1], found[3] or '']} `{found[2]}`"
    return f"matches the pattern `{pattern}`"


def lock(schema: Schema, field: Field) -> str | None:
    """A lock binds the application's own data, and not a profile."""
    path, parameter = field.path, schema.parameters.get(field.path[0]) or schema.secret(field.path[0])
    locked = [at for at, part in schema.marked_parts() if part.is_locked and _leads_to(path, at)]
    if (len(path) == 1 and parameter and parameter.is_locked) or any(len(at) == len(path) for at in locked):
        return "Locked: the application cannot change it for a run."
    if locked and not field.children:
        names = ", ".join(dict.fromkeys(f"`{at[-1]}`" for at in locked))
        return f"Locked in here: {names}. The application cannot change that for a run."
    return None


def _leads_to(path: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    return len(path) <= len(pattern) and all(
        key in (step, "*") for step, key in zip(path, pattern, strict=False)
    )
