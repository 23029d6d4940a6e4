"""A bundle in memory, indexed so that no lookup grows with the number of tenants."""

from __future__ import annotations

from json import loads
from time import time

from . import _optional
from ._contents import Contents
from ._errors import BundleError
from ._format import parse_document, read_content
from ._names import fold, identity
from ._time import to_seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._contents import Layers
    from ._optional.cel import Evaluator
    from ._optional.nested import Spot

    # A company and a user.
    Owner = tuple[str | None, str | None]

NEVER = float("inf")
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
_MISSHAPEN = "the bundle does not have the shape of its format; build it again"


class Profile:
    """What describes a profile. Its values are on the run."""

    __slots__ = ("description", "id", "name", "priority", "slug", "tags", "version")
    id: str
    slug: str
    name: str
    description: str | None
    tags: list[str]
    priority: int
    version: str

    def __init__(self, stored: dict[str, Any]) -> None:
        self.slug = stored["slug"]
        self.id = stored.get("id", self.slug)
        self.name = stored.get("name", self.slug)
        self.description = stored.get("description")
        self.tags = list(stored.get("tags", ()))
        self.priority = stored.get("priority", 0)
        self.version = stored["version"]

    def _fields(self) -> tuple[object, ...]:
        return self.id, self.slug, self.name, self.description, tuple(self.tags), self.priority, self.version

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Profile) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"Profile(slug={self.slug!r}, name={self.name!r}, version={self.version!r})"


class Entry:
    """One profile of the bundle, whatever the format that it was stored in."""

    __slots__ = ("active", "deep", "expires", "flat", "has_sources", "layers", "params", "stored")

    def __init__(self, stored: dict[str, Any], params: dict[str, Any], layers: Layers) -> None:
        self.stored = stored
        self.params = params
        self.layers = layers
        self.active: bool = stored.get("active", True)
        self.expires = to_seconds(stored["expires"]) if "expires" in stored else NEVER
        self.has_sources = "integrations" in stored or "computed" in stored
        self.flat: list[str] | None = None
        self.deep: list[str] = []

    def sort_containers(self) -> list[str]:
        """Notes which values a shallow copy is enough for (`flat`), and which need a `deep` one."""
        flat: list[str] = []
        deep: list[str] = []
        for name, value in self.params.items():
            if isinstance(value, dict | list):
                items = value.values() if isinstance(value, dict) else value
                (deep if any(isinstance(item, dict | list) for item in items) else flat).append(name)
        self.deep = deep
        self.flat = flat  # Set last: another thread takes it to mean that both are ready.
        return flat


NO_PROFILE = Entry({}, {}, [])


class Scope:
    """The profiles of one company, one user, one user in one company, or everyone."""

    __slots__ = ("default", "ids", "names", "reason", "slugs")

    def __init__(self, company: str | None, user: str | None) -> None:
        self.reason = "user-default" if user else "company-default" if company else "agent-default"
        self.ids: dict[str, Entry] = {}
        self.slugs: dict[str, Entry] = {}
        self.names: dict[str, Entry] = {}
        self.default: Entry | None = None

    def add(self, entry: Entry) -> None:
        stored = entry.stored
        slug = stored["slug"]
        self.ids[identity(stored.get("id", slug))] = entry
        self.slugs[fold(slug)] = entry
        if "name" in stored:  # Otherwise the name is the slug, and slugs are searched first.
            self.names[fold(stored["name"])] = entry
        if entry.active and stored.get("default"):
            self.default = entry


class Templates:
    """All that `Run.render` needs of a bundle. It goes into a run's pickle."""

    def __init__(self, parameters: dict[str, dict[str, Any]], locked_names: set[str]) -> None:
        self.syntaxes = {name: spec["template"] for name, spec in parameters.items() if "template" in spec}
        self.names = frozenset(self.syntaxes)
        self.locked_names = locked_names


NO_TEMPLATES = Templates({}, set())


class Bundle:
    """What the stages of `resolve` read. They never see how the document stores it."""

    def __init__(self, document: dict[str, Any], file_hash: int | None = None) -> None:
        self._file_hash = file_hash
        try:
            self._read_header(document)
            self._read_profiles(document)
        except MALFORMED:
            raise BundleError(_MISSHAPEN) from None
        self.evaluator: Evaluator | None = self._start_cel() if document.get("cel") else None
        self.loaded_at = time()
        # The `serial` and `commit`, when it came from a channel.
        self.release: dict[str, Any] = {}

    def is_from(self, content: bytes) -> bool:
        return hash(content) == self._file_hash

    def _read_header(self, document: dict[str, Any]) -> None:
        self.agent: str = document["agent"]
        self.env: str | None = document["env"]
        self.only_company: str | None = document.get("only_company")
        self.digest: str = document["digest"]
        self.parameters: dict[str, dict[str, Any]] = document["parameters"]
        self.secret_names = {name for name, spec in self.parameters.items() if spec.get("secret")}
        self.locked_names = {name for name, spec in self.parameters.items() if spec.get("locked")}
        has_nested = any("nested" in spec for spec in self.parameters.values())
        self.nesting = _optional.nested.Nesting(self.parameters) if has_nested else None
        lock_holders = self.nesting.lock_holders if self.nesting else set()
        self.templates = Templates(self.parameters, self.locked_names | lock_holders)
        self._others_from_parent: bool = document.get("from_parent", True)
        self.secret_files: dict[str, dict[str, str]] = document["secret_files"]
        self.records: dict[str, dict[str, dict[str, Any]]] = document["integrations"]
        self.only_listed_companies: bool = document["only_listed_companies"]
        companies = document["companies"]
        self.inactive_companies = {name for name, spec in companies.items() if not spec.get("active", True)}
        self.labels: dict[str | None, dict[str, str]] = {
            name: {**spec["labels"]} for name, spec in companies.items() if "labels" in spec
        }
        self.company_ids: dict[str, str] = {name: spec.get("id", name) for name, spec in companies.items()}
        self.companies: dict[str, str] = {
            identity(alias): name for name, given in self.company_ids.items() for alias in (name, given)
        }

    def _read_profiles(self, document: dict[str, Any]) -> None:
        self._contents = Contents()
        self.scopes: dict[Owner, Scope] = {(None, None): Scope(None, None)} | self._scopes_in(document)
        self.global_scopes = [self.scopes[None, None]]
        # By company, the JSON text of those that no run has needed yet.
        self.unopened: dict[str, str] = {**document.get("parts", {})}

    def open_part(self, company: str) -> None:
        """Two threads may both do it. The text goes last, so that none finds neither it nor the scopes."""
        if text := self.unopened.get(company):
            try:
                self.scopes.update(self._scopes_in(loads(text), company))
            except MALFORMED:
                raise BundleError(_MISSHAPEN) from None
            self.unopened.pop(company, None)

    def _scopes_in(self, part: dict[str, Any], company: str | None = None) -> dict[Owner, Scope]:
        self._contents.add(part)
        scopes: dict[Owner, Scope] = {}
        for stored in part["profiles"]:
            owner = stored.get("company", company), identity(stored["user"]) if "user" in stored else None
            if owner not in scopes:
                scopes[owner] = Scope(*owner)
            scopes[owner].add(self._entry(stored))
        return scopes

    def _entry(self, stored: dict[str, Any]) -> Entry:
        behaviour = self._contents.behaviour(stored)
        layers = self._contents.layers(tuple(behaviour["layers"]))
        return Entry(stored | behaviour if "base" in stored else stored, behaviour["params"], layers)

    def spot_of(self, name: str) -> Spot | None:
        """Where the nested secret of that name belongs."""
        return self.nesting.find(name) if self.nesting else None

    def is_secret(self, name: str) -> bool:
        return name in self.secret_names or self.spot_of(name) is not None

    def takes_from_parent(self, name: str) -> bool:
        if (spec := self.parameters.get(name)) is None:
            return self._others_from_parent
        return spec.get("from_parent", True) and not (spec.get("locked") or spec.get("secret"))

    def types_of(self, name: str) -> list[str]:
        if self.nesting and (spot := self.nesting.find(name)):
            return spot.part.types
        types: list[str] = self.parameters.get(name, {}).get("types", [])
        return types

    def _start_cel(self) -> Evaluator:
        try:
            return _optional.cel.Evaluator(self.parameters)
        except ImportError:
            raise BundleError(
                f"the bundle of {self.agent!r} has CEL expressions; "
                "install cel-expr-python, as profile-loader[cel] does"
            ) from None


def owner_of(company: str | None) -> str:
    return "every company" if company is None else f"the company {company!r} alone"


def parse_bundle(content: bytes, path: str) -> Bundle:
    return Bundle(parse_document(content, path), hash(content))


def read_bundle(
    path: str, agent: str | None = None, env: str | None = None, company: str | None = None
) -> Bundle:
    bundle = parse_bundle(read_content(path), path)
    if agent is not None and bundle.agent != agent:
        raise BundleError(f"{path} was built for the agent {bundle.agent!r}, not for {agent!r}")
    if company is not None and bundle.only_company != company:
        raise BundleError(
            f"{path} was built for {owner_of(bundle.only_company)}, not for {owner_of(company)}"
        )
    if env is not None and bundle.env != env:
        built_for = repr(bundle.env) if bundle.env else "no environment"
        raise BundleError(f"{path} was built for {built_for}, not for {env!r}")
    return bundle
