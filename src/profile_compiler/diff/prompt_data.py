"""The values that a profile's prompts are filled in with, when no overlay, variant or caller adds any."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.checks.expressions import in_order
from profile_compiler.compile.derived import readers_of
from profile_compiler.compile.evaluator import LazyEvaluator
from profile_compiler.compile.integrations import field_in, records_for
from profile_compiler.compile.layers import Layer, names_in
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    IntegrationSource,
    Source,
)
from profile_compiler.diff.before_after import Sides
from profile_compiler.redaction import HIDDEN
from profile_loader import ComputedError
from profile_loader._shared import Placeholder, canonical

# What an expression that names one of these gives is not known before the run.
_READS_THE_RUN = re.compile(r"(?<![\w.])(?:context|now|user|company)\b")


def _is_known_ahead(source: Source) -> bool:
    return isinstance(source, ExpressionSource) and not _READS_THE_RUN.search(source.expression)


def varying_names(profiles: Iterable[Resolved]) -> set[str]:
    """The parameters to which a run may give another value than a preview does."""
    layers, sources = set[Layer](), set[Source]()
    for profile in profiles:
        layers.update(profile.layers)
        sources.update(profile.sources.values())
    names = names_in(*layers)
    names.update(source.name for source in sources if not _is_known_ahead(source))
    return names | readers_of(names, sources)


def _as_in_a_bundle(value: Any) -> Any:
    """A bundle sorts the keys of a map, so a loop meets them in that order."""
    if isinstance(value, dict):
        return {key: _as_in_a_bundle(value[key]) for key in sorted(value)}
    return list(map(_as_in_a_bundle, value)) if isinstance(value, list) else value


class PromptData:
    """For one side. `inputs` gives equal keys to profiles whose prompts must be equal."""

    def __init__(self, sides: Sides, agent: CompiledAgent, names: Iterable[str]) -> None:
        self._sides, self._agent, self._names = sides, agent, sorted(names)
        self._texts: dict[int, str] = {}
        self._first: dict[Hashable, tuple[str | None, dict[str, Any]]] = {}

    def inputs(self, profile: Resolved) -> Hashable:
        held: dict[str, Any] = {}
        names = list(self._names)
        for name in names:
            if name in profile.params:
                held[name] = self._sides.redaction.masked((name,), profile.params[name])
            elif source := profile.sources.get(name):
                held[name] = self._ahead_of_the_run(source, profile)
                if held[name] is source:
                    names += [read for read in source.reads if read not in names]
        reads_env = any(type(each) is ExpressionSource and "env" in each.expression for each in held.values())
        env = profile.env if reads_env else None
        key = env, *((name, self._text(value)) for name, value in held.items())
        self._first.setdefault(key, (env, held))
        return key

    def _text(self, value: Any) -> Hashable:
        if type(value) is ExpressionSource:
            return (value.expression,)
        if type(value) is str or type(value) is int:
            return value
        if type(value) is Placeholder:
            return "", value
        if id(value) not in self._texts:
            self._texts[id(value)] = canonical(value)
        return None, self._texts[id(value)]

    def _ahead_of_the_run(self, source: Source, profile: Resolved) -> Any:
        if self._sides.redaction.hides_name(source.name):
            return HIDDEN
        if _is_known_ahead(source):
            return source
        if isinstance(source, IntegrationSource) and (company := profile.document.company):
            for record in records_for(source, company, self._agent.common):
                field = field_in(record, source.field, profile.env)
                if field and field.secrets_file is None:
                    return HIDDEN if self._sides.hides_field(source, company) else field.value
        return Placeholder(f"<{source.name}>")

    def values(self, keys: Iterable[Hashable]) -> dict[Hashable, dict[str, Any]]:
        assert self._agent.schema is not None
        evaluator = LazyEvaluator(self._agent.schema)
        return {key: _computed(evaluator, *self._first[key]) for key in keys}


def _computed(evaluator: LazyEvaluator, env: str | None, held: dict[str, Any]) -> dict[str, Any]:
    sources: dict[str, Source] = {name: v for name, v in held.items() if type(v) is ExpressionSource}
    data: dict[str, Any] = _as_in_a_bundle({name: held[name] for name in held.keys() - sources})
    try:
        for source in in_order(sources):
            data[source.name] = evaluator.ready_for(source).value(
                source.stored, data, {"context": {}, "env": env}
            )
    except ComputedError:  # It reads one of the caller's inputs.
        data |= {name: Placeholder(f"<{name}>") for name in sources}
    return data
