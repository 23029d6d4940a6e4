"""Who gets another profile without asking for one."""

from collections.abc import Iterable, Iterator, Sequence
from time import time

from profile_compiler.compile.checks.scopes import Scope, scopes_of
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Resolved
from profile_compiler.diagnostics import Place, dotted
from profile_compiler.diff.before_after import Delta, EnvPair, Pair, Sides
from profile_compiler.diff.findings import Cause, Finding, Findings, action_between
from profile_compiler.diff.hazards import key_hazard
from profile_compiler.diff.model import Value
from profile_compiler.diff.profiles import Match
from profile_compiler.diff.value_text import value_text

_Defaults = dict[Scope, Document]


def _defaults(documents: Iterable[Document | None], now: float) -> _Defaults:
    return {
        (document.company, document.user): document
        for document in documents
        if document and document.file.default and document.file.active
        if not document.has_expired(now)
    }


def _served(defaults: _Defaults, company: str | None, user: str | None) -> Document | None:
    return next((defaults[scope] for scope in scopes_of(company, user) if scope in defaults), None)


def _audience(company: str | None, user: str | None) -> str:
    return " in ".join(f"{kind} {name}" for kind, name in (("user", user), ("company", company)) if name)


def compare_defaults(
    sides: Sides,
    matches: list[Match],
    environments: Sequence[EnvPair],
    findings: Findings,
) -> None:
    now = time()
    # What a file that could not be read said of itself is not known, so it is taken as unchanged.
    matches = [(new if old and new and old.lost else old, new) for old, new in matches]
    olds, news = _defaults((old for old, _ in matches), now), _defaults((new for _, new in matches), now)
    later = {old: new for old, new in matches if old}
    earlier = {new: old for old, new in matches if new}
    for scope in news | olds:
        before, after = _served(olds, *scope), _served(news, *scope)
        if before is not None and after is not None and later[before] is after:
            continue
        slugs = [Value.of(document.slug, "profile") if document else None for document in (before, after)]
        finding = Finding(
            "default",
            action_between(before, after),
            _audience(*scope),
            _decided_by_company(scope, olds, news),
            slugs[0],
            slugs[1],
            cause=_cause(olds.get(scope), news.get(scope), later, earlier),
            is_risky=after is None,
            others=_without_their_own(sides, olds, news) if scope == (None, None) else (),
        )
        for old_env, env in environments:
            old = sides.old.profiles.get(old_env, {}).get(before.slug) if before else None
            new = sides.new.profiles[env][after.slug] if after else None
            findings.add(_with_values(sides, finding, old, new), env)


def _decided_by_company(scope: Scope, olds: _Defaults, news: _Defaults) -> str:
    """The side on which a user has no default, so that the user's company may give another."""
    if scope[0] or not scope[1]:
        return ""
    return "before" if scope not in olds else "after" if scope not in news else ""


def _without_their_own(sides: Sides, olds: _Defaults, news: _Defaults) -> tuple[str, ...]:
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


def _with_values(sides: Sides, finding: Finding, old: Resolved | None, new: Resolved | None) -> Finding:
    """How the values of these callers differ."""
    if old is None or new is None or not old.node.is_whole:
        return finding
    deltas = sorted(sides.of_pair(Pair(old, new)), key=lambda delta: delta.path)
    hazard = next(filter(None, (key_hazard(old, new, name) for name in new.sources)), None)
    return finding._replace(details=tuple(line for delta in deltas for line in _lines(delta))).marked(hazard)


def _lines(delta: Delta) -> Iterator[str]:
    name = f"the keys of {dotted(delta.path)}" if delta.is_order else dotted(delta.path)
    sides = ("-", delta.before), ("+", delta.after)
    return (f"{sign} {name} = {value_text(value)}" for sign, value in sides if value)
