"""The estimator that makes features for another."""

import warnings
from dataclasses import dataclass, replace
from numbers import Number, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from parsimon._arguments import whole_number
from parsimon._data.schema import PLAIN, Schema
from parsimon._data.table import Vector
from parsimon._estimators.base import TableEstimator
from parsimon._estimators.classes import Classes
from parsimon._estimators.targets import Numbers, Targets
from parsimon._estimators.terms import features
from parsimon._search.job import Rows
from parsimon.losses import Loss

_MOST_NUMBERED_CLASSES = 10
_FEWEST_ROWS_A_CLASS = 5
_ROWS_TO_COMPARE = 20_000


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicTransformer(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Searches for a formula for the target, and splits it into a few strong, little-correlated features.

    Parameters
    ----------
    n_components : the most features to make.
    max_correlation : the greatest correlation, of either sign, between two features on the training data.
    target : "numbers" or "classes". By default, labels that are not numbers are classes, and so are up to ten whole
        numbers with five rows each on average, unless a `loss` other than "logistic" is given.

    Attributes
    ----------
    features_ : the `Formula` of each output column, the strongest first.
    model_, front_, history_ : as in `SymbolicRegressor`, or for classes as in `SymbolicClassifier`.
    """

    n_components: int = 10
    max_correlation: float = 0.8
    target: str | None = None

    def transform(self, X: Any) -> Vector:
        """A column for each feature. Where one is not finite, its median in training stands in, with a warning."""
        X, columns = self._checked(X), []
        for feature, median in zip(self.features_, self._medians, strict=True):
            values, is_finite = feature._evaluate(X, self.n_jobs)
            if not is_finite:
                feature._inputs(X)
                undefined = np.flatnonzero(~np.isfinite(values))
                message = f"{feature} is not finite on {len(undefined)} row(s), from row {undefined[0]} on"
                warnings.warn(f"{message}; its median stands in there", RuntimeWarning, stacklevel=3)
                values[undefined] = median
            columns.append(values)
        return np.column_stack(columns)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The formulas as text. `input_features` names the columns of an array."""
        check_is_fitted(self)
        formulas = self.features_
        if input_features is not None:
            names = tuple(map(str, input_features))
            if len(names) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}, not {len(names)}")
            if not hasattr(self, "feature_names_in_"):
                formulas = [replace(formula, _schema=Schema(names)) for formula in formulas]
            elif names != tuple(self.feature_names_in_):
                raise ValueError("input_features is not equal to feature_names_in_")
        return np.array(list(map(str, formulas)), dtype=object)

    def _targets_of(self, y: Any, rows: int, sample_weight: Any) -> Targets:
        whole_number(self.n_components, "n_components", 1)
        if not (isinstance(self.max_correlation, Real) and 0 < self.max_correlation <= 1):
            raise ValueError(f"max_correlation must be above 0 and at most 1, not {self.max_correlation!r}")
        if self.target not in (None, "numbers", "classes"):
            raise ValueError(f'target must be None, "numbers" or "classes", not {self.target!r}')
        has_classes = self.target == "classes" if self.target else _looks_like_classes(y, self.loss)
        return Classes.of(y, rows) if has_classes else Numbers.of(y)

    def _conclude(self, rows: Rows) -> None:
        counted = np.arange(len(rows.y)) if rows.weights is None else np.flatnonzero(rows.weights)
        if len(counted) > _ROWS_TO_COMPARE:
            counted = np.random.default_rng(0).choice(counted, _ROWS_TO_COMPARE, replace=False)
        table = rows.table.values[counted].astype(np.float64)
        weights = None if rows.weights is None else rows.weights[counted]
        models = [front[front.chosen] for front in self._fronts()]
        self.features_ = features(models, table, weights, self.n_components, self.max_correlation)
        with warnings.catch_warnings(action="ignore"):
            self._medians = [np.nanmedian(replace(feature, _schema=PLAIN).predict(table)) for feature in self.features_]


def _looks_like_classes(y: Any, loss: Loss | None) -> bool:
    values = np.asarray(y)
    if values.ndim == 0 or values.size != len(values):
        return False
    if values.dtype.kind in "USO" and values.size and not isinstance(values.flat[0], Number | np.bool_):
        return True
    if values.dtype.kind not in "biuf" or loss not in (None, Classes.loss):
        return False
    labels = np.unique(values)
    most = min(_MOST_NUMBERED_CLASSES, values.size / _FEWEST_ROWS_A_CLASS)
    return 2 <= len(labels) <= most and bool((labels.astype(float).round() == labels).all())
