"""The parameters that all estimators share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np

from parsimon.formula import Formula
from parsimon.losses import Loss
from parsimon.methods import NSGA2, Guided


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """
    Parameters
    ----------
    max_time : seconds for the whole of `fit`. The search ends sooner only if nothing is left to gain.
    max_generations : a budget that repeats exactly. With neither budget, the search does a fixed amount of work, which
        takes a few seconds on a usual table and also repeats exactly.
    patience : stop after so many generations without a better loss on the validation data.
    validation_fraction : the share of the rows to hold out, if `fit` is given no `X_val` and `y_val`.
    operators : names from add, sub, mul, div, neg, square, cube, sqrt, cbrt, pow, exp, log, sin, cos, tan, tanh, asin,
        acos, atan, abs, min, max, aq and step, and definitions such as "gauss(x) = exp(-x**2)". Scaling and shifting
        by constants is always allowed.
    loss : "squared", "relative", "absolute", "huber", "poisson", "logistic", a `Huber` or `Quantile` object, an
        expression in `y` and `prediction`, or a function of those two arrays that returns each row's loss.
        By default squared, unless relative noise explains the data decisively better.
    complexity : "length", "visitation_length", "variables", "recursive" or "nonlinearity".
    choice : which formula becomes the model: "description_length", "validation", "best_fit", "bic", or an index into
        the front. By default "validation" if there are validation data, and otherwise "description_length".
    max_length : the most nodes in a formula, up to 500.
    units, target_unit : `{"column": "m/s", ...}` and "kg*m**2", in pint's spelling. Other columns are pure numbers.
    dimensional_constants : whether constants may carry units. By default they are pure numbers.
    monotonic : `{"column": +1 or -1}`. It holds over the whole box that the training data span.
    bounds : the least and the greatest value of a formula over that box. Either may be None.
    template : a form with holes to fill, such as "f(x0)*exp(-g(x1)/T)".
    costs : `{operator, column or "constant": cost}`, where a node otherwise counts 1 towards the length.
    max_constants : the most fitted constants in a formula.
    max_nesting : `{"sin": {"sin": 0, "cos": 1}}`: how deep each operator may nest inside another.
    max_argument_length : `{"exp": 5, "pow": (None, 1)}`: the most nodes in each argument of an operator.
    population_size : formulas kept, and children made, in each generation.
    method : "guided" or "nsga2", or a `Guided` or `NSGA2` object with its settings.
    islands : populations that evolve apart and exchange their best. `fit` runs them on its `executor`, if it has one.
    initial_formulas : formulas, as text or objects, to seed the search with. An earlier `front_` will do.
    warm_start : continue the last `fit`, on the same data and settings. The budgets count from there.
    checkpoint : a path. The run is saved there as it goes, and resumes from it; `max_generations` then counts from the
        run's start.
    n_jobs : threads; by default every core that the process may use. The result does not depend on it.
    random_state : as in scikit-learn.
    progress : whether to show the search as it goes. By default it is shown on a terminal and in a notebook.
    """

    max_time: float | None = None
    max_generations: int | None = None
    patience: int | None = None
    validation_fraction: float | None = None
    operators: Sequence[str] | None = None
    loss: Loss | None = None
    complexity: str = "length"
    choice: str | int | None = None
    max_length: int = 75
    units: Mapping[str, str] | None = None
    target_unit: str | None = None
    dimensional_constants: bool = False
    monotonic: Mapping[str, int] | None = None
    bounds: tuple[float | None, float | None] | None = None
    template: str | None = None
    costs: Mapping[str, float] | None = None
    max_constants: int | None = None
    max_nesting: Mapping[str, Mapping[str, int]] | None = None
    max_argument_length: Mapping[str, int | Sequence[int | None]] | None = None
    population_size: int = 200
    method: str | Guided | NSGA2 = "guided"
    islands: int = 1
    initial_formulas: Iterable[Formula | str] | None = None
    warm_start: bool = False
    checkpoint: str | PathLike[str] | None = None
    n_jobs: int | None = None
    random_state: int | np.random.RandomState | None = None
    progress: bool | None = None
