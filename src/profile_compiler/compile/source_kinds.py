"""Where a parameter's value comes from at run time: one class for each kind of source.

A kind knows its bundle form, what it reads, its words, and what makes two of it the same. Code that must
treat each kind in its own way ends its `match` with `assert_never`, so the type checker lists those places.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Place
from profile_compiler.sops.model import SecretsFile
from profile_loader._shared import Spot, canonical, fold


@dataclass(frozen=True, slots=True, eq=False)
class _Kind(ABC):
    # Its name in reports, and what the web interface calls one that was overridden.
    kind: ClassVar[str]
    noun: ClassVar[str] = "a formula"

    # The parameter that it feeds, or the dotted path of a nested secret, which then has a `spot`.
    name: str
    place: Place
    document: Document
    spot: Spot | None = field(default=None, kw_only=True)

    @property
    def path(self) -> tuple[str, ...]:
        return self.spot.path if self.spot else (self.name,)

    @property
    def terms(self) -> dict[str, Any]:
        """What its author chose, as JSON reports give it. Never a secret."""
        return {}

    @property
    def stored(self) -> dict[str, Any]:
        """As the bundle holds it."""
        return self.terms

    @property
    def identity(self) -> Hashable:
        """Equal for two sources that give a run the same."""
        return self.kind, canonical(self.terms)

    @property
    def reads(self) -> tuple[str, ...]:
        """The parameters that it needs."""
        return ()

    @property
    def may_give_nothing(self) -> bool:
        return False

    @property
    def placeholder(self) -> str:
        """What stands where its value would, in `explain`."""
        return f"<{self.kind}>"

    @property
    def label(self) -> str:
        """Who gave a run its value, in `resolve`."""
        return f"{self.kind} in {self.document.slug}"

    @property
    @abstractmethod
    def sentence(self) -> str:
        """For the web interface."""


@dataclass(frozen=True, slots=True, eq=False)
class SecretSource(_Kind):
    kind = "secret"
    noun = "the secret"

    file: SecretsFile

    @property
    def ciphertext(self) -> str:
        return self.file.entries[self.name]

    @property
    def identity(self) -> Hashable:
        """With no key, two secrets are known to be equal only when they are the same stored one."""
        return self.ciphertext

    @property
    def sentence(self) -> str:
        return "Secret, stored encrypted"


@dataclass(frozen=True, slots=True, eq=False)
class IntegrationSource(_Kind):
    kind = "integration"
    noun = "a record's field"

    integration: str
    field: str
    is_optional: bool
    # The application supplies the record.
    is_external: bool

    @property
    def lookup(self) -> tuple[str, str]:
        """The integration, as records are keyed, and the field."""
        return fold(self.integration), self.field

    @property
    def terms(self) -> dict[str, Any]:
        flags = {"optional": self.is_optional, "external": self.is_external}
        return {"integration": self.integration, "field": self.field} | {f: True for f in flags if flags[f]}

    @property
    def identity(self) -> Hashable:
        integration = self.integration if self.is_external else fold(self.integration)
        return self.kind, integration, self.field, self.is_optional, self.is_external

    @property
    def may_give_nothing(self) -> bool:
        return self.is_optional

    @property
    def placeholder(self) -> str:
        return f"<{self.integration}.{self.field}{', optional' if self.is_optional else ''}>"

    @property
    def label(self) -> str:
        return f"integration {self.integration}.{self.field}"

    @property
    def sentence(self) -> str:
        return f"From the company's {self.integration} record: `{self.field}`"


@dataclass(frozen=True, slots=True, eq=False)
class ExpressionSource(_Kind):
    kind = "expression"

    expression: str
    operands: tuple[str, ...]

    @property
    def terms(self) -> dict[str, Any]:
        return {"expression": self.expression}

    @property
    def stored(self) -> dict[str, Any]:
        return {"name": self.name, **self.terms, "reads": list(self.operands)}

    @property
    def reads(self) -> tuple[str, ...]:
        return self.operands

    @property
    def placeholder(self) -> str:
        return f"<computed: {self.expression}>"

    @property
    def sentence(self) -> str:
        return f"Worked out as `{self.expression}`"


@dataclass(frozen=True, slots=True, eq=False)
class FunctionSource(_Kind):
    kind = "function"

    function: str
    args: dict[str, Any]

    @property
    def terms(self) -> dict[str, Any]:
        return {"function": self.function, "args": self.args}

    @property
    def stored(self) -> dict[str, Any]:
        return {"name": self.name, **self.terms}

    @property
    def _arguments(self) -> str:
        return ", ".join(f"{name}={canonical(value)}" for name, value in self.args.items())

    @property
    def placeholder(self) -> str:
        return f"<function {self.function}({self._arguments})>"

    @property
    def label(self) -> str:
        return f"function {self.function}"

    @property
    def sentence(self) -> str:
        given = f", given `{self._arguments}`" if self.args else ""
        return f"Worked out by the application: `{self.function}`{given}"


@dataclass(frozen=True, slots=True, eq=False)
class FaultySource(_Kind):
    """Its fault is reported already. It holds the parameter's place, so that nothing calls that missing."""

    kind = "faulty"

    # Of a secret that the schema does not mark as one.
    ciphertext: str | None = None

    @property
    def identity(self) -> Hashable:
        return self.ciphertext

    @property
    def sentence(self) -> str:
        return "Has a problem"


Source = SecretSource | IntegrationSource | ExpressionSource | FunctionSource | FaultySource
