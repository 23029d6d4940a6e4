"""What the page tells of a run. All of it may be shown."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.origins import Origin
from profile_compiler.compile.paths import value_at
from profile_compiler.diagnostics import Place
from profile_compiler.explain import in_schema_order, leaves, origin_in_run, run_verdicts
from profile_compiler.project.project import Project
from profile_compiler.project.rendering import rendered
from profile_compiler.report import wording
from profile_compiler.ui import words
from profile_loader import Run
from profile_loader._shared import Placeholder, caller_of, secret_names


class Value(NamedTuple):
    path: ParamPath
    value: Any
    giver: str

    @property
    def is_placeholder(self) -> bool:
        return type(self.value) is Placeholder


class Prompt(NamedTuple):
    path: str
    text: str
    fault: str | None


class Result:
    def __init__(self, project: Project, agent: CompiledAgent, run: Run) -> None:
        self._agent, self._redaction, self.run = agent, project.redaction(agent.name), run
        self.profile = agent.profiles[run.record["env"]][run.profile.slug] if run.profile else None
        self.documents, self.verdicts = agent.sources.documents, run_verdicts(agent, run)
        self.values = list(self._values())
        self.secrets = {name: self._giver(origin_in_run(agent, run, (name,))) for name in secret_names(run)}
        self.prompts = [
            Prompt(path, text, wording.message(problem) if problem else None)
            for path, text, problem in rendered(project, agent, run)
        ]

    def layer_at(self, place: Place) -> Layer | None:
        layers = self.profile.layers if self.profile else ()
        return next((each for each in layers if each.place._replace(key=True) == place), None)

    def _values(self) -> Iterator[Value]:
        assert self._agent.schema is not None
        data, passed = self._redaction.run_data(self._agent, self.run), caller_of(self.run).data or {}
        for path in in_schema_order(leaves(data), self._agent.schema):
            origin = origin_in_run(self._agent, self.run, path)
            outcome = ", instead of the caller's" if origin and path[0] in passed else ""
            yield Value(path, value_at(data, path), self._giver(origin) + outcome)

    def _giver(self, origin: Origin | None) -> str:
        if origin is None:
            return "The caller"
        if origin.source is not None:
            return self._redaction.source(origin.source).sentence
        if origin.patch is not None:
            verb = {"append": "Added to by the", "remove": "Shortened by the"}.get(origin.action, "The")
            return f"{verb} {origin.patch.layer.kind} `{origin.patch.layer.name}`"
        return words.name(origin.node.document) if origin.node else "Built-in default"
