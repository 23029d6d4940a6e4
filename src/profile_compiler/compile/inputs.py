"""What the compiler is given: files that have been read and have the right shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.targeting.segments import Segments
from profile_compiler.diagnostics import Place
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.layout import company_of
from profile_compiler.sources.models import (
    AgentFile,
    AgentSection,
    ProfileFile,
    RecordFile,
    Settings,
    SharedFile,
)
from profile_compiler.sources.value_files import FileValue
from profile_loader._shared import to_seconds

# That of the document which holds an agent's own overlays. No profile can have it.
AGENT_SLUG = "_agent"
# By environment; the file under None holds in all of them.
SecretsFiles = Mapping[str | None, SecretsFile]


@dataclass(slots=True, eq=False)
class Document:
    """A profile's file."""

    path: str
    slug: str
    file: ProfileFile
    secrets: SecretsFiles
    company: str | None
    user: str | None
    # Under _shared/ or _packs/.
    is_shared: bool
    # The top-level keys that had a fault, and so may be missing from `file`.
    lost: frozenset[str]
    # What `files` names in any section, by the path as written. One with a fault is left out.
    files: Mapping[str, FileValue] = field(default_factory=dict)
    # Where a company's default file is served: that file, and the slug of the agent's default beneath it.
    copy_of: "Document | None" = None
    base: str | None = None

    @property
    def is_abstract(self) -> bool:
        return (self.is_shared and self.copy_of is None) or self.file.abstract

    @property
    def agents(self) -> Mapping[str, AgentSection]:
        return self.file.agents if self.is_shared and isinstance(self.file, SharedFile) else {}

    @property
    def is_company_default(self) -> bool:
        """Whether it is a shared file that is its company's default."""
        if not (self.is_shared and self.file.default) or self.file.abstract or self.user:
            return False
        return company_of(self.slug) is not None and "user" not in self.lost

    def is_default_for(self, agent: str) -> bool:
        return agent not in self.agents or self.agents[agent].default is None

    def place_of_parent(self, *index: int) -> Place:
        """The line that brings it, or all of them."""
        if self.base is None:
            return Place(self.path, ("extends", *index))
        return Place(self.path, ("extends", index[0] - 1) if any(index) else ("default",))

    def has_expired(self, now: float) -> bool:
        return self.file.expires is not None and to_seconds(self.file.expires) < now


@dataclass(slots=True, eq=False)
class Record:
    """One company's record of one integration. `path` is its YAML file, else a secrets file."""

    path: str
    name: str
    company: str
    file: RecordFile
    secrets: SecretsFiles
    is_whole: bool


@dataclass(slots=True)
class Common:
    """What all agents share."""

    settings: Settings
    companies: Companies
    links: SchemaLinks
    # None for an agent whose schema is broken.
    schemas: Mapping[str, Schema | None]
    shared: Mapping[str, Document]
    # By folded integration name, then company.
    records: Mapping[str, Mapping[str, Record]]
    only_company: str | None
    segments: Segments
    # Without it, profiles are resolved, and are not held to their schema, rules and policies.
    checks_profiles: bool = True
    # Nor are these, which are checked with another part of the agent.
    trusted: frozenset[Document] = frozenset()
    # Those of `shared` that are a company's default, by company.
    company_defaults: Mapping[str, list[Document]] = field(init=False)

    def __post_init__(self) -> None:
        defaults: dict[str, list[Document]] = {}
        for document in self.shared.values():
            if document.is_company_default and document.company:
                defaults.setdefault(document.company, []).append(document)
        self.company_defaults = defaults

    @property
    def environments(self) -> list[str | None]:
        return [*self.settings.environments] or [None]

    def checks(self, document: Document) -> bool:
        return self.checks_profiles and document not in self.trusted

    def is_switched_off(self, company: str | None) -> bool:
        listed = (self.settings.companies or {}).get(company or "")
        return listed is not None and not listed.active


@dataclass(slots=True)
class AgentSources:
    name: str
    file: AgentFile
    # Where `file` came from, if the agent has one; and whether all of it could be read.
    path: str | None
    is_whole: bool
    documents: Mapping[str, Document]
    # `file` as a profile that has only its overlays.
    own_document: Document | None = None
    # The shared files that have a section for this agent and are not served. Each is checked, used or not.
    addressed: Mapping[str, Document] = field(default_factory=dict)
