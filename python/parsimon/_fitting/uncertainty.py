"""The uncertainty of fitted constants, by linearising the formula at the fit (the delta method)."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._data.table import Inputs, Vector
from parsimon._fitting.residuals import Labels, Linearisation, Observations, blocks, norm, slopes

_CERTAIN = 10**9
"""The degrees of freedom of a noise that is known."""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    root: Vector
    """Times its transpose, the covariance for a noise of 1. Unlike the covariance, it keeps all its digits."""
    undetermined: NDArray[np.bool_]
    """The constants that the data cannot tell apart, such as both in `2.0*3.0*x`."""
    noise: float
    """The standard deviation of a row of weight 1; relative to the value, if `is_relative`."""
    freedom: int
    typical_weight: float
    is_relative: bool

    @classmethod
    def estimate(
        cls, expression: _core.Expression, labels: Labels, observations: Observations, fixed: Sequence[int]
    ) -> "Uncertainty":
        linear, weights = Linearisation.at(expression, labels, observations, fixed), observations.weights
        rows = np.count_nonzero(observations.scales) if observations.counts is None else observations.counts.sum()
        freedom = round(rows) - len(linear.strengths)
        noise = float(observations.misfit(expression) / np.sqrt(freedom)) if freedom > 0 else np.inf
        return cls(
            linear.directions / linear.strengths,
            linear.undetermined,
            *((1.0, _CERTAIN) if observations.knows_noise else (noise, freedom)),
            1.0 if weights is None else float(1 / np.mean(1 / weights[weights > 0])),
            observations.is_relative,
        )

    @property
    def known(self) -> "Uncertainty":
        return self

    @property
    def knows_noise(self) -> bool:
        return self.freedom == _CERTAIN

    def standard_errors(self) -> Vector:
        return np.where(self.undetermined, np.inf, self._scaled(norm(self.root)))

    def correlations(self) -> Vector:
        unit = self.root / np.where(self.undetermined | ~self.root.any(axis=1), np.nan, norm(self.root))[:, None]
        return np.clip(unit @ unit.T, -1, 1)

    def interval(
        self, expression: _core.Expression, labels: Labels, inputs: Inputs, level: float, weights: Vector | float | None
    ) -> tuple[Vector, Vector]:
        """Of the true value, or with `weights`, of a measurement."""
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
        values, spread = inputs.evaluate(expression)[0], np.empty(inputs.rows)
        with np.errstate(all="ignore"):
            for rows in blocks(inputs.rows):
                spread[rows] = norm(slopes(expression, labels, inputs.take(rows)) @ self.root)
            if weights is not None:
                spread = np.hypot(spread, (np.abs(values) if self.is_relative else 1) / np.sqrt(weights))
            margins = float(stdtrit(max(self.freedom, 1), (1 + level) / 2)) * self._scaled(spread)
            return values - margins, values + margins

    def _scaled(self, spread: Vector) -> Vector:
        return spread * self.noise if np.isfinite(self.noise) else np.full_like(spread, np.inf)


@dataclass(eq=False)
class Deferred:
    """An uncertainty that is estimated on first use, so that a fit does not pay for what nobody asks."""

    expression: _core.Expression
    labels: Labels
    observations: Observations
    fixed: Sequence[int] = ()
    """The constants that the user gave, which have no error."""

    @cached_property
    def known(self) -> Uncertainty:
        with np.errstate(all="ignore"):
            return Uncertainty.estimate(self.expression, self.labels, self.observations, self.fixed)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the estimate, and never the data."""
        return Uncertainty, astuple(self.known)
