"""Which columns and rows of a sheet go into a fit."""

from argparse import Namespace
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon._data.features import features_of
from parsimon._data.frame import Categories, Column, Frame
from parsimon._data.schema import listed
from parsimon._data.table import Table, Vector, read_table
from parsimon.cli import notify
from parsimon.cli.cells import is_missing, key
from parsimon.cli.sheet import Sheet

_ADVICE = "Correct it, or name the column with --ignore or --categorical"


@dataclass(frozen=True)
class Rows:
    """Complete rows, both as the user's columns and as the search's numbers."""

    columns: dict[str, Column]
    table: Table
    y: Vector
    sigma: Vector | None

    @property
    def weights(self) -> Vector | None:
        return None if self.sigma is None else self.sigma**-2.0

    def take(self, rows: NDArray[np.intp]) -> "Rows":
        columns = {name: column[rows] for name, column in self.columns.items()}
        sigma = None if self.sigma is None else self.sigma[rows]
        # By columns, as the table is stored.
        values = self.table.values.T.take(rows, axis=1).T
        return Rows(columns, replace(self.table, values=values), self.y[rows], sigma)


def is_present(column: Column) -> NDArray[np.bool_]:
    return column.codes >= 0 if isinstance(column, Categories) else np.isfinite(column)


def select(sheet: Sheet, options: Namespace) -> tuple[Rows, list[str]]:
    """The rows to fit, and the notices that say what was left out."""
    target = sheet.find(options.target)
    y, noise = _numbers(sheet, target, "the target"), options.sigma and sheet.find(options.sigma)
    measured = {target: y} | ({noise: sigma_column(sheet, noise)} if noise else {})
    used, ignored, categorical = (
        set(map(sheet.find, names)) for names in (options.use, options.ignore, options.categorical)
    )

    columns, notices = {}, []
    # In sorted order, so that the result does not depend on the order of the columns.
    for name in sorted((used or set(sheet.header)) - ignored - {*measured, ""}, key=lambda name: (key(name), name)):
        if (cells := replace(sheet.cells(name), advice=_ADVICE)).is_label:
            notices.append(f"Left out column {name!r}, which is a label.")
            continue
        column = cells.categories(is_declared=True) if name in categorical else cells.column()
        if fault := _fault(name, column[is_present(y)], is_named=name in used):
            notices.append(f"Left out column {name!r}, which {fault}.")
        else:
            columns[name] = column
    for place, (name, strip) in enumerate(zip(sheet.header, sheet.columns, strict=True)):
        if not name and not all(map(is_missing, strip.shapes().examples)):
            notices.append(f"Left out column {place + 1}, which has no name.")
    if not columns:
        raise ValueError(" ".join([f"no column is left to explain {target!r} with.", *notices]))

    present = {name: is_present(column) for name, column in (measured | columns).items()}
    is_complete = np.all(list(present.values()), axis=0)
    if not is_complete.all():
        gaps = f"a missing or infinite value in {listed([name for name, mask in present.items() if not mask.all()])}"
        if not is_complete.any():
            raise ValueError(f"every row has {gaps}")
        lost = np.flatnonzero(~is_complete)
        notices.append(f"Left out {len(lost)} incomplete row(s), with {gaps}: {sheet.place(lost)}.")
    columns = {name: _only(column, is_complete) for name, column in columns.items()}
    table = read_table(Frame.of(columns))
    notices.insert(0, f"Explaining {target!r} with {listed(table.schema.names or (), 30)}.")
    for notice in notices:
        notify(notice)
    # The sheet's own order of columns is what a spreadsheet formula needs.
    schema = replace(table.schema, columns=sheet.header, target=target)
    sigma = measured[noise][is_complete] if noise else None
    return Rows(columns, replace(table, schema=schema), y[is_complete], sigma), notices


def _numbers(sheet: Sheet, name: str, role: str) -> Vector:
    column = sheet.read(name)
    if isinstance(column, Categories) or column.dtype.kind != "f":
        first = next(cell for cell in sheet.cells(name).strip.cells() if not is_missing(cell))
        raise ValueError(f"{role} must be numbers, but column {name!r} has {str(first)[:40]!r}")
    if not is_present(column).any():
        raise ValueError(f"column {name!r} has no values")
    return column


def sigma_column(sheet: Sheet, name: str) -> Vector:
    sigma = _numbers(sheet, name, "--sigma")
    if len(faults := np.flatnonzero(sigma <= 0)):
        raise ValueError(f"--sigma must be above zero, and column {name!r} is not in {sheet.place(faults)}")
    return sigma


def _fault(name: str, column: Column, is_named: bool) -> str | None:
    present = is_present(column)
    if not present.any():
        return "is empty"
    if 2 * present.sum() < len(present) and not is_named:
        return "is empty in most rows"
    values = (column.codes if isinstance(column, Categories) else column)[present]
    if len(values) > 1 and (values == values[0]).all():
        return "is constant"
    return None if features_of(name, _only(column, present)) else "is a label"


def _only(column: Column, rows: NDArray[Any]) -> Column:
    """These rows, which all have a value, and no category that is not among them."""
    if not isinstance(column, Categories):
        return column if rows.all() else np.asarray(column[rows])
    places, codes = np.unique(column.codes[rows], return_inverse=True)
    # Whatever is still text by now is not numbers.
    return Categories(tuple(column.levels[place] for place in places), codes, is_declared=True)
