"""An agent's _agent.yaml."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from profile_compiler.sources.models.base import FileModel, Name, Names, list_field, listed, map_field
from profile_compiler.sources.models.layers import OVERLAY_TEXT, Overlay


class Prompt(FileModel):
    path: Name = Field(description="From the repository's root.")
    syntax: Literal["jinja", "nunjucks", "braces", "adk"] = Field(
        "jinja", description="jinja and nunjucks: {{ name }}. braces (CrewAI) and adk (Google ADK): {name}."
    )


def _prompt(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class AgentFile(FileModel):
    as_text = {"*": True, "overlays": {"*": OVERLAY_TEXT}, "context": None}
    description: str | None = Field(None, description="What the agent does.")
    prompts: Annotated[
        list[Annotated[Prompt, BeforeValidator(_prompt, json_schema_input_type=str | Prompt)]],
        BeforeValidator(listed),
    ] = list_field("Prompt files whose variables every profile must have.")
    inputs: Names = list_field("Variables that the caller passes in data.")
    overlays: dict[str, Overlay] = map_field("Laid last, over every profile. None can opt out.")
    context: dict[str, Any] | None = Field(
        None, description="The keys of the caller's context, each with a JSON Schema. If absent, any will do."
    )
