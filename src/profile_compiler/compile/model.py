"""A profile on its way through the compiler. Values are shared between profiles, so none is ever changed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.compile.paths import ParamPath as ParamPath
from profile_compiler.compile.sections import Rule as Rule
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import SetFile, Values

_NOTHING = Stack(Values({}, {}))


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """A document, checked against one agent's schema and tied to its parents."""

    document: Document
    # The one under None holds in every environment.
    sections: dict[str | None, Section]
    # By kind and name. None drops an inherited one.
    layers: dict[tuple[str, str], Layer | None]
    # False when a fault hides some of what the file or its ancestry meant to say.
    is_whole: bool
    # Names that a faulty line probably meant to set.
    excused: frozenset[str]
    parents: tuple["Node", ...] = ()
    # The ancestors, in the order that they are laid down.
    ancestors: tuple["Node", ...] = ()

    @property
    def lineage(self) -> tuple["Node", ...]:
        return (*self.ancestors, self)

    def sections_in(self, env: str | None) -> list[Section]:
        """In the order that they are laid down."""
        sections = self.sections
        return [sections[None], sections[env]] if env is not None and env in sections else [sections[None]]


@dataclass(frozen=True, slots=True, eq=False)
class Resolved:
    """A profile after inheritance, in one environment. A name is in `params` or `sources`, never both."""

    node: Node
    env: str | None
    stack: Stack
    rules: tuple[Rule, ...] = ()
    # The parameters that these feed keep their keys in the order written, whatever the settings say.
    ordered_files: tuple[SetFile, ...] = ()
    # What its parents give it.
    inherited: Stack = _NOTHING
    # The agent's _agent.yaml, if overlays of that are laid over this.
    last: Node | None = None

    @property
    def authors(self) -> tuple[Node, ...]:
        """All that may have given it a layer, in order."""
        return (*self.node.lineage, self.last) if self.last else self.node.lineage

    @property
    def params(self) -> dict[str, Any]:
        """What a run gets when no overlay or variant applies."""
        return self.stack.values.params

    @property
    def sources(self) -> dict[str, Source]:
        return self.stack.values.sources

    @property
    def layers(self) -> tuple[Layer, ...]:
        """What descendants set themselves is taken out of these."""
        return self.stack.named_layers

    @property
    def document(self) -> Document:
        return self.node.document

    @property
    def slug(self) -> str:
        return self.node.document.slug

    def sections(self) -> Iterator[tuple[Node, Section]]:
        """All that made its values, each with its author, in the order that they were laid down."""
        return ((node, section) for node in self.node.lineage for section in node.sections_in(self.env))

    def ordered_names(self) -> frozenset[str]:
        return frozenset([step.path[0] for step in self.ordered_files])

    def values_with(self, patches: Iterable[Patch]) -> Values:
        """Those of a run to which these overlays and variants apply."""
        return self.stack.values_with(patches)

    def history(self, patches: Collection[Patch] = ()) -> Iterator[tuple[Node, Section, Patch | None]]:
        """Like `sections`, with these overlays and variants in their turns, each as it was written."""
        for node in self.authors:
            yield from ((node, section, None) for section in node.sections_in(self.env))
            for patch in patches:
                written = node.layers.get((patch.layer.kind, patch.layer.name))
                if written and written.place == patch.layer.place:
                    yield node, written.sections[patch.variant], patch
