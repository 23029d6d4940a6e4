"""Values from outside the profile: integrations, expressions, functions and secrets files."""

from __future__ import annotations

from functools import partial
from types import MappingProxyType

from .._assemble import own_copy
from .._errors import ComputedError, IntegrationError, NeedsAsync, SecretError
from .._names import fold
from .._values import clone
from .calls import either
from .json_types import conform, conform_computed
from .vault import parse_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._assemble import Trace
    from .._bundle import Bundle, Entry
    from .._caller import Caller
    from .._supplies import Supplies
    from .calls import Steps


class Company(str):
    """What `integrations=` gets: the company's name, with its `id` from the settings, or else the name."""

    id: str


def _describe(error: Exception) -> str:
    """An application's error may quote a credential, so only its type is told."""
    is_ours = isinstance(error, NeedsAsync | IntegrationError)
    return str(error) if is_ours else f"it raised {type(error).__name__}"


class Sources:
    """Those of one run."""

    __slots__ = ("bundle", "caller", "stored", "supplies", "trace")

    def __init__(
        self, bundle: Bundle, caller: Caller, entry: Entry, trace: Trace, supplies: Supplies
    ) -> None:
        self.bundle = bundle
        self.caller = caller
        self.stored = entry.stored
        self.trace = trace
        self.supplies = supplies

    def fill(self, data: dict[str, Any]) -> Steps[None]:
        """A name already in the data came from an overlay or the caller, and its source is not asked."""
        for name, source in self.stored.get("integrations", {}).items():
            if name not in data and not self.bundle.is_secret(name):
                value = yield from self.integration(name, source)
                if value is not None:
                    data[name] = value
                elif name in self.trace.spare:
                    data[name] = own_copy(name, self.trace.spare[name])
        wanted = [source for source in self.stored.get("computed", ()) if source["name"] not in data]
        if wanted:
            yield from self._compute(wanted, data)

    def _compute(self, wanted: list[dict[str, Any]], data: dict[str, Any]) -> Steps[None]:
        """Expressions come in order, and read each other's results. Functions read no other function's."""
        cel, results = self.bundle.evaluator, {}
        for source in wanted:
            if cel and "expression" in source:
                data[source["name"]] = cel.value(source, data, self.caller.variables(self.bundle.env))
        for source in wanted:
            if "function" in source:
                name = source["name"]
                result = yield from self._function(source, data)
                results[name] = conform_computed(name, result, self.bundle.types_of(name))
        data.update(results)

    def _function(self, source: dict[str, Any], data: dict[str, Any]) -> Steps[Any]:
        what = f"the function {source['function']!r} for {source['name']!r}"
        if source["function"] not in self.supplies.functions:
            raise ComputedError(f"{what} was not passed to load(functions=...)")
        own = {"params": clone(data), "context": dict(self.caller.context or ())}
        scope = MappingProxyType(self.caller.variables(self.bundle.env) | own)
        try:
            return (
                yield partial(self.supplies.functions[source["function"]], scope, **clone(source["args"]))
            )
        except Exception as error:
            raise ComputedError(f"{what} failed: {_describe(error)}") from error

    def stored_secret(self, name: str, file_key: str, entry: str) -> Steps[Any]:
        if name in self.supplies.secrets:
            return parse_secret(name, self.supplies.secrets[name], self.bundle.types_of(name))
        file, vault = self.bundle.secret_files[file_key], self.supplies.vault
        entries = vault.opened(file) or (yield either(vault.open, vault.aopen, file))
        if entry not in entries:
            raise SecretError(f"{file['path']} has no entry {entry!r}; build the bundle again")
        return parse_secret(name, entries[entry], self.bundle.types_of(name))

    def record(self, source: dict[str, Any]) -> dict[str, Any]:
        """The caller's own company's record in git, or an empty one."""
        return self.bundle.records.get(self.caller.company or "", {}).get(fold(source["integration"]), {})

    def integration(self, name: str, source: dict[str, Any]) -> Steps[Any]:
        """The value for the caller's company; None when it is optional and absent."""
        company = self.caller.company
        is_secret = self.bundle.is_secret(name)
        what = f"{name!r} comes from {source['integration']}.{source['field']}"
        record = self.record(source)
        if is_secret and source["field"] in record.get("secrets", ()):
            file_key = record["secrets"][source["field"]]
            return (yield from self.stored_secret(name, file_key, source["field"]))
        if company is None or not source.get("external"):
            value = record.get("fields", {}).get(source["field"])
        elif is_secret and name in self.supplies.secrets:
            value = self.supplies.secrets[name]
        else:
            value = yield from self._ask_application(what, company, source)
        if value is None:
            if source.get("optional"):
                return None
            lack = "this run has no company" if company is None else f"the company {company!r} has none"
            raise IntegrationError(f"{what}, and {lack}")
        if is_secret:
            return parse_secret(name, value, self.bundle.types_of(name))
        try:
            return conform(value, self.bundle.types_of(name))
        except ValueError as error:
            raise IntegrationError(f"{what}, which gave {error}") from None

    def _ask_application(self, what: str, name: str, source: dict[str, Any]) -> Steps[Any]:
        if self.supplies.integrations is None:
            if source.get("optional"):
                return None
            raise IntegrationError(f"{what}, which the application supplies; pass load(integrations=...)")
        company = Company(name)
        company.id = self.bundle.company_ids.get(name, name)
        try:
            return (
                yield partial(self.supplies.integrations, company, source["integration"], source["field"])
            )
        except Exception as error:
            failure = IntegrationError(f"{what}, and the lookup failed: {_describe(error)}")
        raise failure  # Outside the block, so that it does not hold on to the error.
