"""What a Jinja template reads, where, and under which guards. Nothing is evaluated."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from jinja2 import nodes

from profile_compiler.compile.prompts.template import MAX_TOKENS, Condition, Use
from profile_compiler.diagnostics import Place
from profile_loader._shared import templates

_path_of = templates.metering.path_of
Conditions = frozenset[Condition]
_NONE: Conditions = frozenset()
_IN_A_MACRO = ("caller", "varargs", "kwargs")


@dataclass(frozen=True, slots=True)
class _Scope:
    # The file being read, after those that include it.
    files: tuple[str, ...]
    bound: frozenset[str]
    when: Conditions = _NONE
    # Those that an extending template replaces.
    blocks: frozenset[str] = frozenset()

    def binding(self, names: Iterable[str]) -> "_Scope":
        return replace(self, bound=self.bound.union(names))

    def given(self, conditions: Conditions) -> "_Scope":
        return replace(self, when=self.when | conditions) if conditions else self


def find_uses(
    path: str,
    trees: Mapping[str, nodes.Template],
    place: Callable[[str, int, str], Place],
    builtins: Iterable[str],
) -> list[Use]:
    """`place` is given a file, a line and a name. The files that are included are among `trees`."""
    walker = _Walker(trees, place, frozenset([*builtins, "self"]))
    walker.template(_Scope((path,), walker.builtins))
    return walker.uses


def names_by_statement(tree: nodes.Template) -> list[set[str]]:
    """Those in each outermost tag or block, with those that its own variables and macros were made from."""
    made_from: dict[str, set[str]] = {}
    found = []
    for statement in (each for node in tree.body for each in _printed(node)):
        names = {name for each in _named(statement) for name in (each, *made_from.get(each, ()))}
        assigned = (node.name for node in statement.find_all(nodes.NSRef))
        made_from |= dict.fromkeys([*_declared_anywhere(statement), *assigned], names)
        found.append(names)
    return found


def _named(node: nodes.Node) -> list[str]:
    every = node, *node.find_all(nodes.Expr)
    return [each.name for each in every if isinstance(each, nodes.Name | nodes.NSRef)]


def _printed(node: nodes.Node) -> Sequence[nodes.Node]:
    return node.nodes if isinstance(node, nodes.Output) else [node]


def column_of(name: str, line: str) -> int:
    """Jinja keeps only lines. This is the name's first mention inside a tag, else its first at all."""
    mentions = [match.start() for match in re.finditer(rf"(?<![\w.]){re.escape(name)}(?!\w)", line[:2000])]
    for start in mentions:
        opened, closed = (
            max(line.rfind(mark, 0, start) for mark in marks) for marks in (("{{", "{%"), ("}}", "%}"))
        )
        if opened > closed:
            return start + 1
    return mentions[0] + 1 if mentions else 1


def _stored(node: nodes.Node) -> list[str]:
    names = [node] if isinstance(node, nodes.Name) else node.find_all(nodes.Name)
    return [name.name for name in names if name.ctx != "load"]


def _declared(node: nodes.Node) -> list[str]:
    """The names that a statement adds to the scope that it is in."""
    match node:
        case nodes.Assign() | nodes.AssignBlock():
            return _stored(node.target)
        case nodes.Macro():
            return [node.name]
        case nodes.Import():
            return [node.target]
        case nodes.FromImport():
            return [name if isinstance(name, str) else name[1] for name in node.names]
    return []


def _declared_anywhere(node: nodes.Node) -> list[str]:
    children = node.iter_child_nodes() if isinstance(node, nodes.Template | nodes.If) else ()
    return [*_declared(node), *(name for child in children for name in _declared_anywhere(child))]


def _is_default(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Filter) and node.name in ("default", "d")


def _implied(test: nodes.Node, outcome: bool, scope: _Scope) -> Conditions:
    """What is known to be defined, or not, once a test has had this outcome."""
    if isinstance(test, nodes.Not):
        return _implied(test.node, not outcome, scope)
    if isinstance(test, nodes.And if outcome else nodes.Or):
        return _implied(test.left, outcome, scope) | _implied(test.right, outcome, scope)
    if not isinstance(test, nodes.Test | nodes.Filter):
        return _NONE
    path = _path_of(test.node)
    if path is None or path[0] in scope.bound:
        return _NONE
    if isinstance(test, nodes.Test) and test.name in ("defined", "undefined"):
        return frozenset([Condition(path, outcome == (test.name == "defined"))])
    if outcome and _is_default(test) and all(map(_is_falsy, test.args[:1])):
        return frozenset([Condition(path, True)])
    return _NONE


def _is_falsy(node: nodes.Node) -> bool:
    is_empty = isinstance(node, nodes.List | nodes.Dict) and not node.items
    return is_empty or isinstance(node, nodes.Const) and not node.value


class _Walker:
    def __init__(
        self,
        trees: Mapping[str, nodes.Template],
        place: Callable[[str, int, str], Place],
        builtins: frozenset[str],
    ) -> None:
        self._trees = trees
        self._place = place
        self.builtins = builtins
        self.uses: list[Use] = []
        self._declared = {path: _declared_anywhere(tree) for path, tree in trees.items()}
        self._work = 0

    def template(self, scope: _Scope) -> None:
        tree = self._trees[scope.files[-1]]
        after = self._all(tree.body, scope)
        for extends in tree.find_all(nodes.Extends):
            replaced = {
                block.name
                for block in tree.find_all(nodes.Block)
                if not any(name.name == "super" for name in block.find_all(nodes.Name))
            }
            self._enter(extends.template, replace(after, blocks=after.blocks | replaced))

    def _enter(self, named: nodes.Node, scope: _Scope) -> None:
        if isinstance(named, nodes.Const) and named.value in self._trees and named.value not in scope.files:
            self.template(replace(scope, files=(*scope.files, named.value)))

    def _all(self, children: Iterable[nodes.Node | None], scope: _Scope) -> _Scope:
        for child in children:
            if child is not None:
                scope = self._visit(child, scope)
        return scope

    def _visit(self, node: nodes.Node, scope: _Scope) -> _Scope:
        """Gives the scope of what follows the node."""
        # Files that include each other many times over could otherwise take exponential time.
        self._work += 1 + (len(scope.bound) + len(scope.when)) // 200
        if self._work > 5 * MAX_TOKENS:
            raise Place(scope.files[-1], at=(node.lineno or 1, 1)).refusal("limit-exceeded.prompt-branches")
        if isinstance(node, nodes.If):
            return self._branches(node, scope)
        if isinstance(node, nodes.Expr):
            self._expression(node, scope)
        else:
            self._statement(node, scope)
        return scope.binding(names) if (names := _declared(node)) else scope

    def _branches(self, node: nodes.If, scope: _Scope) -> _Scope:
        ends, rest = [], scope
        for branch in (node, *node.elif_):
            self._visit(branch.test, rest)
            ends.append(self._all(branch.body, rest.given(_implied(branch.test, True, rest))))
            rest = rest.given(_implied(branch.test, False, rest))
        ends.append(self._all(node.else_, rest))
        # As in `{% if x is undefined %}{% set x = 1 %}{% endif %}`: each branch sets it, or knows it is set.
        assigned = set().union(*(end.bound for end in ends)) - scope.bound
        return scope.binding(
            name
            for name in assigned
            if all(name in end.bound or Condition((name,), True) in end.when for end in ends)
        )

    def _statement(self, node: nodes.Node, scope: _Scope) -> None:
        match node:
            case nodes.For():
                inner = scope.binding([*_stored(node.target), "loop"])
                self._visit(node.iter, scope)
                self._all([node.test, *node.body], inner)
                self._all(node.else_, scope)
            case nodes.With():
                self._all(node.values, scope)
                self._all(node.body, scope.binding(name for t in node.targets for name in _stored(t)))
            case nodes.Macro() | nodes.CallBlock():
                # A macro runs later, when the rest of its file's names may have been set.
                later = self._declared[scope.files[-1]] if isinstance(node, nodes.Macro) else []
                inner = scope.binding(
                    [*(arg.name for arg in node.args), *_IN_A_MACRO, *later, *_declared(node)]
                )
                self._all(node.iter_child_nodes(), inner)
            case nodes.Block():
                if node.name not in scope.blocks:
                    self._all(node.body, scope.binding(["super", *self._declared[scope.files[-1]]]))
            case nodes.Include() | nodes.Import() | nodes.FromImport():
                self._visit(node.template, scope)
                self._enter(node.template, replace(scope, blocks=frozenset()))
            case _:
                self._all(node.iter_child_nodes(), scope)

    def _expression(self, node: nodes.Expr, scope: _Scope) -> None:
        if path := _path_of(node):
            if path[0] not in scope.bound and getattr(node, "ctx", None) == "load":
                self.uses.append(
                    Use(path, self._place(scope.files[-1], node.lineno, str(path[0])), scope.when)
                )
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            # In `rules.items()`, `items` is a method and not a key.
            self._all([node.node.node, *node.iter_child_nodes(exclude=("node",))], scope)
        elif isinstance(node, nodes.And | nodes.Or):
            self._visit(node.left, scope)
            self._visit(node.right, scope.given(_implied(node.left, isinstance(node, nodes.And), scope)))
        elif isinstance(node, nodes.CondExpr):
            self._visit(node.test, scope)
            self._visit(node.expr1, scope.given(_implied(node.test, True, scope)))
            self._all([node.expr2], scope.given(_implied(node.test, False, scope)))
        elif isinstance(node, nodes.Filter | nodes.Test) and (
            _is_default(node) or node.name in ("defined", "undefined")
        ):
            self._guarded(node, scope)
        else:
            self._all(node.iter_child_nodes(), scope)

    def _guarded(self, node: nodes.Filter | nodes.Test, scope: _Scope) -> None:
        path = _path_of(node.node)
        is_variable = path is not None and path[0] not in scope.bound
        present, absent = (
            frozenset([Condition(path, is_defined)]) if path and is_variable else _NONE
            for is_defined in (True, False)
        )
        self._all([node.node], scope.given(present))
        # With a second argument, `default` also replaces a value that is there but empty.
        is_plain = len(node.args) == 1 and not node.kwargs
        self._all(node.iter_child_nodes(exclude=("node",)), scope.given(absent if is_plain else _NONE))
