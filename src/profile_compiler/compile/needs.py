"""What a bundle needs of its loader, beyond what every loader has."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.schema.from_parent import withheld_from_parents
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.compile.source_kinds import ExpressionSource
from profile_compiler.compile.stack import Always, distinct_layers
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.models.settings import Loaders, Settings


class Need(NamedTuple):
    what: Literal[
        "steps",
        "when",
        "computed",
        "template",
        "nested",
        "from-parent",
        "order",
        "for",
        "share",
        "unit",
        "dates",
    ]
    # The line that asks for it.
    place: Place
    format: int = 1
    extra: Literal["cel", "jinja"] | None = None


def needs_of(profiles: Iterable[Resolved], schema: Schema) -> list[Need]:
    """Of the bundle that holds these profiles; each once."""
    served = [profile for profile in profiles if profile.document.file.active]
    layers = distinct_layers(profile.stack for profile in served)
    sources = (source for profile in served for source in profile.sources.values())
    needs = [need for layer in layers for need in _layer_needs(layer)]
    needs += (
        Need("computed", each.place, extra="cel") for each in sources if isinstance(each, ExpressionSource)
    )
    needs += (Need("order", step.place, format=2) for profile in served for step in profile.ordered_files)
    needs += (
        Need("template", flag.place, format=2, extra="jinja" if flag.syntax == "jinja" else None)
        for flag in template_flags(schema).values()
    )
    return list(dict.fromkeys([*needs, *_mark_needs(schema)]))


def _mark_needs(schema: Schema) -> Iterator[Need]:
    for marks in schema.marks.values():
        yield from (Need("nested", place, format=2) for place in marks.flags())
    withheld = withheld_from_parents(schema)
    for place in filter(None, [withheld.others, *withheld.parameters.values()]):
        yield Need("from-parent", place, format=2)


def _layer_needs(layer: Layer | Always) -> Iterator[Need]:
    if isinstance(layer, Overlay) and layer.when:
        yield Need("when", layer.place.child("when"), extra="cel")
    if not isinstance(layer, Always):
        yield from _audience_needs(layer)
    for section in layer.sections.values():
        places = [edit.place for edit in section.edits] or (
            [section.place] if isinstance(layer, Always) else []
        )
        yield from (Need("steps", place, format=2) for place in places)


def _audience_needs(layer: Layer) -> Iterator[Need]:
    if "for" in layer.audience.stored:
        yield Need("for", layer.place.key_of("for"), format=2)
    if layer.audience.unit:
        yield Need("unit", layer.place.key_of("unit"), format=2)
    if not isinstance(layer, Overlay):
        yield from (Need("dates", layer.place.key_of(key), format=2) for key in layer.conditions)
    elif layer.share is not None:
        yield Need("share", layer.place.key_of("share"), format=2)


def format_for(needs: Iterable[Need], settings: Settings) -> int:
    least = 2 if settings.keeps_order else settings.loaders.format or 1
    return max([least, *(need.format for need in needs)])


def check_needs(agent: CompiledAgent, top: Place) -> Iterator[Problem]:
    """`top` is the place of the settings."""
    settings = agent.common.settings
    if agent.schema is None or (settings.loaders.format != 1 and settings.loaders.extras is None):
        return
    needs = [need for env in agent.profiles for need in needs_of(agent.shipped(env), agent.schema)]
    if settings.keeps_order:
        needs.append(Need("order", top.child("key_order"), format=2))
    for need in dict.fromkeys(needs):
        yield from _unmet(need, settings.loaders, top.child("loaders"))


def _unmet(need: Need, loaders: Loaders, place: Place) -> Iterator[Problem]:
    if loaders.format is not None and need.format > loaders.format:
        note = place.child("format").note("note.loaders")
        yield need.place.error("loader-too-old.format", note, format=need.format, limit=loaders.format)
    if loaders.extras is not None and need.extra and need.extra not in loaders.extras:
        note = place.child("extras").note("note.loaders")
        yield need.place.error("loader-too-old.extra", note, extra=need.extra)
