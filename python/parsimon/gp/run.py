"""What a search leaves behind, and what a callback sees of it on the way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from parsimon._core import gp as core
from parsimon.gp._recipe import Recipe
from parsimon.gp.bloat import Births
from parsimon.history import History

_FORMAT = 1
"""Of a pickled run."""
_WHOLE = {"evaluations", "best_hits", "best_length", "max_length", "best_depth", "max_depth"}


@dataclass(frozen=True, eq=False)
class Run:
    best: core.Program
    """Of the whole run: a solution if there was one, then the best first objective, then the shortest."""
    solved_at: int | None
    """The first generation that held a solution. The initial one is 0."""
    history: History
    recipe: Recipe = field(repr=False)
    """The settings that it was given."""
    front: list[core.Program] = field(repr=False)
    """The programs that none dominates, the best first objective first."""
    births: Births = field(repr=False)
    _evolution: core.Evolution | None = field(repr=False)

    @property
    def solved(self) -> bool:
        return self.solved_at is not None

    @property
    def population_size(self) -> int:
        return int(self.recipe.population_size)

    @cached_property
    def population(self) -> list[core.Program]:
        return [] if self._evolution is None else self._evolution.population()

    @classmethod
    def _of(cls, evolution: core.Evolution, recipe: Recipe) -> "Run":
        history, births = _history(evolution, 0), Births._of(*evolution.births())
        return cls(evolution.best(), evolution.solved_at, history, recipe, evolution.front(), births, evolution)

    def _stored(self) -> bytes:
        if self._evolution is None:
            raise ValueError("the runs of gp.repeat do not keep their populations")
        return self._evolution.to_bytes()

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return _FORMAT, {name: value for name, value in vars(self).items() if name != "population"}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        if state[0] != _FORMAT:
            raise ValueError(f"this run was pickled in format {state[0]}, and this version reads format {_FORMAT}")
        vars(self).update(state[1])


class Generation:
    """The generation that has just ended. Its programs can be read only until the callback returns."""

    def __init__(self, evolution: core.Evolution) -> None:
        self._evolution = evolution
        self.number = evolution.generations - 1
        self.best = evolution.best()
        """Of the run so far."""
        self.record: dict[str, Any] = _history(evolution, self.number)[0]
        """Its row of the history."""

    @cached_property
    def population(self) -> list[core.Program]:
        return self._current().population()

    @cached_property
    def front(self) -> list[core.Program]:
        return self._current().front()

    def _current(self) -> core.Evolution:
        if self._evolution.generations != self.number + 1:
            raise RuntimeError(f"generation {self.number} has passed; read its programs inside the callback")
        return self._evolution


def _history(evolution: core.Evolution, first: int) -> History:
    columns = {name: np.array(values, int if name in _WHOLE else float) for name, values in evolution.history(first)}
    return History({"generation": np.arange(first, evolution.generations), **columns})
