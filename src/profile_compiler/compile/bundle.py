"""A compiled agent as a bundle. docs/bundle-format.md describes the result."""

import re
from typing import Any, assert_never
from unicodedata import normalize

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.expressions import in_order
from profile_compiler.compile.compact import Compactor
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.needs import format_for, needs_of
from profile_compiler.compile.pool import Pool, key_of
from profile_compiler.compile.schema.from_parent import withheld_from_parents
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flags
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
from profile_compiler.compile.targeting.one_company import for_one_company
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.models import Company
from profile_loader._shared import canonical, digest_of, fold, targets

_POINT_ZERO = re.compile(r"\.0(?=[,\]}])")


def bundle_document(agent: CompiledAgent, env: str | None) -> dict[str, Any]:
    """The agent must have compiled without errors. The result shares its values, so do not change it."""
    content = _content(agent, env)
    return content | {"digest": f"sha256:{digest_of(canonical(content))}"}


def bundle_bytes(agent: CompiledAgent, env: str | None) -> bytes:
    text = canonical(_content(agent, env))
    return f'{{"digest":"sha256:{digest_of(_without_whole_floats(text))}",{text[1:]}\n'.encode()


def _without_whole_floats(text: str) -> str:
    """1.0 as 1, outside strings. `digest_of` would get there too, but by parsing the whole bundle again."""
    unescaped = text.replace("\\\\", "__").replace('\\"', "__")
    pieces, kept_from, counted_to, quotes = [], 0, 0, 0
    for match in _POINT_ZERO.finditer(unescaped):
        quotes += unescaped.count('"', counted_to, match.start())
        counted_to = match.start()
        if quotes % 2 == 0 and not unescaped.endswith("-0", 0, counted_to):
            pieces.append(text[kept_from:counted_to])
            kept_from = match.end()
    return "".join([*pieces, text[kept_from:]])


def version_of(agent: CompiledAgent, profile: Resolved) -> str:
    assert agent.schema is not None
    return str(_Emitter(agent, agent.schema, profile.env).profile(profile)["version"])


def versions_of(agent: CompiledAgent, env: str | None) -> dict[str, str]:
    """By slug, and also for the profiles of a company that is switched off."""
    assert agent.schema is not None
    emitter = _Emitter(agent, agent.schema, env)
    return {profile.slug: emitter.profile(profile)["version"] for profile in agent.concrete(env)}


def _content(agent: CompiledAgent, env: str | None) -> dict[str, Any]:
    assert agent.schema is not None
    held = for_one_company(agent, env)
    # A profile has one version, in whichever bundle it is.
    return _Emitter(held, agent.schema, env).content({} if held is agent else versions_of(agent, env))


def _guards(schema: Schema) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """Nested marks and `x-from-parent`: by parameter, and for the names that the schema does not declare."""
    withheld, refusal = withheld_from_parents(schema), {"from_parent": False}
    guards = {
        name: schema.stored_parts(name) | (refusal if name in withheld.parameters else {})
        for name in schema.marks.keys() | withheld.parameters.keys()
    }
    return guards, refusal if withheld.others else {}


class _Emitter:
    def __init__(self, agent: CompiledAgent, schema: Schema, env: str | None) -> None:
        self._agent, self._schema, self._env = agent, schema, env
        self._locked = sorted(name for name, parameter in schema.parameters.items() if parameter.is_locked)
        self._guards, self._root_guards = _guards(schema)
        self._syntaxes = {name: flag.syntax for name, flag in template_flags(schema).items()}
        self._pool = Pool(keeps_order=agent.common.settings.key_order == "written")
        self._layers: dict[str, Any] = {}
        self._secret_files: dict[str, Any] = {}
        self._records: dict[str, dict[str, dict[str, dict[str, Any]]]] = {}
        self._read_by_cel: set[str] = set()
        self._facts_tested: set[str] = set()
        # By identity: profiles share their ancestors' objects, which outlive this emitter.
        self._keys: dict[int, str] = {}
        self._served: dict[tuple[str, str, str | None], list[Any]] = {}

    def content(self, versions: dict[str, str]) -> dict[str, Any]:
        shipped = self._agent.shipped(self._env)
        profiles, needs = list(map(self.profile, shipped)), needs_of(shipped, self._schema)
        for profile in profiles if versions else ():
            profile["version"] = versions[profile["slug"]]
        number = format_for(needs, self._agent.common.settings)
        owners = {profile["company"] for profile in profiles if "company" in profile} | self._records.keys()
        return {
            "format": number,
            "agent": self._agent.name,
            "env": self._env,
            "cel": any(need.extra == "cel" for need in needs),
            "parameters": {name: self._parameter(name) for name in self._schema.parameters},
            **self._root_guards,
            "companies": self._companies(owners),
            "only_listed_companies": self._agent.common.settings.only_listed_companies,
            **({"only_company": company} if (company := self._agent.common.only_company) else {}),
            **(self._whole(profiles) if number == 1 else self._compact(shipped, profiles)),
            "integrations": self._records,
            "secret_files": self._secret_files,
        }

    def _whole(self, profiles: list[dict[str, Any]]) -> dict[str, Any]:
        return {"profiles": profiles, "layers": self._layers, "values": self._pool.values}

    def _compact(self, shipped: list[Resolved], profiles: list[dict[str, Any]]) -> dict[str, Any]:
        compactor = Compactor(self._pool, self._layer_keys)
        compactor.add_bases(self._agent.profiles[self._env])
        for profile, whole in zip(shipped, profiles, strict=True):
            compactor.add(profile, whole)
        return compactor.content(self._layers)

    def _parameter(self, name: str) -> dict[str, Any]:
        parameter = self._schema.parameters[name]
        spec: dict[str, Any] = {
            "types": parameter.types,
            "secret": parameter.is_secret,
            "locked": parameter.is_locked,
        }
        if name in self._syntaxes:
            spec |= {"template": self._syntaxes[name], "locked": True}
        shape = self._schema.typing_of(name) if name in self._read_by_cel else {}
        return {key: value for key, value in spec.items() if value} | shape | self._guards.get(name, {})

    def _companies(self, owners: set[str]) -> dict[str, Any]:
        common = self._agent.common
        if common.settings.companies is None:
            return {name: {} for name in owners}
        listed = common.settings.companies.items()
        return {
            name: self._company(company) for name, company in listed if common.only_company in (None, name)
        }

    def _company(self, company: Company) -> dict[str, Any]:
        stored: dict[str, Any] = {"id": company.id} if company.id else {}
        if not company.active:
            return stored | {"active": False}
        labels = {k: value for k, value in company.labels.items() if targets.LABELS + k in self._facts_tested}
        return stored | {"labels": labels} if labels else stored

    def profile(self, profile: Resolved) -> dict[str, Any]:
        document, file = profile.document, profile.document.file
        stored = self._behaviour(profile) if file.active else {"active": False, "params": {}}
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
                self._read_by_cel.update(source.reads)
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
        facts = stored | {"locked": self._locked} if self._locked else stored
        facts = facts | {"templates": self._syntaxes} if self._syntaxes else facts
        if self._guards or self._root_guards:
            facts = facts | {"guards": self._guards} | self._root_guards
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
        return [self._layer(layer) for layer in stack.layers]

    def _layer(self, layer: Layer | Always) -> str:
        if key := self._keys.get(id(layer)):
            return key
        stored = layer.stored(self._section)
        if not isinstance(layer, Always) and "for" in stored:
            self._facts_tested.update(test.fact for test in layer.audience.target.tests())
            stored["for"] = with_long_lists(stored["for"], lambda values: self._pool.hold(values).get("long"))
        key = self._keys[id(layer)] = key_of(canonical(stored))
        self._layers[key] = stored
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
        key = self._keys[id(file)] = key_of(canonical(stored))
        self._secret_files[key] = stored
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
                stored = self._records.setdefault(record.company, {}).setdefault(fold(record.name), {})
                if field.secrets_file is None:
                    stored.setdefault("fields", {})[name] = field.value
                    stored |= self._pool.order_within(stored["fields"])
                else:
                    stored.setdefault("secrets", {})[name] = self._secrets_key(
                        field.secrets_file, record.company
                    )
                served.append(field.secrets_file.entries[name] if field.secrets_file else field.value)
        return served
