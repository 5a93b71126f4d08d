"""What the core is told about one search: its rows and its settings."""

import json
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._arguments import whole_number
from parsimon._data.table import Table, Vector
from parsimon._fitting.residuals import weigh_by_sigma
from parsimon._search.knowledge import describe_knowledge
from parsimon._search.parameters import Parameters
from parsimon.batch import as_formulas
from parsimon.formula import Formula
from parsimon.losses import Checked, describe
from parsimon.methods import NSGA2, Guided

_METHODS = {"guided": Guided, "nsga2": NSGA2}

Arrays = tuple[NDArray[np.floating], Vector, Vector | None]
"""X, y and the weights."""


@dataclass(frozen=True)
class Rows:
    """Checked data. The table's schema names the target."""

    table: Table
    y: Vector
    weights: Vector | None = None
    sigma: Vector | None = None
    """The known standard deviation of each target."""

    def arrays(self, loss: str) -> Arrays:
        return self.table.values, self.y, weigh_by_sigma(self.weights, self.sigma, loss)


class Suggestions(list[Formula]):
    """Initial formulas that the user never gave. One that does not suit the settings is passed over."""


@dataclass(frozen=True, eq=False)
class Job:
    """All that shapes the result, apart from the seed and the budget. It can be sent to another process."""

    rows: Arrays
    validation: Arrays | None
    loss: str
    """Its name, unless the search finds the noise to be relative."""
    settings: str
    function: Checked | None
    initial: list[_core.Expression]
    insists_on_initial: bool

    @classmethod
    def of(cls, parameters: Parameters, rows: Rows, validation: Rows | None) -> "Job":
        given = "squared" if parameters.loss is None and rows.sigma is not None else parameters.loss
        loss = "squared" if given is None else describe(given, rows.y)
        return cls(
            rows.arrays(loss),
            None if validation is None else validation.arrays(loss),
            loss,
            _settings(parameters, rows.table, None if given is None else loss),
            Checked(given) if callable(given) else None,
            [formula._bound_to(rows.table) for formula in as_formulas(parameters.initial_formulas or [])],
            not isinstance(parameters.initial_formulas, Suggestions),
        )

    @cached_property
    def core(self) -> _core.Job:
        # It gets a copy, so that no cycle keeps the data alive.
        return _core.Job(Job(*self._fields()))

    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, self._fields()


def _settings(parameters: Parameters, table: Table, loss: str | None) -> str:
    method = parameters.method
    method = _METHODS[method]() if isinstance(method, str) and method in _METHODS else method
    if not isinstance(method, Guided | NSGA2):
        raise ValueError(f'method must be "guided", "nsga2", or a Guided or NSGA2 object, not {method!r}')
    settings = {
        "operators": operators_of(parameters),
        "complexity": parameters.complexity,
        "loss": loss,
        "max_length": whole_number(parameters.max_length, "max_length", 1),
        "population_size": whole_number(parameters.population_size, "population_size", 2),
        "method": {type(method).__name__.lower(): asdict(method)},
        "islands": whole_number(parameters.islands, "islands", 1),
        "knowledge": describe_knowledge(parameters, table, operators_of(parameters) or ()),
    }
    return json.dumps(settings, default=lambda value: value.item() if isinstance(value, np.generic) else repr(value))


def operators_of(parameters: Parameters) -> list[str] | None:
    """The order of the names means nothing, but a definition may use an earlier one."""
    if (operators := parameters.operators) is None:
        return None
    if isinstance(operators, str):
        raise ValueError(f"operators must be a list of names, such as {['add', 'mul']}, not one string")
    return sorted(map(str, operators), key=lambda operator: "~" if "=" in operator else operator)
