"""The ways to end an overlay or an experiment, and the edit that each comes to."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal, NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.paths import ABSENT, ParamPath
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.compile.targeting.reach import has_share
from profile_compiler.project.known_companies import all_documents
from profile_compiler.sources.value_files import named_files, path_named
from profile_compiler.ui import words
from profile_compiler.ui.customers.own_values import default_of
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.form.value_files import is_beside
from profile_compiler.ui.rollouts import terms
from profile_compiler.ui.rollouts.folding import Fold
from profile_compiler.ui.rollouts.written import Home
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import targets


class Way(NamedTuple):
    # To `keep` it is to leave an overlay for the same audience, without a share or dates.
    action: Literal["fold", "keep", "drop"]
    variant: str | None = None

    @property
    def key(self) -> str:
        return f"{self.action} {self.variant or ''}".strip()


class Ending:
    def __init__(self, home: Home, layer: Layer) -> None:
        self.home, self.layer = home, layer
        self._keys = (*home.keys, f"{layer.kind}s", layer.name)

    @property
    def target(self) -> Home | None:
        """Where it would be folded in. The agent's own go to its default."""
        if not self.home.is_agents_own:
            return self.home
        default = default_of(self.home.project, self.home.agent, None)
        return Home(self.home.project, self.home.agent, default) if default else None

    @property
    def _environments(self) -> list[str | None]:
        """Those in which it is for anybody; or None alone, for all."""
        declared, audience = self.home.project.environments, self.layer.audience
        live = [env for env in declared if audience.given(in_environment(env)).target is not targets.NOBODY]
        return [None] if live == declared else live

    def ways(self) -> dict[Way, str]:
        """Each with its words."""
        found, target = {}, self.target
        for variant in self.layer.sections:
            what = f"the variant {variant}" if variant else "it"
            if self._can_keep:
                whom = terms.whom(self.layer)
                found[Way("keep", variant)] = f"Keep {what} for its audience. {whom}, with no share or dates."
            if target:
                found[Way("fold", variant)] = f"Fold {what} in. {self._about_fold(target)}"
        return found | {Way("drop"): "Drop it. Everyone gets what they would without it."}

    def _about_fold(self, target: Home) -> str:
        where = " and ".join(filter(None, self._environments))
        whom = f"everyone in {where}" if where else "everyone"
        return f"Its values become those of {words.name(target.document)}, for {whom}."

    @property
    def _can_keep(self) -> bool:
        layer, home = self.layer, self.home
        is_aimed = "when" in layer.conditions or any(
            each.fact != "env" for each in layer.audience.target.tests()
        )
        is_free = layer.kind == "overlay" or home.written("overlay", layer.name) is ABSENT
        return is_aimed and is_free and bool(has_share(layer) or layer.starts or layer.expires)

    def plan(self, plan: Plan, way: Way) -> None:
        home, layer = self.home, self.layer
        steps = home.steps(layer, way.variant)
        if way.action == "fold" and (target := self.target):
            with plan.editing(target.document.path, target.as_text) as data:
                for env in self._environments:
                    Fold(plan, home, WrittenSection(steps, ()), target, data).into(env)
        if way.action == "keep":
            self._keep(plan, steps)
        if way.action != "keep" or layer.kind == "experiment":
            self._remove(plan)
        _remove_unread_files(plan, home)

    def _keep(self, plan: Plan, steps: dict[str, Any]) -> None:
        written = self.home.written(self.layer.kind, self.layer.name)
        kept = {key: value for key, value in written.items() if key in ("description", "for", "when", *steps)}
        with plan.editing(self.home.document.path, self.home.as_text) as data:
            WrittenSection(data, self.home.keys).put(("overlays", self.layer.name), kept | steps)

    def _remove(self, plan: Plan) -> None:
        """One that it replaced must not come back; and once it is gone, there is nothing to opt out of."""
        home, replaces = self.home, self.home.inherits(self.layer.kind, self.layer.name)
        with plan.editing(home.document.path, home.as_text) as data:
            file = WrittenSection(data, ())
            file.put(self._keys, None) if replaces else file.remove(*self._keys)
        for document, keys in () if replaces else self.opt_outs():
            with plan.editing(document.path, document.file.as_text) as data:
                WrittenSection(data, ()).remove(*keys)

    def opt_outs(self) -> list[tuple[Document, ParamPath]]:
        """The files that do without this very one, each with the path of its `null`."""
        project, home = self.home.project, self.home
        agents = project.agent_names if home.document.is_shared and not home.is_for_agent else [home.agent]
        found = (each for agent in agents for each in self._opt_outs_in(agent))
        return list({(document.path, keys): (document, keys) for document, keys in found}.values())

    def _opt_outs_in(self, agent: str) -> Iterator[tuple[Document, ParamPath]]:
        index, path = self.home.project.index(agent), self.home.document.path
        authors = [
            each
            for each in chain(index.documents.values(), self.home.project.common.shared.values())
            if each.path == path
        ]
        for heir in index.with_heirs(authors):
            for keys in (keys for keys, layer in self._entries(heir, agent) if layer is None):
                others = (each for each in index.with_ancestors([heir]) if each.path != path)
                if not any(layer for each in others for _, layer in self._entries(each, agent)):
                    yield heir, keys

    def _entries(self, document: Document, agent: str) -> Iterator[tuple[ParamPath, object]]:
        """What a file has under the layer's name."""
        holder, name = self._keys[-2:]
        for at, body in (((), document.file), (("agents", agent), document.agents.get(agent))):
            if body and name in (layers := getattr(body, holder)):
                yield (*at, holder, name), layers[name]


def _remove_unread_files(plan: Plan, home: Home) -> None:
    """Of those that were made beside its file."""
    if beside := {path for path in _named_by(home.document) if is_beside(home.document, path)}:
        read = {
            path
            for each in all_documents(home.project.after(plan.files))
            if each.files
            for path in _named_by(each)
        }
        for path in sorted(beside - read):
            plan.write(path, None)


def _named_by(document: Document) -> Iterator[str]:
    return (path_named(document.path, written) for written, _ in named_files(document.path, document.file))
