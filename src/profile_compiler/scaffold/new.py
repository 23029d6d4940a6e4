"""Starting a profile. The file is tried on a view of the sources before anything is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Problem, RequestError
from profile_compiler.project.changeset import Changeset
from profile_compiler.project.project import Project
from profile_compiler.report import wording
from profile_compiler.scaffold.profile_text import Lack, lacks_of, profile_text
from profile_compiler.sources.file_names import is_device
from profile_compiler.sources.layout import COMPANIES, company_of
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import existing
from profile_compiler.sources.typed import EVERYTHING
from profile_compiler.sources.yaml.edit import edit_yaml
from profile_loader._shared import fold, identity

# What some system's files cannot be called, and so what would break a colleague's checkout.
_NOT_A_FILE_NAME = re.compile(r'[/\\.:*?"<>|]|^\s|\s$|^$')
_MAX_NAME_BYTES = 200
_MAX_FOLDERS = 16
_FAULTS_OF_THE_REQUEST = {"unknown-parent", "inheritance-cycle", "duplicate-name", "duplicate-default"}


@dataclass(frozen=True, slots=True)
class NewProfile:
    path: str
    slug: str
    extends: list[str]
    lacks: list[Lack]
    # Everything to write: the profile, and the settings if they gain its company.
    files: dict[str, bytes]
    listed_company: str | None
    # What the author should know, such as that the list of lacks may be incomplete.
    warnings: list[str]


def plan_profile(
    changeset: Changeset,
    agent: str,
    slug: str,
    *,
    extends: Sequence[str] | None = None,
    company: str | None = None,
    user: str | None = None,
    default: bool | None = None,
) -> NewProfile:
    """`extends` and `default` are chosen when they are None."""
    project = changeset.before
    agent = _agent_named(project, agent)
    slug, company = _placed(project, normalize("NFC", slug), company)
    path = f"profiles/{agent}/{slug}.yaml"
    documents = project.reader.agent(agent, []).documents if agent in project.layout.agents else {}
    if (slug in documents and not documents[slug].copy_of) or existing(project.tree, path) is not None:
        raise RequestError(f"{documents[slug].path if slug in documents else path} exists already")
    head = _head([*documents.values()], slug, company, _checked_user(user), extends, default)
    listing = _listing(project, company)
    trial = changeset.plus(listing | {path: profile_text(agent, path, head, [])}).after
    compiled = _tried(project, trial, agent, slug, path)
    lacks = lacks_of(compiled, slug)
    files = {path: profile_text(agent, path, head, lacks)} | listing
    warnings = _warnings(trial, compiled, slug, path, lacks)
    return NewProfile(
        path, slug, head.get("extends", []), lacks, files, company if listing else None, warnings
    )


def _agent_named(project: Project, name: str) -> str:
    """An agent that has a schema and no profile yet is one too."""
    for known in project.layout.schemas.keys() - project.layout.agents.keys():
        if fold(known) == fold(name) and known.strip("."):
            return known
    try:
        return project.agent_named(name)
    except RequestError as error:
        raise RequestError(
            f"{error}\nA new agent starts with its schema, schemas/AGENT.schema.yaml"
        ) from None


def _check_name(kind: str, name: str) -> None:
    if _NOT_A_FILE_NAME.search(name) or is_device(name) or not name.isprintable():
        raise RequestError(
            f"`{name}` cannot be {kind}, because it names a file: use letters, digits, `-` and `_`, with no "
            "dot or extension, and no name that Windows reserves"
        )
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise RequestError(f"{kind} can be at most {_MAX_NAME_BYTES} bytes long")


def _placed(project: Project, slug: str, company: str | None) -> tuple[str, str | None]:
    """The whole slug and its company, which the slug itself may name."""
    if slug.count("/") > _MAX_FOLDERS:
        raise RequestError(f"a slug can have at most {_MAX_FOLDERS} folders")
    for part in slug.split("/"):
        _check_name("a part of a slug" if "/" in slug else "a slug", part)
    company = None if company is None else _company_named(project, normalize("NFC", company))
    if (in_slug := company_of(slug)) and slug.startswith(f"{COMPANIES}/"):
        in_slug, slug = _company_named(project, in_slug), slug.split("/", 2)[2]
        if company not in (None, in_slug):
            raise RequestError(f"the slug is in the folder of `{in_slug}`, but --company names `{company}`")
        company = in_slug
    return slug if company is None else f"{COMPANIES}/{company}/{slug}", company


def _company_named(project: Project, asked: str) -> str:
    name = project.reader.companies.find(asked)
    if twin := project.reader.companies.case_twin(asked):
        raise RequestError(f"the company `{asked}` differs only by case or spaces from `{twin}`; write that")
    _check_name("a company's name", name or asked)
    return name or asked


def _checked_user(user: str | None) -> str | None:
    if user is not None and not (user.strip() and user.isprintable()):
        raise RequestError("a user's id must be one line of text, and not empty")
    return user and user.strip()


def _head(
    documents: list[Document],
    slug: str,
    company: str | None,
    user: str | None,
    extends: Sequence[str] | None,
    default: bool | None,
) -> dict[str, Any]:
    defaults = {
        (document.company, document.user): document.slug
        for document in documents
        if document.file.default and document.file.active and not document.is_abstract
    }
    if extends is None and company and user and (company, None) in defaults:
        extends = [defaults[company, None]]
    stand_in = next((d for d in documents if d.copy_of and d.slug == defaults.get((company, None))), None)
    if default is None:
        is_free = (company, user and identity(user)) not in defaults or bool(stand_in and not user)
        default = slug.rpartition("/")[2] == "default" and is_free
    if extends is None and default and stand_in and stand_in.copy_of:
        extends = [*filter(None, [stand_in.base]), stand_in.copy_of.slug]
    parents = [*dict.fromkeys(name.strip() for name in extends or ())]
    if "" in parents:
        raise RequestError("--extends needs a profile's slug; for no parent, pass --no-extends")
    head = {"user": user, "default": default, "extends": parents}
    return {key: value for key, value in head.items() if value}


def _listing(project: Project, company: str | None) -> dict[str, bytes]:
    """The settings with the company added, if they list companies and lack it."""
    path, listed = project.reader.settings_path, project.settings.companies
    if company is None or path is None or listed is None or company in listed:
        return {}
    if project.reader.lost_settings & {"companies", EVERYTHING}:
        return {}
    content = existing(project.tree, path) or b""
    return {path: edit_yaml(path, content, {("companies", company): {}}, Settings.as_text)}


def _refusal(problem: Problem) -> RequestError:
    return RequestError(wording.with_hint(problem, "; "))


def _tried(project: Project, trial: Project, agent: str, slug: str, path: str) -> CompiledAgent:
    """Refuses what the request itself gets wrong. Errors that were there before are no obstacle."""
    before = {problem.gist for problem in project.layout.problems}
    for problem in trial.layout.problems:
        is_new = problem.place.file == path or problem.gist not in before
        if is_new and problem.code != "missing-schema":
            raise _refusal(problem)
    if agent not in trial.layout.agents or trial.layout.agents[agent].documents.get(slug) != path:
        raise RequestError(
            f"{path} would not be read as a profile; check its name, and `ignore` in the settings"
        )
    compiled = trial.agent(agent)
    for problem in compiled.problems:
        is_fenced = problem.code == "isolation" and not problem.notes
        files = {problem.place.file, *(note.place.file for note in problem.notes)}
        if path in files and (is_fenced or problem.code in _FAULTS_OF_THE_REQUEST):
            raise _refusal(problem)
    return compiled


def _warnings(trial: Project, compiled: CompiledAgent, slug: str, path: str, lacks: list[Lack]) -> list[str]:
    """What else the profile gets wrong, such as a secret that it may not inherit."""
    warnings = [
        str(_refusal(problem))
        for problem in compiled.problems
        if (problem.place.file == path or problem.profile == slug)
        and str(problem.fields.get("name")).partition(".")[0]
        not in {lack.name.partition(".")[0] for lack in lacks}
    ]
    profile = compiled.profiles.get(trial.environments[0], {}).get(slug)
    if profile is None or not profile.node.is_whole or trial.reader.lost_settings:
        warnings.append(
            "the settings, the schema or a parent has errors, so more may be needed than the file says; "
            "run `profile-compiler validate`"
        )
    return [*dict.fromkeys(warnings)]
