"""Plots of runs and program spaces. Each draws on `ax`, or on the current axes, and returns them. Needs matplotlib."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from parsimon.gp.bloat import OUTCOMES
from parsimon.gp.run import Run
from parsimon.gp.runs import Runs
from parsimon.gp.spaces import Census, flajolet_depth

Groups = Run | Runs | Mapping[str, Run | Runs]
"""One run, repeated runs, or several of either by their labels."""


def history(runs: Groups, column: str = "mean_length", ax: Any = None, *, bands: bool = True) -> Any:
    """A column of the history: its median over the runs, in a band between the quartiles."""
    ax = _axes(ax, "generation", column.replace("_", " "))
    for label, group in _groups(runs):
        low, median, high = group.quartiles(column)
        (line,) = ax.plot(median, label=label)
        if bands:
            ax.fill_between(range(len(median)), low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    return _finish(ax)


def path(runs: Groups, ax: Any = None, *, landmarks: bool = True) -> Any:
    """The way through the length-depth plane, with a dot every ten generations, among the shapes of binary trees."""
    ax = _axes(ax, "mean depth", "mean length", yscale="log")
    for label, group in _groups(runs):
        ax.plot(
            group.median("mean_depth"), group.median("mean_length"), marker="o", markevery=10, markersize=3, label=label
        )
    if landmarks:
        _binary_landmarks(ax)
    return _finish(ax)


def resilience(runs: Groups, ax: Any = None) -> Any:
    """How often a child is exactly as fit as its parent, by the parent's length."""
    ax = _axes(ax, "parent's length", "share of children as fit as the parent", xscale="log")
    for label, group in _groups(runs):
        ax.plot(*group.births.resilience(), marker="o", markersize=3, label=label)
    ax.set_ylim(0, 1)
    return _finish(ax)


def removal_bias(runs: Run | Runs, ax: Any = None) -> Any:
    """The mean lengths of removed and inserted subtrees, by how the child compares with its parent."""
    ax, sizes = _axes(ax, "child against its parent", "mean length of the subtree"), runs.births.removal_bias()
    for side, label in enumerate(["removed", "inserted"]):
        heights = [sizes.get(outcome, (0, 0))[side] for outcome in OUTCOMES]
        ax.bar(np.arange(len(OUTCOMES)) + 0.4 * side - 0.2, heights, 0.38, label=label)
    ax.set_xticks(range(len(OUTCOMES)), OUTCOMES)
    ax.margins(y=0.25)
    return _finish(ax)


def effort(runs: Groups, ax: Any = None) -> Any:
    """The programs needed for a 99% chance of a solution, by the generation after which runs are restarted."""
    ax = _axes(ax, "generation", "programs for a 99% chance", yscale="log")
    for label, group in _groups(runs):
        ax.plot(group.efforts(), label=label)
    return _finish(ax)


def counts(by_length: Mapping[int, int], ax: Any = None, label: str | None = None) -> Any:
    """The number of programs by length, from `count_by_length`."""
    ax = _axes(ax, "length", "programs (power of ten)")
    ax.plot(list(by_length), [math.log10(count) for count in by_length.values()], label=label)
    return _finish(ax)


def shapes(by_depth: Mapping[int, Mapping[int, int]], ax: Any = None) -> Any:
    """The depths that programs of each length have, from `count_by_depth`: the mean, the middle 90%, and all."""
    ax, lengths = _axes(ax, "depth", "length"), list(by_depth)
    rows = []
    for row in by_depth.values():
        depths, total = np.array(list(row)), sum(row.values())
        shares = np.array([count / total for count in row.values()])
        rows.append([depths[0], *depths[np.searchsorted(shares.cumsum(), [0.05, 0.95])], depths[-1], depths @ shares])
    least, low, high, most, mean = np.transpose(rows)
    ax.fill_betweenx(lengths, least, most, color="0.92", label="possible")
    ax.fill_betweenx(lengths, low, high, color="C0", alpha=0.3, linewidth=0, label="middle 90%")
    ax.plot(mean, lengths, color="C0", label="mean")
    return _finish(ax)


def census(censuses: Census | Mapping[str, Census], ax: Any = None, xlabel: str = "hits") -> Any:
    """The share of programs with each score. A sample's bars are 95% confidence intervals."""
    ax = _axes(ax, xlabel, "share of programs", yscale="log")
    for label, table in ({"": censuses} if isinstance(censuses, Census) else censuses).items():
        shares = np.array([table.share(score) for score in table])
        bars = np.abs(np.transpose([table.interval(score) for score in table]) - shares) if table.is_sample else None
        ax.errorbar(list(table), shares, bars, marker="o", markersize=2.5, linewidth=0.8, elinewidth=0.5, label=label)
    return _finish(ax)


def _binary_landmarks(ax: Any) -> None:
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    lengths = np.geomspace(1, max(2, limits["ylim"][1]), 200)
    ax.plot([flajolet_depth(length) for length in lengths], lengths, "k--", linewidth=0.8, label="Flajolet limit")
    ax.plot(np.log2(lengths + 1), lengths, "k:", (lengths + 1) / 2, lengths, "k:", linewidth=0.8)
    ax.lines[-1].set_label("full trees; chains")
    ax.set(**limits)


def _groups(runs: Groups) -> list[tuple[str, Runs]]:
    labelled = runs if isinstance(runs, Mapping) else {"": runs}
    return [(label, Runs([group]) if isinstance(group, Run) else group) for label, group in labelled.items()]


def _axes(ax: Any, xlabel: str, ylabel: str, **scales: str) -> Any:
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError:
            raise ImportError("plots need matplotlib: pip install matplotlib") from None
        ax = pyplot.gca()
    ax.set(xlabel=xlabel, ylabel=ylabel, **scales)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _finish(ax: Any) -> Any:
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(frameon=False).get_texts():
            text.set_parse_math(False)
    return ax
