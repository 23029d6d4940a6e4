"""Overlays and experiments."""

from pydantic import Field

from profile_compiler.sources.models.base import Expression
from profile_compiler.sources.models.sections import Steps
from profile_compiler.sources.models.times import Expires, Starts


class Overlay(Steps):
    never_empty = ("when", "starts", "expires")
    description: str | None = Field(None, description="What the overlay is for.")
    starts: Starts | None = Field(None, description="A date (from the start of that day, UTC) or a time.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")
    when: Expression | None = Field(None, description="A CEL condition on context, user, company, env, now.")


class Variant(Steps):
    share: float = Field(ge=0, le=100, description="The percentage of users or companies that get it.")
