"""All that the compiler takes from the loader besides its exports. Applications must not import it."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._assemble import why_overlay_is_off
from ._bundle import Bundle
from ._calls import drive
from ._experiments import CONTROL
from ._format import FORMAT, canonical, digest_of, read_document
from ._names import fold, identity
from ._sops import NoKey, SopsFailed, WrongOwner, decrypt, run_sops
from ._supplies import Supplies
from ._time import to_seconds
from ._values import Placeholder, clone, has_type, merge, type_name
from ._vault import parse_secret

if TYPE_CHECKING:
    from ._cel import Evaluator, compile_expression
else:

    def __getattr__(name):
        """CEL is slow to import, and most repositories have no expression."""
        if name in ("Evaluator", "compile_expression"):
            return getattr(import_module("profile_loader._cel"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "CONTROL",
    "FORMAT",
    "Bundle",
    "Evaluator",
    "NoKey",
    "Placeholder",
    "SopsFailed",
    "Supplies",
    "WrongOwner",
    "canonical",
    "clone",
    "compile_expression",
    "decrypt",
    "digest_of",
    "drive",
    "fold",
    "has_type",
    "identity",
    "merge",
    "parse_secret",
    "read_document",
    "run_sops",
    "to_seconds",
    "type_name",
    "why_overlay_is_off",
]
