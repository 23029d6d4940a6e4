"""A profile on its way through the compiler. Values are shared between profiles, so none is ever changed."""

from dataclasses import dataclass, field
from typing import Any, Literal

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ParamPath as ParamPath
from profile_compiler.diagnostics import Place
from profile_compiler.sops.model import SecretsFile


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """Where a parameter's value comes from at run time. A `faulty` one has been reported already."""

    kind: Literal["secret", "integration", "expression", "function", "faulty"]
    name: str
    place: Place
    document: Document
    # As the bundle holds it; empty for a secret.
    spec: dict[str, Any] = field(default_factory=dict)
    secrets_file: SecretsFile | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    path: ParamPath
    place: Place
    document: Document
    # As written, and the same schema among the linked ones.
    schema: Any
    node: Place


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """An overlay or an experiment."""

    kind: Literal["overlay", "experiment"]
    name: str
    place: Place
    # By variant; an overlay has one, under None. What descendants set themselves is taken out.
    patches: dict[str | None, dict[str, Any]]
    # An overlay's starts, expires and when; or an experiment's share by variant.
    terms: dict[str, Any]

    def place_of(self, variant: str | None) -> Place:
        return self.place.child("params") if variant is None else self.place.child(variant, "params")


@dataclass(slots=True, eq=False)
class Section:
    """What one file lays down for every environment, or for one."""

    place: Place
    params: dict[str, Any]
    sources: dict[str, Source]
    unset: list[tuple[ParamPath, Place]]
    rules: tuple[Rule, ...]


@dataclass(slots=True, eq=False)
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
        sections = self.sections
        return [sections[None], sections[env]] if env is not None and env in sections else [sections[None]]


@dataclass(slots=True, eq=False)
class Resolved:
    """A profile after inheritance, in one environment. A name is in `params` or `sources`, never both."""

    node: Node
    env: str | None
    params: dict[str, Any]
    sources: dict[str, Source]
    rules: tuple[Rule, ...]
    layers: tuple[Layer, ...]

    @property
    def document(self) -> Document:
        return self.node.document

    @property
    def slug(self) -> str:
        return self.node.document.slug
