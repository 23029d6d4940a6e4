"""One file against one agent's schema: everything that can be checked before inheritance."""

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import replace
from math import fsum
from typing import Any

from profile_compiler.compile.checks.expressions import Expressions, reads
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.integrations import check_source, source_spec
from profile_compiler.compile.model import Layer, Node, ParamPath, Section, Source
from profile_compiler.compile.schema.parameters import Declarations, Schema, plaintext_secret
from profile_compiler.diagnostics import Note, Place, Problem, closest
from profile_compiler.sources import models
from profile_compiler.sources.layout import PACKS, secrets_beside, unknown_environment
from profile_compiler.sources.typed import EVERYTHING
from profile_compiler.sources.yaml.values import MAX_DEPTH
from profile_loader._shared import to_seconds

# While one of these has lost something, nothing can be said of what a profile lacks.
_VALUE_KEYS = {EVERYTHING, "abstract", "extends", "company", "user", "environments"}
_VALUE_KEYS |= {"params", "integrations", "computed", "unset"}
_NO_NAMES: frozenset[str] = frozenset()
_EMPTY_SECTION = models.Section.model_construct()


class Preparer:
    """With `is_for_any_agent`, the schema is that of all agents together, and the files are shared ones."""

    def __init__(
        self,
        common: Common,
        schema: Declarations,
        inputs: Collection[str],
        problems: list[Problem],
        *,
        is_for_any_agent: bool = False,
    ) -> None:
        self._common = common
        self._schema = schema
        self._problems = problems
        self._is_for_any_agent = is_for_any_agent
        self._expressions = Expressions(schema, inputs, is_for_any_agent=is_for_any_agent)
        self._rules = RuleMaker(common.links)
        self._excused: set[str] = set()
        self._sound_sources: set[tuple[Any, ...]] = set()

    def prepare(self, document: Document) -> Node:
        file, top = document.file, Place(document.path)
        self._excused = (
            set(document.lost - models.ProfileFile.model_fields.keys()) if document.lost else set()
        )
        sections: dict[str | None, Section] = {None: self._section(document, file, top, None)}
        declared = self._common.settings.environments
        is_whole = _VALUE_KEYS.isdisjoint(document.lost)
        for env in file.environments:
            if env not in declared and not document.slug.startswith(PACKS):
                self._problems.append(unknown_environment(env, declared, top.key_of("environments", env)))
                is_whole = False
        for env in declared:
            if env in file.environments or env in document.secrets:
                written = file.environments.get(env, _EMPTY_SECTION)
                sections[env] = self._section(document, written, top.child("environments", env), env)
        layers = dict(self._layers(document)) if file.overlays or file.experiments else {}
        is_whole &= all(secrets.is_readable for secrets in document.secrets.values())
        return Node(document, sections, layers, is_whole, frozenset(self._excused) or _NO_NAMES)

    def _is_known(self, document: Document, name: str, place: Place) -> bool:
        schema = self._schema
        if schema.declares(name) if document.is_shared else schema.allows(name):
            return True
        is_reported = self._is_for_any_agent and not document.slug.startswith(PACKS)
        if document.is_shared and not is_reported:
            # It may be another agent's; a typo is reported where all agents are considered together.
            if not any(other and other.declares(name) for other in self._common.schemas.values()):
                self._excused.add(closest(name, schema.parameters) or name)
            return False
        match = closest(name, schema.parameters)
        self._excused.add(match or name)
        hint = (
            f"did you mean `{match}`?" if match else "declare it in the schema's `properties`, or remove it"
        )
        if "." in name and name.partition(".")[0] in schema.parameters:
            hint = "only `unset` and `rules` take a dotted path; here, write a nested map"
        message = f"{'no agent declares' if is_reported else 'the schema does not declare'} `{name}`"
        self._problems.append(Problem("unknown-param", message, place, hint))
        return False

    def _plaintext(self, document: Document, name: str, place: Place, env: str | None = None) -> None:
        secrets_file = secrets_beside(document.path, env)
        cure = (
            f"remove it, and run `{shlex.join(['profile-compiler', 'secrets', 'set', secrets_file, name])}`"
        )
        if document.slug.startswith(PACKS):
            cure = "a pack holds no secrets: remove it at the pack's source, and run `pack update`"
        self._problems.append(plaintext_secret(name, place, cure))
        self._excused.add(name)

    def _values(
        self, document: Document, params: dict[str, Any], place: Place, env: str | None = None
    ) -> dict[str, Any]:
        if params.keys() <= self._schema.plain_names:
            return self._schema.with_integers(params)
        kept = {}
        for name, value in params.items():
            if name in self._schema.secret_names:
                self._plaintext(document, name, place.child("params", name), env)
            elif self._is_known(document, name, place.key_of("params", name)):
                kept[name] = value
        return self._schema.with_integers(kept)

    def _section(self, document: Document, written: models.Section, place: Place, env: str | None) -> Section:
        section = Section(place, self._values(document, written.params, place, env), {}, [], ())
        if written.integrations or written.computed or env in document.secrets:
            for source in self._sources(document, written, place, env):
                self._add_source(section, source)
        for index, text in enumerate(written.unset):
            if path := self._path(document, text, place.child("unset", index)):
                section.unset.append((path, place.child("unset", index)))
        for text, schema in written.rules.items():
            path = self._rule_path(document, text, schema, place)
            if path and (
                rule := self._rules.make(path, schema, place.child("rules", text), document, self._problems)
            ):
                section.rules += (rule,)
        return section

    def _path(self, document: Document, text: str, place: Place) -> ParamPath | None:
        path = (text,) if text in self._schema.parameters else tuple(text.split(".", MAX_DEPTH))
        excused = set(self._excused)
        is_known = self._is_known(document, path[0], place)
        self._excused = excused  # A misspelt path was not going to set anything.
        return path if is_known else None

    def _rule_path(self, document: Document, text: str, rule: Any, section: Place) -> ParamPath | None:
        place = section.key_of("rules", text)
        path = self._path(document, text, place)
        if path and text in self._schema.secret_names and isinstance(rule, dict) and "const" in rule:
            self._problems.append(plaintext_secret(path[0], place.child("const"), "use `pattern` instead"))
            return None
        if path and isinstance(self._schema, Schema) and (fault := self._schema.path_fault(path)):
            if not document.slug.startswith(PACKS):
                self._problems.append(Problem("unknown-param", fault[0], place, fault[1]))
            return None
        return path

    def _add_source(self, section: Section, source: Source) -> None:
        name = source.name
        if name in section.params or name in section.sources:
            other = (
                section.sources[name].place
                if name in section.sources
                else section.place.child("params", name)
            )
            if source.kind != "faulty":
                note = Note(other._replace(key=True), "the other is at")
                message = f"`{name}` has two sources in one section"
                place = source.place._replace(key=True)
                self._problems.append(Problem("conflicting-source", message, place, "keep one", (note,)))
        else:
            section.sources[name] = source

    def _sources(
        self, document: Document, written: models.Section, place: Place, env: str | None
    ) -> Iterator[Source]:
        if (secrets := document.secrets.get(env)) is not None:
            for name, ciphertext in secrets.entries.items():
                at = Place(secrets.path, (name,), key=True)
                if not ciphertext:  # It is reported already, and its name may be a pasted secret.
                    self._excused.add(closest(name, self._schema.secret_names) or name)
                elif self._is_known(document, name, at):
                    is_marked = name in self._schema.secret_names or self._is_for_any_agent
                    if not is_marked:
                        self._problems.append(self._unmarked(name, at))
                    yield Source(
                        "secret" if is_marked else "faulty", name, at, document, secrets_file=secrets
                    )
        for name, wanted in written.integrations.items():
            at = place.child("integrations", name)
            if self._is_known(document, name, at._replace(key=True)):
                source = Source("integration", name, at, document, source_spec(wanted, self._common))
                faults = [] if self._is_for_any_agent else self._integration_faults(source)
                self._problems += faults
                is_faulty = any(fault.severity == "error" for fault in faults)
                yield Source("faulty", name, at, document) if is_faulty else source
        for name, recipe in written.computed.items():
            at = place.child("computed", name)
            if name in self._schema.secret_names:
                self._plaintext(document, name, at, env)
            elif self._is_known(document, name, at._replace(key=True)):
                yield self._computed(document, name, recipe, at)

    def _integration_faults(self, source: Source) -> list[Problem]:
        """The check reads every company's record, so a line that many profiles repeat passes it once."""
        key = source.name, source.document.company, *source.spec.items()
        faults = [] if key in self._sound_sources else list(check_source(source, self._common, self._schema))
        if not faults:
            self._sound_sources.add(key)
        return faults

    def _unmarked(self, name: str, place: Place) -> Problem:
        declared = self._schema.parameters.get(name)
        notes = (Note(declared.nodes[0]._replace(key=True), "declared at"),) if declared else ()
        hint = "add `x-secret: true` to it in the schema, or move it to `params`"
        return Problem(
            "unmarked-secret",
            f"`{name}` is in a secrets file, but is not marked as a secret",
            place,
            hint,
            notes,
        )

    def _computed(
        self, document: Document, name: str, recipe: str | models.FunctionSource, place: Place
    ) -> Source:
        if not isinstance(recipe, str):
            return Source(
                "function",
                name,
                place,
                document,
                {"name": name, "function": recipe.function, "args": recipe.args},
            )
        if problem := self._expressions.check(recipe, name, place):
            if document.is_shared and isinstance(self._schema, Schema):
                problem = replace(problem, notes=(Note(self._schema.root, "for the agent whose schema is"),))
            self._problems.append(problem)
            return Source("faulty", name, place, document)
        return Source(
            "expression",
            name,
            place,
            document,
            {"name": name, "expression": recipe.strip(), "reads": reads(recipe)},
        )

    def _layers(self, document: Document) -> Iterator[tuple[tuple[str, str], Layer | None]]:
        top = Place(document.path)
        for name, overlay in document.file.overlays.items():
            place = top.child("overlays", name)
            yield (
                ("overlay", name),
                None if overlay is None else self._overlay(document, name, overlay, place),
            )
        for name, variants in document.file.experiments.items():
            place = top.child("experiments", name)
            yield (
                ("experiment", name),
                None if variants is None else self._experiment(document, name, variants, place),
            )

    def _overlay(self, document: Document, name: str, overlay: models.Overlay, place: Place) -> Layer:
        if overlay.when is not None and (
            problem := self._expressions.check(overlay.when, None, place.child("when"))
        ):
            self._problems.append(problem)
        for written in re.findall(
            r"""(?<![\w.])env\s*[=!]=\s*["']([\w-]*)["']""", (overlay.when or "")[:1000]
        ):
            if written not in (
                declared := self._common.settings.environments
            ) and not document.slug.startswith(PACKS):
                self._problems.append(
                    replace(unknown_environment(written, declared, place.child("when")), severity="warning")
                )
        if overlay.starts and overlay.expires and to_seconds(overlay.starts) > to_seconds(overlay.expires):
            message = f"the overlay `{name}` expires before it starts"
            self._problems.append(Problem("invalid-value", message, place.child("expires")))
        terms = {
            "starts": overlay.starts,
            "expires": overlay.expires,
            "when": overlay.when and overlay.when.strip(),
        }
        patch = self._values(document, overlay.params, place)
        return Layer(
            "overlay", name, place, {None: patch}, {key: term for key, term in terms.items() if term}
        )

    def _experiment(
        self, document: Document, name: str, variants: dict[str, models.Variant], place: Place
    ) -> Layer:
        shares = {label: int(v.share) if v.share.is_integer() else v.share for label, v in variants.items()}
        if "control" in variants:
            hint = "remove it, or give the variant another name"
            message = "`control` is whoever is in no variant, so no variant can have that name"
            self._problems.append(Problem("invalid-value", message, place.key_of("control"), hint))
        elif (total := round(fsum(shares.values()), 9)) > 100:
            message = f"the shares of `{name}` add up to {total:g}, which is over 100"
            self._problems.append(Problem("invalid-value", message, place._replace(key=True)))
        patches: dict[str | None, dict[str, Any]] = {
            label: self._values(document, variant.params, place.child(label))
            for label, variant in variants.items()
        }
        return Layer("experiment", name, place, patches, shares)
