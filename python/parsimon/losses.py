"""The losses that have settings, and how any loss is told to the core."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from parsimon._data.features import Vector


@dataclass(frozen=True)
class Huber:
    """The squared error up to `delta`, in the units of y, and growing as the absolute error beyond."""

    delta: float


@dataclass(frozen=True)
class Quantile:
    """The pinball loss: the formula lies above a share `level` of the targets."""

    level: float


Loss = str | Huber | Quantile | Callable[[Vector, Vector], ArrayLike]

LEAST_SQUARES = ("squared", "relative")
FUNCTION = "function"


def describe(loss: Loss, y: Vector) -> str:
    """The text that the core reads, and that results carry."""
    match loss:
        case Huber(delta):
            return f"huber({float(delta)!r})"
        case Quantile(level):
            return f"quantile({float(level)!r})"
        case "huber":
            low, high = np.quantile(y[:: 1 + len(y) // 100_000], [0.25, 0.75])
            return describe(Huber(float(f"{(high - low or np.ptp(y) or 1) / 20:.2g}")), y)
        case "quantile":
            return describe(Quantile(0.5), y)
        case str():
            return " ".join(loss.split())
    if not callable(loss):
        raise ValueError(f"loss must be a name, an expression, a Huber or Quantile object, or a function, not {loss!r}")
    return FUNCTION


def title(loss: str) -> str:
    """Of a column of mean losses."""
    titles = {
        "squared": "mean squared error",
        "relative": "mean squared relative error",
        "absolute": "mean absolute error",
        "poisson": "Poisson deviance",
        "logistic": "log loss",
        "huber": "Huber loss",
        "quantile": "pinball loss",
    }
    return titles.get(loss.partition("(")[0], "loss")


@dataclass(frozen=True)
class Checked:
    """A user's function, whose answer is made sure of."""

    function: Callable[[Vector, Vector], ArrayLike]

    def __call__(self, y: Vector, prediction: Vector) -> Vector:
        with np.errstate(all="ignore"):
            losses = np.asarray(self.function(y, prediction), np.float64)
        if losses.shape != y.shape:
            raise ValueError(
                f"the loss must return one number a row, in shape {y.shape}, but gave shape {losses.shape}"
            )
        return np.require(losses, requirements=["ALIGNED"])
