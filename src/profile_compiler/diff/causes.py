"""Which line made a profile differ, and which descendants are out of its reach."""

from functools import cached_property

from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.origins import Origin, origins, still_holding
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.steps import Effect
from profile_compiler.diagnostics import Place
from profile_compiler.diff.before_after import Pair, Sides, is_same
from profile_compiler.diff.findings import Cause
from profile_compiler.diff.line_diff import first_edited_line
from profile_compiler.diff.model import Blocker
from profile_compiler.sources.layout import stem_of


def files_of(profile: Resolved) -> set[str]:
    return {node.document.path for node in profile.authors}


def changed_ancestry(pair: Pair, file: str) -> Cause | None:
    """The `extends` that brought a file in, took it out, or moved it."""
    olds = {node.document.slug: node for node in pair.old.node.ancestors} | {pair.new.slug: pair.old.node}
    for node in pair.new.node.lineage:
        old = olds.get(node.document.slug)
        if old is None or _slugs(old.parents) == _slugs(node.parents):
            continue
        if any(above.document.path == file for above in (*old.ancestors, *node.ancestors)):
            is_gone = not node.parents
            return Cause(Place((old if is_gone else node).document.path).key_of("extends"), is_gone)
    return None


def _slugs(nodes: tuple[Node, ...]) -> list[str]:
    return [node.document.slug for node in nodes]


def _mentions(node: Node, name: str) -> bool:
    return any(name in section.names for section in node.sections.values())


def edit_in_file(old: Origin | Effect | None, new: Origin | Effect) -> Place | None:
    """Where a file that both sides name is edited."""
    if not (old and old.in_file and new.in_file and old.in_file.file == new.in_file.file):
        return None
    if new.in_file.file.endswith(".json"):
        return new.in_file
    return Place(new.in_file.file, at=(first_edited_line(old.value, new.value), 1))


class Causes:
    """For one environment. `pairs` are all the profiles that are compared."""

    def __init__(self, sides: Sides, pairs: list[Pair]) -> None:
        assert sides.old.schema is not None and sides.new.schema is not None
        self._sides, self._pairs = sides, pairs
        self._old_schema, self._new_schema = sides.old.schema, sides.new.schema
        self._inherited: dict[tuple[tuple[Node, ...], tuple[Node, ...], ParamPath], Cause | None] = {}

    def of(self, pair: Pair, path: ParamPath) -> Cause | None:
        old, new = pair.old.node, pair.new.node
        if old.document is not new.document or _mentions(new, path[0]):
            return self._find(pair, path)
        key = old.parents, new.parents, path  # Siblings that only inherit a value share its cause.
        if key not in self._inherited:
            self._inherited[key] = self._find(pair, path)
        return self._inherited[key]

    def _find(self, pair: Pair, path: ParamPath) -> Cause | None:
        olds = list(origins(pair.old, path, self._old_schema))
        news = list(origins(pair.new, path, self._new_schema))
        was, now = still_holding(olds), still_holding(news)
        for origin in reversed(now):
            if self._was_edited(origin, pair.new, olds, pair.old):
                return Cause(origin.place, in_file=edit_in_file(next(iter(was), None), origin))
        for origin in reversed(was):
            if self._was_edited(origin, pair.old, news, pair.new):
                return Cause(origin.place, is_old=True)
        for origin in reversed(was + now):
            if origin.node and (cause := changed_ancestry(pair, origin.node.document.path)):
                return cause
        if news:
            return Cause(news[-1].place)
        return Cause(olds[-1].place, is_old=True) if olds else None

    def _was_edited(self, origin: Origin, profile: Resolved, others: list[Origin], other: Resolved) -> bool:
        """Whether the same file, on the other side, is in the ancestry but does not say this."""
        twin = None
        if origin.node is profile.node:
            twin = other.node
        elif origin.node is not None:
            slug = origin.node.document.slug
            twin = next((node for node in other.node.ancestors if node.document.slug == slug), None)
            if twin is None:
                return False
        return not any(each.node is twin and self._is_alike(origin, each) for each in others)

    def _is_alike(self, one: Origin, other: Origin) -> bool:
        is_same_step = one.action == other.action and (
            one.node is None or one.place.path[:1] == other.place.path[:1]
        )
        is_same_value = self._sides.is_same(one.value, other.value, (True, True) if one.in_file else None)
        return is_same_step and is_same_value and is_same(one.source, other.source)

    @cached_property
    def _heirs(self) -> dict[str, list[Resolved]]:
        """By an ancestor's file, or one of its secrets files."""
        heirs: dict[str, list[Resolved]] = {}
        for _, profile in self._pairs:
            for node in profile.node.ancestors:
                heirs.setdefault(stem_of(node.document.path), []).append(profile)
        return heirs

    def blockers(self, cause: Cause, path: ParamPath, reached: set[str]) -> tuple[Blocker, ...]:
        is_default = cause.place.file.startswith("schemas/")
        stem = stem_of(cause.place.file)
        blockers = []
        for profile in (pair.new for pair in self._pairs) if is_default else self._heirs.get(stem, ()):
            if profile.slug in reached:
                continue
            last = next(iter(still_holding(origins(profile, path, self._new_schema))), None)
            if last is None or last.node is None:
                continue
            lineage = profile.node.lineage
            earlier = lineage[: lineage.index(last.node)]
            if is_default or any(stem_of(node.document.path) == stem for node in earlier):
                held = last.source or value_at(profile.params, path)
                blockers.append(Blocker(profile.slug, last.node.document.slug, self._sides.shown(path, held)))
        return tuple(blockers)
