"""Symbolic regression and tree genetic programming."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parsimon._core import instruction_set, pareto_ranks
from parsimon.batch import fit_constants, score
from parsimon.formula import Formula
from parsimon.front import Front
from parsimon.history import History
from parsimon.losses import Huber, Quantile
from parsimon.methods import NSGA2, Guided

if TYPE_CHECKING:
    from parsimon import datasets, gp
    from parsimon import plot as plot
    from parsimon.classifier import SymbolicClassifier
    from parsimon.forecaster import SymbolicForecaster
    from parsimon.regressor import SymbolicRegressor
    from parsimon.transformer import SymbolicTransformer

__all__ = [
    "NSGA2",
    "Formula",
    "Front",
    "Guided",
    "History",
    "Huber",
    "Quantile",
    "SymbolicClassifier",
    "SymbolicForecaster",
    "SymbolicRegressor",
    "SymbolicTransformer",
    "datasets",
    "fit_constants",
    "gp",
    "instruction_set",
    "pareto_ranks",
    "score",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes most of a second to import, so what needs it is loaded on first use.
    if name in __all__ and name.startswith("Symbolic"):
        return getattr(import_module(f"parsimon.{name.removeprefix('Symbolic').lower()}"), name)
    if name in (*__all__, "plot"):
        return import_module(f"parsimon.{name}")
    raise AttributeError(f"module 'parsimon' has no attribute {name!r}")
