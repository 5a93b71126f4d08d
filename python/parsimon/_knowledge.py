"""Prior knowledge, as the core reads it."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from parsimon._arguments import whole_number
from parsimon._parameters import Parameters
from parsimon._schema import NUMBERED, nearest, suggestion
from parsimon._table import Table
from parsimon._units import unit_table
from parsimon.formula import Formula

_NAME = re.compile(r"`(?P<quoted>[^`]*)`|(?<![\w.])(?P<plain>[^\W\d]\w*)\s*(?P<call>\()?")
_FUNCTIONS = {
    name
    for module in (math, np)
    for name, value in vars(module).items()
    if isinstance(value, np.ufunc | type(math.sin))
}


def describe_knowledge(parameters: Parameters, table: Table) -> dict[str, Any]:
    """Checks the types and the columns' names. The core checks the rest."""
    known: dict[str, Any] = {}
    by_name = parameters.units, parameters.monotonic, parameters.template, parameters.costs
    width = 0 if all(given is None for given in by_name) else table.values.shape[1]
    names = [table.schema.name(column) for column in range(width)]
    units = _by_column(parameters.units, "units", names)
    if not isinstance(parameters.dimensional_constants, bool | np.bool_):
        raise ValueError(f"dimensional_constants must be True or False, not {parameters.dimensional_constants!r}")
    if units or parameters.target_unit is not None:
        known["units"] = unit_table(units, parameters.target_unit, bool(parameters.dimensional_constants))
    directions = _by_column(parameters.monotonic, "monotonic", names)
    known["monotonic"] = [(column, _rises(*entry)) for column, entry in directions.items()]
    if parameters.bounds is not None:
        known["bounds"] = _bounds(parameters.bounds)
    if parameters.template is not None:
        known["template"] = _template(parameters.template, names, parameters.operators or ())
    known["costs"] = [(name, _cost(name, cost)) for name, cost in _entries(parameters.costs, "costs")]
    if known["costs"] or "template" in known:
        known["names"] = names
    return known | _limits(parameters)


def _entries(given: Any, parameter: str) -> list[tuple[str, Any]]:
    """In one order, so that a run can be resumed with the same entries in another."""
    if given is not None and not isinstance(given, Mapping):
        raise ValueError(f"{parameter} must be a dict, not {given!r}")
    return sorted(((str(key), value) for key, value in (given or {}).items()), key=lambda entry: entry[0])


def _by_column(given: Any, parameter: str, names: Sequence[str]) -> dict[int, tuple[str, Any]]:
    places, entries = {name: place for place, name in enumerate(names)}, _entries(given, parameter)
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


def _template(text: Any, names: Sequence[str], operators: Sequence[str]) -> str:
    """A mistyped column would pass for a parameter, and a function that is no operator for a hole."""
    if not isinstance(text, str):
        raise ValueError(f'template must be text such as "f(x0)*exp(-g(x1)/T)", not {text!r}')
    columns, defined = set(names), {str(operator).partition("(")[0].strip() for operator in operators}
    for match in _NAME.finditer(text):
        name = match["plain"] or match["quoted"]
        if match["call"] and name not in defined and _is_missing_function(name):
            advice = "define it in `operators`, or give the hole another name"
            raise ValueError(f"the template calls {name!r}, which is no operator: {advice}")
        # The core reads the escapes in a quoted name.
        is_unknown = not match["call"] and name not in columns and "\\u{" not in name
        if is_unknown and (match["quoted"] or _is_like_a_column(name, names)):
            fault = "which is no column, and too like one to be a parameter"
            raise ValueError(f"the template reads {name!r}, {fault}; {suggestion(name, names)}")
    return text


def _is_like_a_column(name: str, names: Sequence[str]) -> bool:
    return bool(NUMBERED.fullmatch(name.lower()) or (len(name) > 2 and nearest(name, names, 0.75)))


def _is_missing_function(name: str) -> bool:
    is_operator = _parses(f"{name}(1)") or _parses(f"{name}(1, 1)")
    return not is_operator and len(name) > 2 and nearest(name, _FUNCTIONS, 0.9) is not None


def _parses(text: str) -> bool:
    try:
        Formula.parse(text)
    except ValueError:
        return False
    return True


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
