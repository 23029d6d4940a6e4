"""Which agents and profiles the differences between two projects can reach."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.company_defaults import slugs_served
from profile_compiler.diagnostics import Problem, Refusal
from profile_compiler.project import dependencies
from profile_compiler.project.dependencies import family_of
from profile_compiler.project.index import Index, standing_of
from profile_compiler.project.project import Project
from profile_compiler.project.prompts import read_prompts
from profile_compiler.sources.differences import differs
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.layout import (
    CASES_ENDINGS,
    INTEGRATIONS,
    Folder,
    agent_of,
    company_of,
    owner_of,
)
from profile_compiler.sources.tree import SETTINGS_FILES, Tree

# Up to this many profiles are compiled together, whichever of them an edit reaches.
SMALL = 200


class Edits:
    """What the two projects have in common is parsed once."""

    def __init__(self, before: Project, after: Project) -> None:
        parsed = after.reader.parsed
        if parsed.differences(before.reader.parsed) is None:
            before = after.at(before.tree)
        self.before, self.after = before, after
        self.paths = parsed.differences(before.reader.parsed) or set()
        self.has_settings = not self.paths.isdisjoint(SETTINGS_FILES)
        self.subsets = cache(self._subsets)

    def new_problems(self, agents: Iterable[str]) -> list[Problem]:
        """Those in changed files, and those elsewhere that were not there before."""
        found = self._new(lambda: self.before.common_problems, self.after.common_problems)
        for agent in filter(self.may_affect, agents):
            # Narrowing looks at every profile for each edited one, which a large import cannot afford.
            old, new = self.subsets(agent) if len(self.paths) <= SMALL else (self.before, self.after)
            found += self._new(partial(_problems_of, old, agent), _problems_of(new, agent))
        return found

    def _new(self, before: Callable[[], list[Problem]], after: list[Problem]) -> list[Problem]:
        """Mostly there are none, and the earlier side need not be compiled."""
        is_elsewhere = any(each.place.file not in self.paths for each in after)
        old = {each.identity for each in before()} if is_elsewhere else set()
        return [each for each in after if each.place.file in self.paths or each.identity not in old]

    def may_affect(self, agent: str) -> bool:
        return self.has_settings or bool(self._files_of(agent)) or self._affects_all(agent)

    def _subsets(self, agent: str) -> tuple[Project, Project]:
        """Before and after, with the same profiles: at least all that could differ, or clash with one."""
        sides = self.before, self.after
        if _is_small(sides, agent) or self._affects_all(agent) or self._companies is None:
            return sides
        owners = {*map(owner_of, self._files_of(agent)), *self._companies}
        if None not in owners:
            new_part = _seen_by(self.after, agent, owners)
            old_part = _seen_by(self.before, agent, owners)
            sides = (old_part, new_part) if old_part and new_part else sides
        if _is_small(sides, agent):
            return sides
        # The newer first: its files are on disk, and git need then give only those that differ.
        new, old = (side.index(agent) for side in reversed(sides))
        slugs = {*self._reached(agent, old, new), *self._reached(agent, new, old)}
        return _part(sides[0], agent, slugs), _part(sides[1], agent, slugs)

    def served_outside(self, agent: str, part: Project) -> int:
        """How many profiles that are not abstract a subset lacks. Few files need parsing to tell."""
        whole, kept = (each.layout.agents.get(agent, Folder()).documents for each in (self.after, part))
        left_out = whole.keys() - kept.keys()
        unsure = {slug for slug in left_out if _may_be_abstract(self.after.tree, whole[slug])}
        documents = self.after.only(agent, unsure).index(agent).documents.values() if unsure else ()
        return (
            len(left_out) - sum(each.is_abstract for each in documents) + self._stand_ins_outside(agent, part)
        )

    def _stand_ins_outside(self, agent: str, part: Project) -> int:
        if part is self.after or agent not in part.layout.agents or not self.after.common.company_defaults:
            return 0
        whole, kept = (each.index(agent).documents for each in (self.after, part))
        return sum(each.copy_of is not None and slug not in kept for slug, each in whole.items())

    def _reached(self, agent: str, index: Index, other: Index) -> Iterator[str]:
        """With their ancestors on this side."""
        files = self._files_of(agent)
        edited = index.needing(files)
        # Whether a company's default file is served, and over what, depends on other files.
        moved = (
            each for each in index.documents.values() if each.copy_of and other.find(each.slug) is not each
        )
        reached = index.with_heirs([*edited, *moved])
        for document in edited:
            is_moved = not document.is_shared and standing_of(document) != standing_of(
                other.find(document.slug)
            )
            if is_moved or document.is_company_default:
                reached += index.rivals(document)
        with_records = (owner_of(path) for path in files if path.startswith(f"profiles/{INTEGRATIONS}/"))
        if companies := {*with_records, *(self._companies or ())}:
            reached += (
                each for each in index.documents.values() if each.company in companies or not each.company
            )
        return (each.slug for each in index.with_ancestors(reached))

    @cached_property
    def _companies(self) -> set[str] | None:
        """Those whose entries in the settings differ. None if more of the settings does."""
        return self.after.entries_since(self.before) if self.has_settings else set()

    def _files_of(self, agent: str) -> list[str]:
        """The changed files that some of its profiles could depend on."""
        paths = (path for path in self.paths if not path.endswith(CASES_ENDINGS))
        return [
            path
            for path in paths
            if family_of(path) not in ("", "schemas") and agent_of(path) in (None, agent)
        ]

    def _affects_all(self, agent: str) -> bool:
        if agent not in self.before.layout.agents or agent not in self.after.layout.agents:
            return True
        own = self.after.only(agent, ()).index(agent).sources.own_document
        named = dependencies.named_files(own) if own else ()
        families = set(map(family_of, [*dependencies.agent_files(agent), *named]))
        if not families.isdisjoint(map(family_of, self.paths)):
            return True
        return self._affects_schema(agent) or self._affects_prompts(agent)

    def _affects_schema(self, agent: str) -> bool:
        if not (changed := {path for path in self.paths if path.startswith("schemas/")}):
            return False
        tree, layout = self.after.tree, self.after.layout
        schemas = changed | {path for path in tree.files if path.startswith("schemas/")}
        with_rules = (*layout.shared.documents.values(), *layout.agents[agent].documents.values())
        profiles = (*with_rules, *filter(tree.files.__contains__, SETTINGS_FILES))
        names_in = partial(dependencies.referred_names, tree)
        return not changed.isdisjoint(dependencies.schema_files(agent, profiles, schemas, names_in))

    def _affects_prompts(self, agent: str) -> bool:
        bare = self.after.only(agent, ()).index(agent)
        problems: list[Problem] = list(bare.problems)
        templates = read_prompts(
            self.after.tree, CompiledAgent(bare.sources, self.after.common, None), problems
        )
        paths = (path for template in templates for path in template.sources)
        return bool(problems) or any(differs(self.before.tree, self.after.tree, path) for path in paths)


def _problems_of(project: Project, agent: str) -> list[Problem]:
    return project.agent(agent).problems if agent in project.layout.agents else []


def _is_small(sides: tuple[Project, Project], agent: str) -> bool:
    folders = filter(None, (side.layout.agents.get(agent) for side in sides))
    most = SMALL - max(len(side.common.company_defaults) for side in sides)
    return all(len(folder.documents) <= most for folder in folders)


def _seen_by(project: Project, agent: str, companies: set[str | None]) -> Project | None:
    """Other companies' folders are not even parsed. None if a profile extends one there, which is a fault."""
    layout, owners = project.layout, {None, *companies}
    files = (file for company in companies for file in project.common.company_defaults.get(company or "", ()))
    served = (slug for file in files for slug in slugs_served(file.slug))
    slugs = (*layout.agents[agent].documents, *layout.shared.documents, *served)
    part = project.only(agent, {slug for slug in slugs if company_of(slug) in owners})
    parents = (slug for each in part.index(agent).documents.values() for slug in each.file.extends)
    return part if owners.issuperset(map(company_of, parents)) else None


def _part(project: Project, agent: str, slugs: set[str]) -> Project:
    sources = project.index(agent).sources
    found = (sources.documents.get(slug) or sources.addressed.get(slug) for slug in slugs)
    return project.subset(agent, filter(None, found))


def _may_be_abstract(tree: Tree, path: str) -> bool:
    """A backslash could spell the key with an escape."""
    try:
        return re.search(r"abstract|\\[xuU\n]", read_text(tree, path)) is not None
    except Refusal:
        return False
