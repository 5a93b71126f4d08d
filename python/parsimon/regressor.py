"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from parsimon._frame import Frame
from parsimon._schema import NUMBERED, suggestion
from parsimon._searcher import Searcher
from parsimon._table import Vector, read_array, read_table


class SymbolicRegressor(Searcher, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Searches for the formulas that best trade error against complexity, and predicts with one of them.

    Parameters
    ----------
    max_time : seconds for the whole of `fit`. The search ends sooner only if it finds an exact formula.
    max_generations : a budget that repeats exactly. With neither budget, the search does a fixed amount of work, which
        takes a few seconds on a usual table and also repeats exactly.
    operators : names from add, sub, mul, div, neg, square, cube, sqrt, cbrt, pow, exp, log, sin, cos, tan, tanh, asin,
        acos, atan, abs, min, max, aq and step. Scaling and shifting by constants is always allowed.
    complexity : "length", "visitation_length", "variables", "recursive" or "nonlinearity".
    loss : "squared" or "relative". By default squared, unless relative noise explains the data decisively better.
    choice : which formula becomes `model_`: "description_length", "best_fit", "bic", or an index into the front.
    max_length : the most nodes in a formula, up to 500.
    population_size : formulas kept, and children made, in each generation.
    method : "guided" or "nsga2", or a `Guided` or `NSGA2` object with its settings.
    initial_formulas : formulas, as text or objects, to seed the search with. An earlier `front_` will do.
    warm_start : continue the last `fit`, on the same data and settings. The budgets count from there.
    n_jobs : threads; by default every core that the process may use. The result does not depend on it.
    random_state : as in scikit-learn.
    progress : whether to show the search as it goes. By default it is shown on a terminal and in a notebook.

    Attributes
    ----------
    model_ : the chosen `Formula`, which `predict` uses.
    front_ : the `Front`: formulas, simplest first. It prints as a table.
    loss_ : the loss that was used, "squared" or "relative".
    history_ : a `History`, with one row a generation.
    """

    def predict(self, X: Any) -> Vector:
        check_is_fitted(self)
        if (frame := Frame.of(X)) is None:
            X = read_array(X)
            self._check_width(X.shape[1])
            # The formula checks the columns that it reads, and scikit-learn's rules ask for the others too.
            X = X if len(self.model_.variables) == X.shape[1] else read_table(X).values
            return self.model_.predict(X, self.n_jobs)
        for name in getattr(self, "feature_names_in_", ()):
            if name not in frame.places:
                raise ValueError(f"X has no column {name!r}; {suggestion(name, frame.names)}")
        if not hasattr(self, "feature_names_in_") and not any(map(NUMBERED.fullmatch, frame.names)):
            self._check_width(len(frame.names))
        return self.model_.predict(frame, self.n_jobs)

    def choose(self, rule: str | int | None = None, *, X: Any = None, y: Any = None, sample_weight: Any = None) -> Self:
        """Makes another formula the model: by a rule as for `choice`, or by its loss on validation data."""
        check_is_fitted(self)
        if (rule is None) == (X is None):
            raise ValueError("choose takes either a rule, or validation data as X and y")
        front = self.front_
        index = int(np.argmin(front.losses_on(X, y, sample_weight))) if rule is None else front.index_by(rule)
        self._choose(index)
        return self

    def _check_width(self, width: int) -> None:
        if width != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise ValueError(f"X has {width} features, but {expected}")
