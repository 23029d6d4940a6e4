"""What each file of a repository is, told from its path alone."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from profile_compiler.diagnostics import Guesser, Place, Problem, Refusal, closest
from profile_compiler.sources.tree import PROMPTS, SETTINGS_FILES, SOPS_CONFIG, link_problem
from profile_loader._shared import fold

SHARED, PACKS, INTEGRATIONS, COMPANIES = "_shared", "_packs", "_integrations", "companies"
AGENT_SCHEMA = re.compile(r"schemas/([^/]+)\.schema\.(?:json|ya?ml)")
_AGENTS_FILE = re.compile(r"profiles/([^_/][^/]*)/.+\.ya?ml")
_COMPANY_FOLDER = re.compile(rf"profiles/[^/]+/{COMPANIES}/([^/]+)/")
_BAD_NAME = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]|^\s|\s$|^$")
# What macOS and Emacs leave beside a file.
_LITTER = ("._", ".#")
SECRETS_ENDINGS = (".sops.yaml", ".sops.yml")
CASES_ENDINGS = (".test.yaml", ".test.yml")


@dataclass(slots=True)
class Folder:
    """Paths by slug. Secrets files are by slug and then environment, where None is all of them."""

    documents: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, dict[str | None, str]] = field(default_factory=dict)
    tests: dict[str, str] = field(default_factory=dict)
    agent_file: str | None = None
    first_file: str = ""
    # In a subset: all its slugs, with those that have no file in this folder.
    wanted: frozenset[str] | None = None

    def profile_files(self) -> list[str]:
        secrets = (path for by_env in self.secrets.values() for path in by_env.values())
        return [*self.documents.values(), *secrets]


@dataclass(slots=True)
class Layout:
    agents: dict[str, Folder] = field(default_factory=dict)
    # Its slugs start with _shared/ or _packs/NAME/.
    shared: Folder = field(default_factory=Folder)
    # Its slugs are companies/NAME/INTEGRATION.
    integrations: Folder = field(default_factory=Folder)
    schemas: dict[str, str] = field(default_factory=dict)
    # Each company that has a folder, with the first file in one.
    companies: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def company_of(slug: str) -> str | None:
    """The company whose folder holds a slug."""
    parts = slug.removeprefix(f"{SHARED}/").split("/", 2)
    return parts[1] if len(parts) == 3 and parts[0] == COMPANIES else None


def agent_of(path: str) -> str | None:
    """The agent whose folder holds a source."""
    match = _AGENTS_FILE.fullmatch(path)
    return normalize("NFC", match[1]) if match else None


def owner_of(path: str) -> str | None:
    """The company whose folder holds a file."""
    match = _COMPANY_FOLDER.match(path)
    return normalize("NFC", match[1]) if match else None


def stem_of(path: str) -> str:
    """What the paths of a profile and of its secrets files have in common."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/{name.partition('.')[0]}"


def secrets_beside(path: str, env: str | None = None) -> str:
    """The path for a new secrets file of the profile at `path`."""
    return path.rpartition(".")[0] + (f".{env}" if env else "") + ".sops.yaml"


def _glob(patterns: Iterable[str]) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    choices = (
        "".join(wildcards.get(part) or re.escape(part) for part in re.split(r"(\*\*/?|\*|\?)", pattern))
        for pattern in (pattern.removeprefix("./").strip("/") for pattern in patterns)
    )
    return re.compile(f"(?:{'|'.join(choices)})(?:/|$)")


def _start(path: str) -> Place:
    return Place(path, at=(1, 1))


def _check_name(path: str, name: str, *, dots: bool = False) -> None:
    if _BAD_NAME.search(name):
        raise _start(path).refusal("invalid-name.characters")
    if "." in name and not dots:
        raise _start(path).refusal("invalid-name.dot", name=name)


def read_layout(
    files: Mapping[str, bool],
    environments: Sequence[str],
    ignore: Sequence[str],
    only_company: str | None = None,
) -> Layout:
    sorter = _Sorter(environments, only_company)
    ignored = _glob(ignore).match if ignore else None
    for path in sorted(files):
        if not (ignored and ignored(normalize("NFC", path)) and "/" in path):
            try:
                sorter.place(path, files[path])
            except Refusal as refusal:
                sorter.layout.problems.append(refusal.problem)
    sorter.check_pairs(files)
    return sorter.layout


def with_additions(
    old: Layout,
    added: Collection[str],
    files: Mapping[str, bool],
    environments: Sequence[str],
    ignore: Sequence[str],
) -> Layout | None:
    """None if anything is amiss, which only a whole reading can report.

    A new file can collide only with global files and its own company's, so the others are left out.
    """
    owners = {fold(owner_of(path) or "") for path in added} | {""}
    nearby = {path: is_link for path, is_link in files.items() if fold(owner_of(path) or "") in owners}
    near, agents = read_layout(nearby, environments, ignore), set(map(agent_of, added))
    if old.problems or near.problems or not agents <= near.agents.keys() & old.agents.keys():
        return None
    folders = {
        name: _joined(folder, near.agents[name]) if name in agents else folder
        for name, folder in old.agents.items()
    }
    return replace(old, agents=folders, companies=near.companies | old.companies)


def _joined(old: Folder, near: Folder) -> Folder:
    documents = dict(sorted((old.documents | near.documents).items(), key=lambda item: item[1]))
    return Folder(
        documents, old.secrets | near.secrets, old.tests | near.tests, near.agent_file, old.first_file
    )


class _Sorter:
    def __init__(self, environments: Sequence[str], only_company: str | None) -> None:
        self.layout = Layout()
        self._environments = environments
        self._only_company = only_company
        self._spellings: dict[str, tuple[str, str]] = {}
        self._folders: dict[str, tuple[Folder, str]] = {}
        self._refused: set[str] = set()
        self._well_named = {""}

    def place(self, path: str, is_link: bool) -> None:
        # macOS may store an accent as two characters; a bundle must not depend on that.
        directory, _, name = normalize("NFC", path).rpartition("/")
        if name.startswith(_LITTER) or path.partition("/")[0] == PROMPTS:
            return
        if self._is_another_company(directory):
            agent = directory.split("/")[1]
            if not agent.startswith("_") and name.endswith((".yaml", ".yml")):
                self.layout.agents.setdefault(agent, Folder(first_file=path))
            return
        if is_link:
            raise Refusal(link_problem(path))
        stem, _, extension = name.rpartition(".")
        if schema := AGENT_SCHEMA.fullmatch(f"{directory}/{name}"):
            self._claim(f"schema:{schema[1]}", path, once=True)
            self.layout.schemas[schema[1]] = path
        elif path.startswith("profiles/") and extension.lower() in ("yaml", "yml"):
            if name == SOPS_CONFIG:
                raise _start(path).refusal("misplaced-file.sops-config")
            if not extension.islower():
                raise _start(path).refusal("misplaced-file.extension", extension=extension.lower())
            if directory not in self._refused:
                self._place_source(path, directory, stem)

    def _is_another_company(self, directory: str) -> bool:
        if self._only_company is None:
            return False
        return owner_of(f"{directory}/") not in (None, self._only_company)

    def _claim(self, name: str, path: str, *, once: bool = False) -> None:
        """Git checkouts on macOS and Windows cannot hold names that differ only by case."""
        spelling, first = self._spellings.setdefault(fold(name), (name, path))
        if spelling != name or (once and first != path):
            note, last = _start(first).note("note.other-file"), re.split("[:/]", name)[-1]
            raise _start(path).refusal(
                "duplicate-name.file" if spelling == name else "duplicate-name.file-case", note, name=last
            )

    def _place_source(self, path: str, directory: str, stem: str) -> None:
        if directory not in self._folders:
            self._refused.add(directory)  # One message is enough for all the files of a faulty folder.
            self._folders[directory] = self._folder_for(path, directory.split("/")[1:])
            self._refused.remove(directory)
        folder, prefix = self._folders[directory]
        is_agent = folder is not self.layout.shared and folder is not self.layout.integrations
        self._claim(f"file:{directory}/{stem}", path, once=True)
        if stem == "_agent":
            if prefix or not is_agent:
                raise _start(path).refusal("misplaced-file.agent-file")
            folder.agent_file = path
        elif stem.endswith(".test"):
            if not is_agent:
                raise _start(path).refusal("misplaced-file.cases")
            folder.tests[prefix + stem.removesuffix(".test")] = path
        elif stem.endswith(".sops"):
            self._place_secrets(path, folder, prefix, stem.removesuffix(".sops"))
        else:
            _check_name(path, stem)
            folder.documents[prefix + stem] = path

    def _place_secrets(self, path: str, folder: Folder, prefix: str, stem: str) -> None:
        name, _, env = stem.partition(".")
        _check_name(path, name if env else stem)
        if prefix.startswith(PACKS):
            raise _start(path).refusal("misplaced-file.pack-secrets")
        if env and env not in self._environments:
            raise Refusal(unknown_environment(env, self._environments, _start(path)))
        folder.secrets.setdefault(prefix + name, {})[env or None] = path

    def _folder_for(self, path: str, parts: list[str]) -> tuple[Folder, str]:
        """The folder that a directory's files belong to, and what their slugs start with."""
        if not parts:
            raise _start(path).refusal("misplaced-file.profile")
        top, *inner = parts
        self._check_names(path, parts)
        self._check_companies(path, top, inner)
        if top == INTEGRATIONS:
            if len(inner) != 2 or inner[0] != COMPANIES:
                raise _start(path).refusal("misplaced-file.record")
            return self.layout.integrations, "/".join([*inner, ""])
        if top == SHARED or (top == PACKS and inner):
            return self.layout.shared, "/".join([*parts, ""])
        if top.startswith("_") or (inner and inner[0] in (SHARED, PACKS, INTEGRATIONS)):
            raise _start(path).refusal("misplaced-file.folder")
        return self.layout.agents.setdefault(top, Folder(first_file=path)), "/".join([*inner, ""])

    def _check_names(self, path: str, parts: list[str]) -> None:
        """Of a directory and those above it, each once."""
        if (directory := "/".join(parts)) not in self._well_named:
            self._check_names(path, parts[:-1])
            _check_name(path, parts[-1], dots=len(parts) == 1 and not parts[0].startswith("."))
            self._claim(f"folder:{directory}", path)
            self._well_named.add(directory)

    def _check_companies(self, path: str, top: str, inner: list[str]) -> None:
        """A near miss must not quietly make a company's profile everyone's."""
        is_owned = inner[:1] == [COMPANIES] and top != PACKS
        others = inner[2:] if is_owned else inner
        if inner == [COMPANIES] or any(part.lower() in (COMPANIES, "company") for part in (top, *others)):
            raise _start(path).refusal("misplaced-file.company")
        if is_owned:
            self._claim(f"company:{inner[1]}", path)
            self.layout.companies.setdefault(inner[1], path)

    def check_pairs(self, files: Mapping[str, bool]) -> None:
        layout = self.layout
        if all(name in files for name in SETTINGS_FILES):
            layout.problems.append(_start(SETTINGS_FILES[1]).error("misplaced-file.second-settings"))
        guess, unused = Guesser(), layout.schemas.keys() - layout.agents.keys()
        linked = {match[1] for path in files if files[path] and (match := AGENT_SCHEMA.fullmatch(path))}
        for agent, folder in layout.agents.items():
            if agent not in layout.schemas and agent not in linked and not files.get("schemas"):
                place = _start(folder.first_file)
                layout.problems.append(
                    place.error("missing-schema.agent", name=agent, spare=guess(agent, unused))
                )
        for folder in (*layout.agents.values(), layout.shared):
            for slug in sorted(folder.secrets.keys() - folder.documents.keys()):
                near = guess(slug, folder.documents, id(folder))
                shared = layout.shared.documents.get(f"{SHARED}/{slug}")
                layout.problems.extend(
                    place.error("misplaced-file.shared-secrets", slug=slug, shared=shared)
                    if shared
                    else place.error("misplaced-file.secrets", slug=slug, guess=near)
                    for place in map(_start, folder.secrets[slug].values())
                )


def unknown_environment(name: str, declared: Sequence[str], place: Place) -> Problem:
    return place.error("unknown-environment.name", name=name, guess=closest(name, declared))
