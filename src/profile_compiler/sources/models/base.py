"""What the models of all files are made of."""

import json
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.yaml.values import TextShape


class Unacceptable(ValueError):
    """Raised by a model's validator. The requirement is of the table `must`."""

    def __init__(self, requirement: Phrase, advice: Phrase | None = None) -> None:
        self.requirement, self.advice = requirement, advice


def _filled(text: str) -> str:
    if not text.strip():
        raise Unacceptable(Phrase("must.not-be-empty"))
    return text.strip()


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _source_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, bool | int | float) else value


Name = Annotated[str, AfterValidator(_filled)]
Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=str | list[str])]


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


# pydantic inspects each factory's signature, which is slow for a built-in such as `dict`.
def map_field(description: str) -> Any:
    return Field(default_factory=lambda: {}, description=description)  # noqa: PIE807


def list_field(description: str) -> Any:
    return Field(default_factory=lambda: [], description=description)  # noqa: PIE807
