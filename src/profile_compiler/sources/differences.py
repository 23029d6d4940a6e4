"""Which files differ between two trees."""

from profile_compiler.diagnostics import Refusal
from profile_compiler.sources.git import GitTree
from profile_compiler.sources.tree import Tree


def differences(one: Tree, other: Tree) -> set[str]:
    """Among the listed files. A revision's are fetched together, and without their neighbours."""
    paths = {path for path in one.files.keys() | other.files.keys() if differs(other, one, path)}
    if isinstance(other, GitTree):
        other.fetch(paths)
    return paths


def differs(old: Tree, new: Tree, path: str) -> bool:
    """A blob is compared by its id, and is not read."""
    try:
        if isinstance(old, GitTree) and isinstance(new, GitTree):
            return old.entry(path) != new.entry(path)
        if isinstance(old, GitTree):
            entry, content = old.entry(path), new.read(path)
            if entry is None or content is None:
                return entry is not None or content is not None
            return entry.is_link or not entry.holds(content)
        return old.read(path) != new.read(path)
    except Refusal:
        return True
