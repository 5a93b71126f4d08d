"""Plots of fronts, formulas, forecasts and runs. Each draws on its `ax`, or on a new figure, and returns the Axes."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from parsimon._data.features import as_categories
from parsimon._data.table import Inputs, Vector, read_frame, read_vector, target_name
from parsimon._export import graph
from parsimon._export.names import visible
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.losses import title

if TYPE_CHECKING:
    from parsimon.forecaster import SymbolicForecaster

try:
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("plots need matplotlib: pip install matplotlib", name=error.name) from None

__all__ = ["effect", "forecast", "front", "history", "predictions", "residuals", "tree"]

_BLUE, _ORANGE, _GREY = "#2a78d6", "#d95f18", "#77756f"
_MOST_POINTS = 5000
_MOST_NODES = 500


def front(front: Front, X: Any = None, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """Loss against complexity, with the chosen formula ringed. Held-out `X` and `y` add a second curve."""
    ax = _axes(ax, front.measure.replace("_", " "), title(front.loss))
    curves = {"fitted": front.losses}
    if X is not None:
        curves["held out"] = front.losses_on(X, _observed(front[0], y, np.size(y)))
    for (label, losses), colour in zip(curves.items(), [_BLUE, _ORANGE], strict=False):
        ax.plot(front.complexities, losses, "o-", color=colour, markersize=4, drawstyle="steps-post", label=label)
    chosen = front.complexities[front.chosen], front.losses[front.chosen]
    ax.plot(*chosen, "o", markersize=12, fillstyle="none", color="black", label="chosen")
    _logarithmic(ax, np.concatenate(list(curves.values())))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(frameon=False)
    return ax


def predictions(formula: Formula, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Predicted against observed, with the line on which they agree.

    For log-odds, each point is a tenth of the rows: their share of the class, and their mean probability.
    """
    _, observed, predicted = _sample(formula, X, y)
    if _is_log_odds(formula):
        tenths = np.array_split(np.argsort(predicted), min(10, len(predicted)))
        observed, predicted = (np.array([values[rows].mean() for rows in tenths]) for values in (observed, predicted))
    ax = _axes(ax, f"observed {_target(formula, y)}", f"predicted {_target(formula, y)}")
    _scatter(ax, observed, predicted)
    ax.axline((observed[0], observed[0]), slope=1, color=_GREY, linewidth=1, zorder=0)
    return ax


def residuals(formula: Formula, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Observed minus predicted, against predicted. After a fit with the relative loss, as a share of the observed."""
    _, observed, predicted = _sample(formula, X, y)
    is_relative = formula._uncertainty is not None and formula._known().is_relative and observed.all()
    ax = _axes(ax, f"predicted {_target(formula, y)}", "relative residual" if is_relative else "residual")
    _scatter(ax, predicted, (observed - predicted) / (np.abs(observed) if is_relative else 1))
    ax.axhline(0, color=_GREY, linewidth=1, zorder=0)
    return ax


def effect(
    formula: Formula, variable: str, X: Any, y: Any = None, *, level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """The formula along one variable, with the others at their medians in `X`, and after a fit its confidence band.

    A column of dates or categories goes by its own name too. With `y`, each row is drawn as its residual on top of the
    curve.
    """
    frame = read_frame(X, formula._schema)
    inputs, features = formula._inputs(frame), formula._features(frame.names)
    names = formula._names()
    moved = [place for place in names if variable in (names[place], features[place].source)]
    if not moved:
        raise ValueError(f"the formula has no variable {variable!r}; it reads {list(names.values())}")
    first = features[moved[0]]
    held = {place: float(np.median(values)) for place, values in inputs.columns.items()}
    steps: Sequence[str] = ()
    if first.level is None:
        if len(moved) > 1:
            raise ValueError(
                f"the formula reads {variable!r} as {[names[place] for place in moved]}: name one of those"
            )
        variable, across = names[moved[0]], inputs.columns[moved[0]]
    elif variable == first.source:
        column = as_categories(frame[variable])
        steps, across = column.levels, column.codes.astype(float)
    else:
        steps, across = ("no", "yes"), inputs.columns[moved[0]]
        # A row has one category, so the column's other indicators stay off.
        held |= {place: 0.0 for place in held if features[place].source == first.source}

    def along(values: Vector) -> Inputs:
        columns = {place: np.full(len(values), held[place]) for place in held}
        if steps and variable == first.source:
            chosen = np.array(steps)[values.astype(int)]
            return Inputs(columns | {place: 1.0 * (chosen == features[place].level) for place in moved}, len(values))
        return Inputs(columns | {moved[0]: values}, len(values))

    ax = _axes(ax, variable, _target(formula, y))
    if y is not None:
        rows, observed, predicted = _sample(formula, frame, y)
        _scatter(ax, across[rows], _values(formula, along(across[rows])) + observed - predicted, _GREY)
    grid = np.arange(len(steps), dtype=float) if steps else np.linspace(across.min(), across.max(), 300)
    ax.plot(grid, _values(formula, along(grid)), "s" if steps else "-", color=_BLUE)
    if steps:
        ax.set_xticks(grid, list(map(visible, steps)), parse_math=False)
        ax.set_xlim(-0.5, len(steps) - 0.5)
    if formula._uncertainty is not None:
        low, high = formula._interval(along(grid), level)
        width = 10 if steps else 0
        band = ax.vlines if steps else ax.fill_between
        band(grid, low, high, color=_BLUE, alpha=0.25, linewidth=width, label=f"{level * 100:g}% confidence")
        ax.legend(frameon=False)
    return ax


def forecast(
    forecaster: "SymbolicForecaster", continuation: Any, X: Any = None, *, times: Any = None, ax: Axes | None = None
) -> Axes:
    """What followed the fitted series, and its one-step forecasts. The legend has their error and the baselines'."""
    forecasts, errors = forecaster.predict_along(continuation, X), forecaster.compare(continuation, X)
    ax = _axes(ax, "step" if times is None else target_name(times) or "", _target(forecaster.model_, continuation))
    times = np.arange(1, len(forecasts) + 1) if times is None else np.asarray(times)
    ax.plot(times, read_vector(continuation, len(forecasts), "continuation"), "o", ms=3, color=_GREY, label="observed")
    ax.plot(times, forecasts, color=_BLUE, label=f"formula, error {errors.pop('formula'):.3g}")
    for name, error in errors.items():
        ax.plot([], [], " ", label=f"{name}, error {error:.3g}")
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderpad=0)
    return ax


def history(history: History, column: str = "best_error", *, ax: Axes | None = None) -> Axes:
    """One column of a history against the generation, with any restarts marked."""
    ax = _axes(ax, "generation", column.replace("_", " "))
    ax.plot(history[column], color=_BLUE, marker="o" if len(history) == 1 else "")
    for count, generation in enumerate(np.flatnonzero(np.diff(history["restarts"])) if "restarts" in history else []):
        ax.axvline(int(generation) + 1, color=_GREY, linewidth=0.6, linestyle=":", label=None if count else "restart")
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)
    if "error" in column or "loss" in column:
        _logarithmic(ax, history[column])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return ax


def tree(formula: Formula, *, ax: Axes | None = None) -> Axes:
    """The formula's tree, with the root on top."""
    if formula.length > _MOST_NODES:
        raise ValueError(f"{formula.length} nodes are too many to read in a plot; use to_graphviz")
    nodes = list(graph.nodes(formula))
    children: list[list[int]] = [[] for _ in nodes]
    depths = np.zeros(len(nodes))
    for index, node in enumerate(nodes):
        if node.parent is not None:
            children[node.parent].append(index)
            depths[index] = depths[node.parent] + 1
    # The leaves stand side by side, each as wide as its label, and a parent stands over the middle of its children.
    widths = np.array([0 if below else len(node.label) + 3 for node, below in zip(nodes, children, strict=True)])
    across = widths.cumsum() - widths / 2
    for index in reversed(range(len(nodes))):
        across[index] = across[children[index]].mean() if children[index] else across[index]

    ax = _axes(ax, "", "")
    points = np.array(ax.get_window_extent().size) * 72 / ax.figure.dpi
    size = min(11, points[0] / widths.sum() / 0.6, points[1] / (depths.max() + 1) / 2.2)
    for index, node in enumerate(nodes):
        if node.parent is not None:
            ax.plot(across[[node.parent, index]], -depths[[node.parent, index]], color=_GREY, linewidth=1)
        box = {"boxstyle": "round", "facecolor": graph.COLOURS[node.kind], "linewidth": 0}
        place = across[index], -depths[index]
        ax.text(*place, node.label, ha="center", va="center", size=size, color="black", bbox=box, parse_math=False)
    ax.set(xlim=(0, widths.sum()), ylim=(-depths.max() - 0.5, 0.5))
    ax.set_axis_off()
    return ax


def _axes(ax: Axes | None, across: str, up: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    # A name with dollar signs is still a name.
    ax.set_xlabel(visible(across), parse_math=False)
    ax.set_ylabel(visible(up), parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _logarithmic(ax: Axes, errors: Vector) -> None:
    """An exact fit has an error of zero, which gets a short linear stretch at the bottom."""
    positive = errors[(errors > 0) & np.isfinite(errors)]
    if len(positive) and (errors == 0).any():
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
    elif len(positive):
        ax.set_yscale("log")


def _sample(formula: Formula, X: Any, y: Any) -> tuple[NDArray[np.intp], Vector, Vector]:
    """As many rows as a plot can show, with their observed and predicted values."""
    inputs = formula._inputs(X)
    rows = np.sort(np.random.default_rng(0).choice(inputs.rows, min(inputs.rows, _MOST_POINTS), replace=False))
    return rows, _observed(formula, y, inputs.rows)[rows], _values(formula, inputs.take(rows))


def _observed(formula: Formula, y: Any, rows: int) -> Vector:
    if _is_log_odds(formula):
        values = np.asarray(y)
        if not all(isinstance(value, Real) and 0 <= float(value) <= 1 for value in set(values.ravel().tolist())):
            raise ValueError("the formula gives log-odds, so y must say which rows are of its class: pass y == label")
    return read_vector(y, rows, "y")


def _values(formula: Formula, inputs: Inputs) -> Vector:
    """Log-odds are drawn as probabilities, which can be compared with what was observed."""
    values = inputs.evaluate(formula._expression)[0]
    return (1 + np.tanh(values / 2)) / 2 if _is_log_odds(formula) else values


def _is_log_odds(formula: Formula) -> bool:
    return formula._loss_name == "logistic"


def _scatter(ax: Axes, across: Vector, up: Vector, colour: str = _BLUE) -> None:
    is_dense = len(across) > 500
    ax.scatter(across, up, 6 if is_dense else 20, colour, alpha=0.4 if is_dense else 0.8, lw=0, rasterized=is_dense)


def _target(formula: Formula, y: Any) -> str:
    if _is_log_odds(formula):
        return f"probability of {(formula._schema.target or 'y').removeprefix('log-odds of ')}"
    return target_name(y) or formula._schema.target or "y"
