"""The residuals of a formula, and how they move with its constants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._data.table import Inputs, Vector

_BLOCK = 1 << 12
"""Rows that are worked on at once."""
_FEW_ROWS = 200
"""So many are decomposed sooner than they are first reduced."""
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


def norm(values: Vector) -> Vector:
    """Along the last axis, and without squaring values that may be near 1e200."""
    if values.ndim == 1 and 1e-250 < (squares := np.vdot(values, values)) < np.inf:
        return np.asarray(np.sqrt(squares))
    sizes = np.abs(values).max(axis=-1, keepdims=True, initial=np.finfo(float).tiny)
    return np.asarray(np.linalg.norm(values / sizes, axis=-1) * sizes[..., 0])


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


def weigh_by_sigma(weights: Vector | None, sigma: Vector | None, loss: str) -> Vector | None:
    if sigma is None:
        return weights
    if loss != "squared":
        raise ValueError(f"sigma goes with the squared loss; under the loss {loss!r}, pass sample_weight")
    return (1 if weights is None else weights) / sigma**2


@dataclass(frozen=True)
class Observations:
    """The data of a fit."""

    inputs: Inputs
    y: Vector
    weights: Vector | None = None
    is_relative: bool = False
    knows_noise: bool = False
    """Whether the weights are the inverse variances themselves."""
    counts: Vector | None = None
    """If these rows are a sample, how many each stands for."""

    @classmethod
    def copied(
        cls,
        expressions: Sequence[_core.Expression],
        columns: Mapping[int, Vector] | NDArray[np.floating],
        y: Vector,
        weights: Vector | None = None,
    ) -> "Observations":
        """With its own copy of what the expressions read, so that the user may go on to change their arrays."""
        used = {variable for expression in expressions for variable in expression.columns}
        copies = dict(zip(used, np.empty((len(used), len(y))), strict=True))
        # Block by block, so that a table stored by rows passes through the cache once.
        for rows in blocks(len(y)):
            for variable, copy in copies.items():
                copy[rows] = columns[variable][rows]
        return cls(Inputs(copies, len(y)), y.copy(), None if weights is None else weights.copy())

    @cached_property
    def scales(self) -> Vector:
        """What each residual is multiplied by before it is squared."""
        scales = np.ones(len(self.y)) if self.weights is None else np.sqrt(self.weights)
        if self.counts is not None:
            scales *= np.sqrt(self.counts)
        if self.is_relative and not self.y[scales > 0].all():
            raise ValueError("the relative loss divides by y, and y has a zero")
        return np.divide(scales, np.abs(self.y), out=scales, where=scales > 0) if self.is_relative else scales

    def residuals(self, expression: _core.Expression) -> Vector:
        """Scaled. A row without weight counts for nothing, even if the formula is undefined there."""
        residuals = (self.y - self.inputs.evaluate(expression)[0]) * self.scales
        return residuals if self.weights is None else np.where(self.scales > 0, residuals, 0)

    def misfit(self, expression: _core.Expression) -> float:
        """The root of the sum of squares."""
        return float(norm(self.residuals(expression)))

    def size(self) -> float:
        """The misfit of a formula that is zero."""
        return float(norm(self.y * self.scales))

    def take(self, rows: slice) -> "Observations":
        weights, counts = (None if values is None else values[rows] for values in (self.weights, self.counts))
        return replace(self, inputs=self.inputs.take(rows), y=self.y[rows], weights=weights, counts=counts)


@dataclass(frozen=True)
class Linearisation:
    """The singular value decomposition of the scaled Jacobian, without the directions that change nothing.

    It goes through QR, since the core's normal equations lose half the digits: too many for a line through timestamps.
    """

    directions: Vector
    """A column for each, in the units of the constants."""
    strengths: Vector
    residuals: Vector
    """The part of the residuals along each direction."""
    misfit: float
    """The root of the sum of squares of all the residuals."""
    flat: Vector
    """A row for each direction that changes nothing."""

    @classmethod
    def at(
        cls, expression: _core.Expression, labels: Labels, observations: Observations, fixed: Sequence[int] = ()
    ) -> "Linearisation":
        def stacked(part: Observations) -> Vector:
            jacobian = slopes(expression, labels, part.inputs) * part.scales[:, None]
            return _finite(np.column_stack([jacobian, part.residuals(expression)]))

        if (count := len(observations.y)) <= _FEW_ROWS:
            factors = [stacked(observations)]
        else:
            factors = [np.asarray(np.linalg.qr(stacked(observations.take(rows)), "r")) for rows in blocks(count)]
        # The zeros make sure of a direction for each constant, however few the rows.
        factor = _finite(np.vstack([*factors, np.zeros((factors[0].shape[1],) * 2)]))
        is_free = np.ones(factor.shape[1] - 1)
        is_free[list(fixed)] = 0
        jacobian, residuals = factor[:, :-1] * is_free, factor[:, -1]
        sizes = np.abs(jacobian).max(axis=0)
        sizes[sizes == 0] = 1
        left, strengths, right = np.linalg.svd(jacobian / sizes, full_matrices=False)
        rank, right = np.count_nonzero(strengths > _RANK_TOLERANCE * strengths[:1]), right * is_free
        along = residuals @ left[:, :rank]
        return cls((right[:rank] / sizes).T, strengths[:rank], along, float(norm(residuals)), right[rank:])

    @property
    def undetermined(self) -> NDArray[np.bool_]:
        """For each constant, whether the data leave it open."""
        return np.asarray((np.abs(self.flat) > 1e-6).any(axis=0))


def _finite(values: Vector) -> Vector:
    return values if np.isfinite(values).all() else np.nan_to_num(values)
