"""A compiled agent as a bundle. docs/bundle-format.md describes the result."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple, assert_never
from unicodedata import normalize

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.bundle_header import Marks, Uses, header_of
from profile_compiler.compile.bundle_text import Tables, at_top_level, bundle_text, joined
from profile_compiler.compile.checks.expressions import in_order
from profile_compiler.compile.compact import Compactor
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.needs import format_for, needs_of
from profile_compiler.compile.pool import Pool, add_text, key_of
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.compile.stack import Always, Stack
from profile_compiler.compile.steps import SetFile, SetSources
from profile_compiler.compile.targeting.audience import with_long_lists
from profile_compiler.compile.targeting.held_layers import as_held
from profile_compiler.sops.model import SecretsFile
from profile_loader._shared import canonical, fold


class Piece(NamedTuple):
    """What some of an agent's profiles put into a bundle."""

    uses: Uses
    tables: Tables


def bundle_bytes(agent: CompiledAgent, env: str | None) -> bytes:
    """The agent must have compiled without errors."""
    return bundle_of(agent.common, agent.name, env, [emit(agent, env, agent.sources.documents)])


def emit(agent: CompiledAgent, env: str | None, slugs: Container[str]) -> Piece:
    assert agent.schema is not None
    held = as_held(agent, env)
    # A profile has one version, in whichever bundle it is.
    return _Emitter(held, agent.schema, env).piece(slugs, {} if held is agent else versions_of(agent, env))


def bundle_of(common: Common, agent: str, env: str | None, pieces: Sequence[Piece]) -> bytes:
    """The pieces must be of one format. How the profiles were divided among them makes no difference."""
    header = header_of(common, agent, env, [piece.uses for piece in pieces])
    return bundle_text(header, joined(piece.tables for piece in pieces))


def version_of(agent: CompiledAgent, profile: Resolved) -> str:
    assert agent.schema is not None
    return str(_Emitter(agent, agent.schema, profile.env).profiles([profile])[0]["version"])


def versions_of(agent: CompiledAgent, env: str | None) -> dict[str, str]:
    """By slug, and also for the profiles of a company that is switched off."""
    assert agent.schema is not None
    emitter = _Emitter(agent, agent.schema, env)
    return {each["slug"]: each["version"] for each in emitter.profiles(agent.concrete(env))}


class _Emitter:
    def __init__(self, agent: CompiledAgent, schema: Schema, env: str | None) -> None:
        self._agent, self._schema, self._env = agent, schema, env
        self._schema_facts = Marks(schema).version_facts()
        self._pool = Pool(keeps_order=agent.common.settings.keeps_order)
        self._layers: dict[str, str] = {}
        self._secret_files: dict[str, str] = {}
        self._uses = Uses()
        self._stacks: dict[tuple[Layer | Always, ...], list[str]] = {}
        # By identity: profiles share their ancestors' objects, which outlive this emitter.
        self._keys: dict[int, str] = {}
        self._served: dict[tuple[str, str, str | None], list[Any]] = {}

    def piece(self, slugs: Container[str], versions: dict[str, str]) -> Piece:
        uses, shipped = self._uses, [each for each in self._agent.shipped(self._env) if each.slug in slugs]
        needs = needs_of(shipped, self._schema)
        uses.format = format_for(needs, self._agent.common.settings)
        uses.cel = any(need.extra == "cel" for need in needs)
        uses.owners.update(filter(None, (each.document.company for each in shipped)))
        profiles = self.profiles(shipped)
        for profile in profiles if versions else ():
            profile["version"] = versions[profile["slug"]]
        tables = self._whole(profiles) if uses.format == 1 else self._compact(shipped, profiles)
        return Piece(uses, tables | {"secret_files": at_top_level(self._secret_files)})

    def _whole(self, profiles: list[dict[str, Any]]) -> Tables:
        return {
            "profiles": {each["slug"]: (None, canonical(each)) for each in profiles},
            "layers": at_top_level(self._layers),
            "values": at_top_level(self._pool.texts),
        }

    def _compact(self, shipped: list[Resolved], profiles: list[dict[str, Any]]) -> Tables:
        compactor = Compactor(self._pool, self._layer_keys)
        compactor.add_bases(self._agent.profiles[self._env])
        for profile, whole in zip(shipped, profiles, strict=True):
            compactor.add(profile, whole)
        return compactor.tables(self._layers)

    def profiles(self, profiles: list[Resolved]) -> list[dict[str, Any]]:
        behaviours = list(map(self._behaviour, profiles))
        return list(map(self._described, profiles, behaviours))

    def _described(self, profile: Resolved, stored: dict[str, Any]) -> dict[str, Any]:
        document, file = profile.document, profile.document.file
        for key, value in (
            ("company", document.company),
            ("user", document.user),
            ("expires", file.expires),
            ("default", file.default),
        ):
            if value:
                stored[key] = value
        stored["version"] = self._version(profile, stored)
        stored["slug"] = document.slug
        for key, fact in (
            ("id", file.id),
            ("name", file.name),
            ("description", file.description),
            ("tags", file.tags),
            ("priority", file.priority),
        ):
            if fact:
                stored[key] = fact
        return stored

    def _behaviour(self, profile: Resolved) -> dict[str, Any]:
        if not profile.document.file.active:
            return {"active": False, "params": {}}
        stored = self._pool.pack_profile(profile.stack.base.params, profile.ordered_names())
        if profile.stack.layers:
            stored["layers"] = self._layer_keys(profile.stack)
        for source in profile.sources.values():
            self._add_source(stored, source, profile)
        return stored

    def _add_source(self, stored: dict[str, Any], source: Source, profile: Resolved) -> None:
        match source:
            case SecretSource():
                key = self._secrets_key(source.file, source.document.company)
                stored.setdefault("secrets", {})[source.name] = key
            case IntegrationSource():
                stored.setdefault("integrations", {})[source.name] = source.stored
                self._serve(source, profile.document.company)
            case ExpressionSource() | FunctionSource():
                self._uses.read_by_cel.update(source.reads)
                if "computed" not in stored:
                    stored["computed"] = [self._computed(each.stored) for each in in_order(profile.sources)]
            case FaultySource():
                pass
            case _:
                assert_never(source)

    def _computed(self, stored: dict[str, Any]) -> dict[str, Any]:
        return stored | self._pool.order_within(stored.get("args", {}))

    def _version(self, profile: Resolved, stored: dict[str, Any]) -> str:
        """A secret counts by its own ciphertext, so neither its neighbours nor a new recipient move it."""
        facts = stored | self._schema_facts
        sources = profile.sources.values()
        if "computed" in stored:
            facts = facts | {
                "types": {n: self._schema.types_of(n) for source in sources for n in source.reads}
            }
        if "secrets" in stored:
            facts = facts | {
                "secrets": {s.name: s.ciphertext for s in sources if isinstance(s, SecretSource)}
            }
        if "integrations" in stored and (company := profile.document.company):
            fields = {s.name: self._serve(s, company) for s in sources if isinstance(s, IntegrationSource)}
            order = self._pool.order_within(fields)
            facts = facts | {"fields": [fields, order] if order else fields}
        return key_of(canonical(facts))[:16]

    def _layer_keys(self, stack: Stack) -> list[str]:
        if (keys := self._stacks.get(stack.layers)) is None:
            keys = self._stacks[stack.layers] = list(map(self._layer, stack.layers))
        return keys

    def _layer(self, layer: Layer | Always) -> str:
        if key := self._keys.get(id(layer)):
            return key
        stored = layer.stored(self._section)
        if not isinstance(layer, Always) and "for" in stored:
            self._uses.facts_tested.update(test.fact for test in layer.audience.target.tests())
            stored["for"] = with_long_lists(stored["for"], lambda values: self._pool.hold(values).get("long"))
        key = self._keys[id(layer)] = add_text(self._layers, canonical(stored))
        return key

    def _section(self, section: Section) -> dict[str, Any]:
        if not section.edits:
            return self._pool.pack(section.params)
        steps = (step for step in section.steps() if not isinstance(step, SetSources))
        return {"steps": [self._step(step.stored, isinstance(step, SetFile)) for step in steps]}

    def _step(self, step: dict[str, Any], keeps_order: bool) -> dict[str, Any]:
        pool = self._pool.in_order if keeps_order else self._pool
        rest = {name: part for name, part in step.items() if name != "value"}
        return rest | pool.hold(step["value"]) if "value" in step else step

    def _secrets_key(self, file: SecretsFile, company: str | None) -> str:
        if key := self._keys.get(id(file)):
            return key
        # The owner is part of the key: a copied file must not find the original in the loader's cache.
        stored = {"path": normalize("NFC", file.path), "text": file.text} | (
            {"company": company} if company else {}
        )
        key = self._keys[id(file)] = add_text(self._secret_files, canonical(stored))
        return key

    def _serve(self, source: IntegrationSource, company: str | None) -> list[Any]:
        """Adds the one field to the records of those who can reach it, and gives its values."""
        name = source.field
        key = source.integration, name, company
        if key in self._served:
            return self._served[key]
        served = self._served[key] = []
        for record in records_for(source, company, self._agent.common):
            is_reachable = company or not self._agent.common.is_switched_off(record.company)
            if is_reachable and (field := field_in(record, name, self._env)):
                stored = self._uses.records.setdefault(record.company, {}).setdefault(fold(record.name), {})
                if field.secrets_file is None:
                    stored.setdefault("fields", {})[name] = field.value
                else:
                    stored.setdefault("secrets", {})[name] = self._secrets_key(
                        field.secrets_file, record.company
                    )
                served.append(field.secrets_file.entries[name] if field.secrets_file else field.value)
        return served
