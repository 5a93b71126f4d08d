"""Reading a column's cells as numbers, dates or categories. What could be read in two ways is an error."""

import re
import unicodedata
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from parsimon._data.features import ISO_MONTH, MAX_LEVELS
from parsimon._data.frame import Categories, Column
from parsimon.cli import notify
from parsimon.cli.spelling import MARKS, day_and_clock, days, is_date, is_like_a_date, quantity, time_of_day
from parsimon.cli.strips import Groups, Indices, Strip, Values, numbers

_NO_TEXT = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
_NO_VALUE = re.compile(r"|n/?a|n\.?d\.?|nan|null|none|[-\N{EN DASH}\N{EM DASH}?.]+|#[a-z/0]+[!?]?", re.IGNORECASE)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?)?")
_LIKE_A_MONTH = re.compile(r"\s*[0-9]{4}-[0-9]{2}\s*")
_SAMPLE = 250
_CODE_LENGTH = 2
"""Up to this length letter case tells categories apart, as in the genotypes AA and Aa."""


def key(text: str) -> str:
    """The same for texts that a person would call the same word."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def is_missing(cell: Any) -> bool:
    return _NO_VALUE.fullmatch(cell.strip()) is not None if isinstance(cell, str) else bool(cell != cell)


def is_value(cell: Any) -> bool:
    return quantity(cell) is not None or is_date(cell)


@dataclass
class Conventions:
    """What the user said about the file, and what its other columns show."""

    options: Namespace
    columns: list[Strip]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that the file is seen to use."""
        if self.options.decimal is not None:
            return {self.options.decimal}
        readings = (found[0] for column in self.columns for found in map(quantity, column.shapes().examples) if found)
        return {next(iter(reading)) for reading in readings if len(reading) == 1}


@dataclass
class Cells:
    name: str
    strip: Strip
    lines: Indices
    conventions: Conventions
    advice: str = "Correct it, or empty the cell"
    """For a cell that is not of the column's kind."""

    def column(self) -> Column:
        values = self.values()
        return self.categories() if values is None else values

    @cached_property
    def is_label(self) -> bool:
        """Whether a sample of a long column shows too many different words for a category. It spares reading them."""
        # One number settles it for most columns of a wide table.
        if quantity(self.strip.take(np.array([len(self.lines) // 2])).cells()[0]):
            return False
        sample = self.strip.take(np.arange(0, len(self.lines), 1 + len(self.lines) // _SAMPLE))
        shapes = sample.shapes()
        is_word = [isinstance(cell, str) and not (quantity(cell) or is_like_a_date(cell)) for cell in shapes.examples]
        words = set(map(key, sample.take(np.flatnonzero(shapes.spread(is_word, bool))).distinct().examples))
        return len(words) > MAX_LEVELS and len(words) > 0.75 * len(sample.distinct().examples)

    def values(self, quiet: bool = False) -> NDArray[Any] | None:
        """The numbers or dates, with NaN or NaT for what is missing. None if the column is text."""
        if isinstance(self.strip, Values) and (typed := self.strip.values).dtype != object:
            return typed if typed.dtype.kind == "M" else np.asarray(typed, np.float64)
        if self.is_label:
            return None
        counts = _present(self.shapes)
        if counts and all(isinstance(cell, timedelta) for cell in counts):
            return np.array([cell if cell in counts else None for cell in self.strip.cells()], "timedelta64[us]")
        quantities = {cell: found for cell in counts if (found := quantity(cell))}
        units = Counter[str]()
        for cell, (_, unit) in quantities.items():
            units[unit] += counts[cell]
        if len(quantities) == len(counts) and len({unit.strip() for unit in units}) <= 1:
            if (unit := next(iter(units), "").strip()) and not quiet:
                notify(f"Read column {self.name!r} as numbers in {unit!r}.")
            return numbers(self.strip, self._mark({cell: found[0] for cell, found in quantities.items()}), unit)
        # A space sets 5 m and 30 cm apart from codes such as 3A and 3B.
        measured = {unit: count for unit, count in units.items() if unit == "" or unit.startswith(" ")}
        if measured and 2 * sum(measured.values()) >= sum(counts.values()):
            usual = max(measured, key=measured.__getitem__)
            odd = next(cell for cell in counts if cell not in quantities or quantities[cell][1] != usual)
            self._refuse(odd, f"which is not a number{usual and ' in' + usual} as the others are. {self.advice}")
        return self._dates(counts) if _is_mostly(counts, is_like_a_date) else None

    def categories(self, known: Collection[str] = (), is_declared: bool = False) -> Categories:
        """Spellings of one word are merged: into the `known` one, or else the commonest. Declared ones are not."""
        groups = self.strip.distinct()
        texts = list(map(_text, groups.examples))
        merged = {} if is_declared else _merged(texts, groups.counts(), known)
        for text in list(merged)[:3]:
            notify(f"Read {text!r} in column {self.name!r} as {merged[text]!r}.")
        levels = [None if text in _NO_TEXT else merged.get(text, text) for text in texts]
        return Categories.of(levels, is_declared)[groups.codes]

    @cached_property
    def shapes(self) -> Groups:
        """Groups of cells that are spelt alike. Where a unit has digits, as m2 and m3 do, those count too."""
        shapes = self.strip.shapes()
        units = (found[1] for found in map(quantity, shapes.examples) if found)
        return self.strip.distinct() if any(letter.isdigit() for unit in units for letter in unit) else shapes

    def _mark(self, readings: Mapping[Any, Mapping[str, float]]) -> str:
        def likely() -> set[str]:
            has_commas = any(isinstance(cell, str) and "," in cell for cell in readings)
            return self.conventions.marks or (set() if has_commas else {"point"})

        return self._agreed(readings, list(MARKS), likely, "--decimal point or --decimal comma")

    def _dates(self, shapes: Collection[Any]) -> NDArray[Any] | None:
        rows = np.flatnonzero(self.shapes.spread([cell in shapes for cell in self.shapes.examples], bool))
        if all(_LIKE_A_MONTH.fullmatch(str(cell)) for cell in shapes):
            texts = map(_text, self.strip.take(rows).distinct().examples)
            return self._spelt_dates(rows) if all(map(ISO_MONTH.fullmatch, texts)) else None
        if all(isinstance(cell, str) and _ISO.fullmatch(cell) for cell in shapes):
            # NumPy reads these many times as fast. One that it refuses is named below.
            with suppress(ValueError):
                moments = np.full(len(self.lines), "NaT", "datetime64[us]")
                moments[rows] = self.strip.take(rows).cells()
                return moments
        return self._spelt_dates(rows)

    def _spelt_dates(self, rows: Indices) -> NDArray[Any] | None:
        """Each different day and time of day is read once. Only these `rows` have a value."""
        cells = self.strip.cells()
        parts = list(map(day_and_clock, cells))
        dates, clocks = (Groups.of(map(itemgetter(place), parts)) for place in (0, 1))
        readings, times = list(map(days, dates.examples)), clocks.spread(list(map(time_of_day, clocks.examples)), float)
        faults = rows[(dates.spread([not reading for reading in readings], bool) | np.isnan(times))[rows]]
        if 2 * len(faults) > len(rows):
            return None
        if len(faults):
            self._refuse(cells[faults[0]], f"which is not a date. {self.advice}")
        firsts = np.unique(dates.codes, return_index=True)[1]
        examples = {cells[row]: reading for row, reading in zip(firsts, readings, strict=True) if reading}
        given = {self.conventions.options.dates} - {None}
        order = self._agreed(examples, ["dmy", "mdy"], lambda: given, "--dates dmy or --dates mdy")
        if unfit := [cell for cell, reading in examples.items() if not given <= reading.keys()]:
            self._refuse(unfit[0], f"which is not a date under --dates {given.pop()}")
        midnights = dates.spread([reading.get(order) for reading in readings], "datetime64[us]")
        return np.asarray(midnights + times.astype("timedelta64[us]"))

    def _agreed(
        self, readings: Mapping[Any, Mapping[str, Any]], ways: list[str], likely: Callable[[], set[str]], option: str
    ) -> str:
        """The one convention that fits every cell, or the `likely` one of two that do."""
        for cell, reading in readings.items():
            if not (ways := [way for way in ways if way in reading]):
                self._refuse(cell, "which is not written the way that the cells above it are")
        for cell, reading in readings.items():
            if reading[ways[0]] != reading[ways[-1]]:
                if len(chosen := likely()) == 1:
                    return next(iter(chosen))
                self._refuse(cell, f"which could be {reading[ways[0]]} or {reading[ways[-1]]}. Pass {option}")
        return ways[0]

    def _refuse(self, cell: Any, why: str) -> NoReturn:
        line = self.lines[self.strip.cells().index(cell)]
        raise ValueError(f"row {line} of column {self.name!r} has {str(cell)[:60]!r}, {why}")


def _present(groups: Groups) -> dict[Any, int]:
    """The size of each group that is not of missing values, by its example."""
    return {cell: count for cell, count in zip(groups.examples, groups.counts(), strict=True) if not is_missing(cell)}


def _is_mostly(counts: Mapping[Any, int], test: Callable[[Any], bool]) -> bool:
    return 2 * sum(count for cell, count in counts.items() if test(cell)) >= sum(counts.values())


def _text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return unicodedata.normalize("NFC", str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip())


def _merged(texts: list[str], counts: list[int], known: Collection[str]) -> dict[str, str]:
    """The usual spelling of each text that has another."""
    totals = Counter[str]()
    for text, count in zip(texts, counts, strict=True):
        totals[text] += count
    usual: dict[str, str] = {}
    for text in [*known, *(text for text, _ in totals.most_common())]:
        usual.setdefault(key(text), text)
    words = (text for text in totals if text not in known and len(key(text)) > _CODE_LENGTH)
    return {text: usual[key(text)] for text in words if text != usual[key(text)]}
