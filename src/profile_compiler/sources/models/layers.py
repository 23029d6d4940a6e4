"""Overlays and experiments."""

from typing import Any

from pydantic import Field

from profile_compiler.sources.models.base import Expression, FileModel, map_field
from profile_compiler.sources.models.times import Expires, Starts


class Overlay(FileModel):
    never_empty = ("when", "starts", "expires")
    description: str | None = Field(None, description="What the overlay is for.")
    starts: Starts | None = Field(None, description="A date (from the start of that day, UTC) or a time.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")
    when: Expression | None = Field(None, description="A CEL condition on context, user, company, env, now.")
    params: dict[str, Any] = map_field("The values that hold meanwhile.")


class Variant(FileModel):
    share: float = Field(ge=0, le=100, description="The percentage of users or companies that get it.")
    params: dict[str, Any] = map_field("The values of this variant.")
