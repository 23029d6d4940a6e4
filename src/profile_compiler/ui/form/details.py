"""The fields for a profile's own keys, such as its name."""

from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.paths import ABSENT
from profile_compiler.sources.models import as_written
from profile_compiler.ui.form.fields import Field, detail

_GO_WITHOUT_SAYING = {"active": True, "default": False, "abstract": False, "priority": 0}


def detail_fields(document: Document) -> list[Field]:
    file = document.file
    fields = [
        detail("name", "Name", "text" if (file.name or "").isprintable() else "long", file.name),
        detail("description", "Description", "long", file.description),
        detail(
            "extends",
            "Builds on",
            "names",
            file.extends,
            "Profiles by name or slug, with commas between. Later ones win.",
        ),
        detail("tags", "Tags", "names", file.tags, "With commas between."),
        detail("active", "Switched on", "switch", file.active, "When it is off, no run gets it."),
        detail("default", "Default", "switch", file.default, "Its audience gets it without asking."),
        detail("abstract", "Building block", "switch", file.abstract, "Only for others to build on."),
        detail(
            "expires",
            "Last day",
            "text",
            file.expires and as_written(file.expires, "expires"),
            "Such as 2027-01-31, in UTC.",
        ),
        detail("priority", "Priority", "number", file.priority, "Higher is listed first."),
    ]
    is_served = document.copy_of or document.is_company_default
    left_out = {"default", "abstract", *(() if is_served else ("active", "expires", "priority"))}
    return [each for each in fields if not document.is_shared or each.path[0] not in left_out]


def change_detail(data: dict[str, Any], field: Field) -> None:
    key, value = field.path[0], field.new.strip() if isinstance(field.new, str) else field.new
    if value is ABSENT or value in ("", []) or value == _GO_WITHOUT_SAYING.get(key):
        data.pop(key, None)
    else:
        is_one_name = key == "extends" and len(value) == 1 and not isinstance(data.get(key), list)
        data[key] = value[0] if is_one_name else value
