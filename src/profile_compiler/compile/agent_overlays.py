"""The overlays of an agent's _agent.yaml, which are laid last, over every profile that is served."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from profile_compiler.compile.inherit import Inheritance
from profile_compiler.compile.layers import Layer, patches_of
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.stack import Always, Stack
from profile_compiler.diagnostics import Place, Problem


class AgentOverlays:
    def __init__(self, node: Node | None) -> None:
        self._node = node
        sections = [patch.section for patch in patches_of(filter(None, node.layers.values()))] if node else []
        # An overlay that only sets values is the same over any profile, unless the schema has choices.
        self._names_read = sorted({edit.path[0] for section in sections for edit in section.edits})
        self._reads_all = any(section.shape and section.shape.has_choices for section in sections)
        self._passes: dict[str | None, Inheritance] = {}
        self._laid: dict[Hashable, tuple[Layer | Always, ...]] = {}
        # The removals that have found nothing in any profile so far.
        self._idle: dict[str | None, dict[Place, Problem]] = {}

    def lay_over(self, profile: Resolved) -> Resolved:
        if self._node is None or profile.document.is_abstract:
            return profile
        stack = profile.stack
        if (key := (profile.env, stack.layers, *self._what_is_read(stack))) not in self._laid:
            self._laid[key] = self._settled(self._node, profile)
        return replace(profile, stack=stack._replace(layers=self._laid[key]), last=self._node)

    def _what_is_read(self, stack: Stack) -> Iterator[Hashable]:
        """By identity: profiles share their ancestors' values, and all are kept."""
        params, sources = stack.base
        for name in params.keys() | sources.keys() if self._reads_all else self._names_read:
            yield name, name in params and id(params[name]), name in sources

    def _settled(self, node: Node, profile: Resolved) -> tuple[Layer | Always, ...]:
        env = profile.env
        inheritance = self._passes.get(env) or self._passes.setdefault(env, Inheritance({}, env))
        before, inheritance.idle = self._idle.get(env), {}
        layers = inheritance.with_layers(profile.stack, node, is_own=True).layers
        idle = {
            place: found for place, found in inheritance.idle.items() if before is None or place in before
        }
        self._idle[env] = inheritance.idle = idle
        return layers

    def faults(self, nodes: Iterable[Node], *, sees_all: bool) -> Iterator[Problem]:
        """Once every profile has been laid over. `sees_all` is false for a part of the agent."""
        passes = list(self._passes.values())
        yield from (replace(each, env=env) for env, laid in self._passes.items() for each in laid.problems)
        # A warning, because the profile that it was written for may be a company's, and have changed since.
        for place, problem in (item for each in passes for item in each.idle.items()) if sees_all else ():
            if all(other.finds_nothing_at(place) for other in passes):
                yield problem.as_warning()
        yield from _clashes(self._node, nodes) if self._node else ()


def _clashes(last: Node, nodes: Iterable[Node]) -> Iterator[Problem]:
    """No profile can replace one, and a run's record must say which overlay it got."""
    for node in nodes:
        for key in (key for key, layer in node.layers.items() if layer and key in last.layers):
            note = Place(last.document.path).key_of("overlays", key[1]).note("note.agents-overlay")
            place = node.place_of_layer(*key)
            yield place.error("duplicate-name.agents-overlay", note, name=key[1])
