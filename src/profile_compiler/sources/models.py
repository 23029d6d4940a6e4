"""The shape of each kind of file. The descriptions become hover text in editors."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from profile_compiler.sources.yaml.values import TextShape

# What a bare date stands for, by the key that holds it.
TIME_OF_A_DATE = {"starts": "T00:00:00Z", "expires": "T23:59:59.999999Z"}
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d(:\d\d(\.\d+)?)? ?([Zz]|[-+]\d\d(:?\d\d)?)?)?", re.ASCII)


class Unacceptable(ValueError):
    """Its text completes "KEY …", and its hint says what to write."""

    def __init__(self, requirement: str, hint: str | None = None) -> None:
        super().__init__(requirement)
        self.hint = hint


def _instant(time_of_a_date: str) -> Callable[[str], str]:
    def normalise(text: str) -> str:
        try:
            if not _MOMENT.fullmatch(text):
                raise ValueError
            full = text + time_of_a_date if len(text) == 10 else f"{text[:10]}T{text[11:].replace(' ', '')}"
            moment = datetime.fromisoformat(full.upper())
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            hint = "write a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z"
            raise Unacceptable("must be a date or a time that exists", hint) from None
        return moment.replace(tzinfo=None).isoformat() + "Z"

    return normalise


def as_written(instant: str, key: str) -> str:
    """A whole day as its bare date, and any other instant in full."""
    return instant.removesuffix(TIME_OF_A_DATE[key])


def _filled(text: str) -> str:
    if not text.strip():
        raise Unacceptable("must not be empty")
    return text.strip()


def _environment_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise Unacceptable(
            "must be a short name of letters, digits, `-` and `_`", "it names a folder of dist/"
        )
    return name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _source_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, bool | int | float) else value


Name = Annotated[str, AfterValidator(_filled)]
Names = Annotated[list[Name], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Starts = Annotated[str, AfterValidator(_instant(TIME_OF_A_DATE["starts"]))]
Expires = Annotated[str, AfterValidator(_instant(TIME_OF_A_DATE["expires"]))]
Expression = Annotated[str, BeforeValidator(_source_text)]


class FileModel(BaseModel):
    """A key with nothing after it counts as absent, unless that would widen who is served."""

    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)
    as_text: ClassVar[TextShape] = None
    never_empty: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if data is None:
            return {}
        if isinstance(data, dict) and None in data.values():
            kept = {
                key: "" if key in cls.never_empty and item is None else item for key, item in data.items()
            }
            return {
                key: item for key, item in kept.items() if item is not None or key not in cls.model_fields
            }
        return data


def _map(description: str) -> Any:
    return Field(default_factory=dict, description=description)


def _list(description: str) -> Any:
    return Field(default_factory=list, description=description)


class IntegrationSource(FileModel):
    integration: Name = Field(description="A record under _integrations/, or one of external_integrations.")
    field: Name = Field(description="The record's field.")
    optional: bool = Field(False, description="Leave the parameter out when the company has no value.")


class FunctionSource(FileModel):
    function: Name = Field(description="A function that the application passes in functions=.")
    args: dict[str, Any] = _map("Keyword arguments for the function.")


Computed = Annotated[
    Annotated[Expression, Tag("<expression>")] | Annotated[FunctionSource, Tag("<function>")],
    Discriminator(lambda value: "<function>" if isinstance(value, dict | FunctionSource) else "<expression>"),
]


class Section(FileModel):
    params: dict[str, Any] = _map("Values. Maps merge into inherited ones; lists and scalars replace.")
    integrations: dict[str, IntegrationSource] = _map("Parameters read from the caller's company's records.")
    computed: dict[str, Computed] = _map("Parameters computed at run time: a CEL expression or a function.")
    unset: Names = _list("Inherited parameters, or dotted paths, to remove.")
    rules: dict[str, Any] = _map("More JSON Schema, by parameter or dotted path. It binds every descendant.")


class Overlay(FileModel):
    never_empty = ("when", "starts", "expires")
    description: str | None = Field(None, description="What the overlay is for.")
    starts: Starts | None = Field(None, description="A date (from the start of that day, UTC) or a time.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")
    when: Expression | None = Field(None, description="A CEL condition on context, user, company, env, now.")
    params: dict[str, Any] = _map("The values that hold meanwhile.")


class Variant(FileModel):
    share: float = Field(ge=0, le=100, description="The percentage of users or companies that get it.")
    params: dict[str, Any] = _map("The values of this variant.")


_SECTION_TEXT: dict[str, TextShape] = {
    "unset": True,
    "integrations": {"*": {"integration": True, "field": True}},
    "computed": {"*": {"function": True}},
}


class ProfileFile(Section):
    as_text = {
        **dict.fromkeys(("name", "id", "description", "tags", "company", "user", "expires", "extends"), True),
        **_SECTION_TEXT,
        "environments": {"*": _SECTION_TEXT},
        "overlays": {"*": {"starts": True, "expires": True, "description": True}},
    }
    never_empty = ("company", "user")
    name: Name | None = Field(None, description="What callers and pickers call it. Default: the slug.")
    id: Name | None = Field(None, description="A stable id that outlives renames. Default: the slug.")
    description: str | None = Field(None, description="What the profile is for.")
    tags: Names = _list("Labels for search and pickers.")
    priority: int = Field(0, description="Higher is listed first.")
    active: bool = Field(True, description="false switches the profile off.")
    abstract: bool = Field(False, description="true: only a parent. It may be incomplete, and is not served.")
    default: bool = Field(False, description="What its user, its company, or everyone gets without asking.")
    company: Name | None = Field(None, description="Only this company's callers see it.")
    user: Name | None = Field(None, description="Only this user sees it.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")
    extends: Names = _list("Parents, as slugs from the agent's folder. Later ones win.")
    environments: dict[str, Section] = _map("What differs in one environment.")
    overlays: dict[str, Overlay | None] = _map(
        "Values for a time or a condition. null drops an inherited one."
    )
    experiments: dict[str, dict[str, Variant] | None] = _map(
        "Variants by name, with percent shares; the rest is control. null drops an inherited one."
    )


class Prompt(FileModel):
    path: Name = Field(description="From the repository's root.")
    syntax: Literal["jinja", "braces"] = Field("jinja", description="jinja: {{ name }}. braces: {name}.")


def _prompt(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class AgentFile(FileModel):
    as_text = True
    description: str | None = Field(None, description="What the agent does.")
    prompts: Annotated[
        list[Annotated[Prompt, BeforeValidator(_prompt, json_schema_input_type=str | Prompt)]],
        BeforeValidator(_listed),
    ] = _list("Prompt files whose variables every profile must have.")
    inputs: Names = _list("Variables that the caller passes in data.")


class RecordSection(FileModel):
    fields: dict[str, Any] = _map("Plain fields. Secret ones go in the secrets file beside this one.")


class RecordFile(RecordSection):
    environments: dict[str, RecordSection] = _map("Fields that differ in one environment.")


class Company(FileModel):
    id: Name | None = Field(None, description="The application's id for the company.")
    active: bool = Field(True, description="false: its callers get ProfileUnavailable.")


class ExternalIntegration(FileModel):
    public: Names = _list("The fields that are not secret.")


class Settings(FileModel):
    as_text = {
        "environments": True,
        "ignore": True,
        "companies": {"*": {"id": True}},
        "external_integrations": True,
    }
    environments: Annotated[
        list[Annotated[str, AfterValidator(_environment_name)]], BeforeValidator(_listed)
    ] = _list("Each gets its own bundles, in dist/ENV/.")
    companies: dict[str, Company] | None = Field(None, description="When present, every company is listed.")
    only_listed_companies: bool = Field(False, description="true: other companies get ProfileUnavailable.")
    external_integrations: dict[str, ExternalIntegration] = _map("Those that the application supplies.")
    ignore: Names = _list("Glob patterns, from the root, of files under profiles/ that are not sources.")
