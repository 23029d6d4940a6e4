"""Changes in words, for every rendering. Users' own text is kept apart, so that each can make it safe."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os.path import commonprefix

from profile_compiler.diagnostics import counted
from profile_compiler.diff.constraints import DECLARED
from profile_compiler.diff.findings import action_between
from profile_compiler.diff.line_diff import as_lines, hunks
from profile_compiler.diff.locks import FROM_PARENT, UNDECLARED
from profile_compiler.diff.model import AgentDiff, BaseError, Change, Diff, Hazard, Items, Line, Value
from profile_compiler.diff.policies import BOUND, FREED
from profile_compiler.diff.value_text import item_lines, text_lines, value_text

NO_CHANGE = "No behaviour changes."
NO_VALUES = "Nobody's values change."
_FEW = 5
_MANY = 20
_WIDEST_VALUE = 60
_WIDEST_LINE = 200
_MOST_LINES = 40
# Two values that differ only in one of these would look the same.
_INVISIBLE = re.compile("[\u00a0\u00ad\u200b\u202f\u2060\ufeff]")
_HAZARDS: dict[Hazard, str] = {
    "breaks-applications": "running applications that read it will break",
    "stops-loaders": "running applications whose loader lacks it will break: no reload, and no start",
    "drops-inherited-items": "does not get all of its parent's items; `append` adds, and `params` replaces",
    "platform-key": "its own key is gone: it now runs on the platform's key",
    "company-key": "its own key is gone: it now runs on the company's key",
}
_ABOUT_VALUES = ("value", "default", "overlay", "experiment", "company", "segment")
_NEEDS = {"cel": "CEL, from `profile-loader[cel]`", "jinja": "Jinja, from `profile-loader[jinja]`"}


class Quoted(str):
    """Text that came from the sources."""


Phrase = list[str]


def _names(names: Sequence[str], few: int = _FEW) -> Phrase:
    shown = names if len(names) <= few + 1 else names[:few]
    phrase = [part for name in shown for part in (", ", Quoted(name))][1:]
    return [*phrase, f" and {len(names) - few:,} more"] if shown is not names else phrase


def _clipped(text: str, width: int, start: int = 0) -> str:
    return ("…" if start else "") + text[start : start + width] + ("…" if len(text) > start + width else "")


def _is_long(change: Change) -> bool:
    texts = [value_text(value) for value in (change.before, change.after)]
    return any(len(text) > _WIDEST_VALUE for text in texts) or is_text_edit(change)


def is_text_edit(change: Change) -> bool:
    return text_lines(change.before, change.after) is not None


def _value(value: Value | None) -> str:
    text = _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", _clipped(value_text(value), _WIDEST_VALUE))
    return text if value is None or value.form in ("secret", "hidden", "invalid") else Quoted(text)


def _item_counts(items: Items) -> str:
    counts = Counter(action_between(*item) for item in items.changed)
    parts = [f"{counted(count, 'item')} {action}" for action, count in sorted(counts.items())]
    return ", ".join(parts + ["the order changes"] * items.is_reordered)


def _transition(change: Change) -> Phrase:
    if change.items and change.items.changed and (change.items.has_kept or _is_long(change)):
        return [f": {_item_counts(change.items)}"]
    if _is_long(change):
        return [f" is {change.action}" if change.action in ("added", "removed") else " changes"]
    return [": ", _value(change.before), " → ", _value(change.after)]


def _profile(change: Change) -> Phrase:
    name = Quoted(change.subject)
    if change.action == "not-compared":
        return ["cannot be compared, because of errors in the base"]
    if change.action == "renamed":
        return ["profile ", _value(change.before), " is renamed to ", name]
    if change.aspect == "shadows":
        return [
            "profile ",
            name,
            " has the name of ",
            _value(change.before),
            ", and hides it from its callers",
        ]
    if change.action == "changed":
        return [f"{change.aspect} of profile ", name, *_transition(change)]
    return ["profile ", name, f" is {change.action.replace('-', ' ')}"]


def _default(change: Change) -> Phrase:
    def side(value: Value | None, which: str) -> Phrase:
        own = ["no profile"] if value is None else [_value(value)]
        return ["the company's default or ", *own] if change.aspect == which else own

    whose = ["default for ", Quoted(change.subject)] if change.subject else ["default for everyone else"]
    return [*whose, ": ", *side(change.before, "before"), " → ", *side(change.after, "after")]


def _secret(change: Change) -> Phrase:
    name = Quoted(change.subject)
    before, after = (value and value.form for value in (change.before, change.after))
    if change.aspect == "mac":
        return [name, " was edited without sops, so it may no longer decrypt; run `secrets verify`"]
    if change.action != "changed":
        return ["secret ", name, f" is {change.action}"]
    if before == after:
        return ["secret ", name, " is changed, or encrypted again" if after == "secret" else " is changed"]
    if (before, after) == ("hidden", "secret"):
        return [name, " moves from plaintext into a secrets file"]
    if (before, after) == ("secret", "hidden"):
        return [name, " moves from a secrets file into plaintext"]
    return ["secret ", name, *_transition(change)]


def _constraint(change: Change) -> Phrase:
    name = [Quoted(change.subject)] if change.subject else ["the parameters"]
    if not change.aspect:
        return ["the schema ", "declares " if change.action == "added" else "no longer declares ", *name]
    what = "allowed values" if change.aspect == "enum" else change.aspect
    start = [f"{change.kind} for ", *name, f" is {change.action}: {what}"]
    if change.aspect == DECLARED:
        return [*start[:-1], f" is {change.action}: {'now' if change.after else 'no longer'} listed"]
    if change.aspect == "required":
        return [*start[:-1], f" is {change.action}: {'now' if change.after else 'no longer'} required"]
    if _is_long(change) or change.before == change.after:
        return start
    nothing = "any" if change.aspect in ("enum", "type") else "none"
    before, after = (_value(value) if value else nothing for value in (change.before, change.after))
    return [*start, " ", before, " → ", after]


def _policy(change: Change) -> Phrase:
    start = ["policy ", Quoted(change.subject)]
    path, is_rule, keyword = change.aspect.rpartition(": ")
    if is_rule:
        return [*start, ": ", *_constraint(replace(change, kind="rule", subject=path, aspect=keyword))]
    if change.aspect in (FREED, BOUND):
        return [*start, f" {change.aspect} ", *_names(change.others)]
    return [
        *start,
        f" is {change.action}",
        *([f", in {change.aspect}", *_transition(change)] if change.aspect else []),
    ]


def _lock(change: Change) -> Phrase:
    name = Quoted(change.subject)
    if change.aspect == "x-locked":
        is_on = change.action == "tightened"
        return [
            name,
            " is locked: callers can no longer set it" if is_on else " is unlocked: callers can now set it",
        ]
    was, now = (value and value.data for value in (change.before, change.after))
    if change.aspect == FROM_PARENT:
        what = "what the schema does not declare" if change.subject == UNDECLARED else name
        return [f"a parent run's data can {'now' if now else 'no longer'} set ", what]
    if change.aspect == "x-template":
        return [
            name,
            f" is now a template in {now}" if now else " is no longer a template: it cannot be rendered",
        ]
    if not was or not now:
        return [name, " is now marked as a secret" if now else " is no longer marked as a secret"]
    return [
        "secret ",
        name,
        f" is {'now' if now == 'shared' else 'no longer'} shared with companies' profiles",
    ]


def _record(change: Change) -> Phrase:
    field = [Quoted(change.subject), " of ", Quoted(change.aspect)]
    if all(value is None or value.form != "value" for value in (change.before, change.after)):
        again = ", or encrypted again" if change.action == "changed" else ""
        return ["secret field ", *field, f" is {change.action}{again}"]
    return ["field ", *field, *_transition(change)]


def _other(change: Change) -> Phrase:
    label = {"value": "", "setting": ""}.get(change.kind, f"{change.kind} ")
    start = [label, Quoted(change.subject)]
    if change.aspect == "wins over":
        return [*start, " now wins over ", _value(change.after)]
    if change.before is None and change.after is None:
        return [
            *start,
            " changes" if change.action == "changed" else f" is {change.action.replace('-', ' ')}",
        ]
    return [*start, *([", ", Quoted(change.aspect)] if change.aspect else []), *_transition(change)]


def _loader(change: Change) -> Phrase:
    return [f"the bundle now needs a loader with {_NEEDS.get(change.subject, change.subject)}"]


_HEADLINES = {
    "loader": _loader,
    "profile": _profile,
    "default": _default,
    "secret": _secret,
    "rule": _constraint,
    "schema": _constraint,
    "policy": _policy,
    "lock": _lock,
    "record": _record,
}


def headline_phrase(change: Change) -> Phrase:
    return _HEADLINES.get(change.kind, _other)(change)


def remark_phrases(change: Change, *, with_reach: bool = True) -> Iterator[Phrase]:
    """Whom a change reaches, and what else follows from it."""
    if with_reach and change.profiles and (change.kind != "profile" or change.action == "not-compared"):
        yield [f"reaches {counted(len(change.profiles), 'profile')}: ", *_names(change.profiles)]
    if with_reach:
        yield from _companies(change)
    if change.hazard:
        yield [*([*_names(change.others), ": "] if change.kind == "profile" else []), _HAZARDS[change.hazard]]
    if change.blocked:
        yield _blocked(change)
    if change.feeds:
        yield ["feeds the computed ", *_names(change.feeds)]
    if change.kind == "policy" and change.is_risky:
        yield ["a safeguard is weakened"]
    yield from _others(change)
    if (
        change.kind == "profile"
        and change.is_risky
        and not change.hazard
        and change.aspect not in ("company", "user")
    ):
        asked = (
            "for it"
            if change.action in ("removed", "switched-off") or change.aspect == "expires"
            else f"by the old {change.aspect or 'slug'}"
        )
        yield [f"callers who ask {asked} get an error"]
    if (change.kind, change.aspect) == ("prompt", "template"):
        yield ["shown as written, since what it does depends on the run"]
    elif change.kind == "prompt" and change.aspect:
        how = "each changes in its own way" if change.aspect == "various" else "the same words change in each"
        yield [f"{how}; shown for ", Quoted(change.profiles[0])]


def _others(change: Change) -> Iterator[Phrase]:
    names = change.others
    if not names and change.kind == "recipient":
        yield ["in .sops.yaml only; no secrets file changes its keys"]
    elif not names:
        return
    elif change.kind == "default":
        yield ["reaches the companies with no default of their own: ", *_names(names)]
    elif change.kind == "segment":
        yield [f"differs for {_counted_companies(names)}: ", *_names(names)]
    elif (change.kind, change.aspect) == ("policy", "for"):
        yield [f"may no longer bind {_counted_companies(names)}: ", *_names(names)]
    elif change.kind in ("recipient", "setting"):
        yield [f"in {counted(len(names), 'secrets file')}: ", *_names(names, 3)]


def _counted_companies(names: Sequence[str]) -> str:
    return "1 company" if len(names) == 1 else f"{len(names):,} companies"


def _companies(change: Change) -> Iterator[Phrase]:
    """Those that the change's own words name are not named again."""
    if change.kind in ("company", "segment", "record") or change.companies == change.others:
        return
    rest = sorted({*change.companies} - {*change.joined, *change.left})
    why = ", by a change of labels" if change.is_by_labels else ""
    for words, names in (("newly in", change.joined), ("no longer in", change.left)):
        if names:
            yield [f"{words}, {_counted_companies(names)}: ", *_names(names, _MANY)]
    if rest:
        yield [f"changes values for {_counted_companies(rest)}{why}: ", *_names(rest)]


def _blocked(change: Change) -> Phrase:
    count = len(change.blocked)
    phrase = [f"blocked in {counted(count, 'profile')} with {'its' if count == 1 else 'their'} own value: "]
    for index, blocker in enumerate(change.blocked[:3]):
        kept = ["unset"] if blocker.value is None else [_value(blocker.value)]
        kept = ["a secret"] if kept == ["(secret)"] else kept
        by = [] if blocker.by == blocker.profile else [", from ", Quoted(blocker.by)]
        phrase += [", " if index else "", Quoted(blocker.profile), " (", *kept, *by, ")"]
    return [*phrase, f" and {count - 3:,} more"] if count > 3 else phrase


def place_phrase(line: Line) -> Phrase:
    return [Quoted(f"{line.file}:{line.line}"), " (removed)" if line.is_old else ""]


def headline(change: Change) -> str:
    return "".join(headline_phrase(change))


def detail_lines(change: Change, most: int = _MOST_LINES) -> list[str]:
    """Each starts with "+", "-" or " ". Long lines are cut to the part where they differ."""
    lines = list(change.details)
    if change.items and change.items.changed:
        lines = [line for item in change.items.changed for line in item_lines(item, change.items.key)]
    if not lines and _is_long(change) and change.kind != "default" and change.action != "renamed":
        lines = list(as_lines(hunks(_as_lines(change.before), _as_lines(change.after))))
        if not lines:  # They differ only in kind, as 1 does from "1".
            lines = [f"- {value_text(change.before)}", f"+ {value_text(change.after)}"]
    if len(lines) > most + 1:
        lines[most:] = [f"  … and {len(lines) - most:,} more lines"]
    return [_around_the_difference(line, lines) for line in lines]


class ShownTexts:
    """A file that several agents, parameters or overlays name has its edited lines shown once."""

    def __init__(self) -> None:
        self._seen: set[object] = set()

    def lines(self, change: Change, most: int = _MOST_LINES) -> list[str]:
        edit = change.cause, change.before, change.after
        if is_text_edit(change) and change.cause and edit in self._seen:
            return ["  (the same lines as above)"]
        self._seen.add(edit)
        return detail_lines(change, most)


def _as_lines(value: Value | None) -> list[str]:
    if value is None:
        return []
    data = value.data
    if value.form == "value" and isinstance(data, list) and data:
        return [value_text(Value.of(item)) for item in data]
    return data.split("\n") if isinstance(data, str) else [value_text(value)]


def _around_the_difference(line: str, lines: list[str]) -> str:
    if len(line) <= _WIDEST_LINE:
        return line
    alike = max(
        (len(commonprefix([line[2:], other[2:]])) for other in lines if other[0] != line[0]), default=0
    )
    return line[:2] + _clipped(line[2:], _WIDEST_LINE, alike - 40 if alike > _WIDEST_LINE - 40 else 0)


def only_in(change: Change) -> Phrase:
    return ["only in ", *_names(change.environments, 20)] if change.environments else []


def agent_summary(agent: AgentDiff) -> str:
    if agent.action != "changed":
        state = "a new agent" if agent.action == "added" else "removed"
        return f"{state}, with {counted(agent.profile_count, 'profile')}"
    reach = f", reaching {len(agent.profiles):,} of {counted(agent.profile_count, 'profile')}"
    idle = (
        "; nobody's values change"
        if _seem_to_change_values(agent.changes) and not agent.changes_values
        else ""
    )
    return counted(len(agent.changes), "change") + (reach if agent.profiles else "") + idle


def _seem_to_change_values(changes: Iterable[Change]) -> bool:
    return any(change.kind in _ABOUT_VALUES for change in changes)


def summary(diff: Diff) -> str:
    if diff.is_empty:
        return NO_CHANGE
    agents = [agent for agent in diff.agents if agent.profiles]
    text = counted(len(diff.all_changes), "change")
    if agents:
        profiles = sum(len(agent.profiles) for agent in agents)
        text += f", reaching {counted(profiles, 'profile')} of {counted(len(agents), 'agent')}"
    sentences = [f"{text}."]
    if diff.companies:
        sentences.append(f"Values change for {_counted_companies(diff.companies)}.")
    elif _seem_to_change_values(diff.all_changes) and not diff.changes_values:
        sentences.append(NO_VALUES)
    if risky := sum(change.is_risky for change in diff.all_changes):
        sentences.append(f"{risky:,} {'needs' if risky == 1 else 'need'} a close look.")
    return " ".join(sentences)


def tally(changes: Iterable[Change]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(c.kind for c in changes).most_common())


def errors_phrase(errors: Sequence[BaseError]) -> Phrase:
    return _names([f"{error.code} at {error.file}:{error.line}" for error in errors], 3)


def base_warning(diff: Diff) -> Phrase:
    if not (errors := diff.base_errors):
        return []
    return ["the base does not compile, so it is compared as far as it can be read: ", *errors_phrase(errors)]
