"""Trying expressions at compile time, where a profile's own values decide them.

A caller's data may yet change the outcome, so a failure is only a warning.
"""

import re
from collections.abc import Iterator
from typing import Any

from profile_compiler.compile.evaluator import LazyEvaluator
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    Source,
)
from profile_compiler.diagnostics import Problem, UserValue
from profile_loader import ComputedError

_READS_THE_CALLER = re.compile(r"(?<![\w.])(?:context|user|company|env|now)\b")
_NO_CALLER: dict[str, Any] = {"context": {}}


class Trials:
    def __init__(self, schema: Schema) -> None:
        self._evaluator = LazyEvaluator(schema)
        # By the identity of the values read: most profiles inherit the same ones.
        self._failures: dict[tuple[Source, tuple[int, ...]], str | None] = {}

    def check(self, profile: Resolved) -> Iterator[Problem]:
        for source in profile.sources.values():
            if isinstance(source, ExpressionSource) and all(name in profile.params for name in source.reads):
                key = source, tuple(id(profile.params[name]) for name in source.reads)
                if key not in self._failures:
                    self._failures[key] = self._failure(source, profile.params)
                if failure := self._failures[key]:
                    yield source.place.warning(
                        "invalid-expression.always-fails", failure=UserValue(failure, (source.name,))
                    )

    def _failure(self, source: ExpressionSource, params: dict[str, Any]) -> str | None:
        if _READS_THE_CALLER.search(source.expression):
            return None
        try:
            self._evaluator.ready_for(source).compute(source.stored, params, _NO_CALLER)
        except ComputedError as error:
            return str(error)
        return None
