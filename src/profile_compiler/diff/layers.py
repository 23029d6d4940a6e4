"""Changes to overlays and experiments."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, pairwise
from typing import Any, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer, Patch, names_in
from profile_compiler.compile.model import Node, ParamPath, Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.sections import Section
from profile_compiler.compile.stack import Always
from profile_compiler.compile.steps import Effect, ListEdit
from profile_compiler.compile.targeting.audience import in_environment, structure
from profile_compiler.diagnostics import Place, dotted
from profile_compiler.diff.before_after import Pair, Sides, is_same
from profile_compiler.diff.causes import Causes, changed_ancestry, edit_in_file, files_of
from profile_compiler.diff.findings import Cause, Finding, Findings
from profile_compiler.diff.line_diff import as_lines, hunks
from profile_compiler.diff.model import Value
from profile_compiler.diff.value_text import text_lines, value_text
from profile_compiler.sources.models import as_written
from profile_loader._shared import targets as t

_ALL = Value.of(100)
_KEYS = {"unset": "unset", "remove": "remove", "set": "files", "append": "append"}


def compare_layers(sides: Sides, pairs: list[Pair], causes: Causes, findings: Findings) -> None:
    comparisons = _Comparisons(sides, causes)
    for pair in pairs:
        if pair.old.layers or pair.new.layers:
            for finding in comparisons.findings(pair):
                findings.add(finding, pair.new.env, [pair.new.slug])


class _Comparisons:
    """An heir is an unchanged file that writes no layer. Its layers can differ only where its parent's do."""

    def __init__(self, sides: Sides, causes: Causes) -> None:
        self._sides, self._causes = sides, causes
        self._known: dict[object, list[Finding]] = {}

    def findings(self, pair: Pair) -> list[Finding]:
        old, new = pair
        is_heir = old.document is new.document and not new.node.layers
        inherited = id(old.stack.layers), id(new.stack.layers), old.node.parents, new.node.parents
        key = inherited if is_heir else pair
        if key not in self._known:
            names = self._changed_above(pair) if is_heir else None
            self._known[key] = list(_LayerComparison(self._sides, pair, self._causes).findings(names))
        return self._known[key]

    def _changed_above(self, pair: Pair) -> set[str] | None:
        """The parent's layers that differ, and the agent's own. None unless each side has one parent."""
        if any(len(side.node.parents) != 1 for side in pair):
            return None
        old, new = _parent(self._sides.old, pair.old), _parent(self._sides.new, pair.new)
        last = {name for side in pair if side.last for _, name in side.last.layers}
        return last | {finding.subject for finding in self.findings(Pair(old, new))}


def _parent(agent: CompiledAgent, profile: Resolved) -> Resolved:
    return agent.profiles[profile.env][profile.node.parents[0].document.slug]


def _layer_lines(sides: Sides, layer: Layer, without: Resolved, sign: str) -> Iterator[str]:
    """When it applies, and what it sets. `without` is the side that lacks it."""
    terms = ((path, term) for path, term in _terms(layer).items() if len(path) == 1)
    yield from (f"{sign} {dotted(path)}: {value_text(term)}" for path, term in terms)
    for variant, section in layer.sections.items():
        label = f"{variant} ({layer.shares[str(variant)]}%): " if isinstance(layer, Experiment) else ""
        deltas = list(sides.between({}, section.params))
        for path, _, value, *_ in deltas:
            own = sides.shown(path, value_at(without.params, path))
            yield from _value_lines(label + dotted(path), value, own, sign)
        edits = {key: sides.shown(key[1:], value) for key, (value, _) in _edits([section]).items()}
        yield from (f"{sign} {label}{'.'.join(key)}: {value_text(value)}" for key, value in edits.items())
        if label and not deltas and not edits:
            yield f"{sign} {label}no values"


def _value_lines(name: str, value: Value | None, own: Value | None, sign: str) -> list[str]:
    """A prompt is shown by the lines in which it differs from the profile's own."""
    texts = text_lines(own, value) if sign == "+" else text_lines(value, own)
    if texts is None:
        return [f"{sign} {name} = {value_text(value)}"]
    if lines := as_lines(hunks(*texts)):
        return [f"  {name}, compared with the profile's own:", *lines]
    return [f"  {name} is the same as the profile's own"]


def _terms(layer: Layer) -> dict[ParamPath, Value]:
    """Who gets it and when, by the path that says so."""
    terms: dict[ParamPath, Value] = {
        (k,): Value.of(term, "expression") for k, term in layer.audience.terms.items()
    }
    for key, term in layer.conditions.items():
        terms[key,] = Value.of(term, "expression") if key == "when" else Value.of(as_written(term, key))
    match layer:
        case Overlay():
            return terms | ({} if layer.share is None else {("share",): Value.of(layer.share)})
        case Experiment():
            return terms | {(variant, "share"): Value.of(share) for variant, share in layer.shares.items()}
        case _:
            assert_never(layer)


def _unshown(layer: Layer, path: ParamPath) -> Hashable:
    """What tells two terms apart, of which the same part is hidden."""
    if path == ("when",):
        return layer.stored_conditions.get("when")
    return structure(layer.audience.target) if path == ("for",) else None


def _term_place(layer: Layer, path: ParamPath) -> Place:
    return layer.sections[path[0]].place.child("share") if len(path) > 1 else layer.place.child(*path)


def _waiting(profile: Resolved, names: set[str]) -> list[Section]:
    always = (layer.section for layer in profile.stack.layers if isinstance(layer, Always))
    return [section for section in always if not names.isdisjoint(section.names)]


def _params(layer: Layer, variant: str | None) -> dict[str, Any]:
    return layer.sections[variant].params if variant in layer.sections else {}


def _edits(sections: Iterable[Section]) -> dict[ParamPath, tuple[Any, Place]]:
    """What they do besides `params`, by key and path. A later edit of one list adds to an earlier one."""
    found: dict[ParamPath, tuple[Any, Place]] = {}
    for edit in (edit for section in sections for edit in section.edits):
        key, value = (_KEYS[edit.stored["op"]], *edit.path), edit.stored.get("value", True)
        earlier = found[key][0] if key in found and isinstance(edit, ListEdit) else None
        found[key] = earlier + value if earlier else value, edit.place
    return found


def _effect(profile: Resolved, layer: Layer, variant: str | None, path: ParamPath) -> Effect | None:
    """As it is written, before descendants took their own values out of it."""
    section = (_last_word(profile, layer)[1] or layer).sections.get(variant)
    return [None, *section.effects_at(path)][-1] if section else None


def _last_word(profile: Resolved, layer: Layer) -> tuple[Node | None, Layer | None]:
    key = layer.kind, layer.name
    node = next((node for node in reversed(profile.authors) if key in node.layers), None)
    return node, node.layers[key] if node else None


def _overtakers(layers: list[tuple[int, Layer]]) -> Iterator[Finding]:
    """The layers are in their new order, each with its old rank."""
    is_in_order = all(first[0] < second[0] for first, second in pairwise(layers))
    for (was_later, beaten), (rank, layer) in () if is_in_order else combinations(layers, 2):
        if was_later > rank and names_in(beaten) & names_in(layer):
            cause = Cause(layer.place._replace(key=True))
            yield Finding(layer.kind, "changed", layer.name, "wins over", None, Value.of(beaten.name), cause)


class _LayerComparison:
    def __init__(self, sides: Sides, pair: Pair, causes: Causes) -> None:
        self._sides, self._pair, self._causes = sides, pair, causes

    def findings(self, names: set[str] | None) -> Iterator[Finding]:
        """With `names`, no other layer can differ."""
        if names is not None and not names:
            return
        olds, news = ({(layer.kind, layer.name): layer for layer in side.layers} for side in self._pair)
        for key in (key for key in news | olds if names is None or key[1] in names):
            if key not in olds or key not in news:
                yield self._came_or_went(news.get(key) or olds[key], is_added=key in news)
            else:
                yield from self._terms(olds[key], news[key])
                yield from self._patches(olds[key], news[key])
                yield from self._waiting_steps(news[key])
        ranks = {key: rank for rank, key in enumerate(olds)}
        yield from _overtakers([(ranks[key], layer) for key, layer in news.items() if key in ranks])

    def _came_or_went(self, layer: Layer, *, is_added: bool) -> Finding:
        without, sign = (self._pair.old, "+") if is_added else (self._pair.new, "-")
        details = tuple(_layer_lines(self._sides, layer, without, sign))
        cause = self._why_only_one_has(layer, is_added)
        return Finding(
            layer.kind, "added" if is_added else "removed", layer.name, cause=cause, details=details
        )

    def _why_only_one_has(self, layer: Layer, is_added: bool) -> Cause | None:
        lacking = self._pair.old if is_added else self._pair.new
        node, written = _last_word(lacking, layer)
        own = Cause(layer.place._replace(key=True), is_old=not is_added)
        if node is not None and written is None:
            return Cause(node.place_of_layer(layer.kind, layer.name), is_old=is_added)
        if written is not None and written.audience.given(in_environment(lacking.env)).target is t.NOBODY:
            return self._edited_for(layer)
        if written is not None and (covered := sorted(names_in(layer) & names_in(written))):
            return self._causes.of(self._pair, (covered[0],)) or own
        if layer.place.file not in files_of(lacking):
            return changed_ancestry(self._pair, layer.place.file) or own
        return own

    def _edited_for(self, layer: Layer) -> Cause:
        """Of a layer that enters or leaves an environment."""
        was, now = (_last_word(side, layer)[1] or layer for side in self._pair)
        is_gone = now.audience.target is t.EVERYONE
        return Cause((was if is_gone else now).place.child("for"), is_gone)

    def _terms(self, old: Layer, new: Layer) -> Iterator[Finding]:
        olds, news = _terms(old), _terms(new)
        if (("share",) in olds) != (("share",) in news):  # At 100 there is no draw, and so no unit.
            whole = news if ("share",) in olds else olds
            whole |= {path: term for path, term in (olds | news).items() if path == ("unit",)}
            whole["share",] = _ALL
        for path in news | olds:
            before, after = olds.get(path), news.get(path)
            if before != after or _unshown(old, path) != _unshown(new, path):
                is_gone = after is None and (old.place.file == new.place.file or len(path) > 1)
                cause = Cause(_term_place(old if is_gone else new, path), is_gone)
                finding = Finding(new.kind, "changed", new.name, ".".join(path), before, after, cause)
                yield finding._replace(is_about_terms=True)

    def _patches(self, old: Layer, new: Layer) -> Iterator[Finding]:
        for variant in new.sections:
            yield from (finding._replace(variant=variant) for finding in self._patch(old, new, variant))

    def _patch(self, old: Layer, new: Layer, variant: str | None) -> Iterator[Finding]:
        prefix, section = [] if variant is None else [variant], new.sections[variant]
        for delta in self._sides.between(_params(old, variant), section.params):
            cause = self._patch_cause(old, new, variant, delta.path)
            yield delta.finding(new.kind, new.name, dotted([*prefix, "params", *delta.path]), cause)
        yield from self._edits(
            new, prefix, [old.sections[variant]] if variant in old.sections else [], [section]
        )

    def _edits(
        self, layer: Layer, prefix: list[str], old: list[Section], new: list[Section]
    ) -> Iterator[Finding]:
        olds, news = _edits(old), _edits(new)
        for key in news | olds:
            was, now = (side[key][0] if key in side else ABSENT for side in (olds, news))
            order = self._sides.order_of(self._pair, key[1])
            if not self._sides.is_same(was, now, order):
                cause = Cause((news.get(key) or olds[key])[1], key not in news)
                yield self._sides.delta(key[1:], was, now, order).finding(
                    layer.kind, layer.name, dotted([*prefix, *key]), cause
                )

    def _waiting_steps(self, layer: Layer) -> Iterator[Finding]:
        """What the profile's ancestry does after a layer, where only that layer's runs get another value."""
        old, new = self._pair
        if old.stack.beneath is not None or new.stack.beneath is not None:
            names = {name for name in names_in(layer) if is_same(old.params.get(name), new.params.get(name))}
            yield from self._edits(layer, ["then"], _waiting(old, names), _waiting(new, names))

    def _patch_cause(self, old: Layer, new: Layer, variant: str | None, path: ParamPath) -> Cause | None:
        was, now = _effect(self._pair.old, old, variant, path), _effect(self._pair.new, new, variant, path)
        if self._sides.is_same(*(effect.value if effect else ABSENT for effect in (was, now))):
            return self._causes.of(self._pair, path)
        if now is not None:
            return Cause(now.place, in_file=edit_in_file(was, now))
        if was is not None and old.place.file == new.place.file:
            return Cause(was.place, is_old=True)
        return Cause(Patch(new, variant).place)
