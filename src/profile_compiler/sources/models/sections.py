"""The keys that lay values down."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Field, Tag

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models.base import (
    Expression,
    FileModel,
    Name,
    Names,
    Unacceptable,
    list_field,
    map_field,
)
from profile_compiler.sources.yaml.values import TextShape


class IntegrationSource(FileModel):
    integration: Name = Field(description="A record under _integrations/, or one of external_integrations.")
    field: Name = Field(description="The record's field.")
    optional: bool = Field(False, description="Leave the parameter out when the company has no value.")


class FunctionSource(FileModel):
    function: Name = Field(description="A function that the application passes in functions=.")
    args: dict[str, Any] = map_field("Keyword arguments for the function.")


Computed = Annotated[
    Annotated[Expression, Tag("<expression>")] | Annotated[FunctionSource, Tag("<function>")],
    Discriminator(lambda value: "<function>" if isinstance(value, dict | FunctionSource) else "<expression>"),
]


def _items(value: Any) -> Any:
    if isinstance(value, dict):
        raise Unacceptable(Phrase("must.be-a-list"), Phrase("advice.dotted-list"))
    return value


Items = Annotated[list[Any], BeforeValidator(_items)]


# The keys of every kind of section, in the order that they are laid down.
class Steps(FileModel):
    unset: Names = list_field("Inherited parameters, or dotted paths, to remove.")
    remove: dict[str, Items] = map_field("Items to take out of inherited lists, by dotted path.")
    params: dict[str, Any] = map_field("Values. Maps merge into inherited ones; lists and scalars replace.")
    files: dict[str, Name] = map_field(
        "Values read from files, by dotted path. `/` is the repository's root."
    )
    append: dict[str, Items] = map_field("Items to add to inherited lists, by dotted path.")


class Section(Steps):
    integrations: dict[str, IntegrationSource] = map_field(
        "Parameters read from the caller's company's records."
    )
    computed: dict[str, Computed] = map_field(
        "Parameters computed at run time: a CEL expression or a function."
    )
    rules: dict[str, Any] = map_field(
        "More JSON Schema, by parameter or dotted path. It binds every descendant."
    )


STEPS_TEXT: dict[str, TextShape] = {"unset": True, "files": True}
SECTION_TEXT: dict[str, TextShape] = {
    **STEPS_TEXT,
    "integrations": {"*": {"integration": True, "field": True}},
    "computed": {"*": {"function": True}},
}
