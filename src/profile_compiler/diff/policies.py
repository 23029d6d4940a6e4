"""Changes to the settings' policies. One that binds less, or fewer callers, is a weakened safeguard."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from profile_compiler.compile.model import ParamPath, Rule
from profile_compiler.compile.policies import place_of_policy, policies_of
from profile_compiler.compile.targeting.audience import in_environment, structure, target_text
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.model import Action, Value
from profile_compiler.diff.safeguards import rule_findings
from profile_compiler.project.project import Project
from profile_compiler.redaction import Redaction
from profile_loader._shared import targets as t

# The aspects of a policy that binds other companies, because their labels differ.
FREED, BOUND = "no longer binds", "now binds"


class _Policy(NamedTuple):
    """With what it asks of any agent."""

    project: Project
    place: Place
    target: t.Target
    rules: dict[ParamPath, Rule]
    agents: list[str]

    def rest_for(self, company: str | None, env: str | None) -> t.Target:
        facts = self.project.common.companies.facts_of(company)
        return self.target.given(facts).given(in_environment(env))

    def binds(self, company: str) -> bool:
        return any(self.rest_for(company, env) is not t.NOBODY for env in self.project.environments)


def _policies(project: Project, agents: Sequence[str]) -> dict[str, _Policy]:
    found: dict[str, _Policy] = {}
    for agent in agents:
        for name, target, rules in policies_of(project.common, agent):
            place = place_of_policy(project.common, name)
            policy = found.setdefault(name, _Policy(project, place, target, {}, []))
            policy.rules.update((rule.path, rule) for rule in rules)
            policy.agents.append(agent)
    return found


def policy_findings(
    before: Project, after: Project, redaction: Redaction, only: Collection[str] | None = None
) -> Iterator[Finding]:
    """With `only`, just these companies are looked at; and if there are some, just their policies."""
    agents = [
        name for name, schema in after.common.schemas.items() if schema and before.common.schemas.get(name)
    ]
    olds, news = _policies(before, agents), _policies(after, agents)
    for name in news | olds:
        old, new = olds.get(name), news.get(name)
        if only and not any(side.binds(company) for side in (old, new) if side for company in only):
            continue
        if old and new:
            yield from _callers(name, old, new, only)
            yield from _agents(name, old, new)
            yield from _rules(name, old, new, redaction)
        elif side := old or new:
            cause = Cause(side.place.key_of(), is_old=side is old)
            yield Finding("policy", "removed" if old else "added", name, cause=cause, is_risky=side is old)


def _narrowed(name: str, aspect: str, is_looser: bool, sides: tuple[_Policy, _Policy]) -> Finding:
    """At the key of that name, or where it was."""
    written = sides[1].project.settings.policies[name]
    is_gone = aspect not in written.model_dump(by_alias=True, exclude_none=True)
    cause = Cause(sides[not is_gone].place.key_of(aspect), is_old=is_gone)
    return Finding("policy", _action(is_looser), name, aspect, cause=cause, is_risky=is_looser)


def _action(is_looser: bool) -> Action:
    return "loosened" if is_looser else "tightened"


def _callers(name: str, old: _Policy, new: _Policy, only: Collection[str] | None) -> Iterator[Finding]:
    was, now = old.project.common.companies, new.project.common.companies
    companies = [each for each in (now.names if only is None else only) if each in was.names]
    before, after = (Value.of(target_text(side.target), "expression") for side in (old, new))
    if structure(old.target) == structure(new.target):
        relabelled = sorted(each for each in companies if was.labels_of(each) != now.labels_of(each))
        cause = Cause(new.place.key_of("for"))
        for aspect, one, other in ((FREED, old, new), (BOUND, new, old)):
            if moved := tuple(each for each in relabelled if one.binds(each) and not other.binds(each)):
                yield Finding("policy", "changed", name, aspect, cause=cause, others=moved)
        return
    freed = [each for each in (*companies, None) if _may_free(old, new, each)]
    finding = _narrowed(name, "for", bool(freed), (old, new))
    yield finding._replace(before=before, after=after, others=tuple(sorted(filter(None, freed))))


def _may_free(old: _Policy, new: _Policy, company: str | None) -> bool:
    """Unless each of its callers that was bound plainly still is."""
    rests = ((old.rest_for(company, env), new.rest_for(company, env)) for env in new.project.environments)
    return not all(
        was is t.NOBODY or now is t.EVERYONE or structure(was) == structure(now) for was, now in rests
    )


def _agents(name: str, old: _Policy, new: _Policy) -> Iterator[Finding]:
    written = [side.project.settings.policies[name].agents for side in (old, new)]
    if written[0] != written[1] and old.agents != new.agents:
        finding = _narrowed(name, "agents", not set(old.agents) <= set(new.agents), (old, new))
        yield finding._replace(before=Value.of(sorted(old.agents)), after=Value.of(sorted(new.agents)))


def _rules(name: str, old: _Policy, new: _Policy, redaction: Redaction) -> Iterator[Finding]:
    links = old.project.common.links, new.project.common.links
    found = list(rule_findings(redaction, links, (tuple(old.rules.values()), tuple(new.rules.values()))))
    for path in old.rules.keys() ^ new.rules.keys():  # Even an empty rule asks for a value.
        subject, is_gone = ".".join(path), path in old.rules
        if not any(each.subject.startswith(subject) for each in found):
            cause = Cause((old if is_gone else new).rules[path].place.key_of(), is_gone)
            after = None if is_gone else Value.of(True)
            found.append(Finding("rule", _action(is_gone), subject, "required", None, after, cause, is_gone))
    return (
        each._replace(kind="policy", subject=name, aspect=f"{each.subject}: {each.aspect}") for each in found
    )
