"""A profile's file: its top level, its environments, its overlays and its experiments."""

from collections.abc import Collection, Iterator
from functools import partial

from profile_compiler.compile.checks.expressions import Expressions
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.checks.secrets import check_section
from profile_compiler.compile.checks.written import check_written
from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.layers import Layer, patches_of
from profile_compiler.compile.model import Node, Part
from profile_compiler.compile.prepare.context import Context, schemas_meant
from profile_compiler.compile.prepare.experiments import prepare_experiment
from profile_compiler.compile.prepare.overlays import prepare_overlay
from profile_compiler.compile.prepare.sections import prepare_section
from profile_compiler.compile.schema.parameters import Declarations
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.sections import Section
from profile_compiler.compile.targeting.context_keys import ContextKeys
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models
from profile_compiler.sources.layout import unknown_environment
from profile_compiler.sources.typed import EVERYTHING

# While one of these has lost something, nothing can be said of what a profile lacks.
_VALUE_KEYS = {EVERYTHING, "abstract", "extends", "company", "user", "environments", "agents"}
_VALUE_KEYS |= models.Section.model_fields.keys() - {"rules"}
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
        keys: ContextKeys | None = None,
        agent: str = "",
    ) -> None:
        self._agent = agent
        expressions = Expressions(schema, inputs, is_for_any_agent=is_for_any_agent)
        rules = RuleMaker(common.links)
        schemas = schemas_meant(common, schema)
        shape = Shape(common.links, [each.parts for each in schemas])
        holders = {name for each in schemas for name in each.nesting.secret_holders}
        keys = keys or ContextKeys(common.links, None)
        self._context = partial(
            Context,
            common,
            schema,
            is_for_any_agent,
            problems,
            expressions,
            rules,
            set(),
            holders,
            shape,
            {},
            keys,
        )

    def prepare(self, document: Document) -> Node:
        lost, parts = document.lost, []
        excused = set(lost - models.SharedFile.model_fields.keys() if lost else ())
        is_whole = _VALUE_KEYS.isdisjoint(lost) and all(
            each.is_readable for each in document.secrets.values()
        )
        for place, body in self._bodies(document):
            context = self._context(document, excused, place)
            parts.append(_part(context, body))
            is_whole &= _has_known_environments(context, body)
        return Node(document, tuple(parts), is_whole, frozenset(excused) or _NO_NAMES)

    def _bodies(self, document: Document) -> Iterator[tuple[Place, models.Body]]:
        yield Place(document.path), document.file
        if self._agent in document.agents:
            yield Place(document.path, ("agents", self._agent)), document.agents[self._agent]


def _part(context: Context, body: models.Body) -> Part:
    sections, layers = dict(_sections(context, body)), dict(_layers(context, body))
    patches = patches_of(filter(None, layers.values()))
    _check_sections(context, [*sections.values(), *(patch.section for patch in patches)])
    return Part(context.top, sections, layers)


def _check_sections(context: Context, sections: list[Section]) -> None:
    schemas = context.schemas
    for section in sections:
        context.problems += check_written(section, schemas)
        context.problems += context.keys.check_sources(section.sources.values()) if section.sources else ()
        for problem in check_section(section, schemas):
            context.problems.append(problem)
            context.excused.update([problem.fields["name"]] if problem.severity == "error" else ())


def _has_known_environments(context: Context, body: models.Body) -> bool:
    declared = context.common.settings.environments
    strays = [env for env in body.environments if env not in declared and not context.is_in_pack]
    for env in strays:
        context.problems.append(unknown_environment(env, declared, context.top.key_of("environments", env)))
    return not strays


def _sections(context: Context, body: models.Body) -> Iterator[tuple[str | None, Section]]:
    yield None, prepare_section(context, body, context.top, None)
    for env in context.common.settings.environments:
        if env in body.environments or env in context.secrets:
            written = body.environments.get(env, _EMPTY_SECTION)
            yield env, prepare_section(context, written, context.top.child("environments", env), env)


def _layers(context: Context, body: models.Body) -> Iterator[tuple[tuple[str, str], Layer | None]]:
    for name, overlay in body.overlays.items():
        yield ("overlay", name), None if overlay is None else prepare_overlay(context, name, overlay)
    for name, written in body.experiments.items():
        yield ("experiment", name), None if written is None else prepare_experiment(context, name, written)
