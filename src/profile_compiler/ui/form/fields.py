"""The fields of a profile's form, made from its agent's schema."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from profile_compiler.compile.inherit import resolve_alone, resolve_below
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Node, ParamPath
from profile_compiler.compile.origins import last_origin
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Parameter, Schema
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import (
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import Place
from profile_compiler.redaction import Redaction
from profile_compiler.sources.models import as_written
from profile_compiler.ui import words
from profile_compiler.ui.form.controls import Control, Kind, control_for
from profile_loader._shared import canonical

# Deeper maps are edited as JSON. A schema may refer to itself.
_GROUP_DEPTH = 3


def fingerprint(texts: list[str]) -> str:
    return sha256(json.dumps(texts).encode()).hexdigest()[:16]


@dataclass(slots=True, eq=False)
class Field:
    """A parameter, a part of one, or with `is_detail` one of the file's own keys."""

    path: ParamPath
    label: str
    # None for a group of fields, and for a secret.
    control: Control | None
    value: Any = ABSENT
    description: str | None = None
    limits: list[str] = field(default_factory=list)
    is_detail: bool = False
    is_required: bool = False
    is_secret: bool = False
    # Whether the part of the file that is being edited says anything of it.
    is_own: bool = False
    source: Source | None = None
    # What holds if it does not, and who gives that.
    inherited: Any = ABSENT
    inherited_source: Source | None = None
    giver: str | None = None
    # Environments in which something else holds.
    elsewhere: dict[str, Any] = field(default_factory=dict)
    children: list["Field"] = field(default_factory=list)
    # The state of the control, which a submitted form replaces.
    texts: list[str] = field(default_factory=list)
    # The fingerprint of the texts as they were first shown.
    was: str = ""
    is_reset: bool = False
    # For a secret: the profile is to do without the one that it inherits.
    is_dropped: bool = False
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.texts = self.control.texts(self.value) if self.control else []
        self.was = fingerprint(self.texts)

    @property
    def name(self) -> str:
        """Safe as an id, and different for a key with a dot and a nested key."""
        steps = (
            "".join(c if c.isascii() and c.isalnum() else f"_{ord(c):x}_" for c in step) for step in self.path
        )
        return "-".join(["detail" if self.is_detail else "param", *steps])

    @property
    def is_changed(self) -> bool:
        return fingerprint(self.texts) != self.was


def flattened(fields: list[Field]) -> list[Field]:
    return [each for top in fields for each in (top, *flattened(top.children))]


def detail_fields(document: Document) -> list[Field]:
    file = document.file

    def detail(key: str, label: str, kind: Kind, value: Any, description: str | None = None) -> Field:
        if kind == "names" and any("," in each or not each.isprintable() for each in value):
            kind, description = "json", None
        return Field((key,), label, Control(kind), value, description, is_detail=True)

    fields = [
        detail("name", "Name", "text" if (file.name or "").isprintable() else "long", file.name),
        detail("description", "Description", "long", file.description),
        detail(
            "extends",
            "Builds on",
            "names",
            file.extends,
            "Profiles by name or slug, with commas between. Later ones win.",
        ),
        detail("tags", "Tags", "names", file.tags, "With commas between."),
        detail("active", "Switched on", "switch", file.active, "When it is off, no run gets it."),
        detail("default", "Default", "switch", file.default, "Its audience gets it without asking."),
        detail("abstract", "Building block", "switch", file.abstract, "Only for others to build on."),
        detail(
            "expires",
            "Last day",
            "text",
            file.expires and as_written(file.expires, "expires"),
            "Such as 2027-01-31, in UTC.",
        ),
        detail("priority", "Priority", "number", file.priority, "Higher is listed first."),
    ]
    return fields[:4] if document.is_shared else fields


class ParameterFields:
    """For one section of a file: that of `env`, or with None the one for all environments."""

    def __init__(
        self, node: Node, schema: Schema, env: str | None, environments: list[str], redaction: Redaction
    ) -> None:
        self._schema, self._node = schema, node
        self._own = node.sections.get(env) or Section(Place(node.document.path))
        self._now = redaction.profile(resolve_alone(node, schema.defaults, env))
        self._below = redaction.profile(resolve_below(node, schema.defaults, env))
        others = () if env else environments
        self._others = {
            name: redaction.profile(resolve_alone(node, schema.defaults, name)) for name in others
        }

    def fields(self) -> list[Field]:
        parameters = self._schema.parameters
        names = dict.fromkeys([*parameters, *self._now.params, *self._now.sources, *self._below.params])
        names |= dict.fromkeys(self._schema.secrets_for(self._now.params))
        fields = [
            self._parameter_field(parameters.get(name) or self._schema.secret(name) or Parameter(name))
            for name in names
        ]
        for each in fields:
            each.is_required = each.path[0] in parameters and parameters[each.path[0]].is_required
        return fields

    def _parameter_field(self, parameter: Parameter) -> Field:
        """Where branches differ on a parameter, its control takes what any of them allows."""
        path, cases = (parameter.name,), parameter.cases or [parameter.nodes]
        first, *others = map(self._schema.links.merged, cases)
        if all(other == first for other in others):
            return self._field(path, cases[0])
        made, listed = self._field(path, []), list(map(self._choices, cases))
        choices = {canonical(choice): choice for each in listed if all(listed) for choice in each}
        made.control = made.control and control_for(parameter.types, [*choices.values()], None, made.value)
        return made

    def _field(self, path: ParamPath, nodes: list[Place]) -> Field:
        keywords = self._schema.links.merged(nodes)
        value, source = value_at(self._now.params, path), self._now.sources.get(path[0])
        is_secret = self._schema.secret(path[0]) is not None
        parts = {} if is_secret or source or len(path) > _GROUP_DEPTH else self._parts(path, nodes, value)
        control = None if is_secret or parts else self._control(nodes, value)
        made = Field(
            path, keywords.get("title") or words.spaced(path[-1]), control, value, keywords.get("description")
        )
        made.is_secret, made.source = is_secret, source
        made.label = words.label(self._schema, path) if is_secret else made.label
        made.children = [self._field((*path, key), inner) for key, inner in parts.items()]
        if not is_secret:
            made.limits = words.limits({key: keywords[key] for key in keywords.keys() - {"enum", "const"}})
        self._add_inheritance(made)
        return made

    def _add_inheritance(self, made: Field) -> None:
        path = made.path
        removed = [unset.path_in(self._below.params) for unset in self._own.unset]
        source = self._own.sources.get(path[0]) if len(path) == 1 else None
        is_set = not made.children and value_at(self._own.params, path) is not ABSENT
        is_removed = any(
            gone == path or (gone[: len(path)] == path and not made.children) for gone in removed
        )
        made.is_own = is_set or is_removed or (source is not None and not isinstance(source, SecretSource))
        if not any(path[:depth] in removed for depth in range(1, len(path))):
            made.inherited = value_at(self._below.params, path)
            made.inherited_source = self._below.sources.get(path[0])
        nested = made.inherited_source if made.is_secret else None
        origin = last_origin(self._below, nested.path if nested else path, self._schema)
        if origin and (made.inherited is not ABSENT or made.inherited_source):
            is_itself = origin.node and origin.node.document is self._node.document
            giver = words.name(origin.node.document) if origin.node else "the built-in default"
            made.giver = "all environments" if is_itself else giver
        for env, profile in () if made.children else self._others.items():
            other = value_at(profile.params, path)
            if other is not ABSENT and (made.value is ABSENT or canonical(other) != canonical(made.value)):
                made.elsewhere[env] = other

    def _parts(self, path: ParamPath, nodes: list[Place], value: Any) -> dict[str, list[Place]]:
        """The keys of a map whose schema lists some. A nested secret has a field of its own."""
        links = self._schema.links
        declared = links.properties(nodes)
        if not declared or not (value is ABSENT or isinstance(value, dict)):
            return {}
        maps = (each for each in (value, value_at(self._below.params, path)) if isinstance(each, dict))
        keys = dict.fromkeys([*declared, *(key for each in maps for key in each)])
        return {
            key: links.closure(declared.get(key, ())) for key in keys if not self._is_secret((*path, key))
        }

    def _is_secret(self, path: ParamPath) -> bool:
        return self._schema.secret(".".join(path)) is not None

    def _control(self, nodes: list[Place], value: Any, *, is_item: bool = False) -> Control:
        links = self._schema.links
        items = [child for node in nodes for keyword, child in links.children(node) if keyword == "items"]
        item = self._control(links.closure(items), ABSENT, is_item=True) if items and not is_item else None
        return control_for(self._schema.types_at(nodes), self._choices(nodes), item, value)

    def _choices(self, nodes: list[Place]) -> list[Any]:
        """From `enum` or `const`, also where each branch of `anyOf` or `oneOf` has one or is null."""
        links = self._schema.links
        keywords = self._schema.links.merged(nodes)
        if "enum" in keywords or "const" in keywords:
            return list(keywords.get("enum", [keywords.get("const")]))
        if keywords.get("type") == "null":
            return [None]
        branches = [
            child for node in nodes for key, child in links.children(node) if key in ("anyOf", "oneOf")
        ]
        listed = [self._choices(links.closure([branch])) for branch in branches]
        return [choice for each in listed for choice in each] if all(listed) else []
