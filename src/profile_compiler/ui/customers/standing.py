"""What one agent gives a company, with the reason for each value in words."""

from time import time
from typing import NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, names_in
from profile_compiler.compile.origins import Origin
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.targeting.reach import Reached
from profile_compiler.diagnostics import InvalidSources
from profile_compiler.explain import Served, served_to
from profile_compiler.project.census import phase_of
from profile_compiler.project.project import Project
from profile_compiler.ui import words
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.rollouts import terms
from profile_loader import IntegrationError, ProfileError


class Standing(NamedTuple):
    agent: str
    schema: Schema | None
    # None if it gets no profile, or there is a failure.
    served: Served | None
    failure: str | None
    # Those that it has besides what it gets without asking.
    other_profiles: list[Document]

    def varying(self, name: str) -> list[Layer]:
        """The layers that may change a parameter in some of the company's runs, and not in others."""
        open_to = self.served.open_to if self.served else ()
        return [each.layer for each in open_to if _is_per_run(each) and name in names_in(each.layer)]


class Reason(NamedTuple):
    title: str
    is_own: bool = False
    layer: Layer | None = None
    document: Document | None = None


def standing_in(project: Project, agent: str, env: str | None, company: str, *, checks: bool) -> Standing:
    served, failure = None, None
    try:
        served = served_to(project, agent, env, company, checks=checks)
    except InvalidSources:
        failure = "Its files have problems, so nothing can be said yet."
    except IntegrationError:
        failure = (
            "Its runs fail, because a connection of its own is not filled in. It is at the end of this page."
        )
    except ProfileError as error:
        failure = f"A run that names only the company fails: {error}."
    own = (each for each in project.index(agent).documents.values() if each.company == company)
    others = [each for each in own if not (served and each.slug == served.document.slug)]
    return Standing(agent, project.common.schemas.get(agent), served, failure, others)


def note_layers(
    fields: list[Field], project: Project, agent: str, env: str | None, company: str, slug: str | None = None
) -> None:
    """A form shows the values beneath the layers, which need not be what the company gets.

    With `slug`, only if that is the profile which the company gets.
    """
    served = standing_in(project, agent, project.pick_environment(env), company, checks=False).served
    served = served if served and slug in (None, served.document.slug) else None
    by_path = {each.path: each for each in fields if not each.is_detail}
    for given in served.values if served else ():
        layers = [words.spaced(each.patch.layer.name) for each in given.origins if each.patch]
        if layers and (field := by_path.get(given.path)):
            field.aside = f"With {' and '.join(layers)}, it now gets: {words.short(given.value)}."
            field.aside += "" if field.is_own else " To give it only what is shown here, tick “Keep it”."


def reason_for(origin: Origin) -> Reason:
    verb = {"append": "Added to", "remove": "Shortened"}.get(origin.action)
    if origin.patch:
        layer, variant = origin.patch
        title = _layer_reason(layer, variant)
        return Reason(f"{verb} by {title}" if verb else words.sentence(title), layer=layer)
    if origin.node is None:
        return Reason("Built-in default")
    document = origin.node.document
    if document.company:
        return Reason(f"{verb} by its own value" if verb else "Its own value", is_own=True)
    return Reason(f"{verb} in" if verb else "As in", document=document)


def _layer_reason(layer: Layer, variant: str | None) -> str:
    if variant:
        return f"the variant {variant} of the experiment"
    if labels := terms.plan_labels(layer):
        return f"its {' and '.join(labels)}:"
    return "the rollout"


def part_in(reached: Reached) -> str:
    """How a company takes part in a layer that is open to it."""
    layer = reached.layer
    if (phase := phase_of(layer, time())) != "running":
        return "Not started yet" if phase == "waiting" else "Over"
    if _is_per_run(reached):
        return f"In some of its runs: {', '.join(terms.per_run(reached))}"
    return "In it" if reached.variant is None else f"In {terms.arm(reached.variant)}"


def _is_per_run(reached: Reached) -> bool:
    is_running = phase_of(reached.layer, time()) == "running"
    return is_running and (not reached.is_for_all or "when" in reached.layer.conditions)
