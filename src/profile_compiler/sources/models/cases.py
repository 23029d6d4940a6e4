"""The shape of a test case. A *.test.yaml file is a list of them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models import FileModel, Name, Names, Starts, Unacceptable
from profile_compiler.sources.models.base import list_field, listed, map_field
from profile_compiler.sources.yaml.values import TextShape

Reason = Literal["explicit", "user-default", "company-default", "agent-default", "none"]
Error = Literal["ProfileNotFound", "ProfileUnavailable", "DataError", "IntegrationError", "ComputedError"]
Texts = Annotated[list[str], BeforeValidator(listed, json_schema_input_type=str | list[str])]


def _overlays(value: Any) -> Any:
    if isinstance(value, dict) and all(isinstance(each, bool) for each in value.values()):
        return value
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str | int) for each in names):
        raise Unacceptable(Phrase("must.be", what="a list of names, or a map from names to true or false"))
    return list(map(str, names))


Overlays = Annotated[
    list[str] | dict[str, bool], BeforeValidator(_overlays, json_schema_input_type=Names | dict[str, bool])
]

CASES_AS_TEXT: TextShape = {
    "*": {
        "name": True,
        "given": dict.fromkeys(("profile", "user", "company", "env", "now", "unit"), True),
        "expect": dict.fromkeys(("profile", "absent", "secrets", "render", "experiments"), True),
    }
}


class Given(FileModel):
    profile: Name | None = Field(None, description="The id, slug or name asked for. Without it, a default.")
    user: Name | None = Field(None, description="The caller's user id.")
    company: Name | None = Field(None, description="The caller's company, by name or id.")
    env: Names = list_field("One environment or several. Default: each.")
    data: dict[str, Any] = map_field("The caller's data.")
    context: dict[str, Any] = map_field("What conditions and expressions see.")
    now: Starts | None = Field(None, description="A date (its start, UTC) or a time. Default: the present.")
    unit: Name | None = Field(None, description="What experiments assign, in place of the user or company.")
    prefer: Literal["data", "profile"] = Field("data", description="Which wins when both have a value.")
    fallback: bool = Field(False, description="true: an unknown or unavailable profile gives a default.")
    functions: dict[str, Any] = map_field("What each function returns, by name.")
    integrations: dict[str, dict[str, Any]] | None = Field(
        None, description="The public fields of external integrations. The company lacks all others."
    )


class ExpectedText(FileModel):
    equals: str | None = Field(None, description="The whole text.")
    contains: Texts = list_field("Parts that the text has.")
    lacks: Texts = list_field("Parts that the text does not have.")


class Expect(FileModel):
    # `profile: null` expects that there is none.
    never_empty = ("profile",)
    profile: str | None = Field(
        None, description="The slug, id or name of the profile chosen; null for none."
    )
    reason: Reason | None = Field(None, description="Why it is chosen.")
    data: dict[str, Any] = map_field("Some of the run's data. Lists match whole.")
    absent: Names = list_field("Parameters or dotted paths that the run lacks.")
    secrets: Names | None = Field(None, description="The names of all the run's secrets; never their values.")
    overlays: Overlays | None = Field(
        None, description="All that apply, in order; or a map that says of some whether they do."
    )
    experiments: dict[str, Name | None] = map_field(
        "The variant of some, or control; null if the run takes no part."
    )
    render: dict[str, ExpectedText] = map_field(
        "By a template's dotted path, or a prompt's file: its text, filled in."
    )
    error: Error | None = Field(None, description="What the loader raises instead.")


class Case(FileModel):
    name: Name | None = Field(None, description="What the case shows, as a sentence.")
    given: Given = Field(default_factory=Given.model_construct, description="The caller and the request.")
    expect: Expect = Field(description="What must come of it.")
