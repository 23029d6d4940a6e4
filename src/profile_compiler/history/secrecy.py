"""Which parameters are secret today. An old revision may hold them in plaintext, unmarked."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Diagnostic
from profile_compiler.diff.before_after import Marks
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.layout import read_layout
from profile_compiler.sources.tree import WorkingTree


def marks_now(root: Path, *agents: str) -> Mapping[str, Marks]:
    """From the working tree's schemas alone. An agent that is gone may have become any other."""
    tree = WorkingTree(root)
    files = {path: is_link for path, is_link in tree.files.items() if path.startswith("schemas/")}
    paths = [path for path in files if path.endswith((".json", ".yaml", ".yml"))]
    links = SchemaLinks(paths, lambda path: read_document(tree, path, []))
    schemas = read_layout(files, (), ()).schemas
    gone = set(agents) - schemas.keys()
    marks = {
        name: Marks.of(Schema(links, path))
        for name, path in schemas.items()
        if (gone or not agents or name in agents)
        and not any(fault.severity == "error" for fault in links.open(path))
    }
    if gone and marks:
        secret, plain = (frozenset[str]().union(*names) for names in zip(*marks.values(), strict=True))
        marks |= dict.fromkeys(gone, Marks(secret, plain))
    return marks


def without_secrets(diagnostics: Iterable[Diagnostic], names: Collection[str]) -> Iterator[Diagnostic]:
    """An old revision's errors quote values that it does not know to be secret."""
    for found in diagnostics:
        said = f"{found.message} {found.source or ''}"
        name = next((name for name in sorted(names) if name in said), None)
        if name is None or (found.source is None and found.code == "plaintext-secret"):
            yield found
        elif found.code in ("invalid-value", "rule-violation", "invalid-expression"):
            yield replace(found, message=f"the value of the secret `{name}` is wrong", source=None, hint=None)
        else:
            yield replace(found, source=None)
