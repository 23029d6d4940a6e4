"""A company's record of an integration."""

from typing import Any

from profile_compiler.sources.models.base import FileModel, map_field


class RecordSection(FileModel):
    fields: dict[str, Any] = map_field("Plain fields. Secret ones go in the secrets file beside this one.")


class RecordFile(RecordSection):
    environments: dict[str, RecordSection] = map_field("Fields that differ in one environment.")
