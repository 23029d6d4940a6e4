"""Names for the parts of a profile, a company's entry, a record and a layer, as their forms have them."""

from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diff import Change
from profile_compiler.ui import words

_TERMS = {
    "share": "Share in percent",
    "unit": "Drawn by",
    "for": "For whom",
    "when": "Condition",
    "starts": "First day",
    "expires": "Last day",
    "id": "Id",
}
_STEPS = {
    "params": "{}",
    "files": "{}",
    "append": "{}, added",
    "remove": "{}, taken out",
    "unset": "{}, removed",
}
_DETAILS = {
    "name": "Name",
    "description": "Description",
    "tags": "Tags",
    "priority": "Priority",
    "expires": "Last day",
}
_NO_LONGER = {"params": "changes", "append": "adds to", "remove": "takes anything out of"}
_COMING_AND_GOING = {
    ("overlay", "added"): "The rollout {} is added",
    ("overlay", "removed"): "The rollout {} no longer applies",
    ("experiment", "added"): "The experiment {} is added",
    ("experiment", "removed"): "The experiment {} ends",
}


def layer_title(change: Change, schema: Schema | None) -> str | None:
    """For one that comes or goes whole, and for a rollout that leaves a setting alone from now on."""
    name, (key, *path) = words.spaced(change.subject), change.aspect.split(".")
    if (change.kind, change.after) == ("overlay", None) and key in _NO_LONGER:
        return f"{name} no longer {_NO_LONGER[key]} {words.label(schema, tuple(path))}"
    title = None if change.aspect else _COMING_AND_GOING.get((change.kind, change.action))
    return title and title.format(name)


def detail_label(change: Change, profile: str) -> str | None:
    return f"{profile} › {_DETAILS[change.aspect]}" if change.aspect in _DETAILS else None


def part_label(change: Change, schema: Schema | None) -> str | None:
    """None for a change of anything else."""
    if change.kind == "record":
        return " › ".join([change.aspect, *map(words.spaced, change.subject.split(".", 1))])
    if change.kind not in ("company", "overlay", "experiment") or not change.aspect:
        return None
    owner = [change.subject if change.kind == "company" else words.spaced(change.subject)]
    steps = change.aspect.split(".")
    if change.kind == "experiment" and len(steps) > 1:
        owner.append(steps.pop(0))
    part = _part(steps[0], tuple(steps[1:]), schema)
    return part and " › ".join([*owner, part])


def _part(key: str, path: tuple[str, ...], schema: Schema | None) -> str | None:
    if not path:
        return _TERMS.get(key)
    if key == "labels":
        return words.spaced(".".join(path))
    return _STEPS[key].format(words.label(schema, path)) if key in _STEPS else None
