"""Running a search. It stands apart from the estimator, as importing scikit-learn takes longer than many searches."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from parsimon import _core
from parsimon._arguments import draw_seed, thread_count, whole_number
from parsimon._progress import live_progress
from parsimon._residuals import Observations
from parsimon._table import Table, Vector, read_table, read_vector, read_weights, target_name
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


class Searcher:
    """The parameters and attributes are those of `SymbolicRegressor`."""

    def __init__(
        self,
        *,
        max_time: float | None = None,
        max_generations: int | None = None,
        operators: Sequence[str] | None = None,
        complexity: str = "length",
        loss: str | None = None,
        choice: str | int = "description_length",
        max_length: int = 75,
        population_size: int = 200,
        method: str | Guided | NSGA2 = "guided",
        initial_formulas: Iterable[Formula | str] | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        progress: bool | None = None,
    ) -> None:
        self.max_time = max_time
        self.max_generations = max_generations
        self.operators = operators
        self.complexity = complexity
        self.loss = loss
        self.choice = choice
        self.max_length = max_length
        self.population_size = population_size
        self.method = method
        self.initial_formulas = initial_formulas
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Runs the search. On Ctrl-C it keeps the best so far, and then raises `KeyboardInterrupt`."""
        start = time.perf_counter()
        table = read_table(X)
        rows, width = table.values.shape
        if width == 0:
            raise ValueError(f"X has 0 feature(s) (shape={table.values.shape}) while a minimum of 1 is required.")
        target, weights = read_vector(y, rows, "y"), read_weights(sample_weight, rows)
        schema = replace(table.schema, target=table.schema.target or target_name(y))
        resumes = self.warm_start and hasattr(self, "_state")
        limit = None if self.max_generations is None else whole_number(self.max_generations, "max_generations", 1)
        request = {
            "x": table.values.astype(np.float64, copy=False),
            "y": target,
            "weights": weights,
            "settings": self._settings(),
            "seed": self._seed(resumes),
            "initial": [formula._bound_to(table) for formula in as_formulas(self.initial_formulas or [])],
            "state": self._state if resumes else None,
            "generations": limit,
            "threads": thread_count(self.n_jobs),
            "seconds": self._seconds_left(start, rows * min(width, self.max_length // 2)),
        }
        with live_progress(self.progress, schema, start, self.max_time, limit) as display:
            outcome = _core.search(request | {"display": display})
        self._keep(outcome, Table(table.values, schema), target, weights)
        if outcome.interruption is not None:
            raise outcome.interruption
        return self

    def _settings(self) -> str:
        method = _METHODS[self.method]() if isinstance(self.method, str) and self.method in _METHODS else self.method
        if not isinstance(method, Guided | NSGA2):
            raise ValueError(f'method must be "guided", "nsga2", or a Guided or NSGA2 object, not {method!r}')
        if self.choice not in ("description_length", "best_fit", "bic") and not isinstance(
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

    def _seed(self, resumes: bool) -> int:
        if not resumes:
            self._drawn_seed = draw_seed(self.random_state)
        elif isinstance(self.random_state, int | np.integer) and self._drawn_seed != draw_seed(self.random_state):
            raise ValueError("the stored run cannot be continued with another random_state; None continues its own")
        return self._drawn_seed

    def _seconds_left(self, start: float, values_kept: int) -> float | None:
        if self.max_time is None:
            return None
        if not (isinstance(self.max_time, Real) and self.max_time > 0):
            raise ValueError(f"max_time must be a positive number of seconds, not {self.max_time!r}")
        return float(self.max_time) - (time.perf_counter() - start) - _SECONDS_TO_KEEP * values_kept

    def _keep(self, outcome: _core.Outcome, table: Table, y: Vector, weights: Vector | None) -> None:
        expressions, losses, complexities, description_lengths = zip(*outcome.members, strict=True)
        (rows, width), schema = table.values.shape, table.schema
        observations = Observations.copied(expressions, table.values.T, y, weights, outcome.loss == "relative")
        ranges = observations.inputs.ranges()
        formulas = tuple(
            Formula(expression, schema, (), loss, Deferred(expression, (), observations), ranges)
            for expression, loss in zip(expressions, losses, strict=True)
        )
        self.n_features_in_ = width if schema.columns is None else len(schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema.columns is not None:
            self.feature_names_in_ = np.array(schema.columns, dtype=object)
        self._state: bytes = outcome.state
        self.loss_ = outcome.loss
        columns = dict(zip(_HISTORY, zip(*outcome.history, strict=True), strict=True))
        self.history_ = History({"generation": np.arange(len(columns["rows"]))} | columns)
        self.front_ = Front(
            formulas, np.array(complexities), np.array(description_lengths), self.complexity, self.loss_, rows, 0
        )
        # An index past the end of this front means its last formula: the search is not thrown away for that.
        last = len(formulas) - 1
        choice = self.choice if isinstance(self.choice, str) else min(max(int(self.choice), -last - 1), last)
        self._choose(self.front_.index_by(choice))

    def _choose(self, index: int) -> None:
        self.front_ = replace(self.front_, chosen=index)
        self.model_ = self.front_[index]
