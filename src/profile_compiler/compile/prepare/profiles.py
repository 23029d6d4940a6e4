"""A profile's file: its top level, its environments, its overlays and its experiments."""

from collections.abc import Collection, Iterator
from functools import partial

from profile_compiler.compile.checks.expressions import Expressions
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.checks.secrets import check_section
from profile_compiler.compile.checks.written import check_written
from profile_compiler.compile.inputs import Common, Document
from profile_compiler.compile.layers import Layer, patches_of
from profile_compiler.compile.model import Node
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
_VALUE_KEYS = {EVERYTHING, "abstract", "extends", "company", "user", "environments"}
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
    ) -> None:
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
        lost = document.lost
        context = self._context(document, set(lost - models.ProfileFile.model_fields.keys() if lost else ()))
        sections, layers = dict(_sections(context)), dict(_layers(context))
        patches = patches_of(filter(None, layers.values()))
        _check_sections(context, [*sections.values(), *(patch.section for patch in patches)])
        is_whole = _has_known_environments(context) and _VALUE_KEYS.isdisjoint(lost)
        is_whole &= all(secrets.is_readable for secrets in document.secrets.values())
        return Node(document, sections, layers, is_whole, frozenset(context.excused) or _NO_NAMES)


def _check_sections(context: Context, sections: list[Section]) -> None:
    schemas = context.schemas
    for section in sections:
        context.problems += check_written(section, schemas)
        context.problems += context.keys.check_sources(section.sources.values()) if section.sources else ()
        for problem in check_section(section, schemas):
            context.problems.append(problem)
            context.excused.update([problem.fields["name"]] if problem.severity == "error" else ())


def _has_known_environments(context: Context) -> bool:
    document, declared = context.document, context.common.settings.environments
    strays = [env for env in document.file.environments if env not in declared and not context.is_in_pack]
    for env in strays:
        place = Place(document.path).key_of("environments", env)
        context.problems.append(unknown_environment(env, declared, place))
    return not strays


def _sections(context: Context) -> Iterator[tuple[str | None, Section]]:
    document, top = context.document, Place(context.document.path)
    yield None, prepare_section(context, document.file, top, None)
    for env in context.common.settings.environments:
        if env in document.file.environments or env in document.secrets:
            written = document.file.environments.get(env, _EMPTY_SECTION)
            yield env, prepare_section(context, written, top.child("environments", env), env)


def _layers(context: Context) -> Iterator[tuple[tuple[str, str], Layer | None]]:
    file = context.document.file
    for name, overlay in file.overlays.items():
        yield ("overlay", name), None if overlay is None else prepare_overlay(context, name, overlay)
    for name, written in file.experiments.items():
        yield ("experiment", name), None if written is None else prepare_experiment(context, name, written)
