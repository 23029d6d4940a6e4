"""The folder of each CompanyID."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from profile_compiler.database.model import Fault, Findings, ProfileRow
from profile_compiler.diagnostics import counted, listing
from profile_compiler.project.project import Project
from profile_compiler.sources.file_names import Numbering, is_plain, slugify
from profile_loader._shared import fold, identity


class Companies(NamedTuple):
    # By the identity of a CompanyID.
    folders: dict[str, str]
    # New entries for `companies` in the settings.
    to_list: dict[str, dict[str, Any]]


def place_companies(project: Project, rows: Sequence[ProfileRow], findings: Findings) -> Companies:
    listed = project.settings.companies
    known = {identity(name): name for name in (project.layout.companies if listed is None else listed)}
    known |= {identity(company.id): name for name, company in (listed or {}).items() if company.id}
    new = _new_ids(rows, known, findings)
    taken = {fold(alias) for alias in (*known, *new)}
    numbering = Numbering()
    added: dict[str, dict[str, Any]] = {}
    for key, written in new.items():
        spare = (name for name in numbering.of(slugify(key, "org")) if fold(name) not in taken)
        folder = known[key] = written if is_plain(written) else next(spare)
        taken.add(fold(folder))
        added[folder] = {} if folder == written else {"id": written}
    if listed is None:
        # Only a listed company can have an id that is not its folder's name; and then all must be listed.
        added = {name: {} for name in _in_sources(project)} | added if any(added.values()) else {}
    if added:
        findings.notes.append(f"{counted(len(added), 'name')} added to `companies`: {listing(added)}")
    return Companies(known, added)


def _new_ids(rows: Sequence[ProfileRow], known: dict[str, str], findings: Findings) -> dict[str, str]:
    """Each with its first spelling."""
    new: dict[str, str] = {}
    spellings = {fold(key): key for key in known}
    for row in rows:
        key = identity(row.company or "")
        if key and (other := spellings.setdefault(fold(key), key)) != key:
            message = f"its CompanyID `{row.company}` differs only by case from `{other}`"
            findings.faults.append(Fault(row.origin, message, "if they are one company, spell them alike"))
        elif row.company and key not in known:
            new.setdefault(key, row.company)
    return new


def _in_sources(project: Project) -> list[str]:
    documents = [*project.common.shared.values()]
    for name in project.agent_names:
        documents += project.agent(name).sources.documents.values()
    return sorted(
        {*project.layout.companies, *(document.company for document in documents if document.company)}
    )
