"""One search, for one target: from checked rows and parameters to a front."""

import time
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from parsimon import _core
from parsimon._arguments import draw_seed, whole_number
from parsimon._fitting.residuals import Observations
from parsimon._fitting.uncertainty import Deferred
from parsimon._search.islands import dispatching
from parsimon._search.job import Arrays, Job, Rows
from parsimon._search.parameters import Parameters
from parsimon._search.progress import live_progress
from parsimon.batch import mean_losses
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.losses import LEAST_SQUARES, Loss

_HISTORY = ("evaluations", "best_error", "validation_loss", "mean_length", "front_size", "rows", "restarts")
_CHOICES = ("description_length", "validation", "best_fit", "bic")

_Parameter = tuple[str, int, float]
"""Of a template: its name, its node and its value."""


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
    is_hasty: bool = False,
) -> Result:
    """`max_time` counts from `start`, a reading of `time.perf_counter`. The run continues from `state`, if given.

    A hasty search runs no generation. Its front has the linear models, and it can be continued.
    """
    job, choice = Job.of(parameters, rows, validation), _choice(parameters.choice, validation is not None)
    order = _order(parameters, job, executor is not None) | ({"generations": 0} if is_hasty else {})
    budgets = parameters.max_time, order["generations"]
    with (
        live_progress(parameters.progress, rows.table.schema, job.loss, start, *budgets) as display,
        dispatching(executor, job, _core.thread_count(parameters.n_jobs or 1)) as dispatcher,
    ):
        core, seconds = job.core, _seconds_left(parameters.max_time, start, job)
        outcome = core.run(order | {"state": state, "seconds": seconds, "display": display, "dispatcher": dispatcher})
    front = _front(outcome, job, rows, parameters.complexity)
    front = replace(front, chosen=_chosen(front, choice, job))
    return Result(front, _history(outcome, validation is not None), outcome.state, outcome.interruption)


def _choice(choice: Any, can_validate: bool) -> str | int:
    if choice is None:
        return "validation" if can_validate else "description_length"
    if choice == "validation" and not can_validate:
        raise ValueError('choice="validation" needs validation data: pass X_val and y_val, or set validation_fraction')
    if not isinstance(choice, Integral) and choice not in _CHOICES:
        raise ValueError(f"choice must be an index or one of {', '.join(_CHOICES)}, not {choice!r}")
    return int(choice) if isinstance(choice, Integral) else str(choice)


def _order(parameters: Parameters, job: Job, has_executor: bool) -> dict[str, Any]:
    generations, patience = parameters.max_generations, parameters.patience
    if patience is not None and job.validation is None:
        raise ValueError("patience needs validation data: pass X_val and y_val, or set validation_fraction")
    if has_executor and parameters.islands == 1:
        raise ValueError("an executor runs islands, so set `islands` to the number of its workers, or more")
    return {
        "seed": draw_seed(parameters.random_state),
        "insists_on_seed": isinstance(parameters.random_state, Integral),
        "checkpoint": parameters.checkpoint,
        "generations": None if generations is None else whole_number(generations, "max_generations", 1),
        "patience": None if patience is None else whole_number(patience, "patience", 1),
        "threads": _core.thread_count(parameters.n_jobs),
    }


def _seconds_left(max_time: float | None, start: float, job: Job) -> float | None:
    """Leaves time to measure the front on the validation data."""
    held_out = 0 if job.validation is None else len(job.validation[1])
    return None if max_time is None else float(max_time) - (time.perf_counter() - start) - 1e-7 * held_out


def _front(outcome: _core.Outcome, job: Job, rows: Rows, measure: str) -> Front:
    expressions, losses, complexities, description_lengths, fitted_rows, *details = zip(*outcome.members, strict=True)
    loss, bounds = "relative" if outcome.is_relative else job.loss, outcome.ranges
    ranges = {column: bounds[column] for expression in expressions for column in expression.columns}
    by_rows: dict[int, Observations] = {}
    if loss in LEAST_SQUARES:
        seen = replace(_observations(outcome, job), is_relative=outcome.is_relative, knows_noise=rows.sigma is not None)
        shares = None if seen.counts is None else seen.counts / seen.counts.sum()
        by_rows = {
            count: replace(seen, counts=None if shares is None else shares * count) for count in set(fitted_rows)
        }

    def member(
        expression: _core.Expression, error: float, count: int, unfitted: list[int], parameters: list[_Parameter]
    ) -> Formula:
        labels, exact = _named(expression, parameters)
        uncertainty = Deferred(expression, labels, by_rows[count], unfitted) if by_rows else None
        return Formula(expression, rows.table.schema, labels, error, uncertainty, ranges, loss, exact)

    formulas = tuple(map(member, expressions, losses, fitted_rows, *details))
    counted = len(rows.y) if rows.weights is None else int(np.count_nonzero(rows.weights))
    return Front(formulas, np.array(complexities), np.array(description_lengths), measure, loss, counted, 0)


def _named(
    expression: _core.Expression, parameters: list[_Parameter]
) -> tuple[tuple[str | None, ...], dict[str, float]]:
    """For each free constant the parameter that it is, and the values of those that became exact numbers."""
    names = {node: name for name, node, _ in parameters}
    free = [node for node, (kind, _) in enumerate(expression.tokens() if parameters else ()) if kind == "constant"]
    labels = tuple(map(names.get, free))
    return labels if any(labels) else (), {name: value for name, node, value in parameters if node not in free}


def _observations(outcome: _core.Outcome, job: Job) -> Observations:
    """Of a long table, only the sample that was searched is kept. It gives the standard errors to about a percent."""
    (x, y, weights), expressions = job.rows, [member[0] for member in outcome.members]
    if (sample := outcome.sample) is None:
        return Observations.copied(expressions, x.T, y, weights)
    places, counts = map(np.array, zip(*sample, strict=True))
    columns = {column: x[places, column] for column in {column for tree in expressions for column in tree.columns}}
    observations = Observations.copied(expressions, columns, y[places], None if weights is None else weights[places])
    return replace(observations, counts=counts)


def _chosen(front: Front, choice: str | int, job: Job) -> int:
    if choice == "validation" and job.validation is not None:
        return best_on(front, job.validation, job.function or front.loss)
    # An index past the end of this front means its last formula: the search is not thrown away for that.
    return front.index_by(choice if isinstance(choice, str) else min(max(choice, -len(front)), len(front) - 1))


def best_on(front: Front, rows: Arrays, loss: Loss) -> int:
    """The place of the formula with the least loss on these rows."""
    losses = mean_losses([formula._expression for formula in front], rows, loss)
    return int(np.argmin(np.where(np.isnan(losses), np.inf, losses)))


def _history(outcome: _core.Outcome, validates: bool) -> History:
    records = outcome.history
    columns: dict[str, Any] = {name: [record[place] for record in records] for place, name in enumerate(_HISTORY)}
    losses = np.array(columns.pop("validation_loss"), float)
    return History({"generation": range(len(records)), **columns, **({"validation_loss": losses} if validates else {})})
