"""Fitting one target. It stands apart from the estimator, as importing scikit-learn takes longer than many searches."""

import time
from dataclasses import replace
from typing import Any, Self

import numpy as np

from parsimon._parameters import Parameters
from parsimon._search import Rows, search
from parsimon._table import Table, read_table, read_vector, read_weights, target_name


class Searcher(Parameters):
    """The attributes are those of `SymbolicRegressor`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Runs the search. On Ctrl-C it keeps the best so far, and then raises `KeyboardInterrupt`."""
        start = time.perf_counter()
        table = read_table(X)
        count, width = table.values.shape
        if width == 0:
            raise ValueError(f"X has 0 feature(s) (shape={table.values.shape}) while a minimum of 1 is required.")
        target, weights = read_vector(y, count, "y"), read_weights(sample_weight, count)
        schema = replace(table.schema, target=table.schema.target or target_name(y))
        state = getattr(self, "_state", None) if self.warm_start else None
        result = search(self, Rows(Table(table.values, schema), target, weights), start=start, state=state)
        self.n_features_in_ = width if schema.columns is None else len(schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema.columns is not None:
            self.feature_names_in_ = np.array(schema.columns, dtype=object)
        self._state, self.history_, self.front_, self.loss_ = (
            result.state,
            result.history,
            result.front,
            result.front.loss,
        )
        self._choose(result.front.chosen)
        if result.interruption is not None:
            raise result.interruption
        return self

    def _choose(self, index: int) -> None:
        self.front_ = replace(self.front_, chosen=index)
        self.model_ = self.front_[index]
