"""What the compiler and the loader must do alike, and so do with the same code. Applications keep out.

Besides the package's exports, this is all that the compiler imports from it.
"""

from typing import TYPE_CHECKING, Any

from . import _optional
from ._assemble import Trace, assemble
from ._bundle import Bundle, Templates, owner_of
from ._caller import Caller, identify
from ._format import FORMAT, canonical, digest_of, parse_document, read_document
from ._names import fold, identity
from ._optional import shares, targets, templates
from ._optional.audiences import context_value, run_fact, unit_of
from ._optional.json_types import Placeholder, has_type, type_name
from ._optional.nested import Nesting, Part, Spot
from ._optional.shares import CONTROL
from ._optional.sops import NoKey, SopsFailed, WrongOwner, decrypt, run_sops
from ._optional.steps import item_identity, lay_step
from ._optional.vault import parse_secret
from ._run import Run
from ._select import select
from ._supplies import Supplies
from ._time import to_seconds, to_text
from ._values import clone, merge

if TYPE_CHECKING:
    from ._optional import channel
    from ._optional.cel import Evaluator, compile_expression
else:

    def __getattr__(name):
        """These are slow to import, and most commands need none."""
        if name == "channel":
            return _optional.channel
        if name in ("Evaluator", "compile_expression"):
            return getattr(_optional.cel, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# fmt: off
__all__ = [
    # When two names or times are the same.
    "fold", "identity", "to_seconds", "to_text",
    # How values are laid down, and which type each has.
    "clone", "merge", "lay_step", "item_identity", "has_type", "type_name", "CONTROL",
    # Secrets and locks inside parameters.
    "Nesting", "Part", "Spot",
    # Who gets a layer.
    "shares", "targets", "context_value", "run_fact", "unit_of",
    # The bundle's format.
    "FORMAT", "canonical", "digest_of", "parse_document", "read_document",
    # Channels: their format, and reading them.
    "channel", "owner_of",
    # Expressions.
    "Evaluator", "compile_expression",
    # Templates. Its modules are imported on first use.
    "Templates", "templates",
    # Secrets files.
    "NoKey", "SopsFailed", "WrongOwner", "decrypt", "parse_secret", "run_sops",
    # A run with no key and no application, and what it can tell of itself.
    "Bundle", "Placeholder", "Supplies", "begin_run", "finish_run", "caller_of", "secret_names", "trace_of",
]
# fmt: on


def begin_run(bundle: Bundle, supplies: Supplies, request: str | None, **arguments: Any) -> Run:
    """`resolve`, but it stops before it asks integrations, expressions and functions."""
    caller = identify(bundle, **arguments)
    entry, reason = select(bundle, caller, request, fallback=False)
    return Run(bundle, caller, entry, reason, *assemble(bundle, caller, entry), supplies)


def finish_run(run: Run, supplies: Supplies) -> None:
    """Asks them for what the run's data still lacks."""
    sources = _optional.sources.Sources(run._bundle, run._caller, run._entry, run._trace, supplies)
    _optional.calls.drive(sources.fill(run.data))


def caller_of(run: Run) -> Caller:
    return run._caller


def trace_of(run: Run) -> Trace:
    return run._trace


def secret_names(run: Run) -> list[str]:
    """Nothing is decrypted."""
    return run._secrets().names(run.data)
