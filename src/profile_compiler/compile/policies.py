"""The settings' policies: rules that bind whatever their callers can be served."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from profile_compiler.compile.checks.nested_secrets import secrets_in_rule
from profile_compiler.compile.checks.rules import RuleMaker
from profile_compiler.compile.checks.written import misspelt_in_rule
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Rule
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.compile.targeting.segments import Reading
from profile_compiler.diagnostics import Place, Problem, closest, errors_in
from profile_compiler.sources import models
from profile_loader._shared import targets as t


class Policy(NamedTuple):
    """As it binds one agent: with only the rules on parameters that the agent declares."""

    name: str
    target: t.Target
    rules: tuple[Rule, ...]


def policies_of(common: Common, agent: str) -> Iterator[Policy]:
    """One whose `for` has an error is left out, and so is a rule that has one."""
    schema, maker = common.schemas.get(agent), RuleMaker(common.links)
    for name, written in common.settings.policies.items() if schema else ():
        if schema and (written.agents is None or agent in written.agents):
            place, problems = place_of_policy(common, name), list[Problem]()
            target = _target(common, written, place, problems)
            rules = tuple(_rules(written, place.child("rules"), schema, maker))
            if rules and not errors_in(problems):
                yield Policy(name, target, rules)


def rules_for(policies: Iterable[Policy], common: Common, env: str | None, company: str | None) -> list[Rule]:
    """Those that bind some caller of this company; without one, of any."""
    facts = common.companies.facts_of(company) if company else in_environment(env)
    binding = (
        each for each in policies if each.target.given(in_environment(env)).given(facts) is not t.NOBODY
    )
    return [rule for policy in binding for rule in policy.rules]


def check_policies(common: Common) -> list[Problem]:
    """Their own faults."""
    problems: list[Problem] = []
    maker = RuleMaker(common.links)
    for name, written in common.settings.policies.items():
        place = place_of_policy(common, name)
        _target(common, written, place, problems)
        problems += _unknown_agents(common, written.agents or [], place.child("agents"))
        for text, rule in written.rules.items():
            maker.make((text,), rule, place.child("rules", text), None, problems)
            problems += _path_faults(common, written, text, place.key_of("rules", text))
            problems += _misspelt(common, written, text, place.child("rules"), maker)
    return problems


def _misspelt(
    common: Common, written: models.Policy, text: str, place: Place, maker: RuleMaker
) -> list[Problem]:
    """Of the agents that it binds, the most lenient counts."""
    schemas = (common.schemas.get(name) for name in written.agents or common.schemas)
    only = written.model_copy(update={"rules": {text: written.rules[text]}})
    found = (
        list(misspelt_in_rule(rule, schema))
        for schema in filter(None, schemas)
        for rule in _rules(only, place, schema, maker)
    )
    return min(found, key=len, default=[])


def place_of_policy(common: Common, name: str) -> Place:
    return Place(common.segments.path, ("policies", name))


def _target(common: Common, written: models.Policy, place: Place, problems: list[Problem]) -> t.Target:
    if written.for_ is None:
        return t.EVERYONE
    return common.segments.target_of(written.for_, place.child("for"), Reading(problems))


def _rules(written: models.Policy, place: Place, schema: Schema, maker: RuleMaker) -> Iterator[Rule]:
    for text, wanted in written.rules.items():
        path = schema.path_of(text)
        is_usable = _has(schema, path) and not any(secrets_in_rule(text, wanted, place, schema.secret))
        if is_usable and (rule := maker.make(path, wanted, place.child(text), None, [])):
            yield rule


def _has(schema: Schema, path: ParamPath) -> bool:
    return schema.declares(path[0]) and schema.path_fault(path, schema.root) is None


def _unknown_agents(common: Common, names: list[str], place: Place) -> Iterator[Problem]:
    for index, name in enumerate(names):
        if name not in common.schemas:
            yield place.child(index).error(
                "unknown-target.agent", name=name, guess=closest(name, common.schemas)
            )


def _path_faults(common: Common, written: models.Policy, text: str, place: Place) -> Iterator[Problem]:
    """A broken schema may declare any name."""
    schemas = {name: schema for name, schema in common.schemas.items() if schema}
    having = [name for name, schema in schemas.items() if _has(schema, schema.path_of(text))]
    bound = [schemas[name] for name in having if written.agents is None or name in written.agents]
    found = secrets_in_rule(text, written.rules[text], place, lambda at: any(s.secret(at) for s in bound))
    if exposed := list(found):
        yield from exposed
    elif len(schemas) == len(common.schemas) and not having:
        yield _undeclared(list(schemas.values()), text, place)
    elif written.agents and set(written.agents) <= schemas.keys() - having:
        yield place.warning("unknown-param.by-policys-agents", name=text)


def _undeclared(schemas: list[Schema], text: str, place: Place) -> Problem:
    for schema in schemas:
        path = schema.path_of(text)
        if schema.declares(path[0]) and (fault := schema.path_fault(path, place)):
            return fault
    guess = closest(text.partition(".")[0], {name for schema in schemas for name in schema.parameters})
    return place.error("unknown-param.by-policy", name=text, guess=guess)
