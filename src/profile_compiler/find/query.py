"""What is looked for: `PARAM` or `PARAM=VALUE`."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ParamPath
from profile_compiler.diagnostics import RequestError, did_you_mean
from profile_compiler.project.project import Project
from profile_compiler.sources.strict_json import loads
from profile_loader._shared import Placeholder, item_identity


class Query(NamedTuple):
    path: ParamPath
    # The identities of the text as typed, and of what it is as JSON, if anything. None for any value.
    values: frozenset[Hashable] | None

    @classmethod
    def parse(cls, text: str) -> "Query":
        name, has_value, value = text.partition("=")
        return cls(tuple(name.strip().split(".")), frozenset(_readings(value)) if has_value else None)

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def matches(self, value: Any) -> bool:
        """A hidden value matches nothing, so that no search can guess at it."""
        is_hidden = isinstance(value, Placeholder)
        return self.values is None or (not is_hidden and item_identity(value) in self.values)

    def agents_in(self, project: Project, only: str | None) -> list[str]:
        """Those that declare the parameter, or whose schema is broken."""
        names = project.agent_names if only is None else [project.agent_named(only)]
        schemas = {name: project.common.schemas.get(name) for name in names}
        if found := [name for name, each in schemas.items() if not each or self.path[0] in each.parameters]:
            return found
        guess = did_you_mean(self.path[0], (p for each in schemas.values() if each for p in each.parameters))
        owner = "no agent has a" if only is None else f"`{names[0]}` has no"
        raise RequestError(f"{owner} parameter `{self.path[0]}`" + (f"; {guess}" if guess else ""))


def _readings(text: str) -> Iterator[Hashable]:
    yield text
    with suppress(ValueError):
        yield item_identity(loads(text))
