"""One view of pandas, polars and Arrow tables, of dicts of columns, and of arrays."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Categories:
    """A column of text."""

    levels: tuple[str, ...]
    """Sorted."""
    codes: NDArray[np.intp]
    """For each row, the place of its level, or -1 if it has none."""
    is_declared: bool = False
    """Whether its owner calls it categorical, so that its levels stay text even if they look like numbers."""

    @classmethod
    def of(cls, values: Sequence[Any], is_declared: bool = False) -> "Categories":
        texts = {value: _text(value) for value in set(values) if value is not None and value == value}
        places = {level: place for place, level in enumerate(sorted(set(texts.values())))}
        codes = {value: places[text] for value, text in texts.items()}
        return cls(tuple(places), np.array([codes.get(value, -1) for value in values], np.intp), is_declared)

    def __getitem__(self, rows: NDArray[Any]) -> "Categories":
        return Categories(self.levels, self.codes[rows], self.is_declared)

    def __len__(self) -> int:
        return len(self.codes)


Column = NDArray[Any] | Categories
"""An array holds numbers, datetime64 or timedelta64."""


def _text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Frame:
    """Named columns, each converted only when it is first read."""

    def __init__(self, labels: Iterable[Any], rows: int, load: Callable[[int], Column]) -> None:
        self.labels, self.rows, self._load = tuple(labels), rows, load
        is_text = set(map(type, self.labels)) == {str}
        self.names = self.labels if is_text else _names(self.labels)
        self.places = _places(self.names)
        self._loaded: dict[str, Column] = {}

    @classmethod
    def of(cls, X: Any) -> "Frame | None":
        """None if `X` has no names for its columns."""
        if isinstance(X, Frame):
            return X
        if isinstance(X, Mapping) and not hasattr(X, "toarray"):
            columns = [value if isinstance(value, Categories) else _from_values(value) for value in X.values()]
            if len(lengths := set(map(len, columns))) > 1:
                raise ValueError(f"the columns of X differ in length: {sorted(lengths)}")
            return cls(X, max(lengths, default=0), columns.__getitem__)
        if not hasattr(X, "columns"):
            return None
        if hasattr(X, "iloc"):
            labels = X.columns.tolist()
            refuse_repeats(labels)
            return cls(labels, len(X), lambda place: _from_pandas(X[labels[place]]))
        import narwhals

        labels = list(X.column_names if hasattr(type(X), "column_names") else X.columns)
        refuse_repeats(labels)
        frame = narwhals.from_native(X, eager_only=True)
        return cls(labels, len(frame), lambda place: _from_series(frame.get_column(labels[place])))

    def __getitem__(self, name: str) -> Column:
        if name not in self._loaded:
            self._loaded[name] = self._load(self.places[name])
        return self._loaded[name]


def _names(labels: Sequence[Any]) -> tuple[str, ...]:
    """Columns that are all numbered, as pandas does by default, are x0, x1, ..."""
    is_numbered = all(isinstance(label, Integral) and int(label) >= 0 for label in labels)
    return tuple(f"x{label}" if is_numbered else str(label) for label in labels)


@lru_cache(maxsize=8)
def _places(names: tuple[str, ...]) -> Mapping[str, int]:
    """Kept, as it takes longer than predicting a few rows of a wide table."""
    refuse_repeats(names)
    return {name: place for place, name in enumerate(names)}


def refuse_repeats(names: Sequence[Any]) -> None:
    if len(set(names)) < len(names):
        raise ValueError(f"X has more than one column named {Counter(names).most_common(1)[0][0]!r}")


def _from_pandas(series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return np.asarray(series.to_numpy(), np.float64)
    import narwhals

    return _from_series(narwhals.from_native(series, series_only=True))


def _from_series(series: Any) -> Column:
    import narwhals

    if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
        return np.asarray(series.cast(narwhals.Float64).to_numpy(), np.float64)
    if series.dtype == narwhals.Datetime and series.dtype.time_zone is not None:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    values = series.to_numpy()
    if values.dtype.kind in "mM":
        return np.asarray(values)
    values = values.astype(object)
    values[series.is_null().to_numpy()] = None
    if series.dtype in (narwhals.Categorical, narwhals.Enum):
        return Categories.of(values.tolist(), is_declared=True)
    return _from_values(values)


def _from_values(values: Any) -> Column:
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"each column of X must have one value a row, but one has shape {array.shape}")
    if array.dtype.kind not in "OUT":
        return array
    cells = array.tolist()
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, list | dict | np.ndarray | complex):
        raise ValueError(f"X must hold real numbers, text or dates, not {type(first).__name__}")
    return array.astype("datetime64[us]") if isinstance(first, date) else Categories.of(cells)
