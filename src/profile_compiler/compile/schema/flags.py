"""Where `x-secret`, `x-locked` and `x-from-parent` may stand, and what they may say."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from profile_compiler.compile.schema.keywords import OTHER_KEYS
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parts import DESCRIBING
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.traversal import reach

_VALUES: dict[str, tuple[Any, ...]] = {
    "x-secret": (True, False, "shared"),
    "x-locked": (True, False),
    "x-from-parent": (True, False),
}
_LEVELS = {
    "x-secret": ("parameter", "part"),
    "x-locked": ("parameter", "part"),
    "x-from-parent": ("parameter", "top"),
}
_ITEMS = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")


def flag_faults(links: SchemaLinks, root: Place, only_in_branches: Collection[str]) -> Iterator[Problem]:
    """A flag counts on a key's own schema, and what that brings by `$ref` and `allOf`."""

    def below(step: tuple[Place, str]) -> Iterator[tuple[Place, str]]:
        node, level = step
        for keyword, child in links.children(node):
            if keyword not in ("$defs", "definitions"):
                yield (
                    child,
                    _level_below(level, keyword, child.path[-1:] and child.path[-1] in only_in_branches),
                )

    for node, level in reach([(root, "top")], below):
        yield from _faults_at(node, links.keywords(node), level)


def _level_below(above: str, keyword: str, is_only_in_branches: object) -> str:
    if keyword in ("$ref", "allOf") or above in ("item", "elsewhere"):
        return above
    if above in ("top", "top's branch"):
        if keyword == "properties":
            return "parameter" if above == "top" or is_only_in_branches else "branch"
        return "top's branch" if keyword in DESCRIBING else "elsewhere"
    if keyword in ("properties", *OTHER_KEYS):
        return "part"
    if keyword in DESCRIBING:
        return "branch"
    return "item" if keyword in _ITEMS else "elsewhere"


def _faults_at(node: Place, schema: Mapping[str, Any], level: str) -> Iterator[Problem]:
    for flag, allowed in _VALUES.items():
        if flag not in schema or (flag == "x-secret" and schema[flag] is False):
            continue
        if level not in _LEVELS[flag]:
            yield _misplaced(node.key_of(flag), flag, level)
        elif schema[flag] not in allowed or not isinstance(schema[flag], bool | str):
            yield node.child(flag).error(
                "invalid-schema.secrecy" if flag == "x-secret" else "invalid-schema.flag", flag=flag
            )


def _misplaced(place: Place, flag: str, level: str) -> Problem:
    if flag == "x-from-parent":
        return place.error("invalid-schema.parents-flag")
    if level == "item":
        return place.error("invalid-schema.flag-in-list", flag=flag)
    return place.error("invalid-schema.nested-flag", flag=flag)
