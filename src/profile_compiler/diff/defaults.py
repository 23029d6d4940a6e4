"""Who gets another profile without asking for one."""

from collections.abc import Iterable, Iterator

from profile_compiler.compile.checks.scopes import Scope
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Place, dotted
from profile_compiler.diff.before_after import Delta, EnvPair, Pair, Sides
from profile_compiler.diff.callers import EVERYONE_ELSE, STRANGERS, Callers, Crowd, Defaults, default_of
from profile_compiler.diff.cohorts import Cohort, Cohorts, Question
from profile_compiler.diff.findings import Cause, Finding, Findings, action_between
from profile_compiler.diff.hazards import key_hazard
from profile_compiler.diff.model import Value
from profile_compiler.diff.value_text import value_text
from profile_compiler.diff.values import value_finding


def _audience(company: str | None, user: str | None) -> str:
    return " in ".join(f"{kind} {name}" for kind, name in (("user", user), ("company", company)) if name)


def compare_defaults(
    cohorts: Cohorts, sides: Sides, callers: Callers, envs: EnvPair, findings: Findings
) -> None:
    for scope in filter(callers.is_switched, callers.new_defaults | callers.old_defaults):
        before, after = default_of(callers.old_defaults, scope), default_of(callers.new_defaults, scope)
        old = sides.old.profiles.get(envs[0], {}).get(before.slug) if before else None
        new = sides.new.profiles[envs[1]][after.slug] if after else None
        finding = _finding(sides, callers, scope, before, after)
        if old is None or new is None or not old.node.is_whole:
            findings.add(finding, envs[1]).companies.update(callers.deciding(scope))
            findings.changes_values = True
        else:
            _compare(cohorts, sides, callers.deciding(scope), finding, Pair(old, new), findings)
            findings.changes_values |= scope[0] is None and _differ(cohorts, sides, Pair(old, new))


def _finding(
    sides: Sides, callers: Callers, scope: Scope, before: Document | None, after: Document | None
) -> Finding:
    olds, news = callers.old_defaults, callers.new_defaults
    was, now = (Value.of(document.slug, "profile") if document else None for document in (before, after))
    return Finding(
        "default",
        action_between(before, after),
        _audience(*scope),
        _decided_by_company(scope, olds, news),
        was,
        now,
        cause=_cause(olds.get(scope), news.get(scope), callers.later, callers.earlier),
        is_risky=after is None,
        others=_without_their_own(sides, olds, news) if scope == EVERYONE_ELSE else (),
    )


def _question(sides: Sides, pair: Pair) -> Question:
    layers = (layer for profile in pair for layer in profile.stack.layers)
    names = frozenset(delta.path[0] for delta in sides.of_pair(pair))
    return Question(pair, names.union(*map(sides.names_in, layers)), None)


def _differ(cohorts: Cohorts, sides: Sides, pair: Pair) -> bool:
    """For a caller whose company is not known."""
    question = _question(sides, pair)
    return any(_differs(cohort) for cohort in cohorts.of(question, STRANGERS, {}))


def _differs(cohort: Cohort) -> bool:
    return any(cohort.runs.differ_at((name,)) for name in cohort.question.names)


def _compare(
    cohorts: Cohorts,
    sides: Sides,
    companies: tuple[str, ...],
    finding: Finding,
    pair: Pair,
    findings: Findings,
) -> None:
    """One company's values are shown as it gets them, with the overlays that all its runs have."""
    served = list(cohorts.of(_question(sides, pair), Crowd(companies, True), {}))
    is_one = finding.subject and served
    deltas = served[0].runs.plain_deltas() if is_one else sides.of_pair(pair)
    reach = findings.add(_with_values(finding, pair, deltas), pair.new.env)
    reach.companies.update(name for each in filter(_differs, served) for name in each.companies if name)
    findings.changes_values |= bool(reach.companies)


def _decided_by_company(scope: Scope, olds: Defaults, news: Defaults) -> str:
    """The side on which a user has no default, so that the user's company may give another."""
    company, user = scope
    if company or not user or (scope in olds and scope in news):
        return ""
    return "after" if scope in olds else "before"


def _without_their_own(sides: Sides, olds: Defaults, news: Defaults) -> tuple[str, ...]:
    companies = sides.new.common.settings.companies or {}
    return tuple(
        name
        for name, company in sorted(companies.items())
        if company.active and (name, None) not in olds and (name, None) not in news
    )


def _cause(
    old: Document | None,
    new: Document | None,
    later: dict[Document, Document | None],
    earlier: dict[Document, Document | None],
) -> Cause | None:
    if new is not None:
        was = earlier[new]
        return Cause(Place(new.path).key_of(_deciding_key(was, new) if was else "default"))
    if old is None:
        return None
    now = later[old]
    if now is not None and (key := _deciding_key(old, now)) in now.file.model_fields_set:
        return Cause(Place(now.path).key_of(key))
    return Cause(Place(old.path).key_of("default"), is_old=True)


def _deciding_key(old: Document, new: Document) -> str:
    keys = ("default", "active", "expires", "company", "user")
    return next((key for key in keys if getattr(old.file, key) != getattr(new.file, key)), "default")


def _with_values(finding: Finding, pair: Pair, deltas: Iterable[Delta]) -> Finding:
    """How the values of these callers differ."""
    deltas = sorted(deltas, key=lambda delta: delta.path)
    lines = tuple(line for delta in deltas for line in _lines(delta))
    values = tuple(value_finding(delta, None).as_change() for delta in deltas)
    hazard = next(filter(None, (key_hazard(*pair, name) for name in pair.new.sources)), None)
    return finding._replace(details=lines, values=values).marked(hazard)


def _lines(delta: Delta) -> Iterator[str]:
    name = f"the keys of {dotted(delta.path)}" if delta.is_order else dotted(delta.path)
    sides = ("-", delta.before), ("+", delta.after)
    return (f"{sign} {name} = {value_text(value)}" for sign, value in sides if value)
