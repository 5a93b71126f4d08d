"""How a forecaster comes to one formula.

A validation stretch is short, so the search that wins on it has mostly been lucky. The mean of all that did about as
well is a better forecast, and one more search puts that mean into a formula.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parsimon._data.table import Vector
from parsimon._forecasting.lags import Series
from parsimon._search.job import Rows, Suggestions
from parsimon._search.schedule import Searches, Task
from parsimon.batch import score
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.losses import Loss
from parsimon.methods import NSGA2, Guided

_THRESHOLD_OPERATORS = ("add", "sub", "min", "max")
"""These make linear pieces, which have no poles and keep their slope where a series leaves the range seen so far."""
_DECISIVE = 0.7
"""An error under this share of another is better by more than luck."""
_NEGLIGIBLE = 0.002
"""The share of the squared error that a shorter formula may give up."""
_GENERATIONS = 40
_SEARCHES_TO_CONCLUDE = 3
"""The time to keep for the conclusion."""


@dataclass(frozen=True)
class Candidate:
    formula: Formula
    history: History
    window: int
    is_threshold: bool
    error: float
    """On the validation data."""

    def rank(self) -> tuple[float, int]:
        return self.error, self.window


@dataclass(frozen=True)
class Committee:
    members: list[Candidate]
    """The best first."""
    window: int
    """The shortest of those tried that has every lag that a member reads."""
    window_errors: dict[int, float]

    @classmethod
    def elected(
        cls, searches: Searches, series: Series, split: int, windows: Sequence[int], restarts: int
    ) -> "Committee":
        """Searches the values before `split`, and judges on the rest."""
        candidates = sorted(_candidates(searches, series, split, windows, restarts), key=Candidate.rank)
        thresholds = [each for each in candidates if each.is_threshold]
        # On few values, luck goes further.
        decisive = min(_DECISIVE, np.exp(-3 / np.sqrt(len(series) - split)))
        rivals = thresholds if thresholds and candidates[0].error >= decisive * thresholds[0].error else candidates
        members = [each for each in rivals if _DECISIVE * each.error < rivals[0].error] or rivals[:1]
        lags = [
            series.lags(each.window)[variable][1] for each in members for variable in each.formula._expression.columns
        ]
        window = min(window for window in windows if window >= max(lags, default=0))
        return cls(members, window, dict(sorted({each.window: each.error for each in reversed(candidates)}.items())))

    @property
    def is_threshold(self) -> bool:
        return all(member.is_threshold for member in self.members)

    def conclude(self, searches: Searches, series: Series) -> tuple[Formula, Front]:
        """The formula that sums up the members, and its front once refitted to the whole series."""
        rows = series.rows(self.window)
        settings: dict[str, Any] = {"patience": None, "choice": None}
        if self.is_threshold:
            settings["operators"] = _THRESHOLD_OPERATORS
        summaries = self._summaries(searches, rows, settings)
        return summaries[-1], _refitted(summaries, searches, rows, settings)

    def _summaries(self, searches: Searches, rows: Rows, settings: dict[str, Any]) -> Sequence[Formula]:
        """Ever longer formulas for the members' mean forecast, up to the first that is close enough."""
        formulas, count, values = [member.formula for member in self.members], len(rows.y), rows.table.values
        bounds = searches.parameters.bounds
        if searches.parameters.loss == "poisson":
            # That loss keeps a formula above zero, and the squared one has to be told.
            low, high = (None, None) if bounds is None else bounds
            bounds = low or 0, high
        has_shape = bool(searches.parameters.monotonic) or bounds is not None
        # A shape would have to hold over the stretched box too.
        if self.is_threshold and not has_shape:
            # Windows twice as far from the mean keep the summary from a ceiling just past the values seen.
            stretched = np.vstack([values, 2 * values - values.mean(axis=0)])
            rows = Rows(replace(rows.table, values=stretched), np.tile(rows.y, 2))
        forecasts = np.array([_forecasts(formula, rows) for formula in formulas])
        mean = np.ma.masked_invalid(forecasts).mean(axis=0).filled(rows.y)
        changes = settings | {"loss": "squared", "bounds": bounds, "max_generations": _GENERATIONS}
        changes["initial_formulas"] = Suggestions(formulas)
        front = searches.run_afresh(Task(replace(rows, y=mean), changes=changes), 0.8).front
        is_close = front.losses <= front.losses[-1] + _NEGLIGIBLE * np.mean((mean - rows.y)[:count] ** 2)
        return front[: int(is_close.argmax()) + 1]


def root_mean_square(errors: Vector) -> float:
    """Infinite if any is undefined."""
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.sqrt(np.mean(errors**2)), nan=np.inf, posinf=np.inf))


def _candidates(
    searches: Searches, series: Series, split: int, windows: Sequence[int], restarts: int
) -> list[Candidate]:
    parameters = searches.parameters
    shared: dict[str, Any] = {"loss": _loss(searches), "choice": "description_length"}
    if parameters.max_time is None and parameters.max_generations is None:
        shared["max_generations"] = _GENERATIONS
    # Unless the user has said what to build from, the restarts use thresholds, and one more search uses every operator.
    is_free = parameters.operators is None and parameters.template is None and not parameters.initial_formulas
    plan = [(restart, window) for restart in range(restarts + is_free) for window in reversed(windows)]
    candidates: list[Candidate] = []
    for done, (restart, window) in enumerate(plan):
        if candidates and (searches.interruption is not None or searches.time_left() == 0):
            break
        is_threshold = is_free and restart != 1
        changes = shared | {"random_state": _restarted(parameters.random_state, restart)}
        if is_threshold:
            changes["operators"] = _THRESHOLD_OPERATORS
        validation = series.rows(window, split)
        task = Task(series.rows(window, 0, split), validation, changes, f"window{window}.{restart}")
        result = searches.run(task, 1 / (len(plan) - done + _SEARCHES_TO_CONCLUDE))
        formula = result.front[result.front.chosen]
        error = root_mean_square(_forecasts(formula, validation) - validation.y)
        candidates.append(Candidate(formula, result.history, window, is_threshold, error))
    return candidates


def _refitted(formulas: Sequence[Formula], searches: Searches, rows: Rows, settings: dict[str, Any]) -> Front:
    """By default, the chosen one is what became of the last of `formulas`.

    A search this small only refits, but unlike `Formula.fit` it keeps to the loss and the prior knowledge.
    """
    parameters, loss = searches.parameters, _loss(searches)
    choice = None if parameters.choice == "validation" else parameters.choice
    changes = settings | {
        "loss": loss,
        "choice": choice,
        "initial_formulas": Suggestions(formulas),
        "max_generations": 1,
    }
    changes["population_size"] = max(2, len(formulas))
    bar = score(formulas[-1:], rows.table, rows.y, "float64", loss=loss)[0]
    # The plain method prunes nothing, but scales and shifts each formula, for which a limit may leave no room.
    for method in NSGA2(fitting_steps=20), Guided():
        front = searches.run_afresh(Task(rows, changes=changes | {"method": method}), 1).front
        if (is_as_good := front.losses <= bar + _NEGLIGIBLE * abs(bar)).any():
            break
    as_short = [place for place, formula in enumerate(front) if formula.length <= formulas[-1].length]
    return front if choice is not None else replace(front, chosen=max([*as_short, int(is_as_good.argmax())]))


def _loss(searches: Searches) -> Loss:
    """Forecasts are judged by their squared error, also where the noise grows with the value."""
    return searches.parameters.loss or "squared"


def _restarted(random_state: Any, restart: int) -> Any:
    """A stream gives each search other numbers by itself."""
    if not isinstance(random_state, int | np.integer):
        return random_state
    return int(np.random.SeedSequence([int(random_state), restart]).generate_state(1)[0])


def _forecasts(formula: Formula, rows: Rows) -> Vector:
    columns = dict(zip(rows.table.schema.names or (), rows.table.values.T, strict=True))
    return formula._inputs(columns).evaluate(formula._expression)[0]
