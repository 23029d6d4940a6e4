"""Changes to parameters: plain values, secrets, computed values and integration sources."""

from profile_compiler.compile.derived import readers_of
from profile_compiler.compile.model import ParamPath
from profile_compiler.diagnostics import dotted
from profile_compiler.diff.before_after import Delta, Pair, Sides
from profile_compiler.diff.causes import Causes
from profile_compiler.diff.findings import Cause, Finding, Findings, Reach, widest_first
from profile_compiler.diff.hazards import hazard_of
from profile_compiler.diff.model import Hazard, Kind

_KINDS: dict[str, Kind] = {
    "secret": "secret",
    "hidden": "secret",
    "integration": "integration",
    "expression": "computed",
    "function": "computed",
}


def compare_values(sides: Sides, pairs: list[Pair], causes: Causes, findings: Findings) -> None:
    reaches: dict[tuple[Delta, Cause | None, Hazard | None], Reach] = {}
    readers: dict[tuple[int, str], set[str]] = {}
    for pair in sorted(pairs, key=lambda pair: widest_first(pair.new.slug)):
        profile = pair.new
        for delta in sides.of_pair(pair):
            cause, hazard = causes.of(pair, delta.path), hazard_of(sides, pair, delta)
            if (key := (gist_of(delta), cause, hazard)) not in reaches:
                reaches[key] = findings.add(value_finding(delta, cause).marked(hazard), profile.env)
            reaches[key].profiles.add(profile.slug)
            if (read := (id(profile.sources), delta.path[0])) not in readers:
                readers[read] = readers_of({delta.path[0]}, profile.sources.values())
            reaches[key].feeds |= readers[read]
    by_line: dict[tuple[Cause, ParamPath], list[Reach]] = {}
    for (delta, cause, _), reach in reaches.items():
        sides.moved |= {delta.path[0], *reach.feeds}
        if cause is not None:
            by_line.setdefault((cause, delta.path), []).append(reach)
    for (cause, path), group in by_line.items():
        reached = set[str]().union(*(reach.profiles for reach in group))
        max(group, key=lambda reach: len(reach.profiles)).blocked += causes.blockers(cause, path, reached)


def gist_of(delta: Delta) -> Delta:
    """An item that a parent adds is one change, whatever else each descendant's list holds."""
    if delta.items and delta.items.changed:
        return Delta(delta.path, None, None, delta.items._replace(has_kept=True))
    return delta


def value_finding(delta: Delta, cause: Cause | None, aspect: str = "") -> Finding:
    forms = [side.form for side in (delta.after, delta.before) if side]
    kind: Kind = next((_KINDS[form] for form in forms if form in _KINDS), "value")
    return delta.finding(kind, dotted(delta.path), aspect, cause)
