"""Scoring and fitting many formulas in one call, on the search's own kernel."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._arguments import is_single, whole_number
from parsimon._data.features import Feature
from parsimon._data.frame import Frame
from parsimon._data.schema import PLAIN
from parsimon._data.table import Inputs, Vector, read_table, read_vector, read_weights, stack
from parsimon._fitting.residuals import Observations
from parsimon._fitting.uncertainty import Deferred
from parsimon.formula import Formula
from parsimon.losses import Checked, Loss, describe


def score(
    formulas: Iterable[Formula | str],
    X: Any,
    y: Any,
    dtype: Any = "float32",
    n_jobs: int | None = 1,
    *,
    loss: Loss = "squared",
    sample_weight: Any = None,
) -> Vector:
    """Each formula's mean loss, computed in `dtype`. It is NaN or infinite if the formula is on any row."""
    expressions, values = _bind(as_formulas(formulas), X)
    rows = values, read_vector(y, len(values), "y"), read_weights(sample_weight, len(values))
    return mean_losses(expressions, rows, loss, is_single(dtype), _core.thread_count(n_jobs))


def mean_losses(
    expressions: Sequence[_core.Expression],
    rows: tuple[NDArray[np.floating], Vector, Vector | None],
    loss: Loss,
    single: bool = False,
    threads: int = 1,
) -> Vector:
    values, y, weights = rows
    if not callable(loss):
        return _core.score(expressions, rows, describe(loss, y), single, threads)
    inputs = Inputs(dict(enumerate(values.T)), len(y))
    losses = (Checked(loss)(y, inputs.evaluate(expression)[0]) for expression in expressions)
    return np.array([np.average(each, weights=weights) for each in losses])


def fit_constants(
    formulas: Iterable[Formula | str], X: Any, y: Any, dtype: Any = "float32", max_steps: int = 10
) -> list[Formula | None]:
    """Each formula with its constants refitted as the search does it, or None if it is not finite on every row.

    Every constant moves on its own, so the result has no named parameters.
    """
    given = as_formulas(formulas)
    expressions, values = _bind(given, X)
    target, steps = read_vector(y, len(values), "y"), whole_number(max_steps, "max_steps", 0)
    results = _core.fit_constants(expressions, (values, target, None), "squared", is_single(dtype), steps, 1e-5)
    observations = Observations.copied(expressions, values.T, target)

    def refitted(formula: Formula, bound: _core.Expression, fitted: _core.Expression, loss: float) -> Formula:
        own = fitted if bound is formula._expression else formula._expression.with_constants(fitted.constants)
        return Formula(own, formula._schema, (), loss, Deferred(fitted, (), observations), formula._ranges)

    return [
        result and refitted(formula, bound, *result)
        for formula, bound, result in zip(given, expressions, results, strict=True)
    ]


def as_formulas(formulas: Iterable[Formula | str], operators: Sequence[str] = ()) -> list[Formula]:
    # Copying is a tight loop, which fetches many cold objects from memory at once. The slower ones then find them near.
    given = [formulas] if isinstance(formulas, Formula | str) else list(formulas)
    return [each if isinstance(each, Formula) else Formula.parse(each, operators=operators) for each in given]


def _bind(formulas: list[Formula], X: Any) -> tuple[list[_core.Expression], NDArray[np.floating]]:
    """The formulas' trees, and the one matrix that they all read."""
    if type(X) is np.ndarray or (frame := Frame.of(X)) is None:
        table = read_table(X)
        # Spares the commonest case a method call, which costs as much as scoring a hundred rows.
        return [f._expression if f._schema is PLAIN else f._bound_to(table) for f in formulas], table.values
    places: dict[Feature, int] = {}
    expressions = []
    for formula in formulas:
        features = formula._features(frame.names)
        numbers = {variable: places.setdefault(feature, len(places)) for variable, feature in features.items()}
        expressions.append(formula._expression.renumbered(numbers))
    levels = {name: known for formula in formulas for name, known in formula._schema.levels.items()}
    return expressions, stack(frame, list(places), levels)
