"""The losses that have settings."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from parsimon._features import Vector


@dataclass(frozen=True)
class Huber:
    """The squared error up to `delta`, in the units of y, and growing as the absolute error beyond."""

    delta: float


@dataclass(frozen=True)
class Quantile:
    """The pinball loss: the formula lies above a share `level` of the targets."""

    level: float


Loss = str | Huber | Quantile | Callable[[Vector, Vector], ArrayLike]
