"""A profile on its way through the compiler. Values are shared between profiles, so none is ever changed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.compile.paths import ParamPath as ParamPath
from profile_compiler.compile.sections import Rule as Rule
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import SetFile, Values
from profile_compiler.diagnostics import Place

_NOTHING = Stack(Values({}, {}))


class Part(NamedTuple):
    """A file's top level with all that it holds, or a shared file's section for one agent."""

    place: Place
    # The one under None holds in every environment.
    sections: dict[str | None, Section]
    # By kind and name. None drops an inherited one.
    layers: dict[tuple[str, str], Layer | None]

    def sections_in(self, env: str | None) -> list[Section]:
        sections = self.sections
        return [sections[None], sections[env]] if env is not None and env in sections else [sections[None]]


@dataclass(slots=True, eq=False)
class Node:
    """A document, checked against one agent's schema and tied to its parents."""

    document: Document
    # In the order that they are laid down. The second, if any, is a shared file's section for this agent.
    parts: tuple[Part, ...]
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

    @property
    def sections(self) -> dict[str | None, Section]:
        """Those of the file's top level."""
        return self.parts[0].sections

    @property
    def layers(self) -> dict[tuple[str, str], Layer | None]:
        """What stands once all its parts are laid."""
        parts = self.parts
        return parts[0].layers | parts[1].layers if len(parts) > 1 else parts[0].layers

    def place_of_layer(self, kind: str, name: str) -> Place:
        """The key that gives it, or opts out of it."""
        part = next((part for part in reversed(self.parts) if (kind, name) in part.layers), self.parts[0])
        return part.place.key_of(f"{kind}s", name)

    def sections_in(self, env: str | None) -> list[Section]:
        """In the order that they are laid down."""
        return [section for part in self.parts for section in part.sections_in(env)]


@dataclass(slots=True, eq=False)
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
        parts = ((node, part) for node in self.authors for part in node.parts)
        for node, part in parts:
            yield from ((node, section, None) for section in part.sections_in(self.env))
            for patch in patches:
                written = part.layers.get((patch.layer.kind, patch.layer.name))
                if written and written.place == patch.layer.place:
                    yield node, written.sections[patch.variant], patch
