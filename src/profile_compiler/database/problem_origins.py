"""Tracing a problem in the planned files back to the record that it comes from."""

from collections.abc import Sequence

from profile_compiler.database.model import SECTIONS, Fault, Origin
from profile_compiler.database.profile_paths import Placed
from profile_compiler.diagnostics import Phrase, Place, Problem

# Advice on editing a file is no help with a record.
_ADVICE = {"duplicate-default": Phrase("advice.one-default"), "missing-param": Phrase("advice.add-a-row")}


class Blame:
    def __init__(self, profiles: Sequence[Placed]) -> None:
        self._by_file = {path: p for p in profiles for path in (p.path, p.secrets_path)}
        self._by_slug = {profile.slug: profile.row.origin for profile in profiles}

    def fault(self, problem: Problem) -> Fault | None:
        """None when the problem is in no imported profile."""
        origin = self._origin(problem.place) or self._by_slug.get(problem.profile or "")
        if origin is None:
            return None
        for note in problem.notes:
            if (other := self._origin(note.place)) != origin:
                label = other.label if other else note.place.file
                problem = problem.with_fields(
                    cause=Phrase("cause.see", earlier=problem.fields.get("cause"), other=label)
                )
        if problem.code in _ADVICE:
            problem = problem.with_fields(advice=_ADVICE[problem.code])
        return Fault(origin, problem, has_hint=not _advises_on_files(problem))

    def _origin(self, place: Place) -> Origin | None:
        profile = self._by_file.get(place.file)
        if profile is None:
            return None
        name = place.path[:1]
        if place.file == profile.path:
            name = place.path[1:2] if name and name[0] in (*SECTIONS.values(), "rules") else ()
        return next((row.origin for row in profile.row.params if name == (row.name,)), profile.row.origin)


def _advises_on_files(problem: Problem) -> bool:
    of_a_secret = problem.kind in (
        "invalid-value.secret",
        "invalid-value.secret-type",
        "rule-violation.secret",
    )
    return of_a_secret or problem.code == "plaintext-secret" or problem.advises_retyping
