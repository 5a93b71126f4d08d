"""Finding the table among a file's cells: past titles, units, empty rows, totals and footnotes."""

import gc
import math
import re
import unicodedata
from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from parsimon._data.frame import Column
from parsimon._data.schema import listed, suggestion
from parsimon.cli import notify
from parsimon.cli.cells import Cells, Conventions, is_missing, is_value, key
from parsimon.cli.grid import Grid, read_grids
from parsimon.cli.spelling import quantity

_HEADER_DEPTH = 200
"""Rows that may stand above the header."""
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|std\.?( ?dev\.?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    """From the sheet's first column on. A column without a name has the empty text."""
    columns: list[Sequence[Any]]
    lines: Sequence[int]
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

    def place(self, rows: Collection[int]) -> str:
        return f"row{'s' * (len(rows) > 1)} {listed([self.lines[row] for row in rows], 6)}"


def read_sheet(options: Namespace, wanted: Collection[str]) -> Sheet:
    """The table of a file. The `wanted` names tell the header from other text."""
    # Looking for cycles among a million rows of cells would take longer than reading them.
    gc.disable()
    try:
        return _find_table(read_grids(options.table, options.decimal != "comma"), options, wanted)
    finally:
        gc.enable()


def _find_table(grids: list[Grid], options: Namespace, wanted: Collection[str]) -> Sheet:
    names = [grid.name for grid in grids if grid.name is not None]
    if options.sheet is not None:
        grids = [grid for grid in grids if grid.name is not None and key(grid.name) == key(options.sheet)]
        if not grids:
            raise ValueError(f"{options.table} has no sheet {options.sheet!r}; {suggestion(options.sheet, names)}")
    keys = set(map(key, wanted)) - {""}
    found = [(grid, *_find_header(grid, keys)) for grid in grids if any(map(_filled, grid.rows))]
    if not found:
        raise ValueError(f"{options.table} is empty")
    grid, top, _ = max(found, key=lambda entry: (entry[2], len(entry[0].rows) > entry[1] + 1))
    if len(grids) > 1:
        notify(f"Read sheet {grid.name!r}; --sheet picks another.")
    header = tuple(map(_name, grid.rows[top]))
    if grid.has_layout and all(is_value(cell) for cell in grid.rows[top] if cell != "") and not keys & set(header):
        raise ValueError(f"row {grid.lines[top]} should name the columns, but it holds values")

    if grid.block is not None and top == 0:
        return Sheet(header, grid.block.columns(), grid.lines[1:], Conventions(options, []))
    body = [place for place, row in enumerate(grid.rows) if place > top and (any(row) or _filled(row))]
    if grid.has_layout:
        body = _trimmed(grid, body, _filled(header))
    if not body:
        raise ValueError(f"{options.table} has a header, but no rows below it")
    columns = _transposed(grid, body, len(header))
    return Sheet(header, columns, [grid.lines[place] for place in body], Conventions(options, columns))


def _name(cell: Any) -> str:
    return unicodedata.normalize("NFC", cell.strip()) if isinstance(cell, str) else str(cell).removesuffix(".0")


def _filled(row: Sequence[Any]) -> int:
    return sum(not isinstance(cell, str) or cell.strip() != "" for cell in row)


def _find_header(grid: Grid, keys: set[str]) -> tuple[int, tuple[int, int]]:
    """The row, and how well it fits: the wanted names in it, and its width."""
    rows = grid.rows[: _HEADER_DEPTH if grid.has_layout else 1]
    fits = [(len(keys & {key(_name(cell)) for cell in row}), _filled(row)) for row in rows]
    if max(fits)[0] == 0:
        # The corner above a column of row names is often empty.
        widest = max(fits)[1]
        place = next((place for place, fit in enumerate(fits) if fit[1] >= max(widest - 1, min(widest, 2))), 0)
        return place, fits[place]
    return fits.index(max(fits)), max(fits)


def _trimmed(grid: Grid, body: list[int], width: int) -> list[int]:
    """Without rows of spaces, a row of units above the data, and totals and notes below them."""
    rows = grid.rows
    body = [place for place in body if len(rows[place]) > 1 or _filled(rows[place])]

    def has_values(place: int) -> bool:
        return any(map(is_value, rows[place]))

    def leave_out(index: int, kind: str) -> None:
        place = body.pop(index)
        text = next((_name(cell) for cell in rows[place] if _filled([cell])), "")
        notify(f"Left out row {grid.lines[place]}, which holds {kind} ({text[:40]!r}).")

    if len(body) > 1 and has_values(body[1]) and not has_values(body[0]):
        below = [cell for cell, under in zip(rows[body[0]], rows[body[1]], strict=False) if is_value(under)]
        if not all(map(is_missing, below)):
            leave_out(0, "units")
    while len(body) > 1:
        words = [word for cell in rows[body[-1]] if (word := _name(cell).rstrip(":"))]
        # A word that the rows above have too is a category.
        is_summary = words and _SUMMARY.fullmatch(words[0]) and not any(words[0] in rows[row] for row in body[-4:-1])
        if len(words) == 1 and width > 1 and not has_values(body[-1]) and not is_missing(words[0]):
            leave_out(-1, "a note")
        elif is_summary or (len(words) < width and len(body) > 2 and _adds_up([rows[place] for place in body])):
            leave_out(-1, "totals")
        else:
            break
    return body


def _adds_up(rows: list[Sequence[Any]]) -> bool:
    """Whether the last row has numbers, and each is the sum of those above it."""

    def number(row: Sequence[Any], place: int) -> float:
        found = quantity(row[place]) if place < len(row) else None
        return next(iter(found[0].values())) if found else 0.0

    totals = {place: total for place in range(len(rows[-1])) if (total := number(rows[-1], place))}
    sums = (sum(number(row, place) for row in rows[:-1]) for place in totals)
    return bool(totals) and all(map(math.isclose, totals.values(), sums))


def _transposed(grid: Grid, body: list[int], width: int) -> list[Sequence[Any]]:
    rows = list(map(grid.rows.__getitem__, body))
    for index in np.flatnonzero(np.fromiter(map(len, rows), int) != width).tolist():
        if _filled((row := rows[index])[width:]):
            cells = f"row {grid.lines[body[index]]} has {len(row)} cells, and the header has {width}"
            raise ValueError(f"{cells}; a value with the separator in it, such as a decimal comma, needs quotes")
        rows[index] = [*row, *[""] * width][:width]
    # One pass over the rows, which lie all over memory, and then a slice for each column.
    flat = list(chain.from_iterable(rows))
    return [flat[place::width] for place in range(width)]
