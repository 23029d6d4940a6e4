"""Who made a change. A merge, or a commit that mends a broken one, also brings others' changes to light."""

from collections.abc import Callable, Hashable, Mapping
from functools import cache

from profile_compiler.compile.paths import value_at
from profile_compiler.diagnostics import Refusal
from profile_compiler.diff import Change, Line
from profile_compiler.history.commits import Commit
from profile_compiler.history.states import State
from profile_loader._shared import canonical


class Authors:
    """Tell it of the commits newest first."""

    def __init__(
        self,
        commits: Mapping[str, Commit],
        state_at: Callable[[str], State | None],
        changes_between: Callable[[State, State], tuple[Change, ...]],
    ) -> None:
        self._commits, self._state_at, self._changes_between = commits, state_at, changes_between
        self._made: dict[str, dict[Hashable, Change]] = {}

    def made_by(self, commit: Commit) -> tuple[Change, ...]:
        return tuple(self._made.pop(commit.id, {}).values())

    def credit(
        self, commit: Commit, old: State | None, new: State | None, changes: tuple[Change, ...]
    ) -> None:
        """`changes` lead from `old` to `new`, which is the commit's own."""

        @cache
        def still_to_come(state_id: str) -> set[Hashable]:
            state = self._state_at(state_id)
            return set(map(_topic, self._changes_between(state, new))) if state and new else set()

        def has(commit_id: str, change: Change) -> bool:
            state = self._state_at(commit_id)
            if state is None or new is None or state is old:
                return False
            if state.errors:
                return _is_written(change, old, state, new)
            return state.profile is not None and _topic(change) not in still_to_come(commit_id)

        for change in changes:
            if maker := self._maker(commit, change, has):
                self._made.setdefault(maker.id, {})[_topic(change), change.action, change.cause] = change

    def _maker(self, commit: Commit, change: Change, has: Callable[[str, Change], bool]) -> Commit | None:
        """None if it comes from a commit that compiles, and so has the change in its own entry."""
        while earlier := [parent for parent in commit.parents if has(parent, change)]:
            if not all(state and state.errors for state in map(self._state_at, earlier)):
                return None
            commit = self._commits[earlier[0]]
        return commit


def _topic(change: Change) -> Hashable:
    return change.kind, change.subject, change.aspect


def _is_written(change: Change, old: State | None, broken: State, new: State) -> bool:
    """By its value where the broken commit has one, and otherwise by its line."""
    values = [_value(state, change) for state in (old, broken, new)]
    if change.kind == "value" and values[1] is not None and values[0] != values[2]:
        return values[1] == values[2]
    return change.cause is not None and _has_line(change.cause, old, broken, new)


def _value(state: State | None, change: Change) -> str | None:
    if not (state and state.agent.schema and state.profile and state.profile.node.is_whole):
        return None
    path = state.agent.schema.path_of(change.subject)
    holder = value_at(state.profile.params, path[:-1])
    return canonical([holder[path[-1]]] if isinstance(holder, dict) and path[-1] in holder else [])


def _has_line(cause: Line, old: State | None, broken: State, new: State) -> bool:
    before, between, after = (_lines(state, cause.file) for state in (old, broken, new))
    line = b"".join((before if cause.is_old else after)[cause.line - 1 : cause.line])
    if before.count(line) == after.count(line):  # It only starts the block that changed.
        return between == after
    return between.count(line) == after.count(line)


def _lines(state: State | None, path: str) -> list[bytes]:
    try:
        content = state.files.read(path) if state else None
    except Refusal:
        return []
    return [line.strip() for line in (content or b"").splitlines()]
