"""What the application gave to `load`, for the values that a bundle does not hold."""

from __future__ import annotations

from . import _optional

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from ._optional.vault import Vault

    Integrations = Callable[[str, str, str], Any]
    Functions = Mapping[str, Callable[..., Any]]


class Supplies:
    __slots__ = ("_made", "functions", "integrations", "secrets")

    def __init__(
        self,
        integrations: Integrations | None,
        functions: Functions | None,
        secrets: Mapping[str, Any] | None,
    ) -> None:
        self.integrations = integrations
        self.functions = {} if functions is None else functions
        self.secrets = {} if secrets is None else secrets
        self._made: dict[str, Vault] = {}

    @property
    def vault(self) -> Vault:
        """Made on first use. Threads that arrive together get the same one."""
        return self._made.get("vault") or self._made.setdefault("vault", _optional.vault.Vault())
