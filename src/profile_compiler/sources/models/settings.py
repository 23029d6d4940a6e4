"""The repository's profile-compiler.yaml."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models.base import (
    FileModel,
    Name,
    Names,
    Unacceptable,
    list_field,
    listed,
    map_field,
)
from profile_compiler.sources.models.targets import FOR_TEXT, For, not_empty


def _environment_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise Unacceptable(Phrase("must.be-a-short-name"), Phrase("advice.names-a-folder"))
    return name


class Company(FileModel):
    id: Name | None = Field(None, description="The application's id for the company.")
    active: bool = Field(True, description="false: its callers get ProfileUnavailable.")
    labels: dict[str, Name] = map_field("Such as its plan or region. A `for` can aim at them.")


class Policy(FileModel):
    never_empty = ("for", "agents")
    for_: For | None = Field(None, alias="for", description="The callers that it binds. If absent, all.")
    agents: Annotated[Names, AfterValidator(not_empty)] | None = Field(
        None, description="The agents that it binds. If absent, all."
    )
    rules: dict[str, Any] = Field(description="JSON Schema, by parameter or dotted path. Each needs a value.")


class ExternalIntegration(FileModel):
    public: Names = list_field("The fields that are not secret.")


class Loaders(FileModel):
    format: Annotated[int, Field(ge=1, le=2)] | None = Field(
        None, description="The newest bundle format that they read. With 2, every bundle has it."
    )
    extras: Annotated[list[Literal["cel", "jinja", "signed", "stores"]], BeforeValidator(listed)] | None = (
        Field(None, description="The extras of profile-loader that they have. If absent, any will do.")
    )


class Settings(FileModel):
    as_text = {
        "environments": True,
        "ignore": True,
        "companies": {"*": {"id": True, "labels": True}},
        "segments": {"*": FOR_TEXT},
        "policies": {"*": {"for": FOR_TEXT, "agents": True}},
        "external_integrations": True,
    }
    environments: Annotated[
        list[Annotated[str, AfterValidator(_environment_name)]], BeforeValidator(listed)
    ] = list_field("Each gets its own bundles, in dist/ENV/.")
    companies: dict[str, Company] | None = Field(None, description="When present, every company is listed.")
    only_listed_companies: bool = Field(False, description="true: other companies get ProfileUnavailable.")
    segments: dict[str, For] = map_field("Named groups of callers, each written as a `for`.")
    policies: dict[str, Policy] = map_field("Rules that bind every profile, whatever it extends.")
    external_integrations: dict[str, ExternalIntegration] = map_field("Those that the application supplies.")
    loaders: Loaders = Field(
        default_factory=Loaders.model_construct, description="What the loaders in production can read."
    )
    key_order: Literal["sorted", "written"] = Field(
        "sorted", description="The order of the keys in a run's maps."
    )
    ignore: Names = list_field("Glob patterns, from the root, of files under profiles/ that are not sources.")

    @property
    def keeps_order(self) -> bool:
        return self.key_order == "written"
