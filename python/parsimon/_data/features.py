"""How categories, dates and durations become numbers.

A variable's name says how it is computed, so a formula's text is all that is needed to read a table:
`wood=oak` is 1 where the column `wood` is "oak", and `cut [days since 2024-01-31]` counts from that date.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon._data.frame import Categories, Column

Vector = NDArray[np.float64]

MAX_LEVELS = 100
_LABEL_SHARE = 0.8
"""Text with more different values than this share of the rows is a label."""
_UNITS = {"days": np.timedelta64(1, "D"), "seconds": np.timedelta64(1, "s")}
_ELAPSED = re.compile(r"(.*) \[(days|seconds)(?: since ([0-9]{4}-[0-9T:.-]+))?\]", re.DOTALL)
_MONTH = r"(1[5-9]|2[01])[0-9]{2}-(0[1-9]|1[0-2])"
ISO_MONTH = re.compile(_MONTH)
"""Seasons and part numbers look much the same, so a column holds months only if all its texts are such."""
_ISO_DATE = re.compile(rf"{_MONTH}-(0[1-9]|[12][0-9]|3[01])([T ][0-9]{{2}}:[0-9:.]+(?P<zone>Z|[+-][0-9:]+)?)?")


class Feature(NamedTuple):
    """A column as it is, an indicator of one `level`, or a time in some `unit`, counted from `origin` if a date."""

    source: str
    level: str | None = None
    unit: str | None = None
    origin: str | None = None

    @classmethod
    def named(cls, name: str, columns: Container[str]) -> "Feature | None":
        """None if no column gives a variable of this name."""
        if name in columns:
            return cls(name)
        if (elapsed := _ELAPSED.fullmatch(name)) and elapsed[1] in columns:
            return cls(elapsed[1], unit=elapsed[2], origin=elapsed[3])
        signs = [sign.start() for sign in re.finditer("=", name) if name[: sign.start()] in columns]
        return cls(name[: signs[-1]], level=name[signs[-1] + 1 :]) if signs else None

    @property
    def name(self) -> str:
        if self.unit is not None:
            return f"{self.source} [{self.unit}{f' since {self.origin}' if self.origin else ''}]"
        return self.source if self.level is None else f"{self.source}={self.level}"

    def values(self, column: Column, levels: Mapping[str, Sequence[str]]) -> Vector:
        """NaN where the column has no value. `levels` has the categories that are allowed, for some columns."""
        if self.level is not None:
            return self._indicator(as_categories(column), levels.get(self.source))
        kind = "f" if self.unit is None else "M" if self.origin else "m"
        if isinstance(column, Categories):
            column = self._converted(column, {"f": "float64", "M": "datetime64[us]", "m": "timedelta64[us]"}[kind])
        if column.dtype.kind not in ("biuf" if kind == "f" else kind):
            held = {"M": "dates", "m": "durations", "c": "complex numbers"}.get(column.dtype.kind, "plain numbers")
            raise ValueError(
                f"column {self.source!r} must hold {self._expected()}, but it has {held}{self._hint(column)}"
            )
        if self.unit is None:
            return np.asarray(column, np.float64) if column.flags.aligned else column.astype(np.float64)
        return np.asarray((column - np.datetime64(self.origin) if self.origin else column) / _UNITS[self.unit])

    def _expected(self) -> str:
        return "real numbers" if self.unit is None else "dates" if self.origin else "durations"

    def _hint(self, column: Column) -> str:
        """The spelling that works, for a column of dates or categories that was named as if it held numbers."""
        if self.unit is not None or (isinstance(column, Categories) and any(map(_is_number, column.levels))):
            return ""
        others = [feature for feature in features_of(self.source, column) if feature != self]
        return f"; a formula reads such a column as `{others[0].name}`" if others else ""

    def _converted(self, column: Categories, dtype: str) -> NDArray[Any]:
        try:
            levels = map(_in_utc, column.levels) if self.origin else column.levels
            # The code of a missing value, -1, picks the last entry.
            return np.array([*levels, None], dtype)[column.codes]
        except (ValueError, OverflowError) as error:
            raise ValueError(
                f"column {self.source!r} must hold {self._expected()}: {error}{self._hint(column)}"
            ) from None

    def _indicator(self, column: Categories, known: Sequence[str] | None) -> Vector:
        if known is not None and len(rows := column.rows_outside(known)):
            unseen = f"column {self.source!r} has {column.levels[column.codes[rows[0]]]!r} in row {rows[0]}"
            raise ValueError(f"{unseen}, a category that was not seen in fitting: {', '.join(map(repr, known))}")
        return np.array([*(level == self.level for level in column.levels), np.nan])[column.codes]


def as_categories(column: Column) -> Categories:
    return column if isinstance(column, Categories) else Categories.of(column.tolist())


def features_of(name: str, column: Column) -> list[Feature]:
    """The variables that a column offers to a search. A label offers none."""
    if isinstance(column, Categories):
        return _text_features(name, column)
    if column.dtype.kind not in "mM":
        return [Feature(name)]
    times = column[~np.isnat(column)]
    if column.dtype.kind == "m" or len(times) == 0:
        return [Feature(name, unit="seconds", origin="1970-01-01" if column.dtype.kind == "M" else None)]
    if times.max() - times.min() >= 2 * _UNITS["days"]:
        return [Feature(name, unit="days", origin=str(times.min().astype("datetime64[D]")))]
    return [Feature(name, unit="seconds", origin=str(times.min().astype("datetime64[s]")))]


def _text_features(name: str, column: Categories) -> list[Feature]:
    count = len(column.levels)
    is_label = count > MAX_LEVELS or count > max(2, _LABEL_SHARE * np.count_nonzero(column.codes >= 0))

    def holds(test: Callable[[str], object]) -> bool:
        # Values with a slip among them are not a label: reading them gives an error that shows the slip.
        passed = 0 if column.is_declared else sum(1 for level in column.levels if test(level))
        return passed == count or (is_label and 2 * passed > count)

    has_months = not column.is_declared and all(map(ISO_MONTH.fullmatch, column.levels))
    if count and (has_months or holds(_ISO_DATE.fullmatch)):
        return features_of(name, Feature(name, unit="days", origin="1970-01-01")._converted(column, "datetime64[us]"))
    if holds(_is_number):
        return [Feature(name)]
    # Of two levels, either indicator says it all.
    return [] if is_label else [Feature(name, level) for level in column.levels[1 if count == 2 else 0 :]]


def _in_utc(text: str) -> str | datetime:
    """NumPy has no zones."""
    has_zone = (parts := _ISO_DATE.fullmatch(text)) and parts["zone"]
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None) if has_zone else text


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
