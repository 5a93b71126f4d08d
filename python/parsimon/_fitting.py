"""Least squares for a form that the user wrote, with its named parameters."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from parsimon import _core
from parsimon._schema import NUMBERED, nearest
from parsimon._table import Vector
from parsimon._uncertainty import Labels, Observations, slopes, ties

_STEPS = 200
_TOLERANCE = 1e-13
_STARTS = 48
_SCOUTING_ROWS = 1000


def check_parameters(unknown: list[str], unread: list[str], start: Mapping[str, float], names: Container[str]) -> None:
    """Makes sure that no name which the table lacks is a mistyped column, which would silently become a parameter."""
    if strangers := [name for name in start if name not in names]:
        raise ValueError(f"start has a value for {strangers[0]!r}, which is not a name in the formula")
    for name in unknown:
        if NUMBERED.fullmatch(name):
            raise ValueError(f"the formula reads {name!r}, and X has no such column")
        if len(name) > 2 and (near := nearest(name, unread, cutoff=0.75)):
            advice = f"If it is a parameter, pass start={{{name!r}: 1.0}}"
            raise ValueError(f"X has no column {name!r}; did you mean {near!r}? {advice}")


@dataclass(frozen=True)
class Fit:
    expression: _core.Expression
    labels: Labels
    observations: Observations

    def solve(self, guessed: Container[str]) -> tuple[_core.Expression, float] | None:
        """The refitted tree and its mean squared error. The `guessed` parameters are tried from many starts."""
        is_guessed = np.array([label in guessed for label in self.labels])
        if not is_guessed.any():
            return self._descend(self.expression)
        sample = self.observations.take(slice(None, None, -(-len(self.observations.y) // _SCOUTING_ROWS)))
        scout, best = Fit(self.expression, self.labels, sample), None
        floor = 1e-24 * np.mean((sample.y * sample.scales()) ** 2)
        for start in self._starts():
            values = np.where(is_guessed, start[ties(self.labels)], self.expression.constants)
            found = scout._descend(self.expression.with_constants(values.tolist()))
            # Of equally good fits, such as two signs of a squared width, the earliest has the plainest start.
            if found and (best is None or found[1] < 0.999 * best[1] - floor):
                best = found
        return best and self._descend(best[0])

    def _starts(self) -> Vector:
        """All ones, and then sizes that the data suggest: a typical value or spread of a column, or its inverse."""
        columns = [*self.observations.inputs.columns.values(), self.observations.y]
        sizes = np.array([1.0, *(size for values in columns for size in (np.abs(values).mean(), values.std()) if size)])
        rng, shape = np.random.default_rng(0), (_STARTS, len(self.labels))
        starts = rng.choice([*sizes, *(1 / sizes)], shape) * rng.lognormal(size=shape)
        starts[_STARTS // 2 :] *= rng.choice([-1, 1], shape)[_STARTS // 2 :]
        return np.nan_to_num(np.vstack([np.ones(len(self.labels)), starts]))

    def _descend(self, start: _core.Expression) -> tuple[_core.Expression, float] | None:
        inputs, y, scales = self.observations.inputs, self.observations.y, self.observations.scales()
        if self.labels and ties(self.labels).max() + 1 < len(self.labels):
            return self._descend_tied(start, scales)
        x = np.array([inputs.columns[variable] for variable in start.columns]).reshape(-1, inputs.rows).T
        [result] = _core.fit_constants([start.compact()], x, y, scales, False, _STEPS, _TOLERANCE)
        return result and (start.with_constants(result[0].constants), result[1])

    def _descend_tied(self, start: _core.Expression, scales: Vector) -> tuple[_core.Expression, float] | None:
        """The core moves each constant on its own, so a parameter that appears twice is left to SciPy."""
        from scipy.optimize import least_squares

        inputs, places = self.observations.inputs, ties(self.labels)
        first = np.array(start.constants)[np.unique(places, return_index=True)[1]]
        # The solver's trust region and tolerances expect constants and residuals near 1.
        units = np.where(first == 0, 1, np.abs(first))
        size = np.abs(self.observations.y * scales).max() or 1

        def tree(values: Vector) -> _core.Expression:
            return start.with_constants(np.nan_to_num(values * units)[places].tolist())

        def residuals(values: Vector) -> Vector:
            return np.asarray((inputs.evaluate(tree(values))[0] - self.observations.y) * scales / size)

        def jacobian(values: Vector) -> Vector:
            return np.asarray(slopes(tree(values), self.labels, inputs) * units * (scales / size)[:, None])

        if not np.isfinite(np.sum(residuals(first / units) ** 2) + np.sum(jacobian(first / units) ** 2)):
            return None
        result = least_squares(
            residuals, first / units, jacobian, ftol=_TOLERANCE, xtol=_TOLERANCE, gtol=1e-15, max_nfev=_STEPS
        )
        return tree(result.x), float(np.mean((result.fun * size) ** 2))
