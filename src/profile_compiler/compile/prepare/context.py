"""What every part of one file is checked against, and which parameter names it may use."""

import shlex
from dataclasses import dataclass
from typing import Any

from profile_compiler.compile.checks.expressions import Expressions
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.inputs import AGENT_SLUG, Common, Document, SecretsFiles
from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.parameters import Declarations, Schema
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.targeting.context_keys import ContextKeys
from profile_compiler.diagnostics import Phrase, Place, Problem, closest
from profile_compiler.sources.layout import PACKS, secrets_beside
from profile_loader._shared import Spot


@dataclass(slots=True)
class Context:
    # These serve all the files of one agent.
    common: Common
    schema: Declarations
    is_for_any_agent: bool
    problems: list[Problem]
    expressions: Expressions
    rules: RuleMaker
    sound_sources: set[Any]
    # The parameters that can hold a nested secret.
    secret_holders: set[str]
    shape: Shape
    # By file and by the path that it fills, so that a file is checked once.
    file_faults: dict[tuple[str, ParamPath], list[Problem]]
    keys: ContextKeys
    # These are the file's own. `excused` gathers the names that a faulty line probably meant to set.
    document: Document
    excused: set[str]
    # The file's top level, or a shared file's section for this agent.
    top: Place

    @property
    def is_for_several(self) -> bool:
        """Whether what is written may be meant for other agents than this one."""
        return self.document.is_shared and (not self.top.path or self.is_in_pack)

    @property
    def secrets(self) -> SecretsFiles:
        """They belong to the top level."""
        return {} if self.top.path else self.document.secrets

    @property
    def is_in_pack(self) -> bool:
        return self.document.slug.startswith(PACKS)

    @property
    def schemas(self) -> list[Schema]:
        return schemas_meant(self.common, self.schema)

    def spot_of(self, name: str) -> Spot | None:
        """Where the nested secret of that name belongs."""
        secrets = (schema.secret(name) for schema in self.schemas) if "." in name else ()
        return next((secret.spot for secret in secrets if secret), None)

    def is_known(self, name: str, place: Place, *, is_set_here: bool = True) -> bool:
        """Reports a name that is not."""
        schema, is_shared = self.schema, self.is_for_several
        if schema.declares(name) if is_shared else schema.allows(name):
            return True
        # In a shared file it may be another agent's; a typo is reported where all are considered together.
        is_reported = not is_shared or (self.is_for_any_agent and not self.is_in_pack)
        others = filter(None, self.common.schemas.values())
        if is_reported or not any(other.declares(name) or other.secret(name) for other in others):
            match = closest(name, schema.parameters)
            self.excused.update([match or name] if is_set_here else ())
            self.problems.extend([self._unknown(name, match, place)] if is_reported else ())
        return False

    def _unknown(self, name: str, match: str | None, place: Place) -> Problem:
        problem = place.error(
            "unknown-param.by-any" if self.is_for_any_agent else "unknown-param.by-schema", name=name
        )
        if "." in name and name.partition(".")[0] in self.schema.parameters:
            return problem.with_fields(advice=Phrase("advice.nested-map"))
        return problem.with_fields(guess=match)

    def report_plaintext(self, name: str, place: Place, env: str | None) -> None:
        self.problems.append(self._plaintext(name, place, env))
        self.excused.add(name)

    def report_null_secret(self, name: str, place: Place) -> None:
        """Nothing has leaked, so it is told apart."""
        self.problems.append(place.error("plaintext-secret.null", name=name))
        self.excused.add(name)

    def _plaintext(self, name: str, place: Place, env: str | None) -> Problem:
        if self.document.slug == AGENT_SLUG:
            return place.error("plaintext-secret.agents-overlay", subject=(name,))
        arguments = None if self.is_in_pack else shlex.join([secrets_beside(self.document.path, env), name])
        return place.error("plaintext-secret.parameter", subject=(name,), arguments=arguments)

    def report_nested_plaintext(self, path: ParamPath, place: Place, env: str | None) -> None:
        self.report_plaintext(".".join(path), place, env)
        self.excused.add(path[0])


def schemas_meant(common: Common, own: Declarations) -> list[Schema]:
    return [own] if isinstance(own, Schema) else list(filter(None, common.schemas.values()))
