"""Fitting a table. It stands apart from the estimators, as importing scikit-learn takes longer than many searches."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Self

import numpy as np

from parsimon._data.table import Table, read_sigma, read_table, read_weights
from parsimon._estimators.targets import Numbers, Targets
from parsimon._estimators.validation import hold_out, read_like, validation_fraction
from parsimon._search.job import Rows
from parsimon._search.parameters import Parameters
from parsimon._search.schedule import Searches, Task
from parsimon.front import Front


class Searcher(Parameters):
    """One search for each target. The attributes are those of `SymbolicRegressor`."""

    model_: Any
    front_: Any
    history_: Any
    loss_: Any

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        sigma: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        executor: Executor | None = None,
    ) -> Self:
        """Runs the search. On Ctrl-C it keeps the best so far, and then raises `KeyboardInterrupt`.

        `sigma` is the known standard deviation of each value of a numeric `y`. `X_val`, `y_val` and
        `sample_weight_val` are validation data. `executor` runs the `islands`.
        """
        searches, table = Searches(self, executor), read_table(X)
        count, width = table.values.shape
        if width == 0:
            raise ValueError(f"X has 0 feature(s) (shape={table.values.shape}) while a minimum of 1 is required.")
        targets = self._targets_of(y, count, sample_weight)
        if searches.states and len(searches.states) != len(targets.names):
            raise ValueError(f"warm_start cannot continue {len(searches.states)} target(s) with {len(targets.names)}")
        rows = _with_sigma(_read_rows(table, targets, y, sample_weight), targets, sigma)
        fitted, validation, fraction = rows, None, validation_fraction(self)
        if X_val is not None:
            validation = _read_rows(read_like(table, X_val, "X_val"), targets, y_val, sample_weight_val, "y_val")
        elif y_val is not None or sample_weight_val is not None:
            raise ValueError("y_val and sample_weight_val need X_val")
        elif fraction is not None:
            fitted, validation = hold_out(rows, targets.kinds(rows.y), fraction)

        changes = {"loss": targets.loss} if self.loss is None else {}
        tasks = [
            Task(
                _one_target(fitted, place, name),
                validation and _one_target(validation, place, name),
                changes,
                str(place) if len(targets.names) > 1 else None,
            )
            for place, name in enumerate(targets.names)
        ]
        results = searches.run_all(tasks)
        fronts = [result.front for result in results]
        if self.choice is None and validation is None:
            fronts = [replace(front, chosen=targets.prefer(front)) for front in fronts]

        self.n_features_in_ = width if table.schema.columns is None else len(table.schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if table.schema.columns is not None:
            self.feature_names_in_ = np.array(table.schema.columns, dtype=object)
        self._targets, self._states = targets, searches.states
        self.history_ = _one_or_all([result.history for result in results])
        self._keep(fronts)
        self._conclude(rows)
        if searches.interruption is not None:
            raise searches.interruption
        return self

    def _targets_of(self, y: Any, rows: int, sample_weight: Any) -> Targets:
        return Numbers.of(y)

    def _conclude(self, rows: Rows) -> None:
        """Sets whatever else an estimator learns from the fronts. `rows.y` has a column for each target."""

    def _keep(self, fronts: Sequence[Front]) -> None:
        self.front_ = _one_or_all(fronts)
        self.model_ = _one_or_all([front[front.chosen] for front in fronts])
        self.loss_ = _one_or_all([front.loss for front in fronts])

    def _fronts(self) -> list[Front]:
        return [self.front_] if isinstance(self.front_, Front) else self.front_


def _one_or_all(items: Sequence[Any]) -> Any:
    return items[0] if len(items) == 1 else list(items)


def _read_rows(table: Table, targets: Targets, y: Any, sample_weight: Any, what: str = "y") -> Rows:
    values = targets.read(y, len(table.values), what)
    return Rows(table, values, targets.weigh(values, read_weights(sample_weight, len(values))))


def _with_sigma(rows: Rows, targets: Targets, sigma: Any) -> Rows:
    """One number will do for all rows, and one column for all targets."""
    if sigma is None:
        return rows
    if not isinstance(targets, Numbers):
        raise ValueError("sigma is the noise of a measurement, and y has classes; use sample_weight")
    count, has_columns = len(rows.y), len(Numbers.of(sigma).names) > 1
    columns = list(targets.read(sigma, count, "sigma").T) if has_columns else [sigma]
    values = np.column_stack([read_sigma(column, count) for column in columns])
    return replace(rows, sigma=np.broadcast_to(values, rows.y.shape))


def _one_target(rows: Rows, place: int, name: str | None) -> Rows:
    schema = replace(rows.table.schema, target=rows.table.schema.target or name)
    sigma = None if rows.sigma is None else rows.sigma[:, place]
    return Rows(Table(rows.table.values, schema), rows.y[:, place], rows.weights, sigma)
