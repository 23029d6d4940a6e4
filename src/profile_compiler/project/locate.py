"""From problems to diagnostics: merging repeats, and finding lines."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from profile_compiler.compile.places import is_in_environment
from profile_compiler.diagnostics import Diagnostic, Note, Place, Problem, Related, errors_in
from profile_compiler.project.problem_redaction import redacted
from profile_compiler.redaction import Quoting, Redaction
from profile_compiler.report import wording
from profile_compiler.sources.positions import Positions, Span
from profile_compiler.sources.tree import Tree
from profile_compiler.traversal import grouped

_MAX_RELATED = 10


class Locator:
    def __init__(self, tree: Tree, redaction: Redaction, unknown_agents: Collection[str] = ()) -> None:
        self._positions = lru_cache(maxsize=256)(lambda path: Positions(tree, path))
        self._quoting = Quoting(redaction, self._positions, unknown_agents)

    def span(self, place: Place) -> Span:
        return self._positions(place.file).span(place)

    def diagnose(self, problems: Iterable[Problem], environments: Sequence[str]) -> list[Diagnostic]:
        groups = grouped(problems, _what_it_says).values()
        ordered = sorted(map(_gravest, groups), key=lambda group: group[0].place.file)
        exposed = (group[0].place for group in ordered if group[0].code == "plaintext-secret")
        secret_lines = {(place.file, self.span(place).line) for place in exposed}
        diagnostics = [self._diagnostic(group, environments, secret_lines) for group in ordered]
        return sorted(diagnostics, key=lambda d: (d.file, d.line, d.column, d.code, d.message))

    def _diagnostic(
        self, group: list[Problem], environments: Sequence[str], secret_lines: set[tuple[str, int]]
    ) -> Diagnostic:
        first = next((problem for problem in group if "caller" in problem.fields), group[0])
        if first.place.at and first.code == "limit-exceeded" and not first.profile:
            # Reading the file again for its line would double the wait for the refusal.
            return wording.unquoted(first)
        place, span = first.place, self.span(first.place)
        is_secret = (place.file, span.line) in secret_lines
        shown = redacted(first, self._quoting, span, is_secret)
        envs = {problem.env for problem in group}
        if None not in envs and len(envs) < len(environments) and not is_in_environment(place):
            shown = shown.with_fields(only_in=[env for env in environments if env in envs])
        is_quotable = not is_secret and place.at != (1, 1)
        source = self._quoting.source_line(place.file, span.line) if is_quotable else None
        if source is not None and len(span.text) <= 60:
            shown = shown.with_fields(written=span.text)
        return Diagnostic(
            shown,
            wording.message(shown),
            place.file,
            span.line,
            span.column,
            wording.hint(shown),
            tuple(map(self._related, _notes_of(group))),
            _profiles_of(group),
            source,
            max(1, len(span.text)),
        )

    def _related(self, note: Note) -> Related:
        return Related(note.place.file, *self.span(note.place)[:2], *wording.around_place(note.phrase))


def _what_it_says(problem: Problem) -> tuple[str, str, Place]:
    return problem.code, wording.message(problem.with_fields(caller=None)), problem.place


def _notes_of(group: list[Problem]) -> list[Note]:
    """Those of each agent's first problem."""
    firsts = {problem.agent: problem for problem in reversed(group)}
    notes = dict.fromkeys(note for problem in reversed(firsts.values()) for note in problem.notes)
    return list(notes)[:_MAX_RELATED]


def _profiles_of(group: list[Problem]) -> tuple[str, ...]:
    reached = {(problem.agent, problem.profile) for problem in group if problem.profile}
    is_one_agent = len({agent for agent, _ in reached}) == 1
    return tuple(sorted(slug if is_one_agent else f"{agent}/{slug}" for agent, slug in reached))


def _gravest(group: list[Problem]) -> list[Problem]:
    """A warning adds nothing to an error that says the same."""
    return errors_in(group) or group
