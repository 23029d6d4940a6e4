"""What a bundle stores once and names by key: long values, layers and bases."""

from __future__ import annotations

from . import _optional

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from ._optional.audiences import Targeted
    from ._optional.layers import Layer

    Layers = Sequence[Layer | Targeted]


class Contents:
    """It has no way back to its bundle, so that a bundle is freed as soon as it is replaced."""

    def __init__(self) -> None:
        self._layers: dict[str, Layer] = {}
        self._rows: dict[tuple[str, ...], Layers] = {(): ()}
        # The long lists of `for`s, by key.
        self.value_sets: dict[str, frozenset[Hashable]] = {}
        self._stored_values: dict[str, dict[str, Any]] = {}
        self._values: dict[str, Any] = {}
        self._stored_bases: dict[str, dict[str, Any]] = {}
        self._bases: dict[str, dict[str, Any]] = {}

    def add(self, part: dict[str, Any]) -> None:
        """The top level of the document, or a company's part."""
        self._stored_values.update(part.get("values", ()))
        self._stored_bases.update(part.get("bases", ()))
        for key, layer in part.get("layers", {}).items():
            self._layers[key] = _optional.layers.read(layer, self)

    def layers(self, keys: tuple[str, ...]) -> Layers:
        """Profiles with the same layers share what has been found out about who gets them."""
        if keys not in self._rows:
            row = [self._layers[key] for key in keys]
            is_targeted = any(layer.target for layer in row)
            self._rows[keys] = [_optional.audiences.Targeted(row)] if is_targeted else row
        return self._rows[keys]

    def behaviour(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Of a profile or a base: its `params`, whole, its `layers`, and any sources that its steps set."""
        if "base" in stored:
            return _optional.compact.from_base(stored, self)
        return {"params": self.unpack(stored), "layers": stored.get("layers", [])}

    def base(self, name: str) -> dict[str, Any]:
        if name not in self._bases:
            self._bases[name] = self.behaviour(self._stored_bases[name])
        return self._bases[name]

    def unpack(self, holder: dict[str, Any]) -> dict[str, Any]:
        """A holder's `params`, with its long values."""
        params: dict[str, Any] = holder["params"]
        if "long" in holder:
            params = params | {name: self.long_value(key) for name, key in holder["long"].items()}
        return _optional.compact.arranged(params, holder) if "order" in holder else params

    def long_value(self, key: str) -> Any:
        if key not in self._values:
            stored = self._stored_values[key]
            self._values[key] = self.unpack(stored) if "params" in stored else _whole(stored)
        return self._values[key]


def _whole(holder: dict[str, Any]) -> Any:
    return _optional.compact.arranged(holder["value"], holder) if "order" in holder else holder["value"]
