"""A diff as JSON. Nothing is cut or folded."""

from typing import Any

from profile_compiler.diff.model import Change, Diff, Items, Value
from profile_compiler.diff.wording import headline


def as_json(diff: Diff) -> dict[str, Any]:
    return {
        "changed": not diff.is_empty,
        "changes": [change_json(change) for change in diff.changes],
        "agents": [
            {
                "agent": agent.name,
                "action": agent.action,
                "profiles": agent.profiles,
                "companies": agent.companies,
                "changes_values": agent.changes_values,
                "changes": [change_json(change) for change in agent.changes],
            }
            for agent in diff.agents
            if agent.changes
        ],
        "base_errors": [error._asdict() for error in diff.base_errors],
    }


def change_json(change: Change) -> dict[str, Any]:
    cause = change.cause
    return {
        "kind": change.kind,
        "action": change.action,
        "subject": change.subject,
        "aspect": change.aspect or None,
        "summary": headline(change),
        "before": _value(change.before),
        "after": _value(change.after),
        "environments": list(change.environments) or None,
        "profiles": list(change.profiles),
        "companies": list(change.companies),
        "joined": list(change.joined),
        "left": list(change.left),
        "by_labels": change.is_by_labels,
        "cause": cause and {"file": cause.file, "line": cause.line, "removed": cause.is_old},
        "blocked": [{"profile": b.profile, "by": b.by, "keeps": _value(b.value)} for b in change.blocked],
        "feeds": list(change.feeds),
        "others": list(change.others),
        "details": list(change.details),
        "risky": change.is_risky,
        "hazard": change.hazard,
        "items": change.items and _items(change.items),
    }


def _items(items: Items) -> dict[str, Any]:
    sides = [(_value(before), _value(after)) for before, after in items.changed]
    return {
        "added": [after for before, after in sides if not before],
        "removed": [before for before, after in sides if not after],
        "changed": [{"before": before, "after": after} for before, after in sides if before and after],
        "reordered": items.is_reordered,
    }


def _value(value: Value | None) -> dict[str, Any] | None:
    if value is None:
        return None
    return {value.form: True if value.form in ("secret", "hidden", "invalid") else value.data}
