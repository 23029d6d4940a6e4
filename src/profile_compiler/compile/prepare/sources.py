"""A section's run-time sources: its secrets file, `integrations` and `computed`."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from profile_compiler.compile.checks.expressions import reads
from profile_compiler.compile.checks.time_zones import check_time_zones
from profile_compiler.compile.integrations import check_source, external_name
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import Place, Problem, closest, errors_in
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources import models


def prepare_sources(
    context: Context, written: models.Section, params: Collection[str], section: Place, env: str | None
) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    for source in _written(context, written, section, env):
        name = source.name
        if name not in params and name not in sources:
            sources[name] = source
        elif not isinstance(source, FaultySource):
            other = sources[name].place if name in sources else section.child("params", name)
            note = other.key_of().note("note.other")
            context.problems.append(
                source.place.key_of().error("conflicting-source.two", note, subject=(name,))
            )
    return sources


def _written(context: Context, written: models.Section, section: Place, env: str | None) -> Iterator[Source]:
    if (secrets := context.secrets.get(env)) is not None:
        yield from _secrets(context, secrets)
    for name, wanted in written.integrations.items():
        place = section.child("integrations", name)
        if _can_be_fed(context, name, place.key_of()) and _holds_no_secret(context, name, place):
            yield _integration(context, name, wanted, place)
    for name, recipe in written.computed.items():
        place = section.child("computed", name)
        if name in context.schema.secret_names or context.spot_of(name):
            context.report_plaintext(name, place, env)
        elif context.is_known(name, place.key_of()) and _holds_no_secret(context, name, place):
            yield _computed(context, name, recipe, place)


def _can_be_fed(context: Context, name: str, place: Place) -> bool:
    """A parameter can, and a nested secret. Reports any other name."""
    holder, parameters = name.partition(".")[0], context.schema.parameters
    if context.spot_of(name):
        return True
    if holder in parameters and not context.schema.allows(name) and not context.is_for_several:
        context.problems.append(place.error("unmarked-secret.part", name=name, holder=holder))
        context.excused.add(holder)
        return False
    return context.is_known(name, place)


def _holds_no_secret(context: Context, name: str, place: Place) -> bool:
    """What a source gives goes into a run's data as it is."""
    if name in context.secret_holders and not context.is_for_any_agent:
        context.problems.append(
            place.key_of().error("conflicting-source.holds-secret", name=name, key=place.path[-2])
        )
        context.excused.add(name)
        return False
    return True


def _secrets(context: Context, secrets: SecretsFile) -> Iterator[Source]:
    for name, ciphertext in secrets.entries.items():
        place = Place(secrets.path, (name,), key=True)
        if not ciphertext:  # It is reported already, and its name may be a pasted secret.
            context.excused.add(closest(name, context.schema.secret_names) or name)
        elif _can_be_fed(context, name, place):
            yield _secret(context, name, secrets, place)


def _secret(context: Context, name: str, secrets: SecretsFile, place: Place) -> Source:
    if context.schema.secret(name) or context.is_for_any_agent:
        return SecretSource(name, place, context.document, secrets, spot=context.spot_of(name))
    declared = context.schema.parameters.get(name)
    notes = [declared.described_by[0].key_of().note("note.declared")] if declared else []
    context.problems.append(place.error("unmarked-secret.entry", *notes, subject=(name,)))
    return FaultySource(name, place, context.document, secrets.entries[name])


def _integration(context: Context, name: str, wanted: models.IntegrationSource, place: Place) -> Source:
    external = external_name(wanted.integration, context.common)
    integration, document, spot = external or wanted.integration, context.document, context.spot_of(name)
    source = IntegrationSource(
        name, place, document, integration, wanted.field, wanted.optional, external is not None, spot=spot
    )
    faults = [] if context.is_for_any_agent else _integration_faults(context, source)
    context.problems += faults
    return FaultySource(name, place, document, spot=spot) if errors_in(faults) else source


def _integration_faults(context: Context, source: IntegrationSource) -> list[Problem]:
    """The check reads every company's record, so a line that many profiles repeat passes it once."""
    key = source.name, source.document.company, source.identity
    faults = (
        [] if key in context.sound_sources else list(check_source(source, context.common, context.schema))
    )
    if not faults:
        context.sound_sources.add(key)
    return faults


def _computed(context: Context, name: str, recipe: str | models.FunctionSource, place: Place) -> Source:
    document = context.document
    if not isinstance(recipe, str):
        return FunctionSource(name, place, document, recipe.function, recipe.args)
    if problem := context.expressions.check(recipe, name, place):
        if context.is_for_several and isinstance(context.schema, Schema):
            problem = replace(problem, notes=(context.schema.root.note("note.for-agent"),))
        context.problems.append(problem)
        return FaultySource(name, place, document)
    context.problems += check_time_zones(recipe, place)
    return ExpressionSource(name, place, document, recipe.strip(), tuple(reads(recipe)))
