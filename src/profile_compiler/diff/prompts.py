"""How each rendered prompt changes. Profiles that give a prompt equal values are rendered once."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from profile_compiler.compile.prompts.template import Template
from profile_compiler.diagnostics import Place, Refusal
from profile_compiler.diff.before_after import Pair, Sides
from profile_compiler.diff.findings import Cause, Finding, Findings, widest_first
from profile_compiler.diff.line_diff import Hunk, as_lines, first_edited_line, hunks, word_hunks
from profile_compiler.diff.prompt_data import PromptData, varying_names
from profile_compiler.diff.prompt_edits import unseen_edits
from profile_compiler.traversal import grouped

# A new line with each customer's name in it differs for all of them, and a few of those say enough.
_MOST_WAYS = 5


def compare_prompts(
    sides: Sides,
    templates: tuple[Sequence[Template], Sequence[Template]],
    pairs: Mapping[str | None, list[Pair]],
    findings: Findings,
) -> None:
    for old, new in _matched(*templates):
        if old is not None and new is not None:
            _compare(sides, old, new, pairs, findings)
        elif template := new or old:
            for env, served in pairs.items():
                cause = Cause(Place(template.path, at=(1, 1)), is_old=new is None)
                finding = Finding("prompt", "added" if new else "removed", template.path, cause=cause)
                if served:
                    findings.add(finding, env, (pair.new.slug for pair in served))


def _matched(
    olds: Sequence[Template], news: Sequence[Template]
) -> Iterator[tuple[Template | None, Template | None]]:
    """By path; the rest, which may have been renamed, in order."""
    by_path, new_paths = {template.path: template for template in olds}, {template.path for template in news}
    spare = [template for template in olds if template.path not in new_paths]
    for new in news:
        yield by_path.get(new.path) or (spare.pop(0) if spare else None), new
    yield from ((old, None) for old in spare)


def _compare(
    sides: Sides, old: Template, new: Template, pairs: Mapping[str | None, list[Pair]], findings: Findings
) -> None:
    is_same = (old.syntax, old.sources, old.inputs) == (new.syntax, new.sources, new.inputs)
    if is_same and new.reads.isdisjoint(sides.moved):
        return
    before, after = PromptData(sides, sides.old, old.reads), PromptData(sides, sides.new, new.reads)
    keys = {
        env: [(before.inputs(pair.old), after.inputs(pair.new)) for pair in served]
        for env, served in pairs.items()
    }
    wanted = {key for found in keys.values() for key in found if not is_same or key[0] != key[1]}
    old_lines = _renderer(old, before.values({key for key, _ in wanted}))
    new_lines = _renderer(new, after.values({key for _, key in wanted}))
    changed = {key: hunks(old_lines(key[0]), new_lines(key[1])) for key in wanted}
    cause = _edited_line(old, new)
    for env, served in pairs.items():
        reached = [
            (pair.new.slug, changed[key])
            for pair, key in zip(served, keys[env], strict=True)
            if changed.get(key)
        ]
        for aspect, details, slugs in _ways(reached):
            findings.add(
                Finding("prompt", "changed", new.path, aspect, cause=cause, details=details), env, slugs
            )
    if not is_same:
        _compare_texts(old, new, set(changed.values()), pairs, findings)


def _compare_texts(
    old: Template,
    new: Template,
    previews: set[tuple[Hunk, ...]],
    pairs: Mapping[str | None, list[Pair]],
    findings: Findings,
) -> None:
    lines = {line for found in previews for hunk in found for side in hunk for line in side}
    varying = varying_names(pair.new for served in pairs.values() for pair in served) | new.inputs
    edits, cause = unseen_edits(old, new, "\n".join(lines), varying)
    finding = Finding("prompt", "changed", new.path, "template", cause=cause, details=as_lines(edits))
    for env, served in pairs.items():
        if edits and served:
            findings.add(finding, env, (pair.new.slug for pair in served))


def _renderer(
    template: Template, values: Mapping[Hashable, dict[str, Any]]
) -> Callable[[Hashable], list[str]]:
    @lru_cache(maxsize=32)  # Each profile's whole prompt would not fit in memory.
    def lines(key: Hashable) -> list[str]:
        try:
            return template.render(values[key]).split("\n")
        except Refusal:  # Its message could repeat a value.
            return ["(the prompt cannot be filled in)"]

    return lines


def _ways(reached: list[tuple[str, tuple[Hunk, ...]]]) -> Iterator[tuple[str, tuple[str, ...], list[str]]]:
    """Profiles in which the same words change are one group, shown by the lines of its first."""
    in_order = sorted(reached, key=lambda item: widest_first(item[0]))
    groups = grouped(in_order, lambda item: tuple(map(word_hunks, item[1])))
    ranked = sorted(groups.values(), key=len, reverse=True)
    if len(ranked) > _MOST_WAYS + 1:
        rest = [member for group in ranked[_MOST_WAYS:] for member in group]
        ranked[_MOST_WAYS:] = [sorted(rest, key=lambda item: widest_first(item[0]))]
    for group in ranked:
        if group is ranked[-1] and len(ranked) < len(groups):
            aspect = "various"
        else:
            aspect = "" if all(found == group[0][1] for _, found in group) else "alike"
        yield aspect, as_lines(group[0][1]), [slug for slug, _ in group]


def _edited_line(old: Template, new: Template) -> Cause | None:
    for path, text in new.sources.items():
        was = old.sources.get(old.path if path == new.path else path)
        if was is not None and was != text:
            return Cause(Place(path, at=(first_edited_line(was, text), 1)))
    return None
