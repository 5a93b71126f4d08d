"""Measures of how and why programs grow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parsimon._arguments import whole_number
from parsimon._data.table import Vector

OUTCOMES = ("better", "same", "worse")


@dataclass(frozen=True, eq=False)
class Births:
    """Every child that an operator made, against the parent that gave it its root. Add them up over runs with `+`."""

    by_length: NDArray[np.int64]
    """Children, by the parent's length and by whether they were better than it, the same, or worse."""
    exchanges: NDArray[np.int64]
    """For each of those outcomes: the children that had a subtree replaced, the nodes removed, the nodes inserted."""

    @classmethod
    def _of(cls, by_length: Sequence[Sequence[int]], exchanges: Sequence[Sequence[int]]) -> "Births":
        return cls(np.array(by_length, np.int64).reshape(-1, 3), np.array(exchanges, np.int64))

    def __add__(self, other: "Births") -> "Births":
        rows = max(len(self.by_length), len(other.by_length))
        own, others = (np.pad(it.by_length, ((0, rows - len(it.by_length)), (0, 0))) for it in (self, other))
        return Births(own + others, self.exchanges + other.exchanges)

    def resilience(self, min_children: int = 100) -> tuple[Vector, Vector]:
        """Parents' lengths, and the share of their children that were exactly as fit as they.

        Lengths are pooled in half octaves, and a pool with fewer than `min_children` is left out.
        """
        lengths = np.arange(len(self.by_length))
        pools, children = (2 * np.log2(np.maximum(lengths, 1))).astype(int), self.by_length.sum(axis=1)
        total, same, nodes = (np.bincount(pools, it) for it in (children, self.by_length[:, 1], children * lengths))
        kept = total >= whole_number(min_children, "min_children", 1)
        return nodes[kept] / total[kept], same[kept] / total[kept]

    def removal_bias(self) -> dict[str, tuple[float, float]]:
        """For "better", "same" and "worse" children, the mean lengths of the removed and the inserted subtree."""
        rows = zip(OUTCOMES, self.exchanges.tolist(), strict=True)
        return {outcome: (removed / count, inserted / count) for outcome, (count, removed, inserted) in rows if count}


@dataclass(frozen=True)
class GrowthRates:
    depth_per_generation: float
    """The slope of a line through the mean depths."""
    length_exponent: float
    """The b of mean length = a * generation^b, fitted on logarithms."""


def growth_rates(mean_length: Vector, mean_depth: Vector, first: int = 10) -> GrowthRates:
    """Fits the generations from `first` on, since the earliest are ruled by the initialisation."""
    generations = np.arange(whole_number(first, "first", 1), len(mean_length))
    if len(generations) < 2:
        raise ValueError(f"growth rates need two generations from {first} on, and the last is {len(mean_length) - 1}")
    slope = np.polyfit(generations, np.asarray(mean_depth)[generations], 1)[0]
    exponent = np.polyfit(np.log(generations), np.log(np.asarray(mean_length)[generations]), 1)[0]
    return GrowthRates(float(slope), float(exponent))
