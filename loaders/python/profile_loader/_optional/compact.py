"""What format 2 adds to the way that values are stored: bases with steps, and the order of maps."""

from __future__ import annotations

from .._values import clone
from .steps import OPERATIONS, lay_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._contents import Contents


def read_step(stored: dict[str, Any], contents: Contents) -> dict[str, Any]:
    if stored["op"] not in OPERATIONS:
        raise ValueError("an unknown operation")
    value = contents.long_value(stored["long"]) if "long" in stored else stored.get("value")
    return stored | {"path": [*stored["path"]], "value": arranged(value, stored)}


def from_base(stored: dict[str, Any], contents: Contents) -> dict[str, Any]:
    laid = contents.base(stored["base"])
    for step in stored["steps"]:
        laid = lay_step(laid, read_step(step, contents))
    return laid


def arranged(value: Any, holder: dict[str, Any]) -> Any:
    """With its maps in the holder's `order`."""
    if "order" not in holder:
        return value
    value = clone(value)
    for path, names in holder["order"]:
        members = value
        for key in path:
            members = members[key]
        for name in names:
            members[name] = members.pop(name)
    return value
