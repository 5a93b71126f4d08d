"""One column of a file's cells, and the passes over it. What its spellings mean is decided on a few examples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._data.table import Vector
from parsimon.cli.spelling import MARKS, quantity

Indices = NDArray[np.intp]


class Groups(NamedTuple):
    examples: list[Any]
    """The first cell of each group, from the top down."""
    codes: Indices
    """The group of each cell."""

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Groups":
        places: dict[Any, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return cls(list(places), np.array(codes, np.intp))

    def counts(self) -> list[int]:
        return list(np.bincount(self.codes).tolist())

    def spread(self, values: Any, dtype: Any) -> NDArray[Any]:
        """For each cell, the value of its group."""
        return np.asarray(np.array(values, dtype)[self.codes])


@dataclass(frozen=True)
class Texts:
    """Of delimited text."""

    source: _core.Delimited
    place: int
    rows: Indices

    def cells(self) -> list[Any]:
        return self.source.cells(self.place, self.rows)

    def take(self, rows: Indices) -> "Texts":
        return replace(self, rows=self.rows[rows])

    def distinct(self) -> Groups:
        return Groups(*self.source.groups(self.place, self.rows, False))

    def shapes(self) -> Groups:
        """Cells of one shape differ only in their digits, so that all or none are numbers, under the same marks."""
        return Groups(*self.source.groups(self.place, self.rows, True))

    def plain_numbers(self, way: str, unit: str) -> Vector:
        return self.source.numbers(self.place, self.rows, MARKS[way][0], unit)


@dataclass(frozen=True)
class Values:
    """Of a workbook or a Parquet file, whose cells have types. Only an array of objects may have several."""

    values: NDArray[Any]

    def cells(self) -> list[Any]:
        return list(self.values.tolist())

    def take(self, rows: Indices) -> "Values":
        return Values(self.values[rows])

    def distinct(self) -> Groups:
        # By type too, since True equals 1.
        typed = Groups.of((type(cell), cell) for cell in self.cells())
        return Groups([cell for _, cell in typed.examples], typed.codes)

    def shapes(self) -> Groups:
        """All floats have one shape, and so have all cells of an array with one type."""
        is_alike = self._is_float() if self.values.dtype == object else np.full(len(self.values), True)
        return Values(self.values[np.where(is_alike, np.argmax(is_alike), np.arange(len(is_alike)))]).distinct()

    def plain_numbers(self, way: str, unit: str) -> Vector:
        return np.where(self._is_float(), self.values, np.nan).astype(np.float64)

    def _is_float(self) -> NDArray[np.bool_]:
        return np.array([type(cell) is float for cell in self.cells()], bool)


Strip = Texts | Values


def numbers(strip: Strip, way: str, unit: str = "") -> Vector:
    """Under one of the `MARKS`, with NaN for a cell that is no number."""
    values = strip.plain_numbers(way, unit)
    others = strip.take(rows := np.flatnonzero(np.isnan(values))).distinct()
    values[rows] = others.spread([found and found[0].get(way) for found in map(quantity, others.examples)], np.float64)
    return values
