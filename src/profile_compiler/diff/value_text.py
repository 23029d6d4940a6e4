"""One side of a change, as words on one line."""

import json

from profile_compiler.diff.model import Value

_WORDS = {"secret": "(secret)", "hidden": "(hidden)", "invalid": "(invalid)"}


def value_text(value: Value | None) -> str:
    if value is None:
        return "(not set)"
    if value.form in _WORDS:
        return _WORDS[value.form]
    data = value.data
    if value.form == "expression":
        return " ".join(line.strip() for line in data.splitlines())
    if value.form == "function":
        arguments = (
            f"{name}={json.dumps(given, ensure_ascii=False)}" for name, given in data["args"].items()
        )
        return f"{data['function']}({', '.join(arguments)})"
    if value.form == "integration":
        flags = [flag for flag in ("external", "optional") if data.get(flag)]
        return f"{data['integration']}.{data['field']}" + (f" ({', '.join(flags)})" if flags else "")
    return str(data) if value.form == "profile" else json.dumps(data, ensure_ascii=False)
