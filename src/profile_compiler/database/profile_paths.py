"""The file of each record: the profile that it replaces, or a new one in its owner's folder."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.database.model import ProfileRow
from profile_compiler.sources.file_names import Numbering, slugify
from profile_compiler.sources.layout import COMPANIES, secrets_beside
from profile_loader._shared import fold, identity

_Scope = tuple[str | None, str | None]


class Placed(NamedTuple):
    row: ProfileRow
    slug: str
    path: str
    # The name of its company's folder.
    company: str | None
    replaces: Document | None

    @property
    def secrets_path(self) -> str:
        old = self.replaces and self.replaces.secrets.get(None)
        return old.path if old else secrets_beside(self.path)


def place_profiles(
    agent: str, rows: Sequence[ProfileRow], folders: Mapping[str, str], existing: Iterable[Document]
) -> list[Placed]:
    # A company's default file serves other agents too, so a row never replaces it.
    documents = [each for each in existing if not each.copy_of]
    scopes = [
        (row.company and folders[identity(row.company)], row.user and identity(row.user)) for row in rows
    ]
    wanted = [_natural_slug(row, company) for row, (company, _) in zip(rows, scopes, strict=True)]
    replaced = _matches(rows, scopes, wanted, documents)
    # A request is matched against slugs before names, so a slug must not be another profile's name or id.
    callers: dict[str, set[int]] = {}
    for index, row in enumerate(rows):
        for word in filter(None, (row.name, row.id)):
            callers.setdefault(fold(word), set()).add(index)
    taken = {fold(word) for d in documents for word in (d.slug, d.file.name, d.file.id) if word}
    numbering, placed = Numbering(), []
    for index, row in enumerate(rows):
        if old := replaced.get(index):
            slug, path = old.slug, old.path
        else:
            free = (slug for slug in numbering.of(wanted[index]) if fold(slug) not in taken)
            slug = next(slug for slug in free if callers.get(fold(slug), set()) <= {index})
            path = f"profiles/{agent}/{slug}.yaml"
            taken.add(fold(slug))
        placed.append(Placed(row, slug, path, scopes[index][0], old))
    return placed


def _natural_slug(row: ProfileRow, company: str | None) -> str:
    folders = [COMPANIES, company] if company else []
    folders += ["users", slugify(row.user, "user")] if row.user else []
    return "/".join([*folders, slugify(row.name, "profile")])


def _matches(
    rows: Sequence[ProfileRow], scopes: Sequence[_Scope], slugs: Sequence[str], documents: Sequence[Document]
) -> dict[int, Document]:
    """By id, else name, else slug. Never across owners, as the secrets beside a file stay with it."""
    keys = (
        ([identity(row.id or "") for row in rows], [identity(d.file.id or d.slug) for d in documents]),
        ([fold(row.name) for row in rows], [fold(d.file.name or d.slug) for d in documents]),
        (list(map(fold, slugs)), [fold(d.slug) for d in documents]),
    )
    found: dict[int, Document] = {}
    for of_rows, of_documents in keys:
        claimed = set(found.values())
        free = {
            (document.company, document.user, key): document
            for key, document in zip(of_documents, documents, strict=True)
            if document not in claimed and not document.is_abstract
        }
        for index, key in enumerate(of_rows):
            old = None if index in found else free.get((*scopes[index], key))
            if old and not _are_distinct(rows[index].id, old.file.id):
                found[index] = free.pop((*scopes[index], key))
    return found


def _are_distinct(one_id: str | None, other_id: str | None) -> bool:
    return bool(one_id and other_id and identity(one_id) != identity(other_id))
