"""The loader's evaluator of expressions, for those whose value is known before a run."""

from typing import TYPE_CHECKING, Any

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import Source
from profile_loader import _shared

if TYPE_CHECKING:
    from profile_loader._shared import Evaluator


class LazyEvaluator:
    """It imports CEL, and works out a parameter's types, only when an expression needs them."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._parameters: dict[str, dict[str, Any]] = {}
        self._evaluator: Evaluator | None = None

    def ready_for(self, source: Source) -> "Evaluator":
        for name in {source.name, *source.reads} - self._parameters.keys():
            self._parameters[name] = self._schema.typing_of(name)
        self._evaluator = self._evaluator or _shared.Evaluator(self._parameters)
        return self._evaluator
