"""The scikit-learn estimator."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_random_state

from parsimon import _core
from parsimon._arguments import thread_count, whole_number
from parsimon._table import Table, Vector, column_names, read_table, read_vector, read_weights
from parsimon.batch import as_formulas, bind
from parsimon.formula import Formula, column_ranges
from parsimon.front import Front
from parsimon.history import History
from parsimon.methods import NSGA2, Guided

_METHODS = {"guided": Guided, "nsga2": NSGA2}
_HISTORY = ("evaluations", "best_error", "mean_length", "front_size", "rows", "restarts")


class SymbolicRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Searches for the formulas that best trade error against complexity, and predicts with one of them.

    Parameters
    ----------
    max_time : seconds for the whole of `fit`. The search ends sooner only if it finds an exact formula.
    max_generations : a budget that repeats exactly. With neither budget, the search does a fixed amount of work, which
        takes a few seconds on a usual table and also repeats exactly.
    operators : names from add, sub, mul, div, neg, square, cube, sqrt, cbrt, pow, exp, log, sin, cos, tan, tanh, asin,
        acos, atan, abs, min, max, aq and step. Scaling and shifting by constants is always allowed.
    complexity : "length", "visitation_length", "variables", "recursive" or "nonlinearity".
    loss : "squared" or "relative". By default squared, unless relative noise explains the data decisively better.
    choice : which formula becomes `model_`: "description_length", "best_fit", "bic", or an index into the front.
    max_length : the most nodes in a formula during the search, up to 500.
    population_size : formulas kept, and children made, in each generation.
    method : "guided" or "nsga2", or a `Guided` or `NSGA2` object with its settings.
    initial_formulas : formulas, as text or objects, to seed the search with. An earlier `front_` will do.
    warm_start : continue the last `fit`, on the same data and settings. The budgets count from there.
    n_jobs : threads; by default every core that the process may use. The result does not depend on it.
    random_state : as in scikit-learn.

    Attributes
    ----------
    model_ : the chosen `Formula`, which `predict` uses.
    front_ : the `Front`: formulas, simplest first. It prints as a table.
    loss_ : the loss that was used, "squared" or "relative".
    history_ : a `History`, with one row a generation.
    """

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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Runs the search. On Ctrl-C it keeps the best so far, and then raises `KeyboardInterrupt`."""
        start = time.perf_counter()
        table = read_table(X)
        rows, width = table.values.shape
        if width == 0:
            raise ValueError(f"X has 0 feature(s) (shape={table.values.shape}) while a minimum of 1 is required.")
        resumes = self.warm_start and hasattr(self, "_state")
        request = {
            "x": table.values.astype(np.float64, copy=False),
            "y": read_vector(y, rows, "y"),
            "weights": read_weights(sample_weight, rows),
            "settings": self._settings(),
            "seed": self._seed(resumes),
            "initial": bind(as_formulas(self.initial_formulas or []), table),
            "state": self._state if resumes else None,
            "generations": None
            if self.max_generations is None
            else whole_number(self.max_generations, "max_generations", 1),
            "seconds": self._seconds_left(start),
            "threads": thread_count(self.n_jobs),
        }
        outcome = _core.search(request)
        self._keep(outcome, table)
        if outcome.interruption is not None:
            raise outcome.interruption
        return self

    def predict(self, X: Any) -> Vector:
        check_is_fitted(self)
        names = column_names(X)
        if names is None or not self.model_._matches_by_name(names):
            X = read_table(X).values
            if X.shape[1] != self.n_features_in_:
                expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
                raise ValueError(f"X has {X.shape[1]} features, but {expected}")
        elif missing := [name for name in getattr(self, "feature_names_in_", ()) if name not in names]:
            raise ValueError(f"X has no column {missing[0]!r}")
        return self.model_.predict(X)

    def choose(self, rule: str | int | None = None, *, X: Any = None, y: Any = None, sample_weight: Any = None) -> Self:
        """Makes another formula of the front the model: by a rule as for `choice`, or by its loss on validation data."""
        check_is_fitted(self)
        if (rule is None) == (X is None):
            raise ValueError("choose takes either a rule, or validation data as X and y")
        front = self.front_
        index = int(np.argmin(front.losses_on(X, y, sample_weight))) if rule is None else front.index_by(rule)
        self.front_: Front = replace(front, chosen=index)
        self.model_: Formula = front[index]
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
            self._drawn_seed = int(check_random_state(self.random_state).randint(2**63, dtype=np.int64))
        elif isinstance(self.random_state, int | np.integer) and self._drawn_seed != check_random_state(
            self.random_state
        ).randint(2**63, dtype=np.int64):
            raise ValueError("the stored run cannot be continued with another random_state; None continues its own")
        return self._drawn_seed

    def _seconds_left(self, start: float) -> float | None:
        if self.max_time is None:
            return None
        if not (isinstance(self.max_time, Real) and self.max_time > 0):
            raise ValueError(f"max_time must be a positive number of seconds, not {self.max_time!r}")
        return float(self.max_time) - (time.perf_counter() - start)

    def _keep(self, outcome: _core.Outcome, table: Table) -> None:
        expressions, losses, complexities, description_lengths = zip(*outcome.members, strict=True)
        ranges = column_ranges(table, sorted({column for expression in expressions for column in expression.columns}))
        formulas = tuple(
            Formula(e, table.names, _ranges=ranges, loss=loss) for e, loss in zip(expressions, losses, strict=True)
        )
        rows, self.n_features_in_ = table.values.shape
        self.__dict__.pop("feature_names_in_", None)
        if table.names is not None:
            self.feature_names_in_ = np.array(table.names, dtype=object)
        self._state: bytes = outcome.state
        self.loss_ = outcome.loss
        columns = dict(zip(_HISTORY, zip(*outcome.history, strict=True), strict=True))
        self.history_ = History({"generation": np.arange(len(columns["rows"]))} | columns)
        self.front_ = Front(
            formulas,
            np.array(complexities),
            np.array(description_lengths),
            self.complexity,
            self.loss_,
            rows,
            outcome.chosen,
        )
        # An index past the end of this front means its last formula: the search is not thrown away for that.
        last = len(formulas) - 1
        self.choose(self.choice if isinstance(self.choice, str) else min(max(int(self.choice), -last - 1), last))
