"""The check with keys: each file's MAC and owner, and each value's type, schema and rules."""

from collections import defaultdict
from dataclasses import replace

from profile_compiler.diagnostics import Problem, errors_in
from profile_compiler.secrets.decrypt import Outcome, open_file
from profile_compiler.secrets.repository import SECRETS_SUFFIX, Repository
from profile_compiler.secrets.values import ValueChecker


class Verifier:
    """`source_errors` lie outside secrets files, but may hide a schema or a rule that binds a secret."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        project = repository.project
        self._values = ValueChecker(project)
        self.source_errors: list[Problem] = []
        self._errors: dict[str, list[Problem]] = defaultdict(list)
        in_agents = (problem for name in project.agent_names for problem in project.agent(name).problems)
        for problem in errors_in([*project.common_problems, *in_agents]):
            path = problem.place.file
            is_in_secrets = "/" in path and SECRETS_SUFFIX.search(path)
            (self._errors[path] if is_in_secrets else self.source_errors).append(problem)

    def verify_file(self, path: str) -> Outcome:
        file, problems = self._repository.read(path)
        compiled = self._errors.get(path, [])
        if problems:
            # A drifted file could send sops to any key service, so no faulty one is opened.
            return Outcome(path, "invalid", (*problems, *compiled))
        entries = open_file(path, file.text, self._repository.owner_of(path))
        if isinstance(entries, Outcome):
            return replace(entries, problems=(*entries.problems, *compiled))
        problems = [*compiled, *self._values.check(path, entries)]
        return Outcome(path, "invalid" if problems else "ok", tuple(problems))
