"""Labels as targets: each class against the rest, or the second of two against the first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from parsimon._data.schema import listed
from parsimon._data.table import Vector, read_vector, read_weights
from parsimon._estimators.shrinkage import can_shrink, shrunk
from parsimon._search.parameters import Parameters
from parsimon._search.schedule import Task
from parsimon._search.single import best_on
from parsimon.front import Front


@dataclass(frozen=True)
class Classes:
    labels: NDArray[Any]
    """Sorted."""
    weights: Vector | None = None
    """Of each class."""
    loss = "logistic"

    @classmethod
    def of(cls, y: Any, rows: int, sample_weight: Any = None, class_weight: Any = None) -> "Classes":
        values = _read_labels(y, rows, "y")
        if not hasattr(y, "columns"):
            column_or_1d(y, warn=True)
        try:
            labels, codes = np.unique(values, return_inverse=True)
        except TypeError as error:
            raise ValueError(f"the labels in y must be all text or all numbers: {error}") from None
        if labels.dtype.kind == "f" and (labels % 1).any():
            raise ValueError("Unknown label type: y is continuous. To predict numbers, use SymbolicRegressor")
        if len(labels) < 2:
            raise ValueError(f"y has 1 class, {labels.tolist()[0]!r}, and it takes two to tell apart")
        return cls(labels)._weighted(class_weight, np.bincount(codes, read_weights(sample_weight, rows)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"log-odds of {self.labels[code]}" for code in self._searched)

    def read(self, y: Any, rows: int, what: str) -> Vector:
        values = _read_labels(y, rows, what)
        members = np.array([values == label for label in self.labels])
        if not (is_known := members.any(axis=0)).all():
            unseen = f"{what} has {values[~is_known].tolist()[0]!r} in row {np.argmin(is_known)}"
            raise ValueError(f"{unseen}, and the classes are {listed(self.labels.tolist())}")
        return np.array(members[self._searched], np.float64).T

    def weigh(self, y: Vector, weights: Vector | None) -> Vector | None:
        return weights if self.weights is None else self.weights[self.kinds(y)] * (1 if weights is None else weights)

    def kinds(self, y: Vector) -> NDArray[np.intp]:
        return np.asarray(y @ self._searched, np.intp)

    def settle(self, front: Front, task: Task, parameters: Parameters) -> Front:
        """Shrinks the log-odds and chooses again, unless the `choice` is the best fit or a place on the front."""
        choice = parameters.choice
        if front.loss != self.loss or choice not in (None, "validation", "description_length", "bic"):
            return front
        if can_shrink(parameters):
            front = shrunk(front, task.rows)
        if choice not in (None, "validation"):
            return replace(front, chosen=front.index_by(choice))
        if (held := task.validation) is None:
            return replace(front, chosen=_preferred(front))
        return replace(front, chosen=best_on(front, held.arrays(self.loss), self.loss))

    @property
    def _searched(self) -> NDArray[np.intp]:
        return np.arange(1 if len(self.labels) == 2 else 0, len(self.labels))

    def _weighted(self, class_weight: Any, totals: NDArray[Any]) -> "Classes":
        if class_weight is None:
            return self
        if isinstance(class_weight, str) and class_weight == "balanced":
            return replace(self, weights=totals.mean() / np.where(totals > 0, totals, np.inf))
        if not isinstance(class_weight, Mapping):
            raise ValueError(f'class_weight must be None, "balanced" or {{label: weight}}, not {class_weight!r}')
        labels = self.labels.tolist()
        # A fold of a cross-validation may lack a class, so a stranger is a slip only if a class is left without.
        strangers = [label for label in class_weight if label not in labels]
        if strangers and not all(label in class_weight for label in labels):
            raise ValueError(f"class_weight has {strangers[0]!r}, and the classes are {listed(labels)}")
        weights = read_vector([class_weight.get(label, 1) for label in labels], len(labels), "class_weight")
        if (weights < 0).any() or not (weights * totals).any():
            raise ValueError(f"class_weight must be positive for some class and negative for none: {class_weight!r}")
        return replace(self, weights=weights)


def _preferred(front: Front) -> int:
    """The description length tells signal from noise, but stops short of the accuracy that the data allow.

    So where it finds a signal, BIC chooses, with a parameter counted for every two nodes.
    """
    if not front[shortest := front.index_by("description_length")].variables:
        return shortest
    parameters = np.array([formula.length for formula in front]) / 2
    return int(np.argmin(2 * front.rows * front.losses + parameters * np.log(front.rows)))


def _read_labels(y: Any, rows: int, what: str) -> NDArray[Any]:
    if y is None:
        raise ValueError(f"this requires {what} to be passed, but the target {what} is None")
    values: NDArray[Any] = column_or_1d(np.asarray(y))
    is_missing = np.zeros(len(values), bool)
    if values.dtype.kind == "O":
        cells = values.tolist()
        # NaN differs from itself, and pandas.NA will not say.
        is_missing = np.array(
            [cell is None or not isinstance(same := cell == cell, bool | np.bool_) or not same for cell in cells]
        )
        if all(isinstance(cell, int | float | np.number) for cell in cells):
            values = np.array(cells)
    # This checks the length, and names the first row that is missing or infinite.
    read_vector(values if values.dtype.kind == "f" else np.where(is_missing, np.nan, 0), rows, what)
    return values
