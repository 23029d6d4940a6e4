"""What every part of one file is checked against, and which parameter names it may use."""

import shlex
from dataclasses import dataclass
from typing import Any

from profile_compiler.compile.checks.expressions import Expressions
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.parameters import Declarations, plaintext_secret
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.sources.layout import PACKS, secrets_beside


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
    shape: Shape
    # By file and by the path that it fills, so that a file is checked once.
    file_faults: dict[tuple[str, ParamPath], list[Problem]]
    # These are the file's own. `excused` gathers the names that a faulty line probably meant to set.
    document: Document
    excused: set[str]

    @property
    def is_in_pack(self) -> bool:
        return self.document.slug.startswith(PACKS)

    def is_known(self, name: str, place: Place, *, is_set_here: bool = True) -> bool:
        """Reports a name that is not."""
        schema, is_shared = self.schema, self.document.is_shared
        if schema.declares(name) if is_shared else schema.allows(name):
            return True
        # In a shared file it may be another agent's; a typo is reported where all are considered together.
        is_reported = not is_shared or (self.is_for_any_agent and not self.is_in_pack)
        if is_reported or not any(other and other.declares(name) for other in self.common.schemas.values()):
            match = closest(name, schema.parameters)
            self.excused.update([match or name] if is_set_here else ())
            self.problems.extend([self._unknown(name, match, place)] if is_reported else ())
        return False

    def _unknown(self, name: str, match: str | None, place: Place) -> Problem:
        hint = (
            f"did you mean `{match}`?" if match else "declare it in the schema's `properties`, or remove it"
        )
        if "." in name and name.partition(".")[0] in self.schema.parameters:
            hint = "`params` takes no dotted path; write a nested map"
        message = (
            f"{'no agent declares' if self.is_for_any_agent else 'the schema does not declare'} `{name}`"
        )
        return Problem("unknown-param", message, place, hint)

    def report_plaintext(self, name: str, place: Place, env: str | None) -> None:
        secrets_file = secrets_beside(self.document.path, env)
        cure = (
            f"remove it, and run `{shlex.join(['profile-compiler', 'secrets', 'set', secrets_file, name])}`"
        )
        if self.is_in_pack:
            cure = "a pack holds no secrets: remove it at the pack's source, and run `pack update`"
        self.problems.append(plaintext_secret(name, place, cure))
        self.excused.add(name)
