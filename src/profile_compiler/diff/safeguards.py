"""Changes to what is allowed: the schema, its locks and secret marks, and profiles' rules."""

import json
from collections.abc import Callable, Iterator

from profile_compiler.compile.model import ParamPath, Resolved, Rule
from profile_compiler.compile.schema.keywords import OTHER_KEYS
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Place
from profile_compiler.diff.before_after import Pair, Sides
from profile_compiler.diff.causes import changed_ancestry, files_of
from profile_compiler.diff.constraints import (
    DECLARED,
    NESTED,
    Constraints,
    Demand,
    constraints_of,
    direction,
)
from profile_compiler.diff.findings import Cause, Finding, Findings
from profile_compiler.diff.model import HIDDEN, Kind, Value
from profile_compiler.redaction import Redaction

_Rules = tuple[Rule, ...]


def schema_findings(sides: Sides, old: Schema, new: Schema) -> Iterator[Finding]:
    was, now = (constraints_of(schema.links, [((), schema.root)]) for schema in (old, new))
    came_or_went = {path for path, keyword in was.keys() ^ now.keys() if keyword == DECLARED}
    for path in sorted(came_or_went):
        if not any(path[:depth] in came_or_went for depth in range(len(path))):
            is_added = (path, DECLARED) in now
            cause = Cause((now if is_added else was)[path, DECLARED].places[0], is_old=not is_added)
            declared = Finding("schema", "added" if is_added else "removed", _path_text(path), cause=cause)
            is_missed = not is_added and _is_relied_on(old, path, was)
            yield declared.marked("breaks-applications" if is_missed else None)

    def is_kept(path: ParamPath) -> bool:
        return not any(path[: depth + 1] in came_or_went for depth in range(len(path)))

    for key in (key for key in now | was if is_kept(key[0])):
        if finding := _finding(sides.redaction, "schema", key, was, now, lambda place, _: place):
            yield finding.marked("breaks-applications" if _is_retyped(key, was, now) else None)


def _is_relied_on(schema: Schema, path: ParamPath, demands: Constraints) -> bool:
    """Whether an application could count on it: it was required, or had a default."""
    return (path, "required") in demands or (len(path) == 1 and path[0] in schema.defaults)


def _is_retyped(key: tuple[ParamPath, str], was: Constraints, now: Constraints) -> bool:
    """No value of the old type is of the new one."""
    return key[1] == "type" and key in was and key in now and was[key].value.isdisjoint(now[key].value)


def compare_rules(sides: Sides, pairs: list[Pair], findings: Findings) -> None:
    known: dict[object, list[Finding]] = {}
    for pair in pairs:
        old, new = pair
        if not old.rules and not new.rules:
            continue
        lineages = (old.node.parents, new.node.parents) if old.document is new.document else pair
        if (key := (old.rules, new.rules, lineages)) not in known:
            known[key] = list(_rule_findings(sides, pair))
        for finding in known[key]:
            findings.add(finding, new.env, [new.slug])


def _rule_findings(sides: Sides, pair: Pair) -> Iterator[Finding]:
    assert sides.old.schema is not None and sides.new.schema is not None
    if _plain_rules(pair.old) == _plain_rules(pair.new) is not None:
        return
    links = sides.old.schema.links, sides.new.schema.links
    for finding in rule_findings(sides.redaction, links, (pair.old.rules, pair.new.rules)):
        cause = finding.cause
        if cause and cause.place.file not in files_of(pair.new if cause.is_old else pair.old):
            finding = finding._replace(cause=changed_ancestry(pair, cause.place.file) or cause)
        yield finding


def rule_findings(
    redaction: Redaction, links: tuple[SchemaLinks, SchemaLinks], rules: tuple[_Rules, _Rules]
) -> Iterator[Finding]:
    """`links` and `rules` are those before and after."""
    was, now = (
        constraints_of(linked, [(rule.path, rule.node) for rule in side])
        for linked, side in zip(links, rules, strict=True)
    )
    for key in now | was:

        def written_at(place: Place, is_old: bool, path: ParamPath = key[0]) -> Place:
            return _in_profile(place, path, rules[not is_old])

        finding = _finding(redaction, "rule", key, was, now, written_at)
        if finding is not None and key[1] == DECLARED:
            finding = _listed(finding, key[0], was)
        if finding is not None:
            yield finding._replace(is_risky=finding.action != "tightened")


def _listed(finding: Finding, path: ParamPath, was: Constraints) -> Finding | None:
    """To list a key under `properties` frees it from what binds the keys that are not listed."""
    owner, others = path[:-1], (*path[:-1], "*")
    is_closed = any(
        at[: len(others)] == others or (at == owner and keyword in OTHER_KEYS) for at, keyword in was
    )
    return finding._replace(action="loosened" if finding.after else "tightened") if is_closed else None


def _plain_rules(profile: Resolved) -> set[tuple[ParamPath, Place]] | None:
    """Equal rules have equal nodes. None if a rule's meaning also depends on another file."""
    if any("$ref" in str(rule.schema) for rule in profile.rules):
        return None
    return {(rule.path, rule.node) for rule in profile.rules}


def _in_profile(place: Place, path: ParamPath, rules: tuple[Rule, ...]) -> Place:
    """A rule is linked under a made-up file name; this is where it was written."""
    for rule in rules:
        if rule.node.file == place.file and path[: len(rule.path)] == rule.path:
            return rule.place.key_of(*place.path)
    return place


def _finding(
    redaction: Redaction,
    kind: Kind,
    key: tuple[ParamPath, str],
    was: Constraints,
    now: Constraints,
    written_at: Callable[[Place, bool], Place],
) -> Finding | None:
    path, keyword = key
    old, new = was.get(key), now.get(key)
    if old is not None and new is not None and old.value == new.value:
        return None
    olds = [written_at(place, True) for place in (old.places if old else ())]
    news = [written_at(place, False) for place in (new.places if new else ())]
    action = direction(keyword, old, new)
    is_gone = not news or (action == "loosened" and not {p.file for p in olds} <= {p.file for p in news})
    places, others = (olds, news) if is_gone else (news, olds)
    cause = Cause(next((place for place in places if place not in others), places[-1]), is_gone)
    is_hidden = keyword in ("enum", "pattern") and _could_hold_secret(redaction, path)
    before, after = (side and (HIDDEN if is_hidden else _shown(keyword, side)) for side in (old, new))
    return Finding(kind, action, _path_text(path), keyword, before, after, cause)


def _could_hold_secret(redaction: Redaction, path: ParamPath) -> bool:
    """With no path, the choices are whole sets of parameters."""
    return not path or redaction.hides_path(path)


def _shown(keyword: str, demand: Demand) -> Value:
    if not isinstance(demand.value, frozenset):
        return Value.of(demand.value)
    if keyword in NESTED and demand.value != {"false"}:
        return Value.of("…")
    items = [json.loads(text) for text in sorted(demand.value)]
    if keyword == "type" and "number" in items:
        items.remove("integer")
    return Value.of(items[0] if len(items) == 1 and keyword != "enum" else items)


def _path_text(path: ParamPath) -> str:
    return ".".join(path).replace(".[]", "[]")
