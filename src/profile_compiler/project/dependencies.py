"""What a profile's values depend on. A new kind of dependency is added here, and nowhere else.

`diff`, the web interface and a tried edit follow these from a changed file to its profiles. `log` follows
them from one profile to its files.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from profile_compiler.compile.ancestry import parent_slug
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Refusal
from profile_compiler.sources import value_files
from profile_compiler.sources.companies import company_key
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.layout import COMPANIES, INTEGRATIONS, PACKS, SHARED, stem_of
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import Tree
from profile_loader._shared import fold

_REF = re.compile(r"""\$ref["']?\s*:\s*["']?([^"'#,}\n]*)""")


def family_of(path: str) -> str:
    """A profile's file and its secrets files are one family, however they are cased. So are all schemas."""
    top, _, rest = path.partition("/")
    if top == "schemas":
        return top
    return fold(stem_of(path)) if rest else ""


def path_of(agent: str, slug: str) -> str:
    """Without its extension."""
    return f"profiles/{slug}" if slug.startswith((f"{SHARED}/", f"{PACKS}/")) else f"profiles/{agent}/{slug}"


def parent_slugs(document: Document) -> tuple[str, ...]:
    written = tuple(document.file.extends)
    if not document.is_shared:
        return written
    return (*filter(None, [document.base]), *(parent_slug(document, each) for each in written))


def named_files(document: Document) -> Iterator[str]:
    """What goes into one profile, apart from its parents. Each path stands for its family."""
    yield document.path
    for written, _ in value_files.named_files(document.path, document.file):
        yield value_files.path_named(document.path, written)


def agent_files(agent: str) -> list[str]:
    """What goes into every profile of an agent, apart from schemas and the settings."""
    return [path_of(agent, "_agent")]


def files_needed(agent: str, lineage: Iterable[Document], company: str | None) -> Iterator[str]:
    """By a profile of `company` with this lineage, apart from schemas and the settings."""
    yield from agent_files(agent)
    for document in lineage:
        yield from named_files(document)
        yield from _record_files(agent, document, company) if company else ()


def _record_files(agent: str, document: Document, company: str) -> Iterator[str]:
    bodies = filter(None, (document.file, document.agents.get(agent)))
    for section in (section for body in bodies for section in (body, *body.environments.values())):
        for source in section.integrations.values():
            yield f"profiles/{INTEGRATIONS}/{COMPANIES}/{company}/{source.integration}"


def referred_names(tree: Tree, path: str) -> set[str]:
    """The file names that a schema's or a profile's `$ref`s hold. It is not parsed."""
    try:
        addresses = _REF.findall(read_text(tree, path))
    except Refusal:
        return set()
    return {posixpath.basename(unquote(address.strip())) for address in addresses} - {""}


def schema_files(
    agent: str, profiles: Iterable[str], schemas: Collection[str], names_in: Callable[[str], set[str]]
) -> set[str]:
    """The agent's schema, and those that it or the profiles refer to. An `$id` could be in any of them."""
    found = {path for path in schemas if path.startswith(f"schemas/{agent}.schema.")}
    pending = [*profiles, *found]
    for path in pending:
        for name in names_in(path):
            if not (named := {each for each in schemas if each.endswith(f"/{name}")}):
                return set(schemas)
            pending += named - found
            found |= named
    return found


def changed_companies(old: Settings, new: Settings) -> set[str] | None:
    """An entry under `companies` bears only on that company's callers. None if anything else differs."""
    olds, news = old.companies or {}, new.companies or {}
    is_listed_alike = (old.companies is None) == (new.companies is None)
    if not is_listed_alike or old.model_dump(exclude={"companies"}) != new.model_dump(exclude={"companies"}):
        return None
    if not _labels_in(old) <= _labels_in(new):
        return None  # Any file may name a label that its last company has lost.
    return {name for name in olds.keys() | news.keys() if olds.get(name) != news.get(name)}


def _labels_in(settings: Settings) -> set[tuple[str, Any]]:
    return {label for entry in (settings.companies or {}).values() for label in entry.labels.items()}


def entries_for(listed: dict[str, Any], companies: Iterable[str]) -> dict[str, Any]:
    """Of `companies` as the settings write it, the entries that have one of these names or ids."""
    wanted = set(map(company_key, companies))
    return {name: entry for name, entry in listed.items() if not wanted.isdisjoint(_aliases(name, entry))}


def _aliases(name: str, entry: Any) -> Iterator[str]:
    known_id = entry.get("id") if isinstance(entry, dict) else None
    return (company_key(alias) for alias in (name, known_id) if isinstance(alias, str))
