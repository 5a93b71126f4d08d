"""One search, for one target: from checked rows and parameters to a front."""

import json
import time
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from parsimon import _core
from parsimon._arguments import draw_seed, thread_count, whole_number
from parsimon._parameters import Parameters
from parsimon._progress import live_progress
from parsimon._residuals import Observations
from parsimon._table import Table, Vector
from parsimon._uncertainty import Deferred
from parsimon.batch import as_formulas
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.methods import NSGA2, Guided

_METHODS = {"guided": Guided, "nsga2": NSGA2}
_HISTORY = ("evaluations", "best_error", "mean_length", "front_size", "rows", "restarts")
_SECONDS_TO_KEEP = 8e-9
"""What it takes, after the search, to copy one value of a column that the front reads into fresh memory."""


@dataclass(frozen=True)
class Rows:
    """Checked data. The table's schema names the target."""

    table: Table
    y: Vector
    weights: Vector | None = None
    sigma: Vector | None = None
    """The known standard deviation of each target."""


@dataclass(frozen=True)
class Result:
    front: Front
    """With the formula that `choice` asks for as the chosen one."""
    history: History
    state: bytes
    """What continues the run."""
    interruption: BaseException | None
    """What ended the search early, such as Ctrl-C. The caller raises it once it has kept the result."""


def search(
    parameters: Parameters,
    rows: Rows,
    validation: Rows | None = None,
    *,
    start: float,
    state: bytes | None = None,
    executor: Executor | None = None,
) -> Result:
    """`max_time` counts from `start`, a reading of `time.perf_counter`. The run continues from `state`, if given."""
    table, generations = rows.table, parameters.max_generations
    limit = None if generations is None else whole_number(generations, "max_generations", 1)
    count, width = table.values.shape
    request = {
        "x": table.values.astype(np.float64, copy=False),
        "y": rows.y,
        "weights": rows.weights,
        "settings": _settings(parameters),
        "seed": draw_seed(parameters.random_state),
        "initial": [formula._bound_to(table) for formula in as_formulas(parameters.initial_formulas or [])],
        "state": state,
        "generations": limit,
        "threads": thread_count(parameters.n_jobs),
        "seconds": _seconds_left(parameters.max_time, start, count * min(width, parameters.max_length // 2)),
    }
    with live_progress(parameters.progress, table.schema, start, parameters.max_time, limit) as display:
        outcome = _core.search(request | {"display": display})
    columns = dict(zip(_HISTORY, zip(*outcome.history, strict=True), strict=True))
    history = History({"generation": np.arange(len(columns["rows"]))} | columns)
    return Result(_front(outcome, parameters, rows), history, outcome.state, outcome.interruption)


def _settings(self: Parameters) -> str:
    method = _METHODS[self.method]() if isinstance(self.method, str) and self.method in _METHODS else self.method
    if not isinstance(method, Guided | NSGA2):
        raise ValueError(f'method must be "guided", "nsga2", or a Guided or NSGA2 object, not {method!r}')
    if self.choice not in (None, "description_length", "best_fit", "bic") and not isinstance(
        self.choice, int | np.integer
    ):
        raise ValueError(f'choice must be "description_length", "best_fit", "bic" or an index, not {self.choice!r}')
    if isinstance(self.operators, str):
        raise ValueError(f"operators must be a list of names, such as {['add', 'mul']}, not one string")
    settings = {
        "complexity": self.complexity,
        "loss": self.loss,
        "max_length": whole_number(self.max_length, "max_length", 1),
        "population_size": whole_number(self.population_size, "population_size", 2),
        "method": {type(method).__name__.lower(): asdict(method)},
    }
    operators = {} if self.operators is None else {"operators": sorted(map(str, self.operators))}
    return json.dumps(
        settings | operators, default=lambda value: value.item() if isinstance(value, np.generic) else repr(value)
    )


def _seconds_left(max_time: Any, start: float, values_kept: int) -> float | None:
    if max_time is None:
        return None
    if not (isinstance(max_time, Real) and max_time > 0):
        raise ValueError(f"max_time must be a positive number of seconds, not {max_time!r}")
    return float(max_time) - (time.perf_counter() - start) - _SECONDS_TO_KEEP * values_kept


def _front(outcome: _core.Outcome, parameters: Parameters, rows: Rows) -> Front:
    expressions, losses, complexities, description_lengths = zip(*outcome.members, strict=True)
    table = rows.table
    observations = Observations.copied(expressions, table.values.T, rows.y, rows.weights, outcome.loss == "relative")
    ranges = observations.inputs.ranges()
    formulas = tuple(
        Formula(expression, table.schema, (), loss, Deferred(expression, (), observations), ranges)
        for expression, loss in zip(expressions, losses, strict=True)
    )
    front = Front(
        formulas,
        np.array(complexities),
        np.array(description_lengths),
        parameters.complexity,
        outcome.loss,
        len(rows.y),
        0,
    )
    # An index past the end of this front means its last formula: the search is not thrown away for that.
    last, choice = len(formulas) - 1, "description_length" if parameters.choice is None else parameters.choice
    return replace(
        front, chosen=front.index_by(choice if isinstance(choice, str) else min(max(int(choice), -last - 1), last))
    )
