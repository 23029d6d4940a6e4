"""The folder of each CompanyID."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from profile_compiler.database.model import Findings, ProfileRow
from profile_compiler.diagnostics import counted, listing
from profile_compiler.project.known_companies import all_documents
from profile_compiler.project.project import Project
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.file_names import Numbering, is_plain, slugify
from profile_loader._shared import fold, identity


class CompanyFolders(NamedTuple):
    # By the identity of a CompanyID.
    folders: dict[str, str]
    # New entries for `companies` in the settings.
    to_list: dict[str, dict[str, Any]]


def place_companies(project: Project, rows: Sequence[ProfileRow], findings: Findings) -> CompanyFolders:
    known = project.reader.companies
    ids = _distinct_ids(rows, known, findings)
    folders = {key: name for key in ids if (name := known.find(key))}
    taken = set(map(fold, ids))
    numbering = Numbering()
    added: dict[str, dict[str, Any]] = {}
    for key in [key for key in ids if key not in folders]:
        unused = (name for name in numbering.of(slugify(key, "org")) if fold(name) not in taken)
        spare = (name for name in unused if not (known.find(name) or known.case_twin(name)))
        folder = folders[key] = ids[key] if is_plain(ids[key]) else next(spare)
        taken.add(fold(folder))
        added[folder] = {} if folder == ids[key] else {"id": ids[key]}
    if not known.are_listed:
        # Only a listed company can have an id that is not its folder's name; and then all must be listed.
        added = {name: {} for name in _in_sources(project)} | added if any(added.values()) else {}
    if added:
        findings.notes.append(f"{counted(len(added), 'name')} added to `companies`: {listing(added)}")
    return CompanyFolders(folders, added)


def _distinct_ids(rows: Sequence[ProfileRow], known: Companies, findings: Findings) -> dict[str, str]:
    """Each with its first spelling."""
    ids: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        key = identity(row.company or "")
        if not key:
            continue
        other = key if known.find(key) else known.case_twin(key) or spellings.setdefault(fold(key), key)
        if other == key:
            ids.setdefault(key, row.company or key)
        else:
            findings.faults.append(
                row.origin.fault("invalid-record.company-case", id=row.company, twin=other)
            )
    return ids


def _in_sources(project: Project) -> list[str]:
    owners = (document.company for document in all_documents(project))
    return sorted({*project.layout.companies, *filter(None, owners)})
