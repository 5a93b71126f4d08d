import numpy as np
import pytest
from deap import base, tools
from parsimon import pareto_ranks


def brute_force(points):
    dominates = (points[:, None] <= points).all(axis=2) & (points[:, None] < points).any(axis=2)
    ranks = np.full(len(points), -1)
    while (left := ranks < 0).any():
        ranks[left & ~dominates[left].any(axis=0)] = ranks.max() + 1
    return ranks.tolist()


def by_deap(points):
    class Fitness(base.Fitness):
        weights = (-1.0,) * points.shape[1]

    class Point:
        def __init__(self, index):
            self.index, self.fitness = index, Fitness(tuple(points[index]))

    fronts = tools.sortNondominated([Point(index) for index in range(len(points))], len(points))
    ranks = {point.index: rank for rank, front in enumerate(fronts) for point in front}
    return [ranks[index] for index in range(len(points))]


@pytest.mark.parametrize("objectives", [1, 2, 3, 5])
@pytest.mark.parametrize("levels", [3, 10, 10_000])
def test_the_sort_agrees_with_brute_force_and_with_deap(objectives, levels):
    points = np.random.default_rng(objectives).integers(levels, size=(150, objectives)).astype(float)
    assert pareto_ranks(points) == brute_force(points) == by_deap(points)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        pareto_ranks([[0.0, np.nan]])
