"""An overlay or an experiment where it is written, and the address that names it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

from profile_compiler.compile.inputs import AGENT_SLUG, Document
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node, ParamPath
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.places import is_for_one_agent
from profile_compiler.diagnostics import InvalidSources, Place
from profile_compiler.project.project import Project
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.layout import PACKS
from profile_compiler.sources.models import AgentFile, Steps
from profile_compiler.sources.yaml.values import TextShape, parse_yaml
from profile_compiler.ui.customers.own_values import default_of
from profile_loader._shared import clone


def address_of(layer: Layer, agent: str) -> dict[str, Any]:
    only = "1" if is_for_one_agent(layer.place) else None
    return {"agent": agent, "file": layer.place.file, "only": only, "kind": layer.kind, "name": layer.name}


def variants_in(experiment: dict[str, Any]) -> tuple[dict[str, Any], ParamPath]:
    """With the path to them, which is empty in the short form."""
    is_long = "variants" in experiment and isinstance(experiment["variants"].get("share", {}), dict)
    return (experiment["variants"], ("variants",)) if is_long else (experiment, ())


@dataclass(frozen=True)
class Home:
    """A file that holds layers, as one agent sees it; or with `is_for_agent`, its section for that agent."""

    project: Project
    agent: str
    document: Document
    is_for_agent: bool = False

    @classmethod
    def at(cls, project: Project, agent: str, path: str, is_for_agent: bool = False) -> Self | None:
        sources = project.index(agent).sources
        files = chain(
            filter(None, [sources.own_document]), sources.documents.values(), project.common.shared.values()
        )
        document = next((each for each in files if each.path == path), None)
        return cls(project, agent, document, is_for_agent and document.is_shared) if document else None

    @property
    def is_agents_own(self) -> bool:
        return self.document.slug == AGENT_SLUG

    @property
    def is_writable(self) -> bool:
        return not self.document.slug.startswith(PACKS)

    @property
    def keys(self) -> ParamPath:
        return ("agents", self.agent) if self.is_for_agent else ()

    @property
    def as_text(self) -> TextShape:
        return AgentFile.as_text if self.is_agents_own else self.document.file.as_text

    @cached_property
    def profile(self) -> Document | None:
        """The one whose values its layers change. For the agent's own, one that stands for all."""
        if not self.is_agents_own:
            return self.document
        served = (each for each in self.project.index(self.agent).documents.values() if not each.is_abstract)
        return default_of(self.project, self.agent, None) or next(served, None)

    @cached_property
    def nodes(self) -> tuple[Node, Node]:
        """Those of `profile` and of `document`. Raises InvalidSources."""
        part = self.project.subset(self.agent, filter(None, [self.profile])).unchecked()
        agent = part.resolved(self.agent)
        found = self.profile and agent.profiles.get(part.environments[0], {}).get(self.profile.slug)
        if not found or agent.schema is None or self.document.lost:
            problems = part.diagnose([*part.common_problems, *agent.problems])
            raise InvalidSources(problems, "The page needs a profile that has no problems.")
        return found.node, (self.is_agents_own and found.last) or found.node

    def layer(self, kind: str, name: str) -> Layer | None:
        place = Place(self.document.path, (*self.keys, f"{kind}s", name))
        written = (part.layers.get((kind, name)) for part in self.nodes[1].parts)
        return next((each for each in written if each and each.place == place), None)

    def written(self, kind: str, name: str) -> Any:
        """As plain data. ABSENT if the file has none, and None for an opt-out."""
        return value_at(self._data, (*self.keys, f"{kind}s", name))

    def steps(self, layer: Layer, variant: str | None) -> dict[str, Any]:
        """A copy of the keys that lay its values down."""
        written = self.written(layer.kind, layer.name)
        section = variants_in(written)[0][variant] if variant else written
        return {key: clone(value) for key, value in section.items() if key in Steps.model_fields}

    def description(self, layer: Layer) -> str | None:
        written = value_at(self.written(layer.kind, layer.name), ("description",))
        return written if isinstance(written, str) else None

    @cached_property
    def _data(self) -> Any:
        path = self.document.path
        return parse_yaml(path, read_text(self.project.tree, path), self.as_text)[0]

    def inherits(self, kind: str, name: str) -> bool:
        """Whether one of that name would apply if this place had none."""
        node = self.nodes[1]
        parts = [*(part for each in node.ancestors for part in each.parts), *node.parts[: self.is_for_agent]]
        return bool([None, *(each.layers[kind, name] for each in parts if (kind, name) in each.layers)][-1])
