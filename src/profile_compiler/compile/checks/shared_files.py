"""Checks of shared files and records, so that a fault shows before some agent comes to use them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from profile_compiler.compile.ancestry import Ancestry
from profile_compiler.compile.checks.agent_sections import check_reach
from profile_compiler.compile.checks.secrets import check_schema
from profile_compiler.compile.checks.values import check_run
from profile_compiler.compile.inherit import Inheritance, idle_everywhere
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.integrations import check_records
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.policies import check_policies
from profile_compiler.compile.prepare import Preparer
from profile_compiler.compile.schema.parameters import Schema, any_of
from profile_compiler.compile.stack import Stack
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import Problem
from profile_compiler.sources.layout import SHARED
from profile_loader._shared import merge


def check_common(common: Common) -> Iterator[Problem]:
    problems: list[Problem] = []
    schemas = [schema for schema in common.schemas.values() if schema]
    preparer = Preparer(common, any_of(schemas), (), problems, is_for_any_agent=True)
    nodes = Ancestry({}, common.shared, preparer.prepare, problems).link(common.shared.values())
    if len(schemas) == len(common.schemas):
        yield from problems
        # A company's default is checked in each agent, where its values have their place.
        parents = {parent for node in nodes for parent in node.parents}
        nodes = [node for node in nodes if node in parents or not node.document.is_company_default]
        found = _check_resolved(common, schemas, nodes)
        yield from (problem for problem in found if problem.place.file.startswith(f"profiles/{SHARED}/"))
    else:  # A broken schema may declare any name, and allow any value.
        yield from (problem for problem in problems if problem.code != "unknown-param")
    for document in common.shared.values():
        yield from check_reach(document, common)
    yield from check_records(common)
    yield from check_policies(common)
    yield from (problem for schema in schemas for problem in check_schema(schema))


def _check_resolved(common: Common, schemas: list[Schema], nodes: list[Node]) -> Iterator[Problem]:
    defaults: dict[str, Any] = reduce(merge, (schema.defaults for schema in schemas), {})
    passes = {env: Inheritance(defaults, env) for env in common.environments}
    for env, inheritance in passes.items():
        for node in nodes:
            profile = inheritance.resolve(node)
            for name in {name for section in node.sections_in(env) for name in section.names}:
                yield from (replace(problem, env=env) for problem in _fits_no_agent(profile, name, schemas))
    yield from idle_everywhere(list(passes.values()))


def _fits_no_agent(profile: Resolved, name: str, schemas: list[Schema]) -> list[Problem]:
    if name not in profile.params:
        return []
    alone = Resolved(profile.node, profile.env, Stack(Values({name: profile.params[name]}, {})))
    faults: list[Problem] = []
    for schema in schemas:
        if name in schema.plain_names:
            if not (found := check_run(alone, (), schema, alone.stack.values)):
                return []
            faults = faults or found
    return faults
