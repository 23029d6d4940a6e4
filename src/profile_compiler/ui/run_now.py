"""The run that a profile's page shows: its owner's, at this moment, with nothing of the caller's own."""

from time import time
from typing import Any, NamedTuple

from profile_compiler.compare import Column, Wanted, columns_in
from profile_compiler.compile.layers import Layer, Patch, applied_patches
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import InvalidSources, RequestError
from profile_compiler.explain import Story, leaves
from profile_compiler.project.census import phase_of
from profile_compiler.project.project import Project
from profile_loader._shared import targets


class RunNow(NamedTuple):
    # As it may be shown. None if the loader can make no run.
    data: dict[str, Any] | None
    patches: tuple[Patch, ...]
    failure: RequestError | None
    # Those that are running, and that some of the profile's runs get and others do not.
    uncertain: list[Layer]

    def value(self, path: ParamPath) -> Any:
        return value_at(self.data or {}, path)

    def in_order(self, stories: list[Story]) -> list[Story]:
        """The keys of each map come as the run has them, since their order can be behaviour."""
        names = {name: rank for rank, name in enumerate(dict.fromkeys(each.path[0] for each in stories))}
        ranks = {path: rank for rank, path in enumerate(leaves(self.data or {}))}
        return sorted(stories, key=lambda each: (names[each.path[0]], ranks.get(each.path, len(ranks))))

    def varying(self, path: ParamPath) -> list[Layer]:
        return [each for each in self.uncertain if _touches(each, path)]

    def standing(self, layer: Layer) -> str:
        if (phase := phase_of(layer, time())) != "running":
            return "Not started" if phase == "waiting" else "Over"
        if layer in self.uncertain:
            return "For some runs"
        if any(each.layer is layer for each in self.patches):
            return "In force now"
        return "Running" if self.data is None else "Not for its runs"


def run_now(part: Project, agent: str, profile: Resolved) -> RunNow:
    """`part` is a subset that has the profile."""
    try:
        [column] = columns_in(part, agent, [Wanted(profile.slug, None, profile.env)]).values()
    except InvalidSources as failure:
        column = failure
    uncertain = _uncertain(part, profile)
    if not isinstance(column, Column):
        return RunNow(None, (), None, uncertain)
    data = part.redaction(agent).run_data(column.agent, column.run)
    return RunNow(data, applied_patches(profile.layers, column.run.record), column.failure, uncertain)


def _uncertain(part: Project, profile: Resolved) -> list[Layer]:
    running = [each for each in profile.layers if phase_of(each, time()) == "running"]
    if company := profile.document.company:
        [alike] = Reach(part.common.companies, profile.env).classes(running, [company])
        return [each.layer for each in alike.layers if not each.is_for_all or "when" in each.layer.conditions]
    return [each for each in running if _depends_on_the_caller(each, profile.env)]


def _depends_on_the_caller(layer: Layer, env: str | None) -> bool:
    share = layer.share if isinstance(layer, Overlay) else "by variant"
    is_for_all = layer.audience.given(in_environment(env)).target is targets.EVERYONE
    return share != 0 and (not is_for_all or share not in (None, 100) or "when" in layer.conditions)


def _touches(layer: Layer, path: ParamPath) -> bool:
    return any(True for section in layer.sections.values() for _ in section.effects_at(path))
