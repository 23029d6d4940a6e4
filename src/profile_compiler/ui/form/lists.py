"""An edited list as `remove` and `append`, so that what its parent adds later still arrives."""

from typing import Any, NamedTuple

from profile_compiler.compile.paths import ABSENT
from profile_compiler.ui.form.merging import is_same
from profile_loader._shared import item_identity, merge


class ListSteps(NamedTuple):
    remove: list[Any]
    append: list[Any]


def list_steps(inherited: list[Any], wanted: list[Any], key: str | None, own: ListSteps) -> ListSteps | None:
    """None if no steps give the list. `own` are those written so far, of which what still holds stays."""
    held, new = ({item_identity(item, key): item for item in side} for side in (inherited, wanted))
    if len(held) < len(inherited) or len(new) < len(wanted):
        return None
    staying = _staying(held, new)
    pinned = {item_identity(item, key): item for item in own.append}
    # These are meant for the list that an overlay or one environment gives.
    unseen = [item for item in own.remove if item_identity(item, key) not in held | new]
    gone = [_name(item, key) for name, item in held.items() if name not in staying]
    added = (
        _patch(held[name], item, key, pinned.get(name, ABSENT)) if name in staying else item
        for name, item in new.items()
    )
    return ListSteps([*unseen, *gone], [item for item in added if item is not ABSENT])


def _staying(held: dict[Any, Any], new: dict[Any, Any]) -> set[Any]:
    """Appended items come last. So from the first that is new or out of turn, all must be appended."""
    staying, remaining = set(), iter(held)
    for name, item in new.items():
        if name not in remaining or not is_same(_laid(held[name], item), item):
            break
        staying.add(name)
    return staying


def _laid(old: Any, new: Any) -> Any:
    """A merge can add to a map, and never take a key away."""
    return merge(old, new) if isinstance(old, dict) and isinstance(new, dict) else new


def _name(item: Any, key: str | None) -> Any:
    return item[key] if isinstance(item, dict) and key in item else item


def _patch(old: Any, new: Any, key: str | None, pinned: Any) -> Any:
    """For an inherited item that stays: its key and what differs, or ABSENT if nothing need be said."""
    if not (isinstance(new, dict) and key in new):
        return pinned
    changes = _changes(old, new, pinned)
    return {key: new[key]} | changes if changes else ABSENT


def _changes(old: dict[str, Any], new: dict[str, Any], pinned: Any) -> dict[str, Any]:
    changes, pinned = {}, pinned if isinstance(pinned, dict) else {}
    for name, value in new.items():
        if name in pinned or not is_same(old.get(name, ABSENT), value):
            are_maps = isinstance(value, dict) and isinstance(old.get(name), dict)
            changes[name] = _changes(old[name], value, pinned.get(name)) if are_maps else value
    return changes
