"""Shrinking log-odds. The closer a formula comes to separating the training rows, the more it overstates them."""

from dataclasses import replace
from itertools import count

import numpy as np

from parsimon._core import Expression
from parsimon._data.table import Inputs, Vector
from parsimon._search.job import Rows
from parsimon._search.parameters import Parameters
from parsimon.batch import mean_losses
from parsimon.formula import Formula
from parsimon.front import Front

_FACTORS = np.concatenate(
    [np.arange(20, 3, -1) / 20, np.outer(0.1 ** np.arange(1, 7), [1.5, 1, 0.7, 0.5, 0.3, 0.2]).flat]
)
"""From 1 down. They are round, so that the constants stay short."""
_AMPLE_LOSS = 20
"""A factor falls short of 1 by about the nodes over twice the total loss: by nothing, at so many nats to a node."""


def can_shrink(parameters: Parameters) -> bool:
    """A factor keeps a formula's shape, directions and units, but may break a template, or bounds that exclude 0."""
    low, high = (None, None) if parameters.bounds is None else parameters.bounds
    return parameters.template is None and (low or 0) <= 0 <= (high or 0)


def shrunk(front: Front, rows: Rows) -> Front:
    """Each formula times its own factor. One that is then no better than a simpler one is left out."""
    formulas = [_shrunk(formula, rows, front.rows) for formula in front]
    losses = np.array([formula.loss for formula in formulas], float)
    kept = np.flatnonzero(np.append(True, losses[1:] < np.minimum.accumulate(losses)[:-1]))
    return replace(
        front,
        formulas=tuple(formulas[place] for place in kept),
        complexities=front.complexities[kept],
        description_lengths=front.description_lengths[kept],
        chosen=0,
    )


def _shrunk(formula: Formula, rows: Rows, size: int) -> Formula:
    expression, values = formula._expression, rows.table.values
    if size * (formula.loss or 0) > _AMPLE_LOSS * formula.length or not (places := _coefficients(expression)):
        return formula
    inputs = Inputs({column: values[:, column].astype(np.float64) for column in expression.columns}, len(values))
    weights = np.ones(len(values)) if rows.weights is None else rows.weights
    is_counted = weights > 0
    odds = inputs.evaluate(expression)[0][is_counted]
    factor = _factor(odds, rows.y[is_counted], weights[is_counted] * (size / weights.sum()), formula.length / 2)
    if factor == 1:
        return formula
    constants = expression.constants
    for place in places:
        constants[place] = float(f"{factor * constants[place]:.15g}")
    expression = expression.with_constants(constants)
    loss = mean_losses([expression], rows.arrays("logistic"), "logistic")[0]
    return replace(formula, _expression=expression, loss=float(loss))


def _factor(odds: Vector, y: Vector, weights: Vector, parameters: float) -> float:
    """With the least total loss, once each parameter is charged the log of the spread of the log-odds.

    The wider that spread, the more finely the parameters must be tuned to put the boundary where it is.
    """
    odds = np.clip(odds, -1e100, 1e100)
    variance = np.average((odds - np.average(odds, weights=weights)) ** 2, weights=weights)
    # Rows with nearly the same margin count as one, so that trying every factor costs little on a long table.
    margins = odds * (2 * y - 1)
    bins = (30 * np.arcsinh(margins)).astype(np.intp)
    bins -= bins.min()
    totals, sums = np.bincount(bins, weights), np.bincount(bins, weights * margins)
    is_used = totals > 0
    losses = np.logaddexp(0, -np.outer(_FACTORS, sums[is_used] / totals[is_used])) @ totals[is_used]
    return float(_FACTORS[np.argmin(losses + parameters * np.log1p(_FACTORS**2 * variance) / 2)])


def _coefficients(expression: Expression) -> list[int]:
    """The places of constants that, scaled together, scale the formula. Empty if it would take another node."""
    tokens, places = iter(expression.tokens()), count()

    def of_subtree() -> list[int]:
        kind, detail = next(tokens)
        if kind in ("constant", "literal", "pi", "variable"):
            return [next(places)] if kind == "constant" else []
        arguments = [of_subtree() for _ in range(detail)]
        if kind in ("add", "sub", "neg", "abs", "min", "max") and all(arguments):
            return [place for argument in arguments for place in argument]
        if kind == "mul":
            return arguments[0] or arguments[1]
        return arguments[0] if kind in ("div", "aq") else []

    return of_subtree()
