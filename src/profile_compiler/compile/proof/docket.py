"""What is left to prove for each of many heirs that have the same layers over the same values."""

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.proof.groups import Cohort
from profile_compiler.compile.proof.late_steps import AsWritten


class Docket:
    """A cohort that is harmless for one heir that leaves its values alone is so for all that do."""

    def __init__(self, cohorts: list[Cohort], first: Resolved) -> None:
        # A docket is found by the identities of their parts, so both are kept.
        self._cohorts, self._first = cohorts, first
        self._open = set(range(len(cohorts)))
        # By parameter: the cohorts that read it, and those of them that read another too.
        self._reading: dict[str, list[int]] = {}
        self._tying: dict[str, list[int]] = {}
        for index, cohort in enumerate(cohorts):
            for name in (names := cohort.case.group.names):
                self._reading.setdefault(name, []).append(index)
                self._tying.setdefault(name, []).extend([index] if len(names) > 1 else ())

    def to_try(self, written: AsWritten) -> dict[int, Cohort]:
        indexes = set(self._open)
        for name in written.touched:
            indexes.update((self._tying if name in written.final else self._reading).get(name, ()))
        cohorts = ((index, self._cohorts[index]) for index in sorted(indexes))
        return {index: cohort for index, cohort in cohorts if not written.overrides(cohort.case.group)}

    def note_harmless(self, index: int, written: AsWritten) -> None:
        case = self._cohorts[index].case
        if case.is_complete and case.group.names and case.group.names.isdisjoint(written.touched):
            self._open.discard(index)
