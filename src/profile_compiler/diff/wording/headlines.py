"""The one line that says what a change is."""

from collections import Counter
from dataclasses import replace

from profile_compiler.diagnostics import counted
from profile_compiler.diff.constraints import DECLARED
from profile_compiler.diff.findings import action_between
from profile_compiler.diff.locks import FROM_PARENT, UNDECLARED
from profile_compiler.diff.model import Change, Items, Value
from profile_compiler.diff.policies import BOUND, FREED
from profile_compiler.diff.wording.phrases import (
    Phrase,
    Quoted,
    is_long,
    shown_value,
    some_names,
)

_NEEDS = {"cel": "CEL, from `profile-loader[cel]`", "jinja": "Jinja, from `profile-loader[jinja]`"}


def _item_counts(items: Items) -> str:
    counts = Counter(action_between(*item) for item in items.changed)
    parts = [f"{counted(count, 'item')} {action}" for action, count in sorted(counts.items())]
    return ", ".join(parts + ["the order changes"] * items.is_reordered)


def _transition(change: Change) -> Phrase:
    if change.items and change.items.changed and (change.items.has_kept or is_long(change)):
        return [f": {_item_counts(change.items)}"]
    if is_long(change):
        return [f" is {change.action}" if change.action in ("added", "removed") else " changes"]
    return [": ", shown_value(change.before), " → ", shown_value(change.after)]


def _profile(change: Change) -> Phrase:
    name = Quoted(change.subject)
    if change.action == "not-compared":
        return ["cannot be compared, because of errors in the base"]
    if change.action == "renamed":
        return ["profile ", shown_value(change.before), " is renamed to ", name]
    if change.aspect == "shadows":
        hidden = shown_value(change.before)
        return ["profile ", name, " has the name of ", hidden, ", and hides it from its callers"]
    if change.action == "changed":
        return [f"{change.aspect} of profile ", name, *_transition(change)]
    return ["profile ", name, f" is {change.action.replace('-', ' ')}"]


def _default(change: Change) -> Phrase:
    def side(value: Value | None, which: str) -> Phrase:
        own = ["no profile"] if value is None else [shown_value(value)]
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
    if state := {DECLARED: "listed", "required": "required"}.get(change.aspect):
        return [*start[:-1], f" is {change.action}: {'now' if change.after else 'no longer'} {state}"]
    if is_long(change) or change.before == change.after:
        return start
    nothing = "any" if change.aspect in ("enum", "type") else "none"
    before, after = (shown_value(value) if value else nothing for value in (change.before, change.after))
    return [*start, " ", before, " → ", after]


def _policy(change: Change) -> Phrase:
    start = ["policy ", Quoted(change.subject)]
    path, is_rule, keyword = change.aspect.rpartition(": ")
    if is_rule:
        return [*start, ": ", *_constraint(replace(change, kind="rule", subject=path, aspect=keyword))]
    if change.aspect in (FREED, BOUND):
        return [*start, f" {change.aspect} ", *some_names(change.others)]
    how = [f", in {change.aspect}", *_transition(change)] if change.aspect else []
    return [*start, f" is {change.action}", *how]


def _lock(change: Change) -> Phrase:
    name = Quoted(change.subject)
    was, now = (value and value.data for value in (change.before, change.after))
    if change.aspect == "x-locked":
        state = "locked: callers can no longer" if now else "unlocked: callers can now"
        return [name, f" is {state} set it"]
    if change.aspect == FROM_PARENT:
        what = "what the schema does not declare" if change.subject == UNDECLARED else name
        return [f"a parent run's data can {'now' if now else 'no longer'} set ", what]
    if change.aspect == "x-template":
        state = f"now a template in {now}" if now else "no longer a template: it cannot be rendered"
        return [name, f" is {state}"]
    if not was or not now:
        return [name, " is now marked as a secret" if now else " is no longer marked as a secret"]
    since = "now" if now == "shared" else "no longer"
    return ["secret ", name, f" is {since} shared with companies' profiles"]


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
        return [*start, " now wins over ", shown_value(change.after)]
    if change.before is None and change.after is None:
        deed = "changes" if change.action == "changed" else f"is {change.action.replace('-', ' ')}"
        return [*start, f" {deed}"]
    return [*start, *([", ", Quoted(change.aspect)] if change.aspect else []), *_transition(change)]


def _loader(change: Change) -> Phrase:
    if change.aspect:
        return [f"runs now need the {change.aspect} ", Quoted(change.subject)]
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


def headline(change: Change) -> str:
    return "".join(headline_phrase(change))
