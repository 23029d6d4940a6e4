"""Tracing a problem in the planned files back to the record that it comes from."""

from collections.abc import Sequence

from profile_compiler.database.model import SECTIONS, Fault, Origin
from profile_compiler.database.profile_paths import Placed
from profile_compiler.diagnostics import AS_WRITTEN, Place, Problem


class Blame:
    def __init__(self, profiles: Sequence[Placed]) -> None:
        self._by_file = {path: p for p in profiles for path in (p.path, p.secrets_path)}
        self._by_slug = {profile.slug: profile.row.origin for profile in profiles}

    def fault(self, problem: Problem) -> Fault | None:
        """None when the problem is in no imported profile."""
        origin = self._origin(problem.place) or self._by_slug.get(problem.profile or "")
        if origin is None:
            return None
        message = problem.message
        for note in problem.notes:
            if (other := self._origin(note.place)) != origin:
                message += f"; see {other.label if other else note.place.file}"
        return Fault(origin, message, _hint(problem), problem.code)

    def _origin(self, place: Place) -> Origin | None:
        profile = self._by_file.get(place.file)
        if profile is None:
            return None
        name = place.path[:1]
        if place.file == profile.path:
            name = place.path[1:2] if name and name[0] in (*SECTIONS.values(), "rules") else ()
        return next((row.origin for row in profile.row.params if name == (row.name,)), profile.row.origin)


def _hint(problem: Problem) -> str | None:
    """Advice on editing a file is no help with a record."""
    if problem.code == "duplicate-default":
        return "set IsDefault in only one of them"
    if problem.code == "missing-param":
        return "give the record a row with a Value for it"
    hint = problem.hint or ""
    return None if AS_WRITTEN in hint or "secrets set" in hint else problem.hint
