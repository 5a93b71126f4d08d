"""Prior knowledge, as the core reads it."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from parsimon._arguments import whole_number
from parsimon._data.schema import suggestion
from parsimon._data.table import Table
from parsimon._search.parameters import Parameters
from parsimon._search.template import read_template
from parsimon._search.units import unit_table


def describe_knowledge(parameters: Parameters, table: Table, operators: Sequence[str]) -> dict[str, Any]:
    """Checks the types and the columns' names. The core checks the rest."""
    known: dict[str, Any] = {}
    is_by_name = any(
        given is not None for given in (parameters.units, parameters.monotonic, parameters.template, parameters.costs)
    )
    names = [table.schema.name(column) for column in range(table.values.shape[1] if is_by_name else 0)]
    times = {feature.source: feature.name for feature in map(table.schema.feature, names) if feature.unit is not None}
    units = _by_column(parameters.units, "units", names, times)
    if not isinstance(parameters.dimensional_constants, bool | np.bool_):
        raise ValueError(f"dimensional_constants must be True or False, not {parameters.dimensional_constants!r}")
    if units or parameters.target_unit is not None:
        known["units"] = unit_table(units, parameters.target_unit, bool(parameters.dimensional_constants))
    directions = _by_column(parameters.monotonic, "monotonic", names, times)
    known["monotonic"] = [(column, _rises(*entry)) for column, entry in directions.items()]
    if parameters.bounds is not None:
        known["bounds"] = _bounds(parameters.bounds)
    if parameters.template is not None:
        known["template"] = read_template(parameters.template, _variables_by_name(table), operators)
    costs, variables = _entries(parameters.costs, "costs"), _variables_by_name(table) if parameters.costs else {}
    known["costs"] = [(each, _cost(name, cost)) for name, cost in costs for each in variables.get(name, [name])]
    if known["costs"] or "template" in known:
        known["names"] = names
    return known | _limits(parameters)


def _variables_by_name(table: Table) -> dict[str, list[str]]:
    """What a name may stand for: a variable, or all that a column of dates or categories gives."""
    variables: dict[str, list[str]] = {}
    for name in map(table.schema.name, range(table.values.shape[1])):
        for key in dict.fromkeys([name, table.schema.feature(name).source]):
            variables.setdefault(key, []).append(name)
    return variables


def _entries(given: Any, parameter: str) -> list[tuple[str, Any]]:
    """In one order, so that a run can be resumed with the same entries in another."""
    if given is not None and not isinstance(given, Mapping):
        raise ValueError(f"{parameter} must be a dict, not {given!r}")
    return sorted(((str(key), value) for key, value in (given or {}).items()), key=lambda entry: entry[0])


def _by_column(
    given: Any, parameter: str, names: Sequence[str], times: Mapping[str, str]
) -> dict[int, tuple[str, Any]]:
    """`times` has the variable of each column of dates or durations, which goes by either name."""
    places = {name: place for place, name in enumerate(names)}
    entries = [(times.get(name, name), value) for name, value in _entries(given, parameter)]
    for name, _ in entries:
        if name not in places:
            raise ValueError(
                f"{parameter} names {name!r}, and X has no such column of numbers; {suggestion(name, names)}"
            )
    return {places[name]: (name, value) for name, value in entries}


def _rises(name: str, direction: Any) -> bool:
    if isinstance(direction, bool) or not isinstance(direction, Real) or direction not in (1, -1):
        raise ValueError(f"monotonic must give {name!r} +1 or -1, not {direction!r}")
    return bool(direction == 1)


def _bounds(bounds: Any) -> list[float | None]:
    ends = list(bounds) if isinstance(bounds, Sequence | np.ndarray) else []
    if len(ends) == 2 and all(end is None or isinstance(end, Real) for end in ends):
        low, high = (
            default if end is None else float(end) for end, default in zip(ends, (-math.inf, math.inf), strict=True)
        )
        if low < high:
            return [end if math.isfinite(end) else None for end in (low, high)]
    raise ValueError(f"bounds must be a pair such as (0, 1) or (0, None), the lower first, not {bounds!r}")


def _cost(name: str, cost: Any) -> float:
    if not isinstance(cost, Real) or not math.isfinite(cost):
        raise ValueError(f"the cost of {name!r} must be a finite number, not {cost!r}")
    return float(cost)


def _limits(parameters: Parameters) -> dict[str, Any]:
    def lengths(name: str, given: Any) -> list[int | None]:
        each = given if isinstance(given, list | tuple) else [given]
        return [None if most is None else whole_number(most, f"max_argument_length of {name!r}", 1) for most in each]

    most = parameters.max_constants
    return {
        "max_constants": None if most is None else whole_number(most, "max_constants", 0),
        "max_nesting": [
            (outer, inner, whole_number(depth, f"max_nesting of {inner!r} in {outer!r}", 0))
            for outer, inners in _entries(parameters.max_nesting, "max_nesting")
            for inner, depth in _entries(inners, f"max_nesting of {outer!r}")
        ],
        "max_argument_length": [
            (name, lengths(name, given))
            for name, given in _entries(parameters.max_argument_length, "max_argument_length")
        ],
    }
