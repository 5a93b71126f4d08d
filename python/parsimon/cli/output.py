"""Writing a sheet again as plain CSV, with new columns of numbers after its own."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from parsimon import _core
from parsimon._data.table import Vector
from parsimon._export.names import visible
from parsimon.cli.cells import Cells
from parsimon.cli.sheet import Sheet
from parsimon.cli.strips import Indices

_BLOCK_CELLS = 1 << 16
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)

Spelt = Callable[[Indices], list[str]]
"""A column, as the text of some of its rows."""


def write(sheet: Sheet, added: Mapping[str, Vector]) -> None:
    """NaN is an empty cell."""
    named = zip(sheet.header, sheet.columns, strict=True)
    kept = [Cells(name, strip, sheet.lines, sheet.conventions) for name, strip in named if name or any(strip.cells())]
    columns = [*map(_echo, kept), *map(_decimals, added.values())]
    print(*map(_text, [*(cells.name for cells in kept), *added]), sep=",")
    for rows in np.array_split(np.arange(len(sheet.lines)), 1 + len(sheet.lines) * len(columns) // _BLOCK_CELLS):
        lines = map(",".join, zip(*(column(rows) for column in columns), strict=True))
        sys.stdout.write("\n".join([*lines, ""]))


def _decimals(numbers: Vector) -> Spelt:
    return lambda rows: _core.decimals(numbers[rows], keeps_point=True)


def _echo(cells: Cells) -> Spelt:
    """The cells as they were, but numbers with a decimal point and nothing else around them."""
    numbers = None
    with suppress(ValueError):
        numbers = cells.values(quiet=True)
    if numbers is None or numbers.dtype.kind != "f":
        groups = cells.strip.distinct()
        texts = groups.spread([_text("" if cell is None else str(cell)) for cell in groups.examples], object)
        return lambda rows: list(texts[rows])
    firsts = numbers[np.unique(cells.shapes.codes, return_index=True)[1]]
    is_plain = cells.shapes.spread(list(map(_is_plain, cells.shapes.examples, firsts)), bool)
    if is_plain.all() and all(isinstance(cell, str) and cell == cell.strip() for cell in cells.shapes.examples):
        return lambda rows: cells.strip.take(rows).cells()

    def spell(rows: Indices) -> list[str]:
        texts, plain, others = np.empty(len(rows), object), rows[is_plain[rows]], rows[~is_plain[rows]]
        texts[is_plain[rows]] = [str(cell).strip() for cell in cells.strip.take(plain).cells()]
        texts[~is_plain[rows]] = _core.decimals(numbers[others], keeps_point=False)
        return list(texts.tolist())

    return spell


def _is_plain(cell: Any, number: float) -> bool:
    """Such a cell keeps its spelling, as it may be true or false, a code such as 007, or longer than a float."""
    if str(cell).strip().lower() in ("true", "false"):
        return True
    return isinstance(cell, str | int) and _PLAIN.fullmatch(str(cell).strip()) is not None and float(cell) == number


def _text(text: str) -> str:
    """A cell that neither a spreadsheet nor a terminal will act on.

    A writer of whole rows would spend most of its time looking for commas in numbers, so the quotes are added here.
    """
    if not text.isprintable():
        text = "".join(
            visible(letter) if letter < "\xa0" and letter not in "\t\n" else letter
            for letter in text.replace("\r\n", "\n")
        )
    if text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1:
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text
