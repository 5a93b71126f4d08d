"""Formulas as SymPy expressions."""

from functools import cache
from typing import TYPE_CHECKING

import sympy

from parsimon import _core

if TYPE_CHECKING:
    from parsimon.formula import Formula

_ARGUMENTS = sympy.symbols("a b")


@cache
def _pattern(operator: str, arity: int) -> sympy.Expr:
    """From the operator table, so that no text of the user's is ever evaluated."""
    call = _core.Expression(f"{operator}({', '.join(['x0', 'x1'][:arity])})")
    return sympy.sympify(call.export("sympy", dict(enumerate(map(str, _ARGUMENTS))))[0])


def to_sympy(formula: "Formula") -> sympy.Expr:
    names = formula._names()
    stack: list[sympy.Expr] = []
    for kind, detail in reversed(formula._expression.tokens()):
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
                stack.append(_pattern(kind, detail).xreplace({symbol: stack.pop() for symbol in _ARGUMENTS[:detail]}))
    return stack[0]
