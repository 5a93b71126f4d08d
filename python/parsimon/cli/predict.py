"""`parsimon predict`."""

from argparse import Namespace
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from parsimon._data.features import MAX_LEVELS, Feature
from parsimon._data.frame import Categories, Column
from parsimon._data.schema import listed
from parsimon._data.table import Inputs, Vector
from parsimon.cli import notify
from parsimon.cli.export import load
from parsimon.cli.output import write
from parsimon.cli.selection import is_present, sigma_column
from parsimon.cli.sheet import Sheet, read_sheet
from parsimon.formula import Formula

_FAR = 0.5
"""How far past an end of its fitted range a value earns a notice, as a share of that range."""


def run(options: Namespace) -> None:
    _, formula = load(options)
    schema = formula._schema
    features = {variable: schema.feature(name) for variable, name in formula._names().items()}
    if options.sigma is not None and (options.interval is None or not formula._known().knows_noise):
        raise ValueError("--sigma is for the --interval of a model that was fitted with --sigma")
    sheet = read_sheet(options, [feature.source for feature in features.values()] or schema.columns or ())
    if schema.columns is None:
        places = {name: place for place, name in enumerate(sheet.header) if name}
        features = {v: schema.find(feature.source, places) or feature for v, feature in features.items()}
    columns = {feature.source: _read(sheet, feature, formula) for feature in features.values()}
    values = {variable: feature.values(columns[feature.source], {}) for variable, feature in features.items()}
    inputs = Inputs(values, len(sheet.lines))

    name = f"predicted {schema.target}" if schema.target else "predicted"
    while name in sheet.header:
        name += "'"
    results: dict[str, Vector] = {}
    if options.interval is not None:
        low, high = formula._interval(inputs, options.interval, _weights(sheet, formula, options.sigma))
        results = {f"{name} low": low, f"{name} high": high}
    results[name] = inputs.evaluate(formula._expression)[0]
    is_complete = np.all([np.full(inputs.rows, True), *map(is_present, columns.values())], axis=0)
    is_unseen, unseen = _unseen(sheet, columns, schema.levels)
    is_predicted = is_complete & ~is_unseen & np.isfinite(results[name])
    for gaps, cause in [
        (~is_complete, "a value is missing or infinite"),
        (is_complete & ~is_unseen & ~is_predicted, "the formula is not finite"),
    ]:
        if gaps.any():
            notify(f"No prediction for {sheet.place(np.flatnonzero(gaps))}, where {cause}.")
    _note_extrapolation(sheet, formula, {v: values[v] for v in values if features[v].level is None}, is_predicted)

    write(sheet, {name: np.where(is_predicted & np.isfinite(v), v, np.nan) for name, v in results.items()})
    if unseen:
        raise ValueError(f"{unseen[0]}. No prediction for {sheet.place(np.flatnonzero(is_unseen))}")


def _read(sheet: Sheet, feature: Feature, formula: Formula) -> Column:
    cells = sheet.cells(feature.source)
    if cells.name != feature.source:
        if cells.name in (formula._schema.columns or formula.variables):
            raise ValueError(
                f"the table has no column {feature.source!r}, and {cells.name!r} is another of the model's"
            )
        notify(f"Read column {cells.name!r} as {feature.source!r}.")
    return cells.column() if feature.level is None else cells.categories(formula._schema.levels.get(feature.source, ()))


def _weights(sheet: Sheet, formula: Formula, sigma: str | None) -> Vector | float:
    """Of the new measurements."""
    if sigma is not None:
        deviations = sigma_column(sheet, sigma)
        if len(gaps := np.flatnonzero(~is_present(deviations))):
            notify(f"No interval for {sheet.place(gaps)}, where {sheet.find(sigma)!r} is missing or infinite.")
        return np.where(is_present(deviations), deviations, np.nan) ** -2.0
    weight = formula._known().typical_weight
    if formula._known().knows_noise:
        typical = f"the fit's typical standard deviation, {np.power(weight, -0.5):.3g}"
        notify(f"The interval gives every row {typical}; --sigma names a column with each row's own.")
    elif weight != 1:
        notify(f"The interval gives every row the fit's typical weight, {weight:.3g}.")
    return weight


def _unseen(
    sheet: Sheet, columns: Mapping[str, Column], levels: Mapping[str, Sequence[str]]
) -> tuple[NDArray[np.bool_], list[str]]:
    """The rows with a category that the fit never saw, and the first such cell of each column."""
    is_unseen, faults = np.full(len(sheet.lines), False), []
    for name, column in columns.items():
        if isinstance(column, Categories) and name in levels and len(rows := column.rows_outside(levels[name])):
            is_unseen[rows] = True
            cell = f"{sheet.place(rows[:1])} of column {name!r} has {column.levels[column.codes[rows[0]]]!r}"
            faults.append(f"{cell}, which the fit never saw; it knows {listed(levels[name], MAX_LEVELS)}")
    return is_unseen, faults


def _note_extrapolation(
    sheet: Sheet, formula: Formula, values: Mapping[int, Vector], is_predicted: NDArray[np.bool_]
) -> None:
    is_far, ranges = np.full(len(sheet.lines), False), []
    for variable in sorted(values.keys() & formula._ranges.keys()):
        low, high = formula._ranges[variable]
        margin = _FAR * (high - low)
        if (beyond := is_predicted & ((values[variable] < low - margin) | (values[variable] > high + margin))).any():
            is_far |= beyond
            ranges.append(f"{formula._schema.name(variable)!r} from {low:.6g} to {high:.6g}")
    if ranges:
        notify(f"Far outside the fitted data: {sheet.place(np.flatnonzero(is_far))}. The fit saw {', '.join(ranges)}.")
