"""The searches of one `fit`, which share its clock and its Ctrl-C."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any

from parsimon._search.job import Rows, operators_of
from parsimon._search.parameters import Parameters
from parsimon._search.single import Result, search
from parsimon.batch import as_formulas

_WORTH_ANOTHER_ROUND = 0.1
"""The share of `max_time` that must be left."""


@dataclass(frozen=True)
class Task:
    rows: Rows
    validation: Rows | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    """The parameters in which this search differs from the estimator."""
    name: str | None = None
    """Tells its state and its checkpoint from those of the other searches."""


class Searches:
    def __init__(self, estimator: Parameters, executor: Executor | None) -> None:
        self._start, self._executor = time.perf_counter(), executor
        self.parameters = Parameters(**{field.name: getattr(estimator, field.name) for field in fields(Parameters)})
        self.parameters.operators = operators = operators_of(estimator)
        seeds = estimator.initial_formulas
        self.parameters.initial_formulas = as_formulas([] if seeds is None else seeds, operators or ())
        self.states: dict[str | None, bytes] = dict(getattr(estimator, "_states", {}) if estimator.warm_start else {})
        """What continues each search. The estimator keeps them as `_states`."""
        self.interruption: BaseException | None = None
        """For the estimator to raise once it is fitted."""
        if (limit := estimator.max_time) is not None and not (isinstance(limit, Real) and limit > 0):
            raise ValueError(f"max_time must be a positive number of seconds, not {limit!r}")

    def run_all(self, tasks: Sequence[Task]) -> list[Result]:
        """Each gets an equal share of the time left. If the last ones end early, those that needed theirs go on."""
        results, unfinished = {}, []
        for place, task in enumerate(tasks):
            share, left = 1 / (len(tasks) - place), self.time_left()
            results[place] = self.run(task, share)
            if left - self.time_left() > share * left / 2:
                unfinished.append(place)
        if len(tasks) > 1 and self.parameters.max_generations is None and self.time_left() > _WORTH_ANOTHER_ROUND:
            for done, place in enumerate(unfinished):
                if self.interruption is None:
                    results[place] = self.run(tasks[place], 1 / (len(unfinished) - done))
        return list(results.values())

    def run(self, task: Task, share: float) -> Result:
        """Runs or continues a search, for a `share` of the time left."""
        parameters = replace(self.parameters, **task.changes)
        if task.name is not None and parameters.checkpoint is not None:
            path = Path(parameters.checkpoint)
            parameters.checkpoint = path.with_stem(f"{path.stem}.{task.name}")
        result = self._search(parameters, task, share, self.states.get(task.name))
        self.states[task.name] = result.state
        return result

    def run_afresh(self, task: Task, share: float) -> Result:
        """For a search that follows from the others, and so is repeated rather than continued."""
        changes = {"checkpoint": None, "islands": 1, "random_state": 0, **task.changes}
        return self._search(replace(self.parameters, **changes), task, share, None)

    def time_left(self) -> float:
        """As a share of `max_time`. Without one, all of it."""
        return max(0, 1 - (time.perf_counter() - self._start) / (self.parameters.max_time or float("inf")))

    def _search(self, parameters: Parameters, task: Task, share: float, state: bytes | None) -> Result:
        if parameters.max_time is not None:
            parameters = replace(parameters, max_time=parameters.max_time * (1 - (1 - share) * self.time_left()))
        if self.interruption is not None:
            parameters = replace(parameters, max_generations=1, progress=False)
        # Seeds reach the front only by way of a generation.
        is_hasty = self.interruption is not None and not parameters.initial_formulas
        executor = self._executor if parameters.islands == self.parameters.islands else None
        try:
            result = search(
                parameters,
                task.rows,
                task.validation,
                start=self._start,
                state=state,
                executor=executor,
                is_hasty=is_hasty,
            )
        except KeyboardInterrupt as interruption:
            # It came between two searches, and the earlier ones are worth keeping. A second one is not put off.
            if self.interruption is not None or not self.states:
                raise
            self.interruption = interruption
            return self._search(parameters, task, share, state)
        self.interruption = self.interruption or result.interruption
        return result
