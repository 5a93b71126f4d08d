"""`parsimon predict`."""

import csv
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from parsimon._data.features import Feature
from parsimon._data.frame import Categories, Column
from parsimon._data.table import Inputs, Vector
from parsimon._export.names import visible
from parsimon.cli import notify
from parsimon.cli.cells import Cells
from parsimon.cli.export import load
from parsimon.cli.plain import PlainColumn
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
    for rows, cause in [
        (~is_complete, "a value is missing or infinite"),
        (is_complete & ~np.isfinite(results[name]), "the formula is not finite"),
    ]:
        if rows.any():
            notify(f"No prediction for {sheet.place(np.flatnonzero(rows).tolist())}, where {cause}.")

    kept = [(title, cells) for title, cells in zip(sheet.header, sheet.columns, strict=True) if title or any(cells)]
    echoed = [_echo(Cells(title, cells, sheet.lines, sheet.conventions)) for title, cells in kept]
    predicted = [np.where(is_complete & np.isfinite(v), v, np.array("", object)).tolist() for v in results.values()]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, [*(title for title, _ in kept), *results]))
    if all(isinstance(cells, PlainColumn) for cells in echoed):
        # Numbers need no quotes, and looking for the need takes most of the time.
        lines = zip(*echoed, *(map(str, values) for values in predicted), strict=True)
        sys.stdout.writelines(f"{line}\n" for line in map(",".join, lines))
    else:
        writer.writerows(zip(*echoed, *predicted, strict=True))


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
            where = f"{sheet.place([int(np.argmax(column.codes == place))])} of column {cells.name!r}"
            raise ValueError(f"{where} has {level!r}, which the fit never saw; it knows {', '.join(map(repr, known))}")
    return column


def _echo(cells: Cells) -> Sequence[Any]:
    """The cells as they were, but numbers with a decimal point and nothing else around them."""
    if cells.plain_numbers() is not None and set(map(type, cells.cells)) == {str}:
        return cells.cells
    numbers = None
    with suppress(ValueError):
        numbers = cells.values(quiet=True)
    if numbers is None or numbers.dtype.kind != "f":
        return [_inert(str(cell)) for cell in cells.cells]
    return [_number(cell, number) for cell, number in zip(cells.cells, numbers.tolist(), strict=True)]


def _number(cell: Any, number: float) -> str:
    """A plain number keeps its spelling, as it may be a code such as 007."""
    try:
        if float(cell) == number and isinstance(cell, str | int) and str(cell).isascii():
            return str(cell).strip()
    except ValueError:
        pass
    return "" if number != number else repr(number).removesuffix(".0")


def _inert(text: str) -> str:
    """Text that neither a spreadsheet nor a terminal will act on."""
    if not text.isprintable():
        text = "".join(
            visible(letter) if letter < "\xa0" and letter not in "\t\n" else letter
            for letter in text.replace("\r\n", "\n")
        )
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1 else text
