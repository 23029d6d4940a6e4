"""All that the profiles write, in their own values and in their layers."""

from collections.abc import Iterator
from typing import Any

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.stack import distinct_layers
from profile_compiler.diagnostics import KeyPath


def written_values(profiles: list[Resolved]) -> list[tuple[KeyPath, Any]]:
    """Each with its path, and once however many profiles share it. A value that comes at run time is None."""
    return list({(path, id(value)): (path, value) for path, value in _all_written(profiles)}.values())


def _all_written(profiles: list[Resolved]) -> Iterator[tuple[KeyPath, Any]]:
    for params, sources in (profile.stack.base for profile in profiles):
        yield from (((name,), value) for name, value in params.items())
        yield from ((source.path, None) for source in sources.values() if not source.spot)
    for layer in distinct_layers(profile.stack for profile in profiles):
        for section in layer.sections.values():
            yield from (((name,), value) for name, value in section.params.items())
            yield from ((step.path, step.stored["value"]) for step in section.files)
            yield from ((step.path, step.stored["value"]) for step in section.append)
