"""Overlays and experiments."""

from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag

from profile_compiler.diagnostics import KeyPath
from profile_compiler.sources.models.base import Expression, FileModel
from profile_compiler.sources.models.sections import STEPS_TEXT, Steps
from profile_compiler.sources.models.targets import FOR_TEXT, For, Unit
from profile_compiler.sources.models.times import Expires, Starts
from profile_compiler.sources.yaml.values import TextShape


# The keys that say who gets a layer, and when.
class Aimed(FileModel):
    never_empty = ("for", "unit", "share", "when", "starts", "expires")
    description: str | None = Field(None, description="What it is for.")
    for_: For | None = Field(None, alias="for", description="Who gets it. Of a list, any one will do.")
    unit: Unit | None = Field(None, description="What shares are drawn by: user, company or context.KEY.")
    starts: Starts | None = Field(None, description="A date (from the start of that day, UTC) or a time.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")


class Overlay(Aimed, Steps):
    share: float = Field(100.0, ge=0, le=100, description="The percentage of units that get it.")
    when: Expression | None = Field(None, description="A CEL condition on context, user, company, env, now.")


class Variant(Steps):
    share: float = Field(ge=0, le=100, description="The percentage of users or companies that get it.")


class Experiment(Aimed):
    variants: dict[str, Variant] = Field(description="By name, with percent shares; the rest is control.")


def _form(written: Any) -> str:
    """A variant of the short form may have the name of one of the long form's keys."""
    if not isinstance(written, dict):
        return "<long>" if isinstance(written, Experiment) else "<short>"
    keys = (field.alias or name for name, field in Experiment.model_fields.items())
    return "<short>" if all(_is_variant(written[key]) for key in keys if key in written) else "<long>"


def _is_variant(value: Any) -> bool:
    has_share = isinstance(value, dict) and not isinstance(value.get("share", {}), dict)
    return has_share or isinstance(value, Variant)


WrittenExperiment = Annotated[
    Annotated[Experiment, Tag("<long>")] | Annotated[dict[str, Variant], Tag("<short>")], Discriminator(_form)
]


def long_form(written: WrittenExperiment) -> tuple[Experiment, KeyPath]:
    """With the path from the experiment to its variants, as it is written."""
    if isinstance(written, Experiment):
        return written, ("variants",)
    return Experiment.model_construct(variants=written), ()


OVERLAY_TEXT: dict[str, TextShape] = {
    **dict.fromkeys(("starts", "expires", "description"), True),
    "for": FOR_TEXT,
    **STEPS_TEXT,
}
# `for` and `variants` may also be variants of the short form.
_AS_VARIANT: dict[str, TextShape] = dict.fromkeys(("params", "append", "remove")) | STEPS_TEXT
EXPERIMENT_TEXT: dict[str, TextShape] = {
    "for": FOR_TEXT | _AS_VARIANT,
    "variants": {"*": STEPS_TEXT, **_AS_VARIANT},
    "*": STEPS_TEXT,
}
