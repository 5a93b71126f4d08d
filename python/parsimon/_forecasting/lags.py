"""A series, with others beside it, as a table of windows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from parsimon._data.schema import Schema
from parsimon._data.table import Table, Vector
from parsimon._search.job import Rows

_MOST_ROWS = 16_384
"""A search would not use more, and a table of windows takes many times the memory of its series."""


@dataclass(frozen=True)
class Series:
    values: Vector
    others: Table
    """A row for each value, and no columns if there are no other series."""
    name: str | None = None

    def __len__(self) -> int:
        return len(self.values)

    def lags(self, window: int) -> list[tuple[int | None, int]]:
        """For each column of a window, the other series that it reads, or None for this one, and how far back."""
        own: list[tuple[int | None, int]] = [(None, lag) for lag in range(window, 0, -1)]
        return own + [(other, lag) for other in range(self.others.values.shape[1]) for lag in range(window, -1, -1)]

    def columns(self, window: int, start: int) -> dict[str, Vector]:
        """The variables of a window, at each time from `start` on. They are views of the series."""
        name = self.others.schema.name
        columns: dict[str, Any] = {}
        for other, lag in self.lags(window):
            values = self.values if other is None else self.others.values[:, other]
            columns[f"lag{lag}" if other is None else f"{name(other)}_lag{lag}"] = values[start - lag : len(self) - lag]
        return columns

    def lag_of(self, name: str) -> int:
        """How far back the variable of this name reads, or 0 if no window has one."""
        others = map(self.others.schema.name, range(self.others.values.shape[1]))
        prefix, word, digits = name.rpartition("lag")
        return int(digits) if word and digits.isdecimal() and prefix in ["", *(f"{each}_" for each in others)] else 0

    def rows(self, window: int, start: int = 0, stop: int | None = None) -> Rows:
        """A row for each of these times that has a whole window before it, or for a sample of very many."""
        start = max(start, window)
        columns, times = self.columns(window, start), _sample((stop or len(self)) - start)
        schema = Schema(tuple(columns), tuple(columns), target=self.name)
        return Rows(
            Table(np.array([values[times] for values in columns.values()]).T, schema), self.values[start + times]
        )

    def followed_by(self, values: Vector, others: ArrayLike) -> "Series":
        table = Table(np.vstack([self.others.values, others]), self.others.schema)
        return Series(np.concatenate([self.values, values]), table, self.name)

    def last(self, count: int) -> "Series":
        table = Table(self.others.values[-count:].copy(), self.others.schema)
        return Series(self.values[-count:].copy(), table, self.name)


@dataclass(frozen=True)
class Autoregression:
    """The linear baseline, on the series' own past."""

    weights: Vector
    """The oldest lag first."""
    intercept: float

    @classmethod
    def fit(cls, values: Vector, most: int) -> "Autoregression":
        """With the order, up to `most`, that has the least AIC."""
        windows = sliding_window_view(values, most + 1)[_sample(len(values) - most)]
        # With the latest lag first, one factorisation has what each order leaves unexplained.
        centred = (windows - windows.mean(axis=0))[:, [*reversed(range(most)), most]]
        explained = np.asarray(np.linalg.qr(centred, mode="r"))[:, -1] ** 2
        left = np.cumsum(explained[::-1])[::-1][1 : len(windows) // 2 + 1]
        with np.errstate(divide="ignore"):
            order = 1 + int(np.argmin(len(windows) * np.log(left) + 2 * np.arange(len(left))))
        windows = sliding_window_view(values, order + 1)[_sample(len(values) - order)]
        means = windows.mean(axis=0)
        weights = np.linalg.lstsq(windows[:, :-1] - means[:-1], windows[:, -1] - means[-1])[0]
        return cls(weights, float(means[-1] - means[:-1] @ weights))

    def along(self, values: Vector, start: int) -> Vector:
        """The one-step forecasts of `values[start:]`."""
        return np.correlate(values[start - len(self.weights) : -1], self.weights) + self.intercept


def _sample(count: int) -> NDArray[np.int64]:
    return np.sort(np.random.default_rng(0).choice(count, min(count, _MOST_ROWS), replace=False))
