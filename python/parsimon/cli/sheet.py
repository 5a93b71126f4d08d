"""Finding the table among a file's cells: past titles, units, empty rows, totals and footnotes."""

import math
import re
import unicodedata
from argparse import Namespace
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsimon._data.frame import Column
from parsimon._data.schema import listed, suggestion
from parsimon.cli import notify
from parsimon.cli.cells import Cells, Conventions, is_missing, is_value, key
from parsimon.cli.grid import Grid, is_filled, read_grids
from parsimon.cli.spelling import quantity
from parsimon.cli.strips import Indices, Strip, numbers

_HEADER_DEPTH = 200
"""Rows that may stand above the header."""
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|std\.?( ?dev\.?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    """From the sheet's first column on. A column without a name has the empty text."""
    columns: list[Strip]
    lines: Indices
    conventions: Conventions

    def find(self, name: str) -> str:
        """The column of this name, whatever its letter case and spacing."""
        names = [other for other in self.header if other]
        matches = [other for other in names if other == name] or [other for other in names if key(other) == key(name)]
        if len(matches) > 1:
            raise ValueError(f"the table has more than one column named {name!r}")
        if not matches:
            raise ValueError(f"the table has no column {name!r}; {suggestion(name, names)}")
        return matches[0]

    def cells(self, name: str) -> Cells:
        name = self.find(name)
        return Cells(name, self.columns[self.header.index(name)], self.lines, self.conventions)

    def read(self, name: str) -> Column:
        return self.cells(name).column()

    def place(self, rows: Indices) -> str:
        return f"row{'s' * (len(rows) > 1)} {listed(self.lines[rows].tolist(), 6)}"


def read_sheet(options: Namespace, wanted: Collection[str]) -> Sheet:
    """The table of a file. The `wanted` names tell the header from other text."""
    grids = read_grids(options.table)
    names = [grid.name for grid in grids if grid.name is not None]
    if options.sheet is not None:
        grids = [grid for grid in grids if grid.name is not None and key(grid.name) == key(options.sheet)]
        if not grids:
            raise ValueError(f"{options.table} has no sheet {options.sheet!r}; {suggestion(options.sheet, names)}")
    keys = set(map(key, wanted)) - {""}
    found = [(grid, *_find_header(grid, keys)) for grid in grids if grid.reaches.any()]
    if not found:
        raise ValueError(f"{options.table} is empty")
    grid, top, _ = max(found, key=lambda entry: (entry[2], len(entry[0].lines) > entry[1] + 1))
    if len(grids) > 1:
        notify(f"Read sheet {grid.name!r}; --sheet picks another.")
    header = tuple(map(_name, grid.row(top)))
    if grid.has_layout and all(is_value(cell) for cell in grid.row(top) if cell != "") and not keys & set(header):
        raise ValueError(f"row {grid.lines[top]} should name the columns, but it holds values")

    body = top + 1 + np.flatnonzero(grid.reaches[top + 1 :])
    if grid.has_layout:
        body = _trimmed(grid, body, _filled(header))
    if len(body) == 0:
        raise ValueError(f"{options.table} has a header, but no rows below it")
    if len(wide := body[grid.reaches[body] > len(header)]):
        cells = f"row {grid.lines[wide[0]]} has {len(grid.row(wide[0]))} cells, and the header has {len(header)}"
        raise ValueError(f"{cells}; a value with the separator in it, such as a decimal comma, needs quotes")
    columns = [grid.column(place, body) for place in range(len(header))]
    return Sheet(header, columns, grid.lines[body], Conventions(options, columns))


def _name(cell: Any) -> str:
    return unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else str(cell).removesuffix(".0")


def _filled(row: Sequence[Any]) -> int:
    return sum(map(is_filled, row))


def _find_header(grid: Grid, keys: set[str]) -> tuple[int, tuple[int, int]]:
    """The row, and how well it fits: the wanted names in it, and its width."""
    rows = map(grid.row, range(min(len(grid.lines), _HEADER_DEPTH if grid.has_layout else 1)))
    fits = [(len(keys & {key(_name(cell)) for cell in row}), _filled(row)) for row in rows]
    if max(fits)[0] == 0:
        # The corner above a column of row names is often empty.
        widest = max(fits)[1]
        place = next((place for place, fit in enumerate(fits) if fit[1] >= max(widest - 1, min(widest, 2))), 0)
        return place, fits[place]
    return fits.index(max(fits)), max(fits)


def _trimmed(grid: Grid, body: Indices, width: int) -> Indices:
    """Without a row of units above the data, and totals and notes below them."""

    def has_values(index: int) -> bool:
        return any(map(is_value, grid.row(body[index])))

    def without(index: int, kind: str) -> Indices:
        text = _name(next(filter(is_filled, grid.row(body[index]))))
        notify(f"Left out row {grid.lines[body[index]]}, which holds {kind} ({text[:40]!r}).")
        return body[1:] if index == 0 else body[:-1]

    if len(body) > 1 and has_values(1) and not has_values(0):
        below = [cell for cell, under in zip(grid.row(body[0]), grid.row(body[1]), strict=False) if is_value(under)]
        if not all(map(is_missing, below)):
            body = without(0, "units")
    while len(body) > 1:
        words = [word for cell in grid.row(body[-1]) if (word := _name(cell).rstrip(":"))]
        # A word that the rows above have too is a category.
        is_summary = words and _SUMMARY.fullmatch(words[0]) and all(words[0] not in grid.row(r) for r in body[-4:-1])
        if len(words) == 1 and width > 1 and not has_values(-1) and not is_missing(words[0]):
            body = without(-1, "a note")
        elif is_summary or (len(words) < width and len(body) > 2 and _adds_up(grid, body)):
            body = without(-1, "totals")
        else:
            break
    return body


def _adds_up(grid: Grid, body: Indices) -> bool:
    """Whether the last row has numbers, and each is the sum of those above it."""

    def is_total(place: int, readings: Mapping[str, float], unit: str) -> bool:
        above = grid.column(place, body[:-1])
        return any(math.isclose(total, np.nansum(numbers(above, way, unit.strip()))) for way, total in readings.items())

    quantities = enumerate(map(quantity, grid.row(body[-1])))
    totals = [(place, *found) for place, found in quantities if found and any(found[0].values())]
    return bool(totals) and all(is_total(*total) for total in totals)
