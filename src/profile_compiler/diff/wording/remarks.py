"""Whom a change reaches, and what else follows from it."""

from collections.abc import Iterator

from profile_compiler.diagnostics import counted
from profile_compiler.diff.model import Change, Hazard
from profile_compiler.diff.wording.phrases import Phrase, Quoted, counted_companies, shown_value, some_names

_MANY = 20
_HAZARDS: dict[Hazard, str] = {
    "breaks-applications": "running applications that read it will break",
    "stops-loaders": "running applications whose loader lacks it will break: no reload, and no start",
    "needs-passing": "they fail in an application that does not pass it yet",
    "drops-inherited-items": "does not get all of its parent's items; `append` adds, and `params` replaces",
    "platform-key": "its own key is gone: it now runs on the platform's key",
    "company-key": "its own key is gone: it now runs on the company's key",
}


def remark_phrases(change: Change, *, with_reach: bool = True) -> Iterator[Phrase]:
    if with_reach and change.profiles and (change.kind != "profile" or change.action == "not-compared"):
        yield [f"reaches {counted(len(change.profiles), 'profile')}: ", *some_names(change.profiles)]
    if with_reach:
        yield from _companies(change)
    if change.hazard:
        who = [*some_names(change.others), ": "] if change.kind == "profile" else []
        yield [*who, _HAZARDS[change.hazard]]
    if change.blocked:
        yield _blocked(change)
    if change.feeds:
        yield ["feeds the computed ", *some_names(change.feeds)]
    if change.kind == "policy" and change.is_risky:
        yield ["a safeguard is weakened"]
    yield from _others(change)
    if change.kind == "profile" and change.is_risky and not change.hazard:
        yield from _refused_callers(change)
    if change.kind == "prompt" and change.aspect:
        yield _how_shown(change)


def _refused_callers(change: Change) -> Iterator[Phrase]:
    if change.action in ("removed", "switched-off") or change.aspect == "expires":
        yield ["callers who ask for it get an error"]
    elif change.aspect not in ("company", "user"):
        yield [f"callers who ask by the old {change.aspect or 'slug'} get an error"]


def _how_shown(prompt: Change) -> Phrase:
    if prompt.aspect == "template":
        return ["shown as written, since what it does depends on the run"]
    how = "each changes in its own way" if prompt.aspect == "various" else "the same words change in each"
    return [f"{how}; shown for ", Quoted(prompt.profiles[0])]


def _others(change: Change) -> Iterator[Phrase]:
    names = change.others
    if not names and change.kind == "recipient":
        yield ["in .sops.yaml only; no secrets file changes its keys"]
    elif not names:
        return
    elif change.kind == "default":
        yield ["reaches the companies with no default of their own: ", *some_names(names)]
    elif change.kind == "segment":
        yield [f"differs for {counted_companies(names)}: ", *some_names(names)]
    elif (change.kind, change.aspect) == ("policy", "for"):
        yield [f"may no longer bind {counted_companies(names)}: ", *some_names(names)]
    elif change.kind in ("recipient", "setting"):
        yield [f"in {counted(len(names), 'secrets file')}: ", *some_names(names, 3)]


def _companies(change: Change) -> Iterator[Phrase]:
    """Those that the change's own words name are not named again."""
    if change.kind in ("company", "segment", "record") or change.companies == change.others:
        return
    rest = sorted({*change.companies} - {*change.joined, *change.left})
    why = ", by a change of labels" if change.is_by_labels else ""
    for words, names in (("newly in", change.joined), ("no longer in", change.left)):
        if names:
            yield [f"{words}, {counted_companies(names)}: ", *some_names(names, _MANY)]
    if rest:
        yield [f"changes values for {counted_companies(rest)}{why}: ", *some_names(rest)]


def _blocked(change: Change) -> Phrase:
    count = len(change.blocked)
    phrase = [f"blocked in {counted(count, 'profile')} with {'its' if count == 1 else 'their'} own value: "]
    for index, blocker in enumerate(change.blocked[:3]):
        kept = ["unset"] if blocker.value is None else [shown_value(blocker.value)]
        kept = ["a secret"] if kept == ["(secret)"] else kept
        by = [] if blocker.by == blocker.profile else [", from ", Quoted(blocker.by)]
        phrase += [", " if index else "", Quoted(blocker.profile), " (", *kept, *by, ")"]
    return [*phrase, f" and {count - 3:,} more"] if count > 3 else phrase


def only_in(change: Change) -> Phrase:
    return ["only in ", *some_names(change.environments, 20)] if change.environments else []
