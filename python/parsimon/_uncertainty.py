"""The uncertainty of fitted constants, by linearising the formula at the fit (the delta method)."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._table import Inputs, Vector

_BLOCK = 1 << 14
"""Rows of the Jacobian that are held at once."""
_RANK_TOLERANCE = 1e-13

Labels = Sequence[str | None]
"""For each free constant of a tree, the parameter that it stands for. Empty if none has a name."""


def ties(labels: Labels) -> NDArray[np.intp]:
    """For each constant of the tree, its place among the distinct ones: a repeated parameter counts once."""
    places: dict[str | int, int] = {}
    return np.array([places.setdefault(label or index, len(places)) for index, label in enumerate(labels)], np.intp)


def slopes(expression: _core.Expression, labels: Labels, inputs: Inputs) -> Vector:
    """The Jacobian, with a column for each distinct constant."""
    jacobian = inputs.jacobian(expression).T
    return jacobian @ np.eye(ties(labels).max() + 1)[ties(labels)] if labels else jacobian


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


@dataclass(frozen=True)
class Observations:
    """The data of a fit."""

    inputs: Inputs
    y: Vector
    weights: Vector | None = None
    is_relative: bool = False

    @classmethod
    def copied(cls, inputs: Inputs, y: Vector, weights: Vector | None, is_relative: bool) -> "Observations":
        """With arrays of its own, so that the user may go on to change theirs."""
        columns = {variable: np.array(values, np.float64) for variable, values in inputs.columns.items()}
        return cls(Inputs(columns, inputs.rows), y.copy(), None if weights is None else weights.copy(), is_relative)

    def scales(self) -> Vector:
        """What each residual is multiplied by before it is squared."""
        scales = np.ones(len(self.y)) if self.weights is None else np.sqrt(self.weights)
        if self.is_relative and not self.y[scales > 0].all():
            raise ValueError("the relative loss divides by y, and y has a zero")
        return np.divide(scales, np.abs(self.y), out=scales, where=scales > 0) if self.is_relative else scales

    def take(self, rows: slice) -> "Observations":
        weights = None if self.weights is None else self.weights[rows]
        return Observations(self.inputs.take(rows), self.y[rows], weights, self.is_relative)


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
        scales, weights = observations.scales(), observations.weights
        factors: list[Any] = []
        for rows in blocks(len(scales)):
            jacobian = slopes(expression, labels, observations.inputs.take(rows)) * scales[rows, None]
            factors.append(np.linalg.qr(jacobian, mode="r"))
        factor = np.vstack([*factors, np.zeros((factors[0].shape[1],) * 2)])
        sizes = np.where(factor.any(axis=0), np.abs(factor).max(axis=0, initial=0), 1)
        _, strengths, directions = np.linalg.svd(factor / sizes, full_matrices=False)
        is_firm = strengths > _RANK_TOLERANCE * strengths.max(initial=0)
        residuals = (observations.y - observations.inputs.evaluate(expression)[0])[scales > 0] * scales[scales > 0]
        freedom = len(residuals) - int(is_firm.sum())
        return cls(
            directions[is_firm].T / strengths[is_firm] / sizes[:, None],
            (np.abs(directions[~is_firm]) > 1e-6).any(axis=0),
            float(_norm(residuals) / np.sqrt(freedom)) if freedom > 0 else np.inf,
            freedom,
            1.0 if weights is None else float(1 / np.mean(1 / weights[weights > 0])),
            observations.is_relative,
        )

    @property
    def known(self) -> "Uncertainty":
        return self

    def standard_errors(self) -> Vector:
        return np.where(self.undetermined, np.inf, self._scaled(_norm(self.root)))

    def correlations(self) -> Vector:
        unit = self.root / np.where(self.undetermined, np.nan, _norm(self.root))[:, None]
        return np.clip(unit @ unit.T, -1, 1)

    def margins(self, jacobian: Vector, scatter: Vector | float, level: float) -> Vector:
        """Half the width of each row's interval. `scatter` is the row's own noise, as a multiple of `noise`."""
        from scipy.special import stdtrit

        spread = self._scaled(np.hypot(_norm(jacobian @ self.root), scatter))
        return float(stdtrit(max(self.freedom, 1), (1 + level) / 2)) * spread

    def _scaled(self, spread: Vector) -> Vector:
        return spread * self.noise if np.isfinite(self.noise) else np.full_like(spread, np.inf)


def _norm(values: Vector) -> Vector:
    """Along the last axis, and without squaring values that may be near 1e200."""
    sizes = np.abs(values).max(axis=-1, keepdims=True, initial=np.finfo(float).tiny)
    return np.asarray(np.linalg.norm(values / sizes, axis=-1) * sizes[..., 0])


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
