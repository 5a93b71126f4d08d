"""Reading a column's cells as numbers, dates or categories. What could be read in two ways is an error."""

import re
import unicodedata
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from parsimon._data.frame import Categories, Column
from parsimon.cli import notify
from parsimon.cli.plain import PlainColumn
from parsimon.cli.spelling import MARKS, dates, quantity

_NO_TEXT = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
_NO_VALUE = re.compile(r"|n/?a|n\.?d\.?|nan|null|none|[-\N{EN DASH}\N{EM DASH}?.]+|#[a-z/0]+[!?]?", re.IGNORECASE)
_SAMPLE = 200
_CODE_LENGTH = 2
"""Up to this length letter case tells categories apart, as in the genotypes AA and Aa."""


def key(text: str) -> str:
    """The same for texts that a person would call the same word."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def is_missing(cell: Any) -> bool:
    return _NO_VALUE.fullmatch(cell.strip()) is not None if isinstance(cell, str) else bool(cell != cell)


def is_value(cell: Any) -> bool:
    return quantity(cell) is not None or bool(dates(cell))


@dataclass
class Conventions:
    """What the user said about the file, and what its other columns show."""

    options: Namespace
    columns: list[Sequence[Any]]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that the file is seen to use."""
        if self.options.decimal is not None:
            return {self.options.decimal}
        # Only the columns with a comma can show anything but points, so of the others a sample is enough.
        cells = {
            cell
            for column in self.columns
            for cell in (column if "," in _joined(column) else column[:_SAMPLE])
            if isinstance(cell, str)
        }
        return _certain(found[0] for cell in cells if (found := quantity(cell)))


def _joined(cells: Sequence[Any]) -> str:
    """All the text in a column."""
    with suppress(TypeError):
        return "".join(cells)
    return "".join([cell for cell in cells if isinstance(cell, str)])


def _certain(readings: Iterable[Mapping[str, Any]]) -> set[str]:
    """The conventions that some cell cannot be read without."""
    return {next(iter(reading)) for reading in readings if len(reading) == 1}


@dataclass
class Cells:
    name: str
    cells: Sequence[Any]
    lines: Sequence[int]
    conventions: Conventions

    def column(self) -> Column:
        values = self.values()
        return self.categories() if values is None else values

    def plain_numbers(self) -> np.ndarray[Any, Any] | None:
        """The quick way, for a column in which every cell is empty or reads as Python reads it."""
        if isinstance(self.cells, PlainColumn):
            return self.cells.numbers
        with suppress(ValueError, TypeError):
            cells = [np.nan if cell == "" else cell for cell in self.cells] if "" in self.cells else self.cells
            numbers = np.fromiter(map(float, cells), np.float64, len(cells))
            # Python reads 2024_01 as a number, and 1.234 may have a point between its thousands.
            text = _joined(self.cells)
            if "_" not in text and ("." not in text or "comma" not in self.conventions.marks):
                return numbers
        return None

    def values(self, quiet: bool = False) -> np.ndarray[Any, Any] | None:
        """The numbers or dates, with NaN or NaT for what is missing. None if the column is text."""
        if (numbers := self.plain_numbers()) is not None:
            return numbers
        counts = Counter({cell: count for cell, count in Counter(self._hashable).items() if not is_missing(cell)})
        if counts and all(isinstance(cell, timedelta) for cell in counts):
            return np.array([cell if cell in counts else None for cell in self.cells], "timedelta64[us]")
        quantities = {cell: found for cell in counts if (found := quantity(cell))}
        units = Counter[str]()
        for cell, (_, unit) in quantities.items():
            units[unit] += counts[cell]
        if len(quantities) == len(counts) and len({unit.strip() for unit in units}) <= 1:
            if any(units) and not quiet:
                notify(f"Read column {self.name!r} as numbers in {next(iter(units)).strip()!r}.")
            return self._numbers({cell: readings for cell, (readings, _) in quantities.items()})
        # A space sets 5 m and 30 cm apart from codes such as 3A and 3B.
        measured = {unit: count for unit, count in units.items() if unit == "" or unit.startswith(" ")}
        if measured and 2 * sum(measured.values()) >= counts.total():
            usual = max(measured, key=measured.__getitem__)
            odd = next(cell for cell in counts if cell not in quantities or quantities[cell][1] != usual)
            self._refuse(odd, f"which is not a number{usual and ' in' + usual} as the others are. {_ADVICE}")
        days = {cell: moments for cell in counts if (moments := dates(cell))}
        if 2 * sum(map(counts.__getitem__, days)) < counts.total():
            return None
        if len(days) < len(counts):
            self._refuse(next(cell for cell in counts if cell not in days), f"which is not a date. {_ADVICE}")
        order = self.conventions.options.dates
        return self._agreed(days, ["dmy", "mdy"], {order} - {None}, "--dates dmy or --dates mdy", "datetime64[us]")

    def categories(self, known: Collection[str] = (), is_declared: bool = False) -> Categories:
        """Spellings of one word are merged: into the `known` one, or else the commonest. Declared ones are not."""
        texts = {cell: self._text(cell) for cell in set(self._hashable)}
        counts = Counter(texts[cell] for cell in self._hashable)
        usual: dict[str, str] = {}
        for text in [*known, *(text for text, _ in counts.most_common())]:
            usual.setdefault(key(text), text)
        merged = {
            text: usual[key(text)]
            for text in counts
            if text not in known and len(key(text)) > _CODE_LENGTH and text != usual[key(text)] and not is_declared
        }
        for text in list(merged)[:3]:
            notify(f"Read {text!r} in column {self.name!r} as {merged[text]!r}.")
        levels = {cell: None if text in _NO_TEXT else merged.get(text, text) for cell, text in texts.items()}
        return Categories.of([levels[cell] for cell in self._hashable], is_declared)

    @cached_property
    def _hashable(self) -> Sequence[Any]:
        """Parquet cells may hold lists and records."""
        return [str(cell) if isinstance(cell, list | dict) else cell for cell in self.cells]

    @staticmethod
    def _text(cell: Any) -> str:
        text = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
        return unicodedata.normalize("NFC", text.strip())

    def _numbers(self, readings: Mapping[Any, Mapping[str, float]]) -> np.ndarray[Any, Any]:
        marks = self.conventions.marks
        if not marks and not any(isinstance(cell, str) and "," in cell for cell in readings):
            marks = {"point"}
        return self._agreed(readings, list(MARKS), marks, "--decimal point or --decimal comma", "float64")

    def _agreed(
        self, readings: Mapping[Any, Mapping[str, Any]], ways: list[str], likely: set[str], option: str, dtype: str
    ) -> np.ndarray[Any, Any]:
        """The values under the one convention that fits every cell, or the `likely` one of two that do."""
        for cell, reading in readings.items():
            if not (ways := [way for way in ways if way in reading]):
                self._refuse(cell, "which is not written the way that the cells above it are")
        if len(ways) > 1 and len(likely) == 1:
            ways = list(likely)
        for cell, reading in readings.items():
            if reading[ways[0]] != reading[ways[-1]]:
                self._refuse(cell, f"which could be {reading[ways[0]]} or {reading[ways[-1]]}. Pass {option}")
        values = {cell: reading[ways[0]] for cell, reading in readings.items()}
        return np.array([values.get(cell) for cell in self._hashable], dtype)

    def _refuse(self, cell: Any, why: str) -> NoReturn:
        line = self.lines[self._hashable.index(cell)]
        raise ValueError(f"row {line} of column {self.name!r} has {str(cell)[:60]!r}, {why}")


_ADVICE = "Correct it, or for fit name the column with --ignore or --categorical"
