"""The generated benchmark problems of Kommenda et al. (2016). Each function returns `(X, y)`.

`rows` defaults to the published size of the training set. Draw a test set with another `random_state`.
"""

from typing import Any

import numpy as np

from parsimon._data.table import Vector

Dataset = tuple[Vector, Vector]


def poly10(rows: int = 250, random_state: Any = None) -> Dataset:
    """x0*x1 + x2*x3 + x4*x5 + x0*x6*x8 + x2*x5*x9, on ten inputs in (-1, 1)."""
    X = np.random.default_rng(random_state).uniform(-1, 1, (rows, 10))
    x = X.T
    return X, x[0] * x[1] + x[2] * x[3] + x[4] * x[5] + x[0] * x[6] * x[8] + x[2] * x[5] * x[9]


def pagie1() -> Dataset:
    """1/(1 + x0**-4) + 1/(1 + x1**-4), on a grid from -5 to 5 with step 0.4."""
    axis = np.linspace(-5, 5, 26)
    X = np.column_stack([np.repeat(axis, len(axis)), np.tile(axis, len(axis))])
    return X, (1 / (1 + X**-4)).sum(axis=1)


def friedman1(rows: int = 5000, random_state: Any = None, noise: float = 1.0) -> Dataset:
    """0.1*exp(4*x0) + 4/(1 + exp(-20*(x1 - 0.5))) + 3*x2 + 2*x3 + x4, on ten inputs in (0, 1)."""
    rng = np.random.default_rng(random_state)
    X = rng.uniform(0, 1, (rows, 10))
    x = X.T
    y = 0.1 * np.exp(4 * x[0]) + 4 / (1 + np.exp(-20 * (x[1] - 0.5))) + 3 * x[2] + 2 * x[3] + x[4]
    return X, y + noise * rng.normal(size=rows)


def friedman2(rows: int = 5000, random_state: Any = None, noise: float = 1.0) -> Dataset:
    """10*sin(pi*x0*x1) + 20*(x2 - 0.5)**2 + 10*x3 + 5*x4, on ten inputs in (0, 1)."""
    rng = np.random.default_rng(random_state)
    X = rng.uniform(0, 1, (rows, 10))
    x = X.T
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return X, y + noise * rng.normal(size=rows)


def breiman(rows: int = 5001, random_state: Any = None, noise: float = 2**0.5) -> Dataset:
    """3 + 3*x1 + 2*x2 + x3 where x0 is 1, and -3 + 3*x4 + 2*x5 + x6 where it is -1. The others are -1, 0 or 1."""
    rng = np.random.default_rng(random_state)
    X = np.column_stack([rng.choice([-1.0, 1.0], rows), rng.choice([-1.0, 0.0, 1.0], (rows, 9))])
    x = X.T
    y = np.where(x[0] == 1, 3 + 3 * x[1] + 2 * x[2] + x[3], -3 + 3 * x[4] + 2 * x[5] + x[6])
    return X, y + noise * rng.normal(size=rows)


def keijzer5(rows: int = 1000, random_state: Any = None) -> Dataset:
    """30*x0*x2/((x0 - 10)*x1**2), with x0 and x2 in (-1, 1) and x1 in (1, 2)."""
    X = np.random.default_rng(random_state).uniform([-1, 1, -1], [1, 2, 1], (rows, 3))
    x = X.T
    return X, 30 * x[0] * x[2] / ((x[0] - 10) * x[1] ** 2)


def vladislavleva1(rows: int = 100, random_state: Any = None) -> Dataset:
    """exp(-(x0 - 1)**2)/(1.2 + (x1 - 2.5)**2), on two inputs in (0.3, 4)."""
    X = np.random.default_rng(random_state).uniform(0.3, 4, (rows, 2))
    x = X.T
    return X, np.exp(-((x[0] - 1) ** 2)) / (1.2 + (x[1] - 2.5) ** 2)


def vladislavleva2() -> Dataset:
    """exp(-x)*x**3*cos(x)*sin(x)*(cos(x)*sin(x)**2 - 1), from 0.05 to 10 with step 0.1."""
    x = np.linspace(0.05, 9.95, 100)
    return x[:, None], np.exp(-x) * x**3 * np.cos(x) * np.sin(x) * (np.cos(x) * np.sin(x) ** 2 - 1)


def vladislavleva7(rows: int = 300, random_state: Any = None) -> Dataset:
    """(x0 - 3)*(x1 - 3) + 2*sin((x0 - 4)*(x1 - 4)), on two inputs in (0.05, 6.05)."""
    X = np.random.default_rng(random_state).uniform(0.05, 6.05, (rows, 2))
    x = X.T
    return X, (x[0] - 3) * (x[1] - 3) + 2 * np.sin((x[0] - 4) * (x[1] - 4))
