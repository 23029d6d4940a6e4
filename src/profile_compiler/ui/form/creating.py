"""Where a new profile's file goes, and what it starts with."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import normalize

from profile_compiler.compile.ancestry import can_see
from profile_compiler.compile.inputs import Document
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.file_names import Numbering, is_reserved, slugify
from profile_compiler.sources.layout import COMPANIES
from profile_compiler.sources.yaml.edit import dump_yaml
from profile_compiler.ui import words
from profile_compiler.ui.overview import Overview
from profile_loader._shared import fold, identity

_LONGEST_NAME = 60


class Beginning(NamedTuple):
    slug: str
    path: str
    content: bytes


def begin(
    overview: Overview, answers: Mapping[str, str], errors: dict[str, str], *, is_begun: bool
) -> Beginning:
    """`answers` has name, company, user and parent. What is wrong with each is put in `errors`.

    Once the form `is_begun`, a name that is taken or a parent that is gone is for the form to say.
    """
    name, user, parent = answers["name"], answers["user"], answers["parent"]
    company = _company(overview, answers["company"], errors)
    if not any(map(str.isalnum, name)):
        errors["name"] = "Give it a name with at least one letter or digit."
    folder = f"{COMPANIES}/{company}/" if company else ""
    slug = _free_slug(
        overview, f"{folder}{'users/' if user else ''}{slugify(answers.get('new name') or name, 'profile')}"
    )
    scope = company or None, identity(user) or None
    rivals = (
        each
        for each in overview.documents.values()
        if (each.company, each.user) == scope and not each.is_abstract
    )
    if name and not is_begun and any(fold(each.file.name or each.slug) == fold(name) for each in rivals):
        errors["name"] = "The same people already have a profile with this name."
    based_on = overview.index.find(parent) if parent else None
    if parent and based_on is None and not is_begun:
        errors["parent"] = f"There is no profile `{parent}`."
    elif based_on and not (based_on.company in (None, scope[0]) and based_on.user in (None, scope[1])):
        errors["parent"] = (
            "That profile belongs to someone else. Choose another, or give this one the same owner."
        )
    written = {"name": name, "user": user, "extends": based_on.slug if based_on else parent}
    content = b"" if errors else dump_yaml({key: value for key, value in written.items() if value})
    return Beginning(slug, f"profiles/{overview.agent}/{slug}.yaml", content)


def slug_of_parent(overview: Overview, child: Document, typed: str) -> str:
    """What was typed, unless it is no slug and is the name of just one profile that `child` may extend."""
    if overview.index.find(typed) is not None:
        return typed
    own = () if child.is_shared else overview.documents.values()
    slugs = [
        each.slug
        for each in (*own, *overview.project.common.shared.values())
        if can_see(child, each)
        and each.slug != child.slug
        and fold(typed) in (fold(words.name(each)), fold(words.full_name(each)))
    ]
    return slugs[0] if len(slugs) == 1 else typed


def _company(overview: Overview, written: str, errors: dict[str, str]) -> str:
    """Its folder's name."""
    companies = overview.project.reader.companies
    name = companies.find(written)
    if written and name is None and (fault := _fault_of_new(companies, written)):
        errors["company"] = fault
    return name or normalize("NFC", written)


def _fault_of_new(companies: Companies, written: str) -> str | None:
    if twin := companies.case_twin(written):
        return f"This differs only by case or spaces from the company `{twin}`. Write that."
    if companies.are_listed:
        return "This company is not listed. Add it as a customer first."
    return fault_of_name(written)


def fault_of_name(written: str) -> str | None:
    """Of a company's."""
    if not re.fullmatch(r"[\w -]+", written):
        return "A company's name also names a folder, so use only letters, digits, spaces, - and _."
    if not written[0].isalnum() or len(written) > _LONGEST_NAME:
        return f"Start it with a letter or a digit, and use at most {_LONGEST_NAME} characters."
    if is_reserved(written):
        return "A company's name also names a folder, and no folder can have this one."
    return None


def _free_slug(overview: Overview, wanted: str) -> str:
    """Requests match slugs before names, so a slug that is another's name would take its callers."""
    files = (each.file for each in overview.documents.values())
    taken = {fold(word) for file in files for word in (file.name, file.id) if word}
    free = (slug for slug in Numbering().of(wanted) if fold(slug) not in taken)
    return next(slug for slug in free if overview.index.find(slug) is None)
