"""Statistics over repeated runs."""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from parsimon._data.table import Vector
from parsimon.gp.bloat import Births

if TYPE_CHECKING:
    from parsimon.gp.run import Run


class Runs(tuple["Run", ...]):
    """Runs with the same settings. One that stopped early counts with its last generation from then on."""

    def __new__(cls, runs: Iterable["Run"]) -> "Runs":
        self = super().__new__(cls, runs)
        if not self:
            raise ValueError("there are no runs")
        return self

    def column(self, name: str) -> Vector:
        """A column of the history, by run and generation."""
        generations = max(len(run.history) for run in self)
        rows = [run.history[name] if len(run.history) else [np.nan][:generations] for run in self]
        return np.array([np.pad(row, (0, generations - len(row)), "edge") for row in rows], float)

    def median(self, name: str) -> Vector:
        """By generation."""
        return np.asarray(np.median(self.column(name), axis=0))

    def quartiles(self, name: str) -> Vector:
        """The lower quartile, the median and the upper quartile, each by generation."""
        return np.asarray(np.quantile(self.column(name), [0.25, 0.5, 0.75], axis=0))

    def success(self) -> Vector:
        """The share of the runs that had found a solution by each generation."""
        found = np.array([np.inf if run.solved_at is None else run.solved_at for run in self])
        return np.asarray((found[:, None] <= np.arange(max(len(run.history) for run in self))).mean(axis=0))

    def efforts(self, confidence: float = 0.99) -> Vector:
        """The programs to process for that chance of a solution, if runs are restarted after each generation."""
        return np.arange(1, len(self.success()) + 1) * self[0].population_size * tries(self.success(), confidence)

    def effort(self, confidence: float = 0.99) -> float:
        """Koza's computational effort: the least of `efforts`. Infinite if no run found a solution."""
        return float(self.efforts(confidence).min())

    @property
    def births(self) -> Births:
        return reduce(operator.add, (run.births for run in self))

    def __repr__(self) -> str:
        return f"<{len(self)} runs, {sum(run.solved for run in self)} solved>"


def tries(chance: float | Vector, confidence: float = 0.99) -> Vector:
    """The independent tries, each with this `chance`, that give a success with probability `confidence`."""
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, not {confidence!r}")
    with np.errstate(divide="ignore"):
        needed = np.log1p(-confidence) / np.log1p(-np.asarray(chance, float))
    # A whole number that rounding has nudged up must not count one more.
    return np.asarray(np.maximum(1, np.ceil(np.abs(needed) * (1 - 1e-12))))
