"""Adding the meter to whatever Jinja compiles straight to Python, with no hook of its own."""

from collections.abc import Collection, Sequence
from typing import Any, cast

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from .costs import SHORT, STEP
from .sandbox import EACH, FILL, PAY, WEIGH, Sandbox

# Values that are compared, hashed or spread into arguments.
_WEIGHED_FIELDS: dict[type[nodes.Node], tuple[str, ...]] = {
    nodes.Compare: ("expr",),
    nodes.Operand: ("expr",),
    nodes.Pair: ("key",),
    **dict.fromkeys((nodes.Call, nodes.Filter, nodes.Test), ("dyn_args", "dyn_kwargs")),
}


def hooked(name: str, node: nodes.Expr, *arguments: Any) -> nodes.Expr:
    constants = [nodes.Const(argument, lineno=node.lineno) for argument in arguments]
    return nodes.Filter(node, name, constants, [], None, None, lineno=node.lineno)


def _weight(body: Sequence[nodes.Node]) -> int:
    """What one pass over some statements costs, apart from the values that it handles."""
    inner = [found for node in body for found in node.find_all(nodes.Node)]
    outputs = (each for each in (*body, *inner) if isinstance(each, nodes.Output))
    tags = sum(not isinstance(part, nodes.TemplateData) for output in outputs for part in output.nodes)
    return (
        STEP
        + SHORT * tags
        + sum(len(node.data) if isinstance(node, nodes.TemplateData) else 10 for node in inner)
    )


def path_of(node: nodes.Node | None) -> tuple[str | int, ...] | None:
    """Of a variable, or of a part of one that is named outright, as in `a.b[0]`."""
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (above := path_of(node.node)):
        return (*above, node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        above, step = path_of(node.node), node.arg.value
        return (*above, step) if above and type(step) in (str, int) else None
    return None


def metered(tree: nodes.Template, unfilled: Collection[str], sandbox: Sandbox) -> nodes.Template:
    if unfilled:
        _FillingOthers(unfilled).visit(tree)
    _Metering().visit(tree).set_environment(sandbox)
    return tree


class _FillingOthers(NodeTransformer):
    def __init__(self, unfilled: Collection[str]) -> None:
        self._unfilled = unfilled
        self._methods: set[int] = set()

    def generic_visit(self, node: Any, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            self._methods.add(id(node.node))  # In `tasks.items()`, `items` is not a key.
        path = None if id(node) in self._methods else path_of(node)
        if not (path and path[0] in self._unfilled and node.ctx == "load"):
            return super().generic_visit(node)
        if isinstance(node, nodes.Name):
            return hooked(FILL, node, ())
        holder = node
        while not isinstance(holder.node, nodes.Name):
            holder = holder.node
        holder.node = hooked(FILL, holder.node, path[1:])
        return cast(nodes.Node, node)


class _Metering(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block | nodes.Template):
            cost = _weight(node.body) + (10 * STEP if isinstance(node, nodes.Template | nodes.Block) else 0)
            charge = hooked(PAY, nodes.Const(0, lineno=node.lineno), cost)
            node.body.insert(0, nodes.ExprStmt(charge, lineno=node.lineno))
        if isinstance(node, nodes.For) and node.test is not None:
            node.test = hooked(PAY, node.test, _weight([node.test]))  # type: ignore[arg-type]
        if isinstance(node, nodes.For) and isinstance(node.target, nodes.Tuple):
            node.iter = hooked(EACH, node.iter, len(node.target.items), True)  # type: ignore[arg-type]
        if isinstance(node, nodes.Assign) and isinstance(node.target, nodes.Tuple):
            node.node = hooked(EACH, node.node, len(node.target.items), False)  # type: ignore[arg-type]
        for field in _WEIGHED_FIELDS.get(type(node), ()):
            if (value := getattr(node, field)) is not None:
                setattr(node, field, hooked(WEIGH, value))
        if isinstance(node, nodes.Concat):
            node.nodes = [hooked(WEIGH, part) for part in node.nodes]
        is_slice = isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice)
        return hooked(WEIGH, node) if is_slice and isinstance(node, nodes.Expr) else node
