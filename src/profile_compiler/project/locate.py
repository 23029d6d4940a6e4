"""From problems to diagnostics: merging repeats, and finding lines."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from profile_compiler.diagnostics import AS_WRITTEN, Diagnostic, Place, Problem, Related
from profile_compiler.redaction import Quoting, Redaction
from profile_compiler.sources.positions import Positions, Span
from profile_compiler.sources.tree import Tree

_MAX_RELATED = 10


class Locator:
    def __init__(self, tree: Tree, redaction: Redaction, unknown_agents: Collection[str] = ()) -> None:
        self._positions = lru_cache(maxsize=256)(lambda path: Positions(tree, path))
        self._quoting = Quoting(redaction, self._positions, unknown_agents)

    def span(self, place: Place) -> Span:
        return self._positions(place.file).span(place)

    def diagnose(self, problems: Iterable[Problem], environments: Sequence[str]) -> list[Diagnostic]:
        groups: dict[tuple[str, str, Place], list[Problem]] = {}
        for problem in problems:
            groups.setdefault((problem.code, problem.message, problem.place), []).append(problem)
        ordered = sorted(groups.values(), key=lambda group: group[0].place.file)
        exposed = (group[0].place for group in ordered if group[0].code == "plaintext-secret")
        secret_lines = {(place.file, self.span(place).line) for place in exposed}
        diagnostics = [self._diagnostic(group, environments, secret_lines) for group in ordered]
        return sorted(diagnostics, key=lambda d: (d.file, d.line, d.column, d.code, d.message))

    def _wording(self, problem: Problem, span: Span, is_known_secret: bool) -> tuple[str, str | None]:
        """The message and the hint, without any text of the sources that may be a secret."""
        file, message, hint = problem.place.file, problem.message, problem.hint
        if file.endswith((".sops.yaml", ".sops.yml")):
            return message, hint  # The checks of secrets files never tell a value.
        if problem.code in ("unknown-param", "unknown-key", "duplicate-key") and problem.place.path:
            name = str(problem.place.path[-1])
            if glued := re.match(r"[^:=]*[:=]", name):
                cure = "write `key: value`, with a space after the colon"
                return message.replace(name, f"{glued[0]}…"), cure
            if self._quoting.hides_key(file, span, name) and not str(hint).startswith("did you mean"):
                cure = "if this is part of a value, put the value in quotes"
                return message.replace(f"`{name}`", "`…`"), cure
        elif is_known_secret or self._quoting.hides_value(file, span):
            if problem.code == "invalid-expression":
                return "this is not a valid expression", None
            if problem.code in ("invalid-value", "rule-violation", "invalid-schema") and ", not " in message:
                return message.partition(", not ")[0], hint if hint and AS_WRITTEN in hint else None
        return message, hint

    def _diagnostic(
        self, group: list[Problem], environments: Sequence[str], secret_lines: set[tuple[str, int]]
    ) -> Diagnostic:
        first = group[0]
        if first.place.at and first.code == "limit-exceeded" and not first.profile:
            # Reading the file again for its line would double the wait for the refusal.
            return Diagnostic(
                first.code, first.severity, first.message, first.place.file, *first.place.at, first.hint
            )
        place, span = first.place, self.span(first.place)
        is_secret = (place.file, span.line) in secret_lines
        message, hint = self._wording(first, span, is_secret)
        envs = {problem.env for problem in group}
        if None not in envs and len(envs) < len(environments) and place.path[:1] != ("environments",):
            message += f" (in {', '.join(env for env in environments if env in envs)})"
        is_quotable = not is_secret and place.at != (1, 1)
        source = self._quoting.source_line(place.file, span.line) if is_quotable else None
        if hint and AS_WRITTEN in hint:
            written = span.text if source is not None and len(span.text) <= 60 else "…"
            hint = hint.replace(AS_WRITTEN, written)
        reached = {(problem.agent, problem.profile) for problem in group if problem.profile}
        is_one_agent = len({agent for agent, _ in reached}) == 1
        profiles = sorted(str(slug) if is_one_agent else f"{agent}/{slug}" for agent, slug in reached)
        first_of_each_agent = {problem.agent: problem for problem in reversed(group)}
        notes = dict.fromkeys(
            note for problem in reversed(first_of_each_agent.values()) for note in problem.notes
        )
        related = [
            Related(note.place.file, *self.span(note.place)[:2], note.message, note.suffix)
            for note in islice(notes, _MAX_RELATED)
        ]
        return Diagnostic(
            first.code,
            first.severity,
            message,
            place.file,
            span.line,
            span.column,
            hint,
            tuple(related),
            tuple(profiles),
            source,
            max(1, len(span.text)),
        )
