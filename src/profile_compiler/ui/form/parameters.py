"""The fields for a section's values, made from its agent's schema."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from profile_compiler.compile.inherit import resolve_alone, resolve_below
from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.origins import Origin, last_origin
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Parameter, Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import SecretSource
from profile_compiler.diagnostics import Place
from profile_compiler.redaction import Redaction
from profile_compiler.ui import words
from profile_compiler.ui.form import hints
from profile_compiler.ui.form.controls import Control, control_for
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.secrets import note_stored
from profile_compiler.ui.form.value_files import is_json
from profile_loader._shared import canonical

# Deeper maps are edited as JSON. A schema may refer to itself.
_GROUP_DEPTH = 3


@dataclass(frozen=True)
class ParameterFields:
    """`now` is the profile with the section `own`, and `below` without it. Both are redacted."""

    schema: Schema
    own: Section
    now: Resolved
    below: Resolved
    # The profile in each environment, if the section holds in all of them.
    others: Mapping[str, Resolved]
    # For a shared file's section for one agent: those of its common part, which has the file's secrets.
    common: "ParameterFields | None" = None

    @classmethod
    def of(
        cls, node: Node, schema: Schema, env: str | None, environments: list[str], redaction: Redaction
    ) -> Self:
        """For the section of `env`, or with None the one for all environments, in the node's last part."""

        def resolved(name: str | None) -> Resolved:
            return redaction.profile(resolve_alone(node, schema.defaults, name))

        own = node.parts[-1].sections.get(env) or Section(Place(node.document.path))
        below = redaction.profile(resolve_below(node, schema.defaults, env))
        others = {} if env else {name: resolved(name) for name in environments}
        if len(node.parts) > 1 and node.document.secrets:
            common = cls.of(replace(node, parts=node.parts[:1]), schema, env, environments, redaction)
            return cls(schema, own, resolved(env), below, others, common)
        return cls(schema, own, resolved(env), below, others)

    def fields(self) -> list[Field]:
        known = [*self.schema.parameters, *self.now.params, *self.now.sources, *self.below.params]
        stored = (name for each in self.others.values() for name in each.sources if self.schema.secret(name))
        names = dict.fromkeys([*known, *stored, *self.schema.secrets_for(self.now.params)])
        return self.in_order([self.field(name) for name in names])

    def in_order(self, fields: list[Field]) -> list[Field]:
        return sorted(fields, key=self._rank)

    def _rank(self, field: Field) -> int:
        """A nested secret follows the parameter that holds it."""
        secret, order = self.schema.secret(field.path[0]), self._order
        return order.get(secret.spot.path[0] if secret and secret.spot else field.path[0], len(order))

    @cached_property
    def _order(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.schema.parameters)}

    @cached_property
    def _syntaxes(self) -> dict[str, str]:
        return {name: flag.syntax for name, flag in template_flags(self.schema).items()}

    def field(self, name: str) -> Field:
        if self.common and self._is_files_secret(name):
            return self.common.field(name)
        parameter = self.schema.parameters.get(name) or self.schema.secret(name) or Parameter(name)
        made = self._parameter_field(parameter)
        made.is_required, made.syntax = parameter.is_required, self._syntaxes.get(name)
        return made

    def _is_files_secret(self, name: str) -> bool:
        is_stored = any(name in each.entries for each in self.now.document.secrets.values())
        return is_stored and name not in self.own.sources and (name,) not in self._replaced

    def _parameter_field(self, parameter: Parameter) -> Field:
        """Where branches differ on a parameter, its control takes what any of them allows."""
        path, cases = (parameter.name,), parameter.cases or [parameter.nodes]
        first, *others = map(self.schema.links.merged, cases)
        if all(other == first for other in others):
            return self._field(path, cases[0])
        made, listed = self._field(path, []), list(map(self._choices, cases))
        choices = {canonical(choice): choice for each in listed if all(listed) for choice in each}
        made.control = made.control and control_for(parameter.types, [*choices.values()], None, made.value)
        made.show(made.value)
        return made

    def _field(self, path: ParamPath, nodes: list[Place]) -> Field:
        keywords = self.schema.links.merged(nodes)
        value, source = value_at(self.now.params, path), self.now.sources.get(path[0])
        is_secret = self.schema.secret(path[0]) is not None
        parts = {} if is_secret or source or len(path) > _GROUP_DEPTH else self._parts(path, nodes, value)
        control = None if is_secret or parts else self._control(nodes, value)
        if control and control.kind == "text" and path[0] in self._syntaxes:
            control = Control("long")
        label = words.label(self.schema, path) if is_secret else keywords.get("title")
        made = Field(path, label or words.spaced(path[-1]), control, value, keywords.get("description"))
        made.is_secret, made.source, made.shape = is_secret, source, self.schema.shape.at(path)
        made.children = [self._field((*path, key), inner) for key, inner in parts.items()]
        made.further = self._further(nodes) if parts else []
        made.limits, made.lock = hints.limits(keywords), hints.lock(self.schema, made)
        self._add_inheritance(made)
        made.keeps_order = path[0] in self.now.ordered_names() or is_json(made.inherited_file)
        self._add_standing(made)
        if is_secret:
            note_stored(made, self.now.document, self.now.env)
            self._add_inheritance_elsewhere(made)
        return made

    def _further(self, nodes: list[Place]) -> list[Place]:
        links = self.schema.links
        found = links.closure(links.under(nodes, ["additionalProperties"]))
        keywords = links.merged(found)
        return found if keywords and not keywords.get("x-secret") else []

    def entry(self, group: Field, key: str) -> Field:
        """For a key that the map does not have yet."""
        return self._field((*group.path, key), group.further)

    def _add_inheritance_elsewhere(self, made: Field) -> None:
        """A parent may have the secret for single environments only."""
        given = {env: each.inherited.values.sources.get(made.path[0]) for env, each in self.others.items()}
        secrets = {env: source for env, source in given.items() if isinstance(source, SecretSource)}
        if secrets and made.inherited_source is None:
            made.inherited_source = source = next(iter(secrets.values()))
            made.giver = f"{words.name(source.document)} (in {' and '.join(secrets)})"

    def _add_inheritance(self, made: Field) -> None:
        path = made.path
        if not any(path[:depth] in self._replaced for depth in range(1, len(path))):
            made.inherited = value_at(self.below.params, path)
            made.inherited_source = self.below.sources.get(path[0])
        nested = made.inherited_source if made.is_secret else None
        origin = last_origin(self.below, nested.path if nested else path, self.schema)
        if origin and (made.inherited is not ABSENT or made.inherited_source):
            made.giver = self._giver(origin)
            made.inherited_file = origin.in_file.file if origin.in_file else None
        for env, profile in () if made.children else self.others.items():
            other = value_at(profile.params, path)
            if other is not ABSENT and (made.value is ABSENT or canonical(other) != canonical(made.value)):
                made.elsewhere[env] = other

    def _giver(self, origin: Origin) -> str:
        if origin.node is None:
            return "the built-in default"
        if origin.node.document is not self.now.document:
            return words.name(origin.node.document)
        is_common_part = len(self.now.node.parts) > 1 and origin.place.path[:1] != ("agents",)
        return "all agents" if is_common_part else "all environments"

    @cached_property
    def _replaced(self) -> list[ParamPath]:
        """Where the section keeps nothing of what it inherits."""
        removed = (unset.path_in(self.below.params) for unset in self.own.unset)
        return [*removed, *(each.path for each in self.own.files)]

    def _add_standing(self, made: Field) -> None:
        path, own = made.path, self.own
        source = own.sources.get(path[0]) if len(path) == 1 else None
        edited = [*self._replaced, *(each.path for each in own.edits)]
        made.is_own = (
            path in edited
            or (source is not None and not isinstance(source, SecretSource))
            or (not made.children and value_at(own.params, path) is not ABSENT)
            or (not made.children and any(each[: len(path)] == path for each in edited))
        )
        made.adjusts_list = any(each.path == path for each in own.append + own.remove)
        made.file = next((each.file.path for each in own.files if each.path == path), None)

    def _parts(self, path: ParamPath, nodes: list[Place], value: Any) -> dict[str, list[Place]]:
        """The keys of a map whose schema lists some. A nested secret has a field of its own."""
        links = self.schema.links
        declared = links.properties(nodes)
        if not declared or not (value is ABSENT or isinstance(value, dict)):
            return {}
        maps = (each for each in (value, value_at(self.below.params, path)) if isinstance(each, dict))
        keys = dict.fromkeys([*declared, *(key for each in maps for key in each)])
        return {
            key: links.closure(declared.get(key, ())) for key in keys if not self._is_secret((*path, key))
        }

    def _is_secret(self, path: ParamPath) -> bool:
        return self.schema.secret(".".join(path)) is not None

    def _control(self, nodes: list[Place], value: Any, *, is_item: bool = False) -> Control:
        links = self.schema.links
        items = [child for node in nodes for keyword, child in links.children(node) if keyword == "items"]
        item = self._control(links.closure(items), ABSENT, is_item=True) if items and not is_item else None
        return control_for(self.schema.types_at(nodes), self._choices(nodes), item, value)

    def _choices(self, nodes: list[Place]) -> list[Any]:
        """From `enum` or `const`, also where each branch of `anyOf` or `oneOf` has one or is null."""
        links = self.schema.links
        keywords = self.schema.links.merged(nodes)
        if "enum" in keywords or "const" in keywords:
            return list(keywords.get("enum", [keywords.get("const")]))
        if keywords.get("type") == "null":
            return [None]
        branches = [
            child for node in nodes for key, child in links.children(node) if key in ("anyOf", "oneOf")
        ]
        listed = [self._choices(links.closure([branch])) for branch in branches]
        return [choice for each in listed for choice in each] if all(listed) else []
