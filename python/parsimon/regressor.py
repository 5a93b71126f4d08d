"""The estimator for numeric targets."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from parsimon._data.table import Vector
from parsimon._estimators.base import Predictor


class SymbolicRegressor(RegressorMixin, Predictor):  # type: ignore[misc]
    """Searches for the formulas that best trade error against complexity, and predicts with one of them.

    Parameters
    ----------

    Attributes
    ----------
    model_ : the chosen `Formula`, which `predict` uses.
    front_ : the `Front`: formulas, simplest first. It prints as a table.
    loss_ : the name of the loss that was used.
    history_ : a `History`, with one row a generation.

    If `y` has several columns, each attribute is a list with an entry for each.
    """

    def predict(self, X: Any) -> Vector:
        X = self._checked(X)
        columns = [front[front.chosen].predict(X, self.n_jobs) for front in self._fronts()]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
