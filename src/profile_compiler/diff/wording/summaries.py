"""What is said of many changes, or of a whole diff."""

from collections import Counter
from collections.abc import Iterable, Sequence

from profile_compiler.diagnostics import counted
from profile_compiler.diff.model import AgentDiff, BaseError, Change, Diff
from profile_compiler.diff.wording.phrases import Phrase, counted_companies, some_names

NO_CHANGE = "No behaviour changes."
NO_VALUES = "Nobody's values change."
_ABOUT_VALUES = ("value", "default", "overlay", "experiment", "company", "segment")


def agent_summary(agent: AgentDiff) -> str:
    if agent.action != "changed":
        state = "a new agent" if agent.action == "added" else "removed"
        return f"{state}, with {counted(agent.profile_count, 'profile')}"
    reach = f", reaching {len(agent.profiles):,} of {counted(agent.profile_count, 'profile')}"
    is_idle = _seem_to_change_values(agent.changes) and not agent.changes_values
    idle = "; nobody's values change" if is_idle else ""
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
        sentences.append(f"Values change for {counted_companies(diff.companies)}.")
    elif _seem_to_change_values(diff.all_changes) and not diff.changes_values:
        sentences.append(NO_VALUES)
    if risky := sum(change.is_risky for change in diff.all_changes):
        sentences.append(f"{risky:,} {'needs' if risky == 1 else 'need'} a close look.")
    return " ".join(sentences)


def tally(changes: Iterable[Change]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(c.kind for c in changes).most_common())


def errors_phrase(errors: Sequence[BaseError]) -> Phrase:
    return some_names([f"{error.code} at {error.file}:{error.line}" for error in errors], 3)


def base_warning(diff: Diff) -> Phrase:
    if not (errors := diff.base_errors):
        return []
    return ["the base does not compile, so it is compared as far as it can be read: ", *errors_phrase(errors)]
