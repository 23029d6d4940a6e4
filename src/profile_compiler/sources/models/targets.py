"""Who gets a layer: `for` and `unit`."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models.base import FileModel, Names, Unacceptable

Scalar = str | bool | int | float


def _scalars(value: Any) -> Any:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, Scalar) for each in values):
        raise Unacceptable(Phrase("must.be-scalars"), Phrase("advice.flat-context"))
    return values


def not_empty(entries: Any) -> Any:
    if not entries:
        raise Unacceptable(Phrase("must.not-be-empty"))
    return entries


def _unit(text: str) -> str:
    if not re.fullmatch(r"user|company|context\..+", text):
        raise Unacceptable(Phrase("must.be", what="`user`, `company` or `context.KEY`"))
    return text


Scalars = Annotated[list[Scalar], BeforeValidator(_scalars, json_schema_input_type=Scalar | list[Scalar])]
Unit = Annotated[str, AfterValidator(_unit), Field(examples=["user", "company", "context.KEY"])]


class Match(FileModel):
    never_empty = ("company", "user", "env", "labels", "context", "segment", "not")
    company: Names | None = Field(None, description="Any of these companies, by name or id.")
    user: Names | None = Field(None, description="Any of these users.")
    env: Names | None = Field(None, description="Any of these environments.")
    labels: Annotated[dict[str, Names], AfterValidator(not_empty)] | None = Field(
        None, description="The company has each of these labels, with any of the values."
    )
    context: Annotated[dict[str, Scalars], AfterValidator(not_empty)] | None = Field(
        None, description="The caller's context has each of these keys, with any of the values."
    )
    segment: Names | None = Field(None, description="Any of these segments, from the settings.")
    not_: "For | None" = Field(None, alias="not", description="Nobody that this matches.")

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not self.model_fields_set:
            raise Unacceptable(Phrase("must.not-be-empty"), Phrase("advice.say-for-whom"))
        return self


For = Annotated[
    Annotated[Match, Tag("<one>")] | Annotated[list[Match], Tag("<any>")],
    Discriminator(lambda value: "<any>" if isinstance(value, list) else "<one>"),
]


def matches_in(written: For | None) -> Iterator[Match]:
    """Each map of a `for`, and of its `not`."""
    for match in written if isinstance(written, list) else filter(None, [written]):
        yield match
        yield from matches_in(match.not_)


# A `for` is a map or a list of maps, and so is its `not`.
FOR_TEXT: dict[str, Any] = dict.fromkeys(("company", "user", "env", "labels", "segment"), True)
FOR_TEXT |= {"context": None, "not": FOR_TEXT, "*": FOR_TEXT}
