"""Secrets and locked values inside parameters. The compiler finds them with the same code.

`nested` lists a parameter's parts, itself first. They refer to each other by index, as a schema may recur.
"""

from __future__ import annotations

from .steps import lay_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Path = tuple[str, ...]

MAX_PIECES = 64


class Part:
    """What the schema says of one value."""

    __slots__ = ("index", "is_explicit", "is_locked", "is_secret", "others", "properties", "types")

    def __init__(self, index: int, stored: dict[str, Any]) -> None:
        self.index = index
        self.is_secret: bool = stored.get("secret", False)
        self.is_locked: bool = stored.get("locked", False)
        # A map that is never made only to hold a secret.
        self.is_explicit: bool = stored.get("explicit", False)
        self.types: list[str] = stored.get("types", [])
        self.properties: dict[str, Part | None] = {}
        self.others: Part | None = None

    def under(self, key: str) -> Part | None:
        return self.properties.get(key, self.others)

    def secrets_in(self, value: Any) -> Iterator[Path]:
        if self.is_secret:
            yield ()
        elif isinstance(value, dict):
            for key, inner in value.items():
                if part := self.under(key):
                    yield from ((key, *path) for path in part.secrets_in(inner))


def _linked(stored: list[dict[str, Any]]) -> list[Part]:
    parts = [Part(index, each) for index, each in enumerate(stored)]
    for part, each in zip(parts, stored, strict=True):
        members = each.get("properties", {}).items()
        part.properties = {key: None if index is None else parts[index] for key, index in members}
        part.others = parts[each["others"]] if "others" in each else None
    return parts


class Spot:
    """Where a nested secret belongs. `way` has the part at each key of `path`."""

    __slots__ = ("anchor", "is_locked", "part", "path")

    def __init__(self, path: Path, way: list[Part]) -> None:
        self.path, self.part = path, way[-1]
        self.is_locked = any(part.is_locked for part in way)
        # How many keys of the path the data must have itself. An entry by name is never made.
        by_name = (n + 1 for n in range(1, len(path) - 1) if path[n] not in way[n - 1].properties)
        explicit = (n + 1 for n, part in enumerate(way[:-1]) if part.is_explicit)
        self.anchor = max((0, *by_name, *explicit))

    def fits(self, data: dict[str, Any]) -> bool:
        """Whether what the secret is for is in this data."""
        holder = data
        for depth, key in enumerate(self.path[:-1]):
            if key not in holder:
                return depth >= self.anchor
            if type(holder := holder[key]) is not dict:
                return False
        return True

    def put(self, data: dict[str, Any], value: Any) -> dict[str, Any]:
        """The maps on the way are copied."""
        return lay_step(data, {"op": "set", "path": self.path, "value": value})


class Nesting:
    """Of all the parameters that have `nested`."""

    def __init__(self, parameters: dict[str, dict[str, Any]]) -> None:
        self.root = Part(-1, {})
        self.parts = {name: _linked(spec["nested"]) for name, spec in parameters.items() if "nested" in spec}
        self.root.properties = {
            name: self.parts[name][0] if name in self.parts else None for name in parameters
        }
        self.lock_holders = {name for name, parts in self.parts.items() for part in parts if part.is_locked}
        self.secret_holders = {name for name, parts in self.parts.items() for part in parts if part.is_secret}

    def find(self, name: object) -> Spot | None:
        """The nested secret of a dotted name. Of several readings, the one whose first keys are shortest."""
        if not isinstance(name, str) or "." not in name or name in self.root.properties:
            return None
        found = (each for each in self.readings(name) if each[1][-1].is_secret and ".".join(each[0]) == name)
        return next((Spot(*each) for each in found), None)

    def readings(self, name: str) -> Iterator[tuple[Path, list[Part]]]:
        """The paths that a dotted name can mean, since a key may hold a dot. Each stops at a secret."""
        return _readings(self.root, name.split(".", MAX_PIECES), set())


def _readings(holder: Part, pieces: list[str], seen: set[object]) -> Iterator[tuple[Path, list[Part]]]:
    if holder.is_secret or not pieces:
        yield (), []
        return
    keys = {".".join(pieces[:end]): pieces[end:] for end in range(1, len(pieces) + 1)}
    for key in [key for key in keys if key in holder.properties] or keys:
        if (part := holder.under(key)) and (part, len(keys[key])) not in seen:
            seen.add((part, len(keys[key])))
            yield from (((key, *path), [part, *way]) for path, way in _readings(part, keys[key], seen))
