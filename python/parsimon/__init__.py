"""Symbolic regression and tree genetic programming."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parsimon._core import instruction_set, pareto_ranks
from parsimon.batch import fit_constants, score
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.methods import NSGA2, Guided

if TYPE_CHECKING:
    from parsimon import datasets, gp
    from parsimon import plot as plot
    from parsimon.regressor import SymbolicRegressor

__all__ = [
    "NSGA2",
    "Formula",
    "Front",
    "Guided",
    "History",
    "SymbolicRegressor",
    "datasets",
    "fit_constants",
    "gp",
    "instruction_set",
    "pareto_ranks",
    "score",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes most of a second to import, so what needs it is loaded on first use.
    if name == "SymbolicRegressor":
        return import_module("parsimon.regressor").SymbolicRegressor
    if name in (*__all__, "plot"):
        return import_module(f"parsimon.{name}")
    raise AttributeError(f"module 'parsimon' has no attribute {name!r}")
