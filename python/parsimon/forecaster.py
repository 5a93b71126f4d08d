"""The estimator for time series."""

import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from parsimon._arguments import whole_number
from parsimon._data.table import Table, Vector, read_table, read_vector, target_name
from parsimon._estimators.base import Estimator
from parsimon._estimators.validation import DEFAULT_FRACTION, read_like, validation_fraction
from parsimon._forecasting.committee import Committee, root_mean_square
from parsimon._forecasting.lags import Autoregression, Series
from parsimon._forecasting.timeline import Timeline
from parsimon._search.parameters import Parameters
from parsimon._search.schedule import Searches
from parsimon.batch import as_formulas
from parsimon.formula import Formula

_WINDOWS = (1, 2, 4, 8, 13, 25, 53)
"""A season of 7, 12, 24 or 52 steps needs one lag more, to carry the latest change forward."""
_FEWEST_ROWS = 2
_REACH = 3
"""How far a forecast may stray from the values seen, in multiples of their range."""


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicForecaster(Estimator):
    """Searches for a formula for the next value of a series, from the last few: `lag1` is the latest.

    Parameters
    ----------
    window : how many past values a formula may read, or several such numbers to choose from on the validation data.
        By default those of 1, 2, 4, 8, 13, 25 and 53 that are up to about a quarter of the series.
    restarts : the searches for each window.

    Here the validation data are the end of the series, by default a fifth; `max_length` is 30 by default; and
    `max_generations` is for each search, and 40 if there is no budget.

    Attributes
    ----------
    window_ : the chosen window.
    model_ : the chosen `Formula`. In an array, it expects a window to a row, with the oldest value first.
    front_ : the `Front`: formulas, simplest first. It prints as a table.
    history_ : the `History` of the search that did best on the validation data.
    errors_ : as from `compare`, on the validation data, before the constants were refitted to include them.
    window_errors_ : for each window, the least such error of its searches.
    """

    window: int | Sequence[int] | None = None
    restarts: int = 2
    max_length: int = 30

    def fit(self, series: Any, X: Any = None, *, executor: Executor | None = None) -> Self:
        """`X` has other series, with a row for each value. The formula may read their present values and their past.

        On Ctrl-C it keeps the best so far, and then raises `KeyboardInterrupt`.
        """
        searches, values = Searches(self, executor), _read_series(series, "series")
        others = Table(np.empty((len(values), 0))) if X is None else read_table(_as_table(X))
        past = Series(values, _one_row_each(others, len(values)), target_name(series))
        timelines = Timeline.checked(series, "series"), Timeline.checked(X, "X")
        split = len(past) - max(1, round(len(past) * (validation_fraction(self) or DEFAULT_FRACTION)))
        windows = self._windows(past, split, searches.parameters)
        committee = Committee.elected(searches, past, split, windows, whole_number(self.restarts, "restarts", 1))
        summary, self.front_ = committee.conclude(searches, past)

        self.model_, self.window_ = self.front_[self.front_.chosen], committee.window
        self.history_, self.window_errors_ = committee.members[0].history, committee.window_errors
        linear = Autoregression.fit(values[:split], windows[-1])
        self.errors_ = _errors(_along(summary, past, self.window_, split), linear, values)
        self._states, self._linear = searches.states, Autoregression.fit(values, windows[-1])
        self._recent, self._seen = past.last(windows[-1]), (values.min(), values.max(), len(values))
        self._timeline, self._others_timeline = timelines
        if searches.interruption is not None:
            raise searches.interruption
        return self

    def predict(self, steps: int = 1, X: Any = None) -> Vector:
        """The next values, each forecast from those before it. `X` has the other series at those times.

        A forecast that is undefined repeats the value before, and one that runs away is held, with a warning.
        """
        check_is_fitted(self)
        start, steps = len(self._recent), whole_number(steps, "steps", 1)
        series, expression = self._continued(np.zeros(steps), X), self.model_._expression.compact()
        # The columns are views, so each forecast enters the windows after it.
        inputs, forecasts = self.model_._inputs(series.columns(self.window_, start)), series.values[start:]
        columns, (least, greatest, count) = (
            [inputs.columns[variable] for variable in sorted(inputs.columns)],
            self._seen,
        )
        held = []
        for step in range(steps):
            value = expression.at([column[step] for column in columns])
            reach = _REACH * (greatest - least) * (1 + step / count) or np.inf
            usable = value if math.isfinite(value) else series.values[start + step - 1]
            forecasts[step] = min(max(usable, least - reach), greatest + reach)
            if forecasts[step] != value:
                held.append(step + 1)
        if held:
            message = f"the formula is undefined or runs away on {len(held)} step(s), from step {held[0]} on"
            warnings.warn(f"{message}; the forecast is held there", RuntimeWarning, stacklevel=2)
        return forecasts

    def predict_along(self, continuation: Any, X: Any = None) -> Vector:
        """The one-step forecast of each value that followed the fitted series, from the true values before it.

        Where the formula is undefined, the value before stands in, with a warning.
        """
        check_is_fitted(self)
        series, start = self._continued(_read_series(continuation, "continuation"), X), len(self._recent)
        Timeline.checked(continuation, "continuation", self._timeline)
        return _along(self.model_, series, self.window_, start)

    def compare(self, continuation: Any, X: Any = None) -> dict[str, float]:
        """The root mean squared one-step errors of the "formula", the "last value" and a "linear autoregression".

        The autoregression has the order, up to the longest window tried, with the least AIC.
        """
        forecasts = self.predict_along(continuation, X)
        values = np.concatenate([self._recent.values, _read_series(continuation, "continuation")])
        return _errors(forecasts, self._linear, values)

    def _windows(self, series: Series, split: int, parameters: Parameters) -> list[int]:
        count = len(series)
        if self.window is None:
            named = max([1, *map(series.lag_of, _names_in(parameters))])
            longest = min(count // 4 + 1, split - _FEWEST_ROWS)
            windows = [window for window in _WINDOWS if named <= window <= longest] or [named]
        else:
            given = self.window if isinstance(self.window, Iterable) else [self.window]
            windows = sorted({whole_number(window, "window", 1) for window in given})
        if not windows:
            raise ValueError("window must have at least one number")
        if split < windows[-1] + _FEWEST_ROWS:
            needed = f"a window of {windows[-1]} needs {windows[-1] + _FEWEST_ROWS} before the validation data"
            raise ValueError(f"the series is too short: it has {count} value(s), and {needed}")
        return windows

    def _continued(self, values: Vector, X: Any) -> Series:
        recent = self._recent
        if X is not None and not recent.others.values.size:
            raise ValueError("X was given, but the forecaster was fitted without other series")
        if X is not None:
            others = _one_row_each(read_like(recent.others, _as_table(X), "X"), len(values))
            Timeline.checked(X, "X", self._others_timeline)
            return recent.followed_by(values, others.values)
        lags = recent.lags(self.window_)
        for variable, name in self.model_._names().items():
            if lags[variable][0] is not None and lags[variable][1] < len(values):
                raise ValueError(f"the formula reads {name!r}, so it needs X for the {len(values)} step(s) ahead")
        return recent.followed_by(values, np.zeros((len(values), recent.others.values.shape[1])))


def _names_in(parameters: Parameters) -> list[str]:
    """All that may name a variable. Settings of the wrong type are left for the search to refuse."""
    settings = parameters.monotonic, parameters.costs, parameters.units
    names = [str(name) for setting in settings if isinstance(setting, Mapping) for name in setting]
    names += [quoted or plain for quoted, plain in re.findall(r"`([^`]*)`|(\w+)", str(parameters.template))]
    return names + [name for formula in as_formulas(parameters.initial_formulas or []) for name in formula.variables]


def _read_series(series: Any, what: str) -> Vector:
    if not hasattr(series, "__len__") or len(series) == 0:
        raise ValueError(f"{what} must be a sequence of numbers, and not empty")
    return read_vector(series, len(series), what)


def _as_table(X: Any) -> Any:
    """One other series may come alone."""
    is_alone = not hasattr(X, "columns") and np.ndim(X) == 1
    return {target_name(X) or "x0": X} if is_alone else X


def _one_row_each(others: Table, count: int) -> Table:
    if len(others.values) != count:
        raise ValueError(f"X has {len(others.values)} row(s), and needs one for each of the {count} step(s)")
    return others


def _along(formula: Formula, series: Series, window: int, start: int) -> Vector:
    forecasts = formula.predict(series.columns(window, start))
    return np.where(np.isfinite(forecasts), forecasts, series.values[start - 1 : -1])


def _errors(forecasts: Vector, linear: Autoregression, values: Vector) -> dict[str, float]:
    """`forecasts` are of the end of `values`."""
    start = len(values) - len(forecasts)
    rivals = {"last value": values[start - 1 : -1], "linear autoregression": linear.along(values, start)}
    return {name: root_mean_square(each - values[start:]) for name, each in ({"formula": forecasts} | rivals).items()}
