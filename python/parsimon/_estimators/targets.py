"""What is to be predicted, as one column of numbers for each search."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from parsimon._data.table import Vector, read_vector, target_name
from parsimon._search.parameters import Parameters
from parsimon._search.schedule import Task
from parsimon.front import Front


class Targets(Protocol):
    @property
    def names(self) -> tuple[str | None, ...]: ...

    @property
    def loss(self) -> str | None:
        """What `loss=None` stands for."""

    def read(self, y: Any, rows: int, what: str) -> Vector:
        """A column for each name."""

    def weigh(self, y: Vector, weights: Vector | None) -> Vector | None:
        """The weights for the search, from the user's."""

    def kinds(self, y: Vector) -> NDArray[np.intp]:
        """The kind of each row. Each kind gives up an equal share to validation, and keeps a row."""

    def settle(self, front: Front, task: Task, parameters: Parameters) -> Front:
        """The estimator's front and model, from those of the search."""


@dataclass(frozen=True)
class Numbers:
    names: tuple[str | None, ...]
    loss = None

    @classmethod
    def of(cls, y: Any) -> "Numbers":
        shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
        if len(shape) != 2 or shape[1] < 2:
            return cls((target_name(y),))
        return cls(_labels(y) or tuple(f"y{place}" for place in range(shape[1])))

    def read(self, y: Any, rows: int, what: str) -> Vector:
        if len(self.names) == 1:
            return read_vector(y, rows, what)[:, None]
        values, labels = np.asanyarray(y), _labels(y)
        if values.shape[1:] != (len(self.names),):
            raise ValueError(f"{what} must have {len(self.names)} columns, but its shape is {values.shape}")
        is_reordered = labels != self.names and set(labels) == set(self.names)
        places = [labels.index(name) if is_reordered else place for place, name in enumerate(self.names)]
        columns = zip(places, self.names, strict=True)
        return np.array(
            [read_vector(values[:, place], rows, f"column {name!r} of {what}") for place, name in columns]
        ).T

    def weigh(self, y: Vector, weights: Vector | None) -> Vector | None:
        return weights

    def kinds(self, y: Vector) -> NDArray[np.intp]:
        # The search has to see a zero, which rules the relative loss out.
        return np.asarray((y == 0).any(axis=1), np.intp)

    def settle(self, front: Front, task: Task, parameters: Parameters) -> Front:
        return front


def _labels(y: Any) -> tuple[str, ...]:
    labels = tuple(getattr(y, "column_names" if hasattr(type(y), "column_names") else "columns", ()))
    return labels if all(isinstance(label, str) for label in labels) else ()
