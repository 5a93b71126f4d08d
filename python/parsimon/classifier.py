"""The estimator for classes."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit, softmax
from sklearn.base import ClassifierMixin

from parsimon._data.table import Vector
from parsimon._estimators.base import Predictor
from parsimon._estimators.classes import Classes
from parsimon._search.job import Rows
from parsimon.front import Front


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicClassifier(ClassifierMixin, Predictor):  # type: ignore[misc]
    """Searches for a formula for the log-odds of each class against the rest. Two classes need only one.

    Parameters
    ----------
    class_weight : `{label: weight}`, or "balanced" to give every class the same total weight.

    The loss is always "logistic". The log-odds of a formula that nearly separates the classes are shrunk. Without a
    `choice` or validation data, BIC then chooses, unless the description length finds only noise.

    Attributes
    ----------
    classes_ : the labels, sorted.
    model_ : the chosen `Formula` for the log-odds of `classes_[1]`.
    front_ : the `Front`: formulas, simplest first. It prints as a table.
    history_ : a `History`, with one row a generation.

    With more than two classes, the last three are lists in the order of `classes_`.
    """

    class_weight: Mapping[Any, float] | str | None = None

    def decision_function(self, X: Any) -> Vector:
        """The log-odds of `classes_[1]`, or with more than two classes a column for each.

        Where a formula is not finite, the next simpler one of its front stands in, with a warning.
        """
        X = self._checked(X)
        columns = [_log_odds(front, X, self.n_jobs) for front in self._fronts()]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def predict_proba(self, X: Any) -> Vector:
        """A column for each class: its probability against the rest, scaled so that each row sums to 1."""
        odds = self.decision_function(X)
        if odds.ndim == 2:
            return np.asarray(softmax(log_expit(odds), axis=1))
        # NumPy's exp is several times as fast as SciPy's expit.
        against = np.multiply.outer([1.0, -1.0], odds)
        with np.errstate(over="ignore"):
            np.exp(against, out=against)
        against += 1
        return np.asarray(np.reciprocal(against, out=against).T)

    def predict(self, X: Any) -> NDArray[Any]:
        odds = self.decision_function(X)
        return np.asarray(self.classes_.take(odds.argmax(axis=1) if odds.ndim == 2 else odds > 0))

    def _targets_of(self, y: Any, rows: int, sample_weight: Any) -> Classes:
        if self.loss not in (None, Classes.loss):
            raise ValueError(f'the formulas are log-odds, so the loss must be "logistic", not {self.loss!r}')
        classes = Classes.of(y, rows, sample_weight, self.class_weight)
        if self.monotonic and len(classes.labels) > 2:
            raise ValueError("monotonic needs two classes, since the odds of every class cannot all rise together")
        return classes

    def _conclude(self, rows: Rows) -> None:
        assert isinstance(self._targets, Classes)
        self.classes_ = self._targets.labels


def _log_odds(front: Front, X: Any, n_jobs: int | None) -> Vector:
    model = front[front.chosen]
    odds, is_finite = model._evaluate(X, n_jobs)
    if is_finite:
        return odds
    model._inputs(X)
    undefined = np.flatnonzero(~np.isfinite(odds))
    message = f"the {model._schema.target} are not finite on {len(undefined)} row(s), from row {undefined[0]} on"
    warnings.warn(f"{message}; a simpler formula of the front stands in there", RuntimeWarning, stacklevel=3)
    for simpler in reversed(front[: front.chosen]):
        odds[undefined] = simpler._inputs(X).take(undefined).evaluate(simpler._expression)[0]
        undefined = undefined[~np.isfinite(odds[undefined])]
    # Prior knowledge may have kept the constant off the front.
    odds[undefined] = 0
    return odds
