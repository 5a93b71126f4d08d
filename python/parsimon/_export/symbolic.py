"""Formulas as SymPy expressions."""

from functools import cache
from typing import TYPE_CHECKING

import sympy

from parsimon import _core

if TYPE_CHECKING:
    from parsimon.formula import Formula

_ARGUMENTS = sympy.symbols("a b")
_OPAQUE_TANH = sympy.Function("tanh")
"""To tell whether a tanh is real, SymPy multiplies its argument out, which can take hours. It asks that of most
factors as it builds, so this stands in until the end. Under the same name, it is sorted to the same place."""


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
                call = _pattern(kind, detail).xreplace({symbol: stack.pop() for symbol in _ARGUMENTS[:detail]})
                stack.append(_opaque(call) if kind == "tanh" else call)
    # Switching evaluation off empties SymPy's cache.
    if not stack[0].has(_OPAQUE_TANH):
        return stack[0]
    with sympy.evaluate(False):
        return stack[0].replace(_OPAQUE_TANH, sympy.tanh)


def _opaque(call: sympy.Expr) -> sympy.Expr:
    return call.xreplace({tanh: _OPAQUE_TANH(*tanh.args) for tanh in call.atoms(sympy.tanh) if tanh.free_symbols})
