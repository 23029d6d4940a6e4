"""The compiler's things in plain words."""

import json
import re
from collections.abc import Hashable, Iterable
from datetime import date
from functools import lru_cache
from time import time
from typing import Any

from markupsafe import Markup, escape

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.origins import Origin
from profile_compiler.compile.places import is_in_environment
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.sources.models import TIME_OF_A_DATE

_WORD_BREAK = re.compile(r"[_\s-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LIKE_A_CODE = re.compile(r"[.-]\d|\d[.-]")
_LIKE_ANOTHER_TYPE = re.compile(r'|-?\d+(\.\d+)?([eE][-+]?\d+)?|Yes|No|true|false|null|".*"|\[\]|\{\}')
_INITIALS = {"api", "url", "uri", "id", "llm", "mcp", "ai", "sms", "crm", "eu", "uk"}
_LIMITS = {
    "const": "must be {}",
    "enum": "must be one of {}",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "in steps of {}",
    "minLength": "{} or more characters",
    "maxLength": "up to {} characters",
    "minItems": "{} or more",
    "maxItems": "up to {}",
}
_FORMATS = {
    "email": "an e-mail address",
    "uri": "a full address, such as https://example.com",
    "date": "a date, such as 2027-01-31",
    "date-time": "a time, such as 2027-01-31T09:00:00Z",
}


def prose(message: str) -> Markup:
    """A message whose `quoted` parts are set as code."""
    parts = re.split(r"`([^`]*)`", message)
    return Markup().join(
        Markup("<code>{}</code>").format(p) if i % 2 else escape(p) for i, p in enumerate(parts)
    )


def sentence(message: str) -> str:
    """Only a plain word gets a capital: a message may start with a parameter's name."""
    first = message.partition(" ")[0]
    return message[:1].upper() + message[1:] if first.isalpha() and first.islower() else message


@lru_cache(maxsize=4096)  # Thousands of profiles have one name.
def spaced(name: str) -> str:
    """marketingBudget as "Marketing budget". A code such as gpt-4o-mini stays as it is."""
    if _LIKE_A_CODE.search(name):
        return name
    parts = [part for part in _WORD_BREAK.split(name) if part]
    text = " ".join(p.upper() if p.isupper() or p.lower() in _INITIALS else p.lower() for p in parts)
    return text[:1].upper() + text[1:] or name


def label(schema: Schema | None, path: ParamPath) -> str:
    spot = schema.nesting.find(path[0]) if schema else None
    path = spot.path if spot else path
    return " › ".join(key_label(schema, path[:end]) for end in range(1, len(path) + 1))


def key_label(schema: Schema | None, path: ParamPath) -> str:
    """A key that the schema does not name is part of the value, and stays as it is."""
    if schema is None or not schema.parts.declares(path):
        return path[-1] if len(path) > 1 else spaced(path[0])
    return str(schema.links.merged(schema.parts.nodes(path)).get("title") or spaced(path[-1]))


def text(value: Any) -> str:
    """No two values that differ read alike. Digits are not grouped: a number may be a port or an id."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if is_flat_list(value):
        return ", ".join(as_json(item) if "," in str(item) else text(item) for item in value)
    return value if isinstance(value, str) and not _needs_quotes(value) else as_json(value)


def is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not any(isinstance(i, dict | list) for i in value)


def is_record(value: Any) -> bool:
    """A small map of short values, which reads best as a line for each key."""
    if not (isinstance(value, dict) and 0 < len(value) <= 8):
        return False
    return not any(isinstance(part, dict | list) or len(str(part)) > 200 for part in value.values())


def _needs_quotes(value: str) -> bool:
    """Quotes also show a stray space, which would otherwise make a change look like none."""
    return "\n" not in value and (value != value.strip() or bool(_LIKE_ANOTHER_TYPE.fullmatch(value)))


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def short(value: Any, limit: int = 80) -> str:
    line = " ".join(text(value)[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def limits(keywords: dict[str, Any]) -> list[str]:
    found = [form.format(short(keywords[key])) for key, form in _LIMITS.items() if key in keywords]
    return found + ([_FORMATS[keywords["format"]]] if keywords.get("format") in _FORMATS else [])


def rule(schema: Any) -> str:
    if isinstance(schema, dict) and schema and schema.keys() <= {*_LIMITS, "description"}:
        return sentence(", ".join(limits(schema)))
    return f"Must match `{json.dumps(schema, ensure_ascii=False)}`"


def name(document: Document) -> str:
    return document.file.name or full_name(document)


def full_name(document: Document) -> str:
    """Two companies' profiles may have one name."""
    own = document.file.name or spaced(document.slug.rpartition("/")[2])
    owner = " at ".join(filter(None, (document.user, document.company)))
    return f"{own} ({owner})" if owner and owner.casefold() not in own.casefold() else own


def replaced(origins: Iterable[Origin]) -> list[tuple[str, Origin]]:
    """What a value overrides, and whose that was; each once."""
    told: dict[Hashable, tuple[str, Origin]] = {}
    for each in (each for each in origins if each.action != "unset"):
        old = each.source.noun if each.source else short(each.value, 40)
        told.setdefault((old, each.node, each.patch, is_in_environment(each.place)), (old, each))
    return list(told.values())


def pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(each, each) for each in names]


def profile_pairs(documents: Iterable[Document]) -> list[tuple[str, str]]:
    return [(each.slug, full_name(each)) for each in documents]


def environments_of(document: Document) -> list[str]:
    """Those for which it has values or secrets of their own."""
    bodies = (document.file, *document.agents.values())
    return [*(env for body in bodies for env in body.environments), *filter(None, document.secrets)]


def purpose(document: Document) -> str:
    if document.is_abstract:
        return "No run gets it directly. Other profiles build on it."
    if not document.file.active or is_expired(document):
        return "No run gets it now."
    if document.user:
        who = f"user {document.user}" + (f" at {document.company}" if document.company else "")
    else:
        who = f"a caller from {document.company}" if document.company else "a caller"
    if document.copy_of:
        return f"What {who} gets without asking for a profile. Its file is shared with the other agents."
    if document.file.default:
        return f"What {who} gets without asking for a profile."
    return f"What {who} gets by asking for it."


def audience(document: Document) -> str:
    if document.is_abstract:
        return f"Profiles of {document.company}" if document.company else "Other profiles"
    return (
        " at ".join(filter(None, (document.user and f"User {document.user}", document.company))) or "Everyone"
    )


def is_expired(document: Document) -> bool:
    return document.has_expired(time())


def moment(instant: str, *, is_end: bool = False) -> str:
    """A bare date means all of that day, which an end at its first second is not."""
    day = date.fromisoformat(instant[:10])
    is_whole_day = instant[10:] in ("", TIME_OF_A_DATE["expires" if is_end else "starts"])
    return f"{day.day} {day:%b %Y}" + ("" if is_whole_day else f", {instant[11:16]} UTC")
