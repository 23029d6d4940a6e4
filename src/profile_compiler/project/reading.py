"""Reading a tree's files into what the compiler takes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from unicodedata import normalize

from profile_compiler.compile.checks.values import check_defaults
from profile_compiler.compile.inputs import AgentSources, Common, Document, Record, SecretsFiles
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Note, Place, Problem, RequestError, did_you_mean
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.rules import SopsRules, read_rules
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.layout import PACKS, Folder, company_of, read_layout
from profile_compiler.sources.models import AgentFile, ProfileFile, RecordFile, Settings
from profile_compiler.sources.tree import SETTINGS_FILES, Tree
from profile_compiler.sources.typed import read_typed
from profile_loader._shared import fold, identity

_NO_SECRETS: SecretsFiles = {}


class Reader:
    """`problems` gathers the faults of everything but agents' own folders."""

    def __init__(self, tree: Tree, only_company: str | None = None) -> None:
        self.tree = tree
        self.problems: list[Problem] = []
        self.settings_path = next((name for name in SETTINGS_FILES if name in tree.files), None)
        self.settings, self.lost_settings = Settings.model_construct(), frozenset[str]()
        if self.settings_path is not None:
            self.settings, self.lost_settings = read_typed(tree, self.settings_path, Settings, self.problems)
        self.problems += self._check_settings(Place(self.settings_path or SETTINGS_FILES[0]))
        self.companies = Companies(self.settings.companies)
        self.only_company = only_company and (self.companies.find(only_company) or only_company)
        self.layout = read_layout(
            tree.files, self.settings.environments, self.settings.ignore, self.only_company
        )
        self.problems += self.layout.problems
        if not self.companies.are_listed:
            self.companies = Companies(None, self.layout.companies)
        for company, path in self.layout.companies.items():
            if company not in self.companies.names:
                self.problems.append(self._unknown_company(company, Place(path, at=(1, 1))))
        if self.only_company is not None and not self._is_company(self.only_company):
            guess = did_you_mean(self.only_company, self.settings.companies or self._every_company_folder())
            hint = guess or "if it has no files yet, list it under `companies` in profile-compiler.yaml"
            raise RequestError(f"there is no company `{only_company}`; {hint}")

    def _every_company_folder(self) -> Iterable[str]:
        return read_layout(self.tree.files, self.settings.environments, self.settings.ignore).companies

    def _is_company(self, name: str) -> bool:
        if self.settings.companies is not None or name in self.layout.companies:
            return name in (self.settings.companies or self.layout.companies)
        documents = (self._documents(folder, []) for folder in self.layout.agents.values())
        return any(document.company == name for found in documents for document in found.values())

    def _check_settings(self, top: Place) -> Iterator[Problem]:
        settings = self.settings
        if settings.companies is not None:
            settings.companies = {
                normalize("NFC", name): company for name, company in settings.companies.items()
            }
        companies = settings.companies or {}
        known_as = [(name, name, top.key_of("companies", name)) for name in companies]
        known_as += [
            (c.id, name, top.child("companies", name, "id")) for name, c in companies.items() if c.id
        ]
        yield from _distinct("company", known_as)
        yield from _distinct(
            "environment",
            [(e, str(i), top.child("environments", i)) for i, e in enumerate(settings.environments)],
        )
        yield from _distinct(
            "integration",
            [(n, n, top.key_of("external_integrations", n)) for n in settings.external_integrations],
        )
        settings.environments = list(dict.fromkeys(settings.environments))
        if settings.only_listed_companies and settings.companies is None and not self.lost_settings:
            message = "no company is listed, so every company's callers would be refused"
            yield Problem(
                "invalid-value", message, top.child("only_listed_companies"), "list them under `companies`"
            )

    def _unknown_company(self, company: str, place: Place) -> Problem:
        listed = self.companies.find(company)
        guess = f"name the folder `{listed}`" if listed else self.companies.did_you_mean(company)
        hint = guess or f"list it under `companies` in {self.settings_path}"
        return Problem("unknown-company", f"the company `{company}` is not listed", place, hint)

    @cached_property
    def sops_rules(self) -> SopsRules:
        return read_rules(self.tree, self.problems)

    @cached_property
    def _links(self) -> SchemaLinks:
        files = (path for path in self.tree.files if path.startswith("schemas/"))
        paths = [path for path in files if path.endswith((".json", ".yaml", ".yml"))]
        return SchemaLinks(paths, lambda path: read_document(self.tree, path, self.problems))

    @cached_property
    def schemas(self) -> dict[str, Schema | None]:
        names = self.layout.schemas.keys() | self.layout.agents.keys()
        return {name: self._schema(self._links, self.layout.schemas.get(name)) for name in sorted(names)}

    @cached_property
    def common(self) -> Common:
        links, schemas = self._links, self.schemas
        self.sops_rules  # noqa: B018 - its faults belong with these, whichever agent needs it first.
        shared = self._documents(self.layout.shared, self.problems)
        return Common(
            self.settings, self.companies, links, schemas, shared, self._records(), self.only_company
        )

    def _schema(self, links: SchemaLinks, path: str | None) -> Schema | None:
        if path is None:
            return None
        faults = links.open(path)
        self.problems += faults
        if any(fault.severity == "error" for fault in faults):
            return None
        schema = Schema(links, path)
        faults = list(schema.faults())
        self.problems += [*faults, *check_defaults(schema)]
        return None if any(fault.code == "invalid-schema" for fault in faults) else schema

    def agent(
        self, name: str, problems: list[Problem], on_file: Callable[[], None] | None = None
    ) -> AgentSources:
        folder = self.layout.agents[name]
        file, lost = AgentFile.model_construct(), frozenset[str]()
        if folder.agent_file is not None:
            file, lost = read_typed(self.tree, folder.agent_file, AgentFile, problems)
        return AgentSources(
            name, file, folder.agent_file, not lost, self._documents(folder, problems, on_file)
        )

    def _documents(
        self, folder: Folder, problems: list[Problem], on_file: Callable[[], None] | None = None
    ) -> dict[str, Document]:
        documents = {}
        spellings: dict[str, str] = {}
        is_shared = folder is self.layout.shared
        for slug, path in folder.documents.items():
            file, lost = read_typed(self.tree, path, ProfileFile, problems)
            if on_file is not None:
                on_file()
            company = company_of(slug)
            if file.company is not None:
                company = self._owner(file.company, company, slug, Place(path, ("company",)), problems)
                if company and (twin := spellings.setdefault(fold(company), company)) != company:
                    problems.append(_misspelt_company(company, twin, Place(path, ("company",))))
            if self.only_company is None or company in (None, self.only_company):
                secrets = self._secrets(folder, slug, company, problems)
                user = file.user and identity(file.user)
                documents[slug] = Document(path, slug, file, secrets, company, user, is_shared, lost)
        return documents

    def _owner(
        self, written: str, folder: str | None, slug: str, place: Place, problems: list[Problem]
    ) -> str | None:
        company = self.companies.name_of(written)
        if slug.startswith(PACKS):
            problems.append(Problem("isolation", "a pack's file cannot belong to a company", place))
        elif folder is not None:
            if identity(company) != identity(folder):
                message = f"this file is in the folder of `{folder}`, so it cannot belong to `{written}`"
                problems.append(Problem("isolation", message, place, "remove this line, or move the file"))
            return folder
        elif self.companies.are_listed and company not in self.companies.names:
            problems.append(self._unknown_company(written, place))
        elif twin := self.companies.case_twin(written):
            problems.append(_misspelt_company(written, twin, place))
        return company

    def _secrets(
        self, folder: Folder, slug: str, company: str | None, problems: list[Problem]
    ) -> SecretsFiles:
        if slug not in folder.secrets:
            return _NO_SECRETS
        paths = folder.secrets[slug].items()
        return {
            env: read_secrets_file(self.tree, path, company, self.sops_rules, problems) for env, path in paths
        }

    def _records(self) -> Mapping[str, Mapping[str, Record]]:
        folder = self.layout.integrations
        records: dict[str, dict[str, Record]] = {}
        for slug in sorted(folder.documents.keys() | folder.secrets.keys()):
            _, company, name = slug.split("/")
            secrets = self._secrets(folder, slug, company, self.problems)
            path = folder.documents.get(slug) or next(iter(folder.secrets[slug].values()))
            file, lost = RecordFile.model_construct(), frozenset[str]()
            if slug in folder.documents:
                file, lost = read_typed(self.tree, path, RecordFile, self.problems)
            record = Record(
                path, name, company, file, secrets, not lost and all(s.is_readable for s in secrets.values())
            )
            first = records.setdefault(fold(name), {}).setdefault(company, record)
            if first is not record:
                message = f"the name `{name}` differs only by case from `{first.name}`"
                self.problems.append(
                    Problem("duplicate-name", message, Place(path, at=(1, 1)), "spell them alike")
                )
        return records


def _distinct(kind: str, names: list[tuple[str, str, Place]]) -> Iterator[Problem]:
    """Each item is a name, what it names, and where."""
    seen: dict[str, tuple[str, Place]] = {}
    for name, named, place in names:
        first, first_place = seen.setdefault(fold(name), (named, place))
        if first != named:
            message = f"`{name}` already names another {kind}"
            yield Problem("duplicate-name", message, place, None, (Note(first_place, "the other is at"),))


def _misspelt_company(written: str, twin: str, place: Place) -> Problem:
    message = f"the company `{written}` differs only by case from `{twin}`"
    return Problem("duplicate-name", message, place, "spell them alike")
