"""The uncertainty of fitted constants, by linearising the formula at the fit (the delta method)."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._residuals import Labels, Linearisation, Observations, norm
from parsimon._table import Vector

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
    def estimate(cls, expression: _core.Expression, labels: Labels, observations: Observations) -> "Uncertainty":
        linear, weights = Linearisation.at(expression, labels, observations), observations.weights
        rows = np.count_nonzero(observations.scales()) if observations.counts is None else observations.counts.sum()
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

    def standard_errors(self) -> Vector:
        return np.where(self.undetermined, np.inf, self._scaled(norm(self.root)))

    def correlations(self) -> Vector:
        unit = self.root / np.where(self.undetermined, np.nan, norm(self.root))[:, None]
        return np.clip(unit @ unit.T, -1, 1)

    def margins(self, jacobian: Vector, scatter: Vector | float, level: float) -> Vector:
        """Half the width of each row's interval. `scatter` is the row's own noise, as a multiple of `noise`."""
        from scipy.special import stdtrit

        spread = self._scaled(np.hypot(norm(jacobian @ self.root), scatter))
        return float(stdtrit(max(self.freedom, 1), (1 + level) / 2)) * spread

    def _scaled(self, spread: Vector) -> Vector:
        return spread * self.noise if np.isfinite(self.noise) else np.full_like(spread, np.inf)


@dataclass(eq=False)
class Deferred:
    """An uncertainty that is estimated on first use, so that a fit does not pay for what nobody asks."""

    expression: _core.Expression
    labels: Labels
    observations: Observations

    @cached_property
    def known(self) -> Uncertainty:
        with np.errstate(all="ignore"):
            return Uncertainty.estimate(self.expression, self.labels, self.observations)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the estimate, and never the data."""
        return Uncertainty, astuple(self.known)
