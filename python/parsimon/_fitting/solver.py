"""Fitting a form that the user wrote, with its named parameters."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._data.table import Vector
from parsimon._fitting.residuals import Labels, Linearisation, Observations, norm, ties
from parsimon.losses import LEAST_SQUARES

_STEPS = 200
_TOLERANCE = 1e-13
_EPSILON = float(np.finfo(float).eps)
_STARTS = 48
_SCOUTING_ROWS = 1000


def _descend(start: _core.Expression, observations: Observations, loss: str) -> tuple[_core.Expression, float]:
    inputs = observations.inputs
    x = np.array([inputs.columns[variable] for variable in start.columns]).reshape(-1, inputs.rows).T
    rows = x, observations.y, observations.weights
    [result] = _core.fit_constants([start.compact()], rows, loss, False, _STEPS, _TOLERANCE)
    return (start, np.nan) if result is None else (start.with_constants(result[0].constants), result[1])


@dataclass(frozen=True)
class Fit:
    expression: _core.Expression
    labels: Labels
    observations: Observations

    def under(self, loss: str, guessed: Collection[str]) -> tuple[_core.Expression, float] | None:
        """With its mean loss, or None if no start is finite on every row. `guessed` parameters get many starts."""
        with np.errstate(all="ignore"):
            if loss in LEAST_SQUARES:
                return self._least_squares(guessed)
            if self._has_ties():
                raise ValueError("a parameter that appears twice is fitted under the squared and relative losses only")
            start = self._least_squares(guessed) if guessed else None
            fitted, error = _descend(start[0] if start else self.expression, self.observations, loss)
        return (fitted, error) if np.isfinite(error) else None

    def _least_squares(self, guessed: Collection[str]) -> tuple[_core.Expression, float] | None:
        start = self._scout(np.array([label in guessed for label in self.labels])) if guessed else self.expression
        if start is None or (near := self._descend(start)) is None:
            return None
        (fitted, misfit), weights = self._refine(near, damping=0), self.observations.weights
        return fitted, float(np.square(misfit) / (len(self.observations.y) if weights is None else weights.sum()))

    def _has_ties(self) -> bool:
        return bool(self.labels and ties(self.labels).max() + 1 < len(self.labels))

    def _scout(self, is_guessed: NDArray[np.bool_]) -> _core.Expression | None:
        sample = self.observations.take(slice(None, None, -(-len(self.observations.y) // _SCOUTING_ROWS)))
        scout, best, bar = Fit(self.expression, self.labels, sample), None, np.inf
        for start in self._starts():
            values = np.where(is_guessed, start[ties(self.labels)], self.expression.constants)
            found = scout._descend(self.expression.with_constants(values.tolist()))
            if found and sample.misfit(found) < bar and np.isfinite(self.observations.misfit(found)):
                # Of equally good fits, such as two signs of a squared width, the earliest has the plainest start.
                best, bar = found, 0.999 * sample.misfit(found) - 1e-12 * sample.size()
        return best

    def _starts(self) -> Vector:
        """All ones, and then sizes that the data suggest: a typical value or spread of a column, or its inverse."""
        columns = [*self.observations.inputs.columns.values(), self.observations.y]
        sizes = np.array([1.0, *(size for values in columns for size in (np.abs(values).mean(), values.std()) if size)])
        rng, shape = np.random.default_rng(0), (_STARTS, len(self.labels))
        starts = rng.choice([*sizes, *(1 / sizes)], shape) * rng.lognormal(size=shape)
        starts[_STARTS // 2 :] *= rng.choice([-1, 1], shape)[_STARTS // 2 :]
        return np.nan_to_num(np.vstack([np.ones(len(self.labels)), starts]))

    def _descend(self, start: _core.Expression) -> _core.Expression | None:
        """The core is quick and solves linear constants exactly, but cannot tie a parameter that appears twice."""
        if self._has_ties():
            return self._refine(start, damping=0.01)[0] if np.isfinite(self.observations.misfit(start)) else None
        found = _descend(start, self.observations, "relative" if self.observations.is_relative else "squared")
        # The core also fails where the squares overflow, and `_refine` does not.
        return found[0] if np.isfinite(found[1]) or np.isfinite(self.observations.misfit(start)) else None

    def _refine(self, best: _core.Expression, damping: float) -> tuple[_core.Expression, float]:
        """Levenberg-Marquardt to full precision. With the misfit."""
        places = ties(self.labels) if self.labels else slice(None)
        linear = Linearisation.at(best, self.labels, self.observations)
        misfit, rounding = linear.misfit, _EPSILON * self.observations.size()
        for _ in range(_STEPS):
            explained = linear.residuals * linear.strengths**2 / (linear.strengths**2 + damping)
            if not norm(explained) > np.sqrt(_TOLERANCE) * misfit + rounding:
                break
            values = best.constants + (linear.directions @ (explained / linear.strengths))[places]
            trial = best.with_constants(np.nan_to_num(values).tolist())
            if (reached := self.observations.misfit(trial)) < misfit:
                best, misfit, damping = trial, reached, damping / 5
                linear = Linearisation.at(best, self.labels, self.observations)
            else:
                damping = max(10 * damping, linear.strengths[-1] ** 2)
        return best, misfit
