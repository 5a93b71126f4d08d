"""A formula as nodes and edges."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from parsimon._export.names import visible

if TYPE_CHECKING:
    from parsimon.formula import Formula

COLOURS = {"operator": "#eeeeea", "variable": "#cde2fb", "number": "#fbe3cd"}
_MARKS = {
    "add": "+",
    "sub": "\N{MINUS SIGN}",
    "neg": "\N{MINUS SIGN}",
    "mul": "\N{MULTIPLICATION SIGN}",
    "div": "÷",
    "pow": "^",
}


class Node(NamedTuple):
    label: str
    kind: str
    parent: int | None


def nodes(formula: "Formula") -> Iterator[Node]:
    """In prefix order."""
    names = formula._names()
    waiting: list[int | None] = [None]
    for index, (kind, detail) in enumerate(formula._expression.tokens()):
        parent = waiting.pop()
        match kind:
            case "variable":
                yield Node(visible(names[detail]), kind, parent)
            case "constant":
                yield Node(repr(detail), "number", parent)
            case "literal" | "pi":
                yield Node("π" if kind == "pi" else repr(detail).removesuffix(".0"), "number", parent)
            case _:
                waiting += [index] * detail
                yield Node(_MARKS.get(kind, kind), "operator", parent)


def to_graphviz(formula: "Formula") -> str:
    lines = ["ordering=out;", 'node [shape=box, style="rounded,filled", penwidth=0, fontname="Helvetica"];']
    for index, node in enumerate(nodes(formula)):
        label = node.label.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"}))
        lines.append(f'n{index} [label="{label}", fillcolor="{COLOURS[node.kind]}"];')
        if node.parent is not None:
            lines.append(f"n{node.parent} -> n{index} [arrowhead=none];")
    return "digraph formula {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"
