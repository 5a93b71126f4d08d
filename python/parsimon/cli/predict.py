"""`parsimon predict`."""

from argparse import Namespace

import numpy as np

from parsimon._data.features import Feature
from parsimon._data.frame import Categories, Column
from parsimon._data.table import Inputs, Vector
from parsimon.cli import notify
from parsimon.cli.export import load
from parsimon.cli.output import write
from parsimon.cli.selection import is_present
from parsimon.cli.sheet import Sheet, read_sheet
from parsimon.formula import Formula


def run(options: Namespace) -> None:
    _, formula = load(options)
    schema = formula._schema
    features = {variable: schema.feature(name) for variable, name in formula._names().items()}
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
        low, high = formula._interval(inputs, options.interval, formula._known().typical_weight)
        results = {f"{name} low": low, f"{name} high": high}
    results[name] = inputs.evaluate(formula._expression)[0]
    is_complete = np.all([np.full(inputs.rows, True), *map(is_present, columns.values())], axis=0)
    for gaps, cause in [
        (~is_complete, "a value is missing or infinite"),
        (is_complete & ~np.isfinite(results[name]), "the formula is not finite"),
    ]:
        if gaps.any():
            notify(f"No prediction for {sheet.place(np.flatnonzero(gaps))}, where {cause}.")

    write(sheet, {name: np.where(is_complete & np.isfinite(v), v, np.nan) for name, v in results.items()})


def _read(sheet: Sheet, feature: Feature, formula: Formula) -> Column:
    cells = sheet.cells(feature.source)
    if cells.name != feature.source:
        if cells.name in (formula._schema.columns or formula.variables):
            raise ValueError(
                f"the table has no column {feature.source!r}, and {cells.name!r} is another of the model's"
            )
        notify(f"Read column {cells.name!r} as {feature.source!r}.")
    if feature.level is None:
        return cells.column()
    known = formula._schema.levels.get(feature.source)
    column: Categories = cells.categories(known or ())
    for place, level in enumerate(column.levels):
        if known is not None and level not in known:
            where = f"{sheet.place(np.flatnonzero(column.codes == place)[:1])} of column {cells.name!r}"
            raise ValueError(f"{where} has {level!r}, which the fit never saw; it knows {', '.join(map(repr, known))}")
    return column
