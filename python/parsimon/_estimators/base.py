"""What the scikit-learn estimators share."""

from dataclasses import replace
from inspect import cleandoc
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from parsimon._data.frame import Frame
from parsimon._data.schema import NUMBERED, suggestion
from parsimon._data.table import read_array, read_table, read_weights
from parsimon._estimators.searcher import Searcher
from parsimon._search.parameters import Parameters


class Estimator(Parameters, BaseEstimator):  # type: ignore[misc]
    def __init_subclass__(cls, **options: Any) -> None:
        """The heading "Parameters" in a docstring gains the text of the shared ones."""
        super().__init_subclass__(**options)
        if cls.__doc__ and Parameters.__doc__:
            cls.__doc__ = cleandoc(cls.__doc__).replace("Parameters\n----------", cleandoc(Parameters.__doc__))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.non_deterministic = True, self.max_time is not None
        return tags


class TableEstimator(Searcher, Estimator):
    def _checked(self, X: Any) -> Frame | NDArray[np.floating]:
        """`X`, if it has the columns of the fit."""
        check_is_fitted(self)
        if (frame := Frame.of(X)) is None:
            values = read_array(X)
            self._check_width(values.shape[1])
            # A formula checks the columns that it reads, and scikit-learn's rules ask for the others too.
            read = {name for front in self._fronts() for name in front[front.chosen].variables}
            if len(read) < values.shape[1] and not _is_surely_finite(values):
                read_table(values)
            return values
        for name in getattr(self, "feature_names_in_", ()):
            if name not in frame.names:
                raise ValueError(f"X has no column {name!r}; {suggestion(name, frame.names)}")
        if not hasattr(self, "feature_names_in_") and not any(map(NUMBERED.fullmatch, frame.names)):
            self._check_width(len(frame.names))
        return frame

    def _check_width(self, width: int) -> None:
        if width != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise ValueError(f"X has {width} features, but {expected}")


class Predictor(TableEstimator):
    def choose(self, rule: str | int | None = None, *, X: Any = None, y: Any = None, sample_weight: Any = None) -> Self:
        """Makes another formula of each front the model: by a rule as for `choice`, or by its loss on other data."""
        check_is_fitted(self)
        if (rule is None) == (X is None):
            raise ValueError("choose takes either a rule, or validation data as X and y")
        fronts = self._fronts()
        if rule is not None:
            places = [front.index_by(rule) for front in fronts]
        else:
            X = Frame.of(X) or read_array(X)
            values = self._targets.read(y, X.rows if isinstance(X, Frame) else len(X), "y")
            weights = self._targets.weigh(values, read_weights(sample_weight, len(values)))
            loss = self.loss if callable(self.loss) else None
            losses = (
                front.losses_on(X, each, weights, loss=loss) for front, each in zip(fronts, values.T, strict=True)
            )
            places = [int(np.argmin(each)) for each in losses]
        self._keep([replace(front, chosen=place) for front, place in zip(fronts, places, strict=True)])
        return self


def _is_surely_finite(values: NDArray[np.floating]) -> bool:
    """The sum of squares takes one pass at the speed of memory, and no array of flags."""
    with np.errstate(all="ignore"):
        return values.flags.forc and bool(np.isfinite(np.dot(flat := values.ravel("K"), flat)))
