"""Checks on who gets what: names, ids and defaults in each scope, and secrets that cross into a company."""

from collections.abc import Iterable, Iterator

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    SecretSource,
)
from profile_compiler.diagnostics import Phrase, Place, Problem
from profile_compiler.sources.typed import EVERYTHING
from profile_loader._shared import fold, identity

# A company and a user.
Scope = tuple[str | None, str | None]
_SCOPE_KEYS = {"company", "user", "abstract", EVERYTHING}


def scopes_of(company: str | None, user: str | None) -> list[Scope]:
    """Those that a caller sees, in the loader's order: the narrowest first."""
    return list(dict.fromkeys([(company, user), (None, user), (company, None), (None, None)]))


def _at(document: Document, key: str) -> Place:
    return Place(document.path, (key,))


def check_scopes(documents: Iterable[Document], now: float) -> Iterator[Problem]:
    served = []
    for document in documents:
        if document.file.abstract and document.file.default:
            yield _at(document, "default").error("invalid-value.abstract-default")
        if not document.is_abstract and _SCOPE_KEYS.isdisjoint(document.lost):
            served.append(document)
    yield from _duplicates(served)
    yield from _captured_ids(served)
    yield from _hidden_names(served)
    for document in served:
        if (expires := document.file.expires) and document.file.active and document.has_expired(now):
            yield _at(document, "expires").warning("expired.profile", slug=document.slug, day=expires[:10])


def _duplicates(served: list[Document]) -> Iterator[Problem]:
    taken: dict[tuple[str, str, str | None, str | None], Document] = {}
    for document in served:
        file = document.file
        claims = [("name", fold(file.name or document.slug)), ("id", identity(file.id or document.slug))]
        if file.default and file.active and "active" not in document.lost:
            claims.append(("default", ""))
        for key, value in claims:
            first = taken.setdefault((key, value, document.company, document.user), document)
            if first is not document:
                # The line to edit is one that was written, not a name that comes from a file's own.
                yield _duplicate(key, *((document, first) if getattr(file, key) else (first, document)))


def _duplicate(key: str, document: Document, other: Document) -> Problem:
    owner = Phrase("frame.owner", company=document.company, user=document.user)
    place, note = _at(document, key), _at(other, key).note("note.named", name=other.slug)
    if key == "default":
        return place.error("duplicate-default.two", note, owner=owner, first=other.slug, second=document.slug)
    name = str(getattr(document.file, key))
    return place.error(
        "duplicate-name.name" if key == "name" else "duplicate-name.id", note, owner=owner, name=name
    )


def _captured_ids(served: list[Document]) -> Iterator[Problem]:
    """An id is looked up first, so it could capture requests that are meant for another profile."""
    if not any(document.file.id for document in served):
        return
    known: dict[tuple[Scope, str], list[Document]] = {}
    for document in served:
        for name in {fold(document.slug), fold(document.file.id or document.slug)}:
            known.setdefault(((document.company, document.user), name), []).append(document)
    for document in served:
        own, own_id = (document.company, document.user), document.file.id or document.slug
        for scope in scopes_of(*own):
            others = (other for other in known.get((scope, fold(own_id)), ())[:3] if other is not document)
            if scope == own:  # Equal ids are reported already; what is left is an id that hides a slug.
                others = (
                    o
                    for o in others
                    if o.slug == own_id and identity(o.file.id or o.slug) != identity(own_id)
                )
            if other := next(others, None):
                note, place = _at(other, "id").note("note.named", name=other.slug), _at(document, "id")
                problem = place.error("duplicate-name.captured-id", note, id=own_id, other=other.slug)
                yield problem.as_warning() if scope == own else problem


def _hidden_names(served: list[Document]) -> Iterator[Problem]:
    """A slug is looked up before a name, so whoever asks for this name gets another profile."""
    # A profile with no other name has its slug for one, and equal names are reported already.
    renamed = {
        (document.company, document.user, fold(document.slug)): document
        for document in served
        if document.file.name and fold(document.file.name) != fold(document.slug)
    }
    for document in served:
        name = document.file.name
        if name and (other := renamed.get((document.company, document.user, fold(name)))):
            note = Place(other.path).note("note.named", name=other.slug)
            yield _at(document, "name").warning("duplicate-name.hidden", note, name=name, other=other.slug)


def check_inherited_secrets(profile: Resolved, schema: Schema) -> Iterator[Problem]:
    """A company that could use a global key could also send it to an address of its own."""
    for name, source in profile.sources.items():
        is_global_secret = isinstance(source, SecretSource) and source.document.company is None
        if is_global_secret and not ((secret := schema.secret(name)) and secret.is_shared_secret):
            place, note = _brought_in_at(profile, source.document), source.place.note("note.it-is-set")
            yield place.error("isolation.global-secret", note, company=profile.document.company, name=name)


def _brought_in_at(profile: Resolved, ancestor: Document) -> Place:
    """The `extends` by which a company's file first gets that ancestor."""
    return next(
        heir.document.place_of_parent(index)
        for heir in profile.node.lineage
        if heir.document.company
        for index, parent in enumerate(heir.parents)
        if any(node.document is ancestor for node in parent.lineage)
    )
