"""Which line gave a value. Worked out when asked, so that a build keeps no record of it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Action
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import KeyPath, Place


class Origin(NamedTuple):
    """A step's `Effect`, and whose step it was."""

    action: Action
    place: Place
    value: Any
    source: Source | None
    # None for the schema's default.
    node: Node | None
    # None for what every run of the profile gets.
    patch: Patch | None = None


def origins(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Iterator[Origin]:
    """Everything that was laid down at a parameter or a path into one. The last is what holds."""
    declared = schema.parameters.get(str(path[0]))
    if declared and declared.default_place and (value := value_at(schema.defaults, path)) is not ABSENT:
        yield Origin("default", declared.default_place.child(*path[1:]), value, None, None)
    for node, section in profile.sections():
        yield from (Origin(*effect, node) for effect in section.effects_at(path))
    for patch in patches:
        author = next(node for node in profile.node.lineage if node.document.path == patch.layer.place.file)
        yield from (Origin(*effect, author, patch) for effect in patch.section.effects_at(path))


def last_origin(
    profile: Resolved, path: KeyPath, schema: Schema, patches: tuple[Patch, ...] = ()
) -> Origin | None:
    return [None, *origins(profile, path, schema, patches)][-1]
