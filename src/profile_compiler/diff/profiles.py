"""Which profiles there are: added, removed, renamed, switched off, and what describes each."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from time import time
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Place, dotted
from profile_compiler.diff.before_after import Sides, holdings
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.hazards import replaced_lists
from profile_compiler.diff.model import Value
from profile_compiler.diff.value_text import value_text
from profile_compiler.sources.models import as_written
from profile_compiler.traversal import grouped
from profile_loader._shared import canonical, fold, identity

# The same profile before and after. One side is None where it is not in the bundle.
Match = tuple[Document | None, Document | None]
_MOST_GUESSES = 10_000


def _by_id(document: Document) -> Hashable:
    return identity(document.file.id or document.slug), document.company, document.user


def by_name(document: Document) -> tuple[str, str | None, str | None]:
    return fold(document.file.name or document.slug), document.company, document.user


def _by_own_id(document: Document) -> Hashable:
    return document.file.id and identity(document.file.id)


def _by_content(document: Document) -> Hashable:
    return canonical(document.file.model_dump(exclude={"name", "description"})), document.company


def _by_file_name(document: Document) -> Hashable:
    """A profile that moved into or out of a company's folder."""
    return document.slug.rpartition("/")[2], canonical(document.file.model_dump(exclude={"company"}))


_LIKENESSES: tuple[Callable[[Document], Hashable], ...] = (
    _by_id,
    _by_own_id,
    by_name,
    _by_content,
    _by_file_name,
)


def renames(gone: Sequence[Document], came: Sequence[Document]) -> dict[Document, Document]:
    """Old to new. A likeness counts only where exactly one profile on each side has it."""
    found: dict[Document, Document] = {}
    for likeness in _LIKENESSES if gone and came else ():
        taken = set(found.values())
        olds = _unique([document for document in gone if document not in found], likeness)
        news = _unique([document for document in came if document not in taken], likeness)
        found |= {
            old: news[key] for key, old in olds.items() if key in news and not _are_strangers(old, news[key])
        }
    taken = set(found.values())
    rest = [old for old in gone if old not in found], [new for new in came if new not in taken]
    return found | (_mostly_alike(*rest) if len(rest[0]) * len(rest[1]) <= _MOST_GUESSES else {})


def _mostly_alike(gone: list[Document], came: list[Document]) -> dict[Document, Document]:
    """Renamed and edited at once: the same owner, and over half of the same parents and values."""
    said = {document: _statements(document) for document in (*gone, *came)}
    alike = [
        (old, new)
        for old, new in product(gone, came)
        if (old.company, old.user) == (new.company, new.user) and not _are_strangers(old, new)
        if 2 * len(said[old] & said[new]) > max(len(said[old]), len(said[new]), 2)
    ]
    uses = Counter(document for pair in alike for document in pair)
    return {old: new for old, new in alike if uses[old] == uses[new] == 1}


def _statements(document: Document) -> set[str]:
    return {*document.file.extends, *map(canonical, document.file.params.items())}


def _are_strangers(old: Document, new: Document) -> bool:
    """Two customers may well have equal files."""
    if old.file.id and new.file.id:
        return _by_own_id(old) != _by_own_id(new)
    return bool(old.company and new.company) and old.company != new.company


def _unique(documents: list[Document], likeness: Callable[[Document], Hashable]) -> dict[Hashable, Document]:
    return {key: group[0] for key, group in grouped(documents, likeness).items() if key and len(group) == 1}


def match_profiles(old: CompiledAgent, new: CompiledAgent) -> list[Match]:
    olds, news = (
        {slug: document for slug, document in agent.sources.documents.items() if not document.is_abstract}
        for agent in (old, new)
    )
    # A file that could not be read may have said that it is abstract.
    gone = [
        doc
        for slug, doc in olds.items()
        if slug not in news and not (doc.lost and slug in new.sources.documents)
    ]
    moved = renames(gone, [document for slug, document in news.items() if slug not in olds])
    olds |= {after.slug: before for before, after in moved.items()}
    matches: list[Match] = [(olds.get(slug), news[slug]) for slug in sorted(news)]
    return matches + [(document, None) for document in gone if document not in moved]


def _top(document: Document, *, is_old: bool = False) -> Cause:
    return Cause(Place(document.path, at=(1, 1)), is_old)


def _cause(old: Document, new: Document, key: str) -> Cause:
    if key in new.file.model_fields_set:
        return Cause(Place(new.path).key_of(key))
    if key in old.file.model_fields_set:
        return Cause(Place(old.path).key_of(key), is_old=True)
    return _top(new)


def roster_findings(sides: Sides, match: Match, environments: Sequence[str | None]) -> Iterator[Finding]:
    old, new = match
    if old is None and new is not None:
        abstract = sides.old.sources.documents.get(new.slug)
        cause = _cause(abstract, new, "abstract") if abstract else _top(new)
        details = _portrait(sides, new, environments)
        yield _with_dropped(
            sides, new, environments, Finding("profile", "added", new.slug, cause=cause, details=details)
        )
    elif old is not None and new is None:
        abstract = sides.new.sources.documents.get(old.slug)
        cause = _cause(old, abstract, "abstract") if abstract else _top(old, is_old=True)
        yield Finding("profile", "removed", old.slug, cause=cause, is_risky=old.file.active)
    elif old is not None and new is not None and old is not new:
        yield from _differences(sides, old, new, environments)


def _with_dropped(
    sides: Sides, document: Document, environments: Sequence[str | None], finding: Finding
) -> Finding:
    """A customer's first file may well replace a list that it meant to add to."""
    is_owned = document.file.active and (document.company or document.user)
    profiles = (sides.new.profiles[env][document.slug] for env in environments if is_owned)
    lists = sorted({dotted(path) for profile in profiles for path in replaced_lists(sides, profile)})
    return finding._replace(others=tuple(lists)).marked("drops-inherited-items") if lists else finding


def _differences(
    sides: Sides, old: Document, new: Document, environments: Sequence[str | None]
) -> Iterator[Finding]:
    if old.slug != new.slug:
        slugs = Value.of(old.slug, "profile"), Value.of(new.slug, "profile")
        still_answers = fold(old.slug) in map(fold, (new.slug, new.file.id or "", new.file.name or ""))
        is_risky = old.file.active and not still_answers
        yield Finding("profile", "renamed", new.slug, "", *slugs, _top(new), is_risky)
    if old.file.active != new.file.active:
        cause = _cause(old, new, "active")
        if new.file.active:
            details = _portrait(sides, new, environments)
            yield Finding("profile", "switched-on", new.slug, cause=cause, details=details)
        else:
            yield Finding("profile", "switched-off", new.slug, cause=cause, is_risky=True)
    olds, news = _facts(old), _facts(new)
    for key in olds if new.file.active else ():
        is_implied = key in ("name", "id") and (olds[key] or old.slug) == (news[key] or new.slug)
        if olds[key] != news[key] and not is_implied:
            is_risky = key in ("company", "user") or (key in ("name", "id") and bool(olds[key]))
            is_risky |= key == "expires" and new.has_expired(time()) and not old.has_expired(time())
            before, after = _fact(key, olds[key]), _fact(key, news[key])
            yield Finding("profile", "changed", new.slug, key, before, after, _cause(old, new, key), is_risky)


def _facts(document: Document) -> dict[str, Any]:
    keys = ("name", "id", "expires", "priority", "tags", "description")
    return {"company": document.company, "user": document.user} | {k: getattr(document.file, k) for k in keys}


def _fact(key: str, fact: Any) -> Value | None:
    if key == "expires" and fact:
        return Value.of(as_written(fact, key))
    return Value.of(fact) if fact or key == "priority" else None


def default_mark(old: Document, new: Document) -> Iterator[Finding]:
    """For a profile seen alone, where the defaults of others are not known."""
    if old.file.default != new.file.default:
        marks = Value.of(old.file.default), Value.of(new.file.default)
        yield Finding("profile", "changed", new.slug, "default", *marks, _cause(old, new, "default"))


def _portrait(sides: Sides, document: Document, environments: Sequence[str | None]) -> tuple[str, ...]:
    """All that a profile gives. What differs between environments is marked with them."""
    if not document.file.active:
        return ("  It is switched off.",)
    lines: dict[tuple[str, str], list[str | None]] = {}
    for env in environments:
        profile = sides.new.profiles[env][document.slug]
        for delta in sides.between({}, holdings(profile)):
            lines.setdefault((dotted(delta.path), value_text(delta.after)), []).append(env)
        for layer in profile.layers:
            lines.setdefault((f"({layer.kind})", layer.name), []).append(env)
    portrait = []
    for path, text in sorted(lines, key=lambda line: (line[0].startswith("("), line[0])):
        envs = lines[path, text]
        where = f"  (in {', '.join(map(str, envs))})" if len(envs) < len(environments) else ""
        portrait.append(f"+ {path[1:-1]} {text}{where}" if path[0] == "(" else f"+ {path} = {text}{where}")
    return tuple(portrait)
