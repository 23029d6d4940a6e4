"""An agent's _agent.yaml."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from profile_compiler.sources.models.base import FileModel, Name, Names, list_field, listed


class Prompt(FileModel):
    path: Name = Field(description="From the repository's root.")
    syntax: Literal["jinja", "nunjucks", "braces", "adk"] = Field(
        "jinja", description="jinja and nunjucks: {{ name }}. braces (CrewAI) and adk (Google ADK): {name}."
    )


def _prompt(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


class AgentFile(FileModel):
    as_text = True
    description: str | None = Field(None, description="What the agent does.")
    prompts: Annotated[
        list[Annotated[Prompt, BeforeValidator(_prompt, json_schema_input_type=str | Prompt)]],
        BeforeValidator(listed),
    ] = list_field("Prompt files whose variables every profile must have.")
    inputs: Names = list_field("Variables that the caller passes in data.")
