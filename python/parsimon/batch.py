"""Scoring and fitting many formulas in one call, on the search's own kernel."""

from collections.abc import Iterable
from typing import Any

from parsimon import _core
from parsimon._arguments import is_single, thread_count, whole_number
from parsimon._table import Table, Vector, read_table, read_vector
from parsimon.formula import Formula


def score(formulas: Iterable[Formula | str], X: Any, y: Any, dtype: Any = "float32", n_jobs: int | None = 1) -> Vector:
    """Each formula's mean squared error, computed in `dtype`. It is NaN or infinite if the formula is on any row."""
    table = read_table(X)
    target = read_vector(y, len(table.values), "y")
    return _core.score(bind(as_formulas(formulas), table), table.values, target, is_single(dtype), thread_count(n_jobs))


def fit_constants(
    formulas: Iterable[Formula | str], X: Any, y: Any, dtype: Any = "float32", max_steps: int = 10
) -> list[Formula | None]:
    """Each formula with its constants refitted as the search does it, or None if it is not finite on every row."""
    table, given = read_table(X), as_formulas(formulas)
    target = read_vector(y, len(table.values), "y")
    steps = whole_number(max_steps, "max_steps", 0)
    results = _core.fit_constants(bind(given, table), table.values, target, None, is_single(dtype), steps, 1e-5)
    return [
        result and formula._refitted(*result, table, len(target))
        for formula, result in zip(given, results, strict=True)
    ]


def as_formulas(formulas: Iterable[Formula | str]) -> list[Formula]:
    if isinstance(formulas, Formula | str):
        formulas = [formulas]
    return [formula if type(formula) is Formula else Formula.parse(formula) for formula in formulas]  # type: ignore[arg-type]


def bind(formulas: list[Formula], table: Table) -> list[_core.Expression]:
    # Spares the commonest case a method call, which costs as much as scoring a hundred rows.
    is_array = table.names is None
    return [f._expression if is_array and f._columns is None else f._bound_to(table) for f in formulas]
