"""Formulas as SymPy expressions."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy

_OPERATORS: dict[str, Callable[..., sympy.Expr]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "square": lambda a: a**2,
    "cube": lambda a: a**3,
    # SymPy's own cube root of a negative number is complex.
    "cbrt": lambda a: sympy.sign(a) * sympy.cbrt(sympy.Abs(a)),
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "aq": lambda a, b: a / sympy.sqrt(1 + b**2),
    "step": lambda a: sympy.Heaviside(a, 0),
}


def to_sympy(tokens: Sequence[tuple[str, Any]], names: Mapping[int, str]) -> sympy.Expr:
    stack: list[sympy.Expr] = []
    for kind, detail in reversed(tokens):
        match kind:
            case "constant":
                stack.append(sympy.Float(repr(detail)))
            case "literal":
                stack.append(sympy.Rational(detail))
            case "pi":
                stack.append(sympy.pi)
            case "variable":
                stack.append(sympy.Symbol(names[detail]))
            case _:
                function = _OPERATORS.get(kind) or getattr(sympy, kind)
                stack.append(function(*[stack.pop() for _ in range(detail)]))
    return stack[0]
