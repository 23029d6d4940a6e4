"""Reading a tree's files into what the compiler takes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from profile_compiler.compile.checks.defaults import check_defaults
from profile_compiler.compile.company_defaults import stand_ins
from profile_compiler.compile.inputs import AGENT_SLUG, AgentSources, Common, Document, Record, SecretsFiles
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.targeting.segments import Segments
from profile_compiler.diagnostics import Place, Problem, RequestError, did_you_mean, errors_in
from profile_compiler.project.parsed import Parsed
from profile_compiler.project.subset import part_of
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sops.rules import SopsRules, read_rules
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.layout import (
    PACKS,
    SHARED,
    Folder,
    Layout,
    agent_of,
    company_of,
    read_layout,
    stem_of,
    with_additions,
)
from profile_compiler.sources.models import AgentFile, ProfileFile, RecordFile, SharedFile
from profile_compiler.sources.settings import read_settings
from profile_compiler.sources.tree import SETTINGS_FILES, SOPS_CONFIG, Tree
from profile_compiler.sources.typed import M, Typed, read_all_typed, read_typed
from profile_compiler.sources.value_files import FileValue, named_values, read_value
from profile_loader._shared import fold, identity

_NO_SECRETS: SecretsFiles = {}
_BATCH = 128


class _Reading(NamedTuple):
    """An agent's own files, in which reading found no fault, and the slugs of those edited since."""

    folder: Folder
    documents: dict[str, Document]
    edited: frozenset[str] = frozenset()

    def after(self, agent: str, changed: Collection[str]) -> "_Reading":
        stems = (stem_of(path) for path in changed if agent_of(path) == agent)
        return self._replace(edited=self.edited.union(each.split("/", 2)[2] for each in stems))


class Reader:
    """What it has in common with `earlier`, from whose tree only `changed` differ, is not read again."""

    def __init__(
        self,
        tree: Tree,
        only_company: str | None = None,
        earlier: "Reader | None" = None,
        changed: Collection[str] = (),
    ) -> None:
        self.tree = tree
        self.parsed: Parsed = earlier.parsed.after(changed) if earlier else Parsed()
        self._layout_problems: list[Problem] = []
        self._common_problems: list[Problem] = []
        self.settings_path = next((name for name in SETTINGS_FILES if name in tree.files), None)
        read = partial(read_settings, tree, self.settings_path)
        self.settings, self.lost_settings, self.companies = self.parsed.get(
            self.settings_path or SETTINGS_FILES[0], None, read, self._layout_problems
        )
        self.only_company = only_company and (self.companies.find(only_company) or only_company)
        self.layout: Layout = (earlier and self._layout_from(earlier, changed)) or read_layout(
            tree.files, self.settings.environments, self.settings.ignore, self.only_company
        )
        self._layout_problems += self.layout.problems
        self._check_companies()
        self.shares_common = earlier is not None and self._differs_only_in_profiles(earlier, changed)
        self._readings: dict[str, _Reading] = {}
        if earlier and self.shares_common:
            self._take_over(earlier, changed)

    def _take_over(self, earlier: "Reader", changed: Collection[str]) -> None:
        """Only profiles differ. Unless one came or went, the companies are the same too."""
        if self.layout is earlier.layout:
            self.companies, self._segments = earlier.companies, earlier._segments
            self._readings = {name: each.after(name, changed) for name, each in earlier._readings.items()}
        self.common = replace(earlier.common, companies=self.companies, segments=self._segments)
        self.schemas, self.sops_rules = earlier.schemas, earlier.sops_rules
        self._common_problems = earlier._common_problems

    @property
    def problems(self) -> list[Problem]:
        """The faults of all that has been read, apart from agents' own folders."""
        return self._layout_problems + self._segments.problems + self._common_problems

    def afresh(self, agent: str, folder: Folder) -> "Reader":
        """One that has only this folder, and whose readings this one does not keep."""
        reader = copy(self)
        reader.parsed, reader._readings = Parsed(), {}
        reader.layout = replace(self.layout, agents={agent: folder})
        return reader

    def _layout_from(self, earlier: "Reader", changed: Collection[str]) -> Layout | None:
        old, new, settings, before = earlier.tree.files, self.tree.files, self.settings, earlier.settings
        is_alike = (settings.environments, settings.ignore) == (before.environments, before.ignore)
        if not is_alike or self.only_company:
            return None
        if not (moved := [path for path in changed if old.get(path) != new.get(path)]):
            return earlier.layout
        if any(path in old for path in moved):
            return None
        return with_additions(earlier.layout, moved, new, settings.environments, settings.ignore)

    def _differs_only_in_profiles(self, earlier: "Reader", changed: Collection[str]) -> bool:
        layouts, agents = (self.layout, earlier.layout), set(map(agent_of, changed))
        if None in agents or self.layout.agents.keys() != earlier.layout.agents.keys():
            return False
        folders = (folder for layout in layouts for name, folder in layout.agents.items() if name in agents)
        if set(changed).difference(*(folder.profile_files() for folder in folders)):
            return False
        # What `company:` means, in a `for` too, depends on which companies have folders.
        is_named = any(map(_may_name_a_company, earlier.common.shared.values()))
        return not is_named or self.layout.companies.keys() == earlier.layout.companies.keys()

    def _check_companies(self) -> None:
        if not self.companies.are_listed:
            self.companies = Companies(None, self.layout.companies)
        for company, path in self.layout.companies.items():
            if company not in self.companies.names:
                self._layout_problems.append(self._unknown_company(company, Place(path, at=(1, 1))))
        if self.only_company is not None and not self._is_company(self.only_company):
            guess = did_you_mean(self.only_company, self.settings.companies or self._every_company_folder())
            hint = guess or "if it has no files yet, list it under `companies` in profile-compiler.yaml"
            raise RequestError(f"there is no company `{self.only_company}`; {hint}")

    def _every_company_folder(self) -> Iterable[str]:
        return read_layout(self.tree.files, self.settings.environments, self.settings.ignore).companies

    def _is_company(self, name: str) -> bool:
        if self.settings.companies is not None or name in self.layout.companies:
            return name in (self.settings.companies or self.layout.companies)
        documents = (self._documents(folder, []) for folder in self.layout.agents.values())
        return any(document.company == name for found in documents for document in found.values())

    def _unknown_company(self, company: str, place: Place) -> Problem:
        listed = self.companies.find(company)
        guess = None if listed else self.companies.closest(company)
        return place.error(
            "unknown-company.unlisted", name=company, folder=listed, settings=self.settings_path, guess=guess
        )

    @cached_property
    def _segments(self) -> Segments:
        path = self.settings_path or SETTINGS_FILES[0]
        return Segments(self.settings, path, self.companies, self.only_company)

    @cached_property
    def sops_rules(self) -> SopsRules:
        return self.parsed.get(SOPS_CONFIG, None, partial(read_rules, self.tree), self._common_problems)

    @cached_property
    def _links(self) -> SchemaLinks:
        files = (path for path in self.tree.files if path.startswith("schemas/"))
        paths = [path for path in files if path.endswith((".json", ".yaml", ".yml"))]
        return SchemaLinks(paths, lambda path: read_document(self.tree, path, self._common_problems))

    @cached_property
    def schemas(self) -> dict[str, Schema | None]:
        names = self.layout.schemas.keys() | self.layout.agents.keys()
        return {name: self._schema(self._links, self.layout.schemas.get(name)) for name in sorted(names)}

    @cached_property
    def common(self) -> Common:
        links, schemas = self._links, self.schemas
        self.sops_rules  # noqa: B018 - its faults belong with these, whichever agent needs it first.
        shared = self._documents(self.layout.shared, self._common_problems)
        return Common(
            self.settings,
            self.companies,
            links,
            schemas,
            shared,
            self._records(),
            self.only_company,
            self._segments,
        )

    def _schema(self, links: SchemaLinks, path: str | None) -> Schema | None:
        if path is None:
            return None
        faults = links.open(path)
        self._common_problems += faults
        if errors_in(faults):
            return None
        schema = Schema(links, path)
        faults = list(schema.faults())
        self._common_problems += [*faults, *check_defaults(schema)]
        return None if any(fault.code == "invalid-schema" for fault in faults) else schema

    def agent(
        self, name: str, problems: list[Problem], on_file: Callable[[], None] | None = None
    ) -> AgentSources:
        folder = self.layout.agents[name]
        file, lost, own = AgentFile.model_construct(), frozenset[str](), None
        if folder.agent_file is not None:
            file, lost = self._typed(folder.agent_file, AgentFile, problems)
            own = self._own_document(folder.agent_file, file, problems)
        documents = self._own_documents(name, folder, problems, on_file)
        addressed = {}
        if self.layout.shared.documents:
            documents |= {each.slug: each for each in self._stand_ins(name, documents, folder)}
            addressed = self._addressed(name, documents, folder)
        return AgentSources(name, file, folder.agent_file, not lost, documents, own, addressed)

    def _own_documents(
        self, agent: str, folder: Folder, problems: list[Problem], on_file: Callable[[], None] | None
    ) -> dict[str, Document]:
        if folder.wanted is not None or on_file or self.only_company:
            return self._documents(folder, problems, on_file)
        found: list[Problem] = []
        documents = self._updated(self._readings.get(agent), folder) or self._documents(folder, found)
        if not found:
            self._readings[agent] = _Reading(folder, documents)
        problems += found
        return dict(documents)

    def _updated(self, last: "_Reading | None", folder: Folder) -> dict[str, Document] | None:
        """None where an edited file has a fault, or could clash with how another spells a company."""
        if last is None or last.folder is not folder:
            return None
        found: list[Problem] = []
        edited = self._documents(part_of(folder, last.edited), found)
        is_plain = not found and all(each.file.company is None for each in edited.values())
        return last.documents | edited if is_plain and edited.keys() == last.edited else None

    def _stand_ins(self, agent: str, own: dict[str, Document], folder: Folder) -> Iterator[Document]:
        files = chain(*self.common.company_defaults.values())
        for each in stand_ins(agent, files, own, folder.wanted):
            yield self.parsed.first(each.path, (agent, each.copy_of, each.slug, each.base, each.lost), each)

    def _addressed(self, agent: str, own: dict[str, Document], folder: Folder) -> dict[str, Document]:
        shared, served = self.common.shared, {each.copy_of for each in own.values()}
        slugs = shared if folder.wanted is None else sorted(shared.keys() & folder.wanted)
        files = (shared[slug] for slug in slugs if slug.startswith(SHARED))
        return {each.slug: each for each in files if agent in each.agents and each not in served}

    def _own_document(self, path: str, agent: AgentFile, problems: list[Problem]) -> Document:
        file = ProfileFile.model_construct(overlays={**agent.overlays}, abstract=True)
        files = named_values(path, file, None, self._file_value, problems)
        return Document(path, AGENT_SLUG, file, _NO_SECRETS, None, None, False, frozenset(), files)

    def _typed(self, path: str, model: type[M], problems: list[Problem]) -> Typed[M]:
        return self.parsed.get(path, model, partial(read_typed, self.tree, path, model), problems)

    def _all_typed(self, paths: list[str], model: type[M], problems: list[Problem]) -> Iterator[Typed[M]]:
        read_all = partial(read_all_typed, self.tree, model)
        for start in range(0, len(paths), _BATCH):
            yield from self.parsed.get_all(paths[start : start + _BATCH], model, read_all, problems)

    def _documents(
        self, folder: Folder, problems: list[Problem], on_file: Callable[[], None] | None = None
    ) -> dict[str, Document]:
        documents = {}
        spellings: dict[str, str] = {}
        is_shared = folder is self.layout.shared
        model: type[ProfileFile] = SharedFile if is_shared else ProfileFile
        typed = self._all_typed(list(folder.documents.values()), model, problems)
        for (slug, path), (file, lost) in zip(folder.documents.items(), typed, strict=True):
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
                files = named_values(path, file, company, self._file_value, problems)
                document = Document(path, slug, file, secrets, company, user, is_shared, lost, files)
                parts = (company, *map(id, (*secrets.values(), *files.values())))
                documents[slug] = self.parsed.first(path, parts, document)
        return documents

    def _file_value(self, path: str) -> FileValue | Problem:
        return self.parsed.get(path, FileValue, lambda _: read_value(self.tree, path), [])

    def _owner(
        self, written: str, folder: str | None, slug: str, place: Place, problems: list[Problem]
    ) -> str | None:
        company = self.companies.name_of(written)
        if slug.startswith(PACKS):
            problems.append(place.error("isolation.pack"))
        elif folder is not None:
            if identity(company) != identity(folder):
                problems.append(place.error("isolation.folder", folder=folder, company=written))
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
        return {
            env: self._secrets_file(path, company, problems) for env, path in folder.secrets[slug].items()
        }

    def _secrets_file(self, path: str, company: str | None, problems: list[Problem]) -> SecretsFile:
        read = partial(read_secrets_file, self.tree, path, company, self.sops_rules)
        return self.parsed.get(path, (company, self.sops_rules), read, problems)

    def _records(self) -> Mapping[str, Mapping[str, Record]]:
        folder = self.layout.integrations
        records: dict[str, dict[str, Record]] = {}
        for slug in sorted(folder.documents.keys() | folder.secrets.keys()):
            _, company, name = slug.split("/")
            secrets = self._secrets(folder, slug, company, self._common_problems)
            path = folder.documents.get(slug) or next(iter(folder.secrets[slug].values()))
            file, lost = RecordFile.model_construct(), frozenset[str]()
            if slug in folder.documents:
                file, lost = self._typed(path, RecordFile, self._common_problems)
            record = Record(
                path, name, company, file, secrets, not lost and all(s.is_readable for s in secrets.values())
            )
            first = records.setdefault(fold(name), {}).setdefault(company, record)
            if first is not record:
                place = Place(path, at=(1, 1))
                self._common_problems.append(place.error("duplicate-name.record", name=name, twin=first.name))
        return records


def _may_name_a_company(document: Document) -> bool:
    bodies = (document.file, *document.agents.values())
    return bool(document.file.company) or any(body.overlays or body.experiments for body in bodies)


def _misspelt_company(written: str, twin: str, place: Place) -> Problem:
    return place.error("duplicate-name.company", name=written, twin=twin)
