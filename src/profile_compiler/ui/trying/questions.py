"""The boxes that an agent's profiles call for: its inputs, its context, and what its application gives."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import FunctionSource, IntegrationSource
from profile_compiler.compile.targeting.context_keys import context_keys, context_reads
from profile_compiler.diagnostics import Place
from profile_compiler.redaction import Redaction
from profile_compiler.ui import words
from profile_compiler.ui.trying.boxes import Box, path_in

Supplied = FunctionSource | IntegrationSource
# Deeper maps are typed as JSON. A schema may refer to itself.
_MAP_DEPTH = 3


class Questions:
    def __init__(self, agent: CompiledAgent, schema: Schema, env: str | None, redaction: Redaction) -> None:
        self._agent, self._schema, self._profiles = agent, schema, agent.concrete(env)
        self._redaction = redaction

    def passed(self, form: Mapping[str, str]) -> list[Box]:
        """Also those that were filled in for another profile, or in the address."""
        boxes = [*map(self._input, self._agent.sources.file.inputs), *self._context()]
        known = {box.name: box for box in boxes}
        filled = [name for name, text in form.items() if text and name not in known]
        extras = [*map(self._data, _paths("data", filled)), *map(_context_box, _paths("context", filled))]
        everything = (known | {box.name: box for box in extras}).values()
        return [box for box in everything if box.group != "data" or not self._schema.secret(box.path[0])]

    def supplied(self) -> dict[Supplied, Box]:
        """No secret is asked for, since none is shown."""
        sources = (each for profile in self._profiles for each in supplied_to(profile))
        return {each: self._answer(each) for each in sources if not self._schema.secret(each.name)}

    def _input(self, name: str) -> Box:
        return self._data((name,))

    def _data(self, path: ParamPath) -> Box:
        box = Box("data", path, words.label(self._schema, path))
        parameter = self._schema.parameters.get(path[0])
        if parameter and len(path) == 1:
            return replace(self._described(box, parameter.described_by), types=parameter.types)
        return self._described(box, list(self._schema.parts.nodes(path)))

    def _answer(self, source: Supplied) -> Box:
        box = self._input(source.name)
        if isinstance(source, FunctionSource):
            about = f"What the function `{source.function}` returns."
            return replace(box, group="function", path=(source.function, source.name), help=about)
        about = f"The company's `{source.field}` in {source.integration}."
        types = box.types and [*box.types, "null"]
        return replace(box, group="lookup", path=source.lookup, types=types, help=about)

    def _context(self) -> list[Box]:
        declared = {box.path: box for box in self._declared_context()}
        read: dict[ParamPath, list[Any]] = {}
        shown = map(self._redaction.profile, self._profiles)  # Constants are suggested.
        for path, constants in (each for profile in shown for each in context_reads(profile)):
            read.setdefault(path, []).extend(constants)
        boxes = {path: declared.get(path) or _context_box(path) for path in [*declared, *sorted(read)]}
        holders = {path[:length] for path in boxes for length in range(1, len(path))}
        leaves = (box for path, box in boxes.items() if path not in holders)
        return [replace(box, examples=box.examples or read.get(box.path, ())) for box in leaves]

    def _declared_context(self) -> Iterator[Box]:
        declared = context_keys(self._schema.links, self._agent.sources, []).declared or {}
        for key, rule in declared.items():
            yield from self._context_at((key,), [rule.node] if rule else [])

    def _context_at(self, path: ParamPath, nodes: list[Place]) -> Iterator[Box]:
        nodes = self._schema.links.closure(nodes)
        yield self._described(_context_box(path), nodes)
        for key, inner in self._schema.links.properties(nodes).items() if len(path) < _MAP_DEPTH else ():
            yield from self._context_at((*path, key), inner)

    def _described(self, box: Box, nodes: list[Place]) -> Box:
        links, types_at = self._schema.links, self._schema.types_at
        items = links.closure(links.under(nodes, ["items"]))
        keywords = links.merged(nodes)
        examples, about = keywords.get("enum", ()), keywords.get("description")
        return replace(box, types=types_at(nodes), item_types=types_at(items), examples=examples, help=about)


def supplied_to(profile: Resolved) -> Iterator[Supplied]:
    for each in profile.sources.values():
        if isinstance(each, FunctionSource) or (isinstance(each, IntegrationSource) and each.is_external):
            yield each


def _paths(group: str, names: Iterable[str]) -> Iterator[ParamPath]:
    return (path_in(name) for name in names if name.startswith(f"{group}."))


def _context_box(path: ParamPath) -> Box:
    return Box("context", path, " › ".join([words.spaced(path[0]), *path[1:]]))
