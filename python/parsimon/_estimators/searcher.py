"""Fitting a table. It stands apart from the estimators, as importing scikit-learn takes longer than many searches."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from parsimon._data.table import Table, read_sigma, read_table, read_weights
from parsimon._estimators.targets import Numbers, Targets
from parsimon._estimators.validation import explaining_hold_out, hold_out, read_like, validation_fraction
from parsimon._search.job import Rows
from parsimon._search.parameters import Parameters
from parsimon._search.schedule import Searches, Task
from parsimon._search.single import Result
from parsimon.front import Front


class Searcher(Parameters):
    """One search for each target. The attributes are those of `SymbolicRegressor`."""

    model_: Any
    front_: Any
    history_: Any
    loss_: Any
    n_features_in_: int
    feature_names_in_: Any
    _targets: Targets
    _states: dict[str | None, bytes]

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
        # A ready table comes from the command line, which holds rows out by itself.
        with nullcontext() if X_val is not None or isinstance(X, Table) else explaining_hold_out(fraction):
            results = searches.run_all(tasks)
        learnt = targets, rows, tasks, results, searches.states
        try:
            self._adopt(*learnt)
        except KeyboardInterrupt:
            # The searches are worth keeping. A second Ctrl-C is not put off, and leaves the estimator as it was.
            if searches.interruption is None:
                self._adopt(*learnt)
            raise
        if searches.interruption is not None:
            raise searches.interruption
        return self

    def _adopt(
        self, targets: Targets, rows: Rows, tasks: list[Task], results: list[Result], states: dict[str | None, bytes]
    ) -> None:
        """Sets every fitted attribute in one step, so that no interruption leaves old ones beside new ones."""
        draft, columns = copy(self), rows.table.schema.columns
        draft.n_features_in_ = rows.table.values.shape[1] if columns is None else len(columns)
        vars(draft).pop("feature_names_in_", None)
        if columns is not None:
            draft.feature_names_in_ = np.array(columns, dtype=object)
        draft._targets, draft._states = targets, states
        draft.history_ = _one_or_all([result.history for result in results])
        draft._keep([targets.settle(result.front, task, self) for result, task in zip(results, tasks, strict=True)])
        draft._conclude(rows)
        self.__dict__ = vars(draft)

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
