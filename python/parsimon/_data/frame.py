"""One view of pandas, polars and Arrow tables, of dicts of columns, and of arrays."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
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
    allowed: Iterable[Any] = ()
    """The values that its type lists, whether or not a row has them."""

    @classmethod
    def of(cls, values: Sequence[Any], is_declared: bool = False, allowed: Iterable[Any] = ()) -> "Categories":
        texts = {value: _text(value) for value in set(values) if value is not None and value == value}
        places = {level: place for place, level in enumerate(sorted(set(texts.values())))}
        codes = {value: places[text] for value, text in texts.items()}
        return cls(tuple(places), np.array([codes.get(value, -1) for value in values], np.intp), is_declared, allowed)

    def known_levels(self) -> tuple[str, ...]:
        return tuple(sorted({*self.levels, *map(_text, self.allowed)}))

    def rows_outside(self, known: Collection[str]) -> NDArray[np.intp]:
        return np.flatnonzero(np.array([*(level not in known for level in self.levels), False])[self.codes])

    def __getitem__(self, rows: NDArray[Any]) -> "Categories":
        return Categories(self.levels, self.codes[rows], self.is_declared, self.allowed)

    def __len__(self) -> int:
        return len(self.codes)


Column = NDArray[Any] | Categories
"""An array holds numbers, datetime64 or timedelta64."""


def _text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Frame:
    """Named columns, each converted only when it is first read."""

    def __init__(
        self, names: Collection[str], rows: int, load: Callable[[str], Column], numbers: Mapping[str, int] | None = None
    ) -> None:
        """`names` is quick to search. `numbers` has the labels that were integers."""
        self.names, self.rows, self.numbers, self._load = names, rows, numbers or {}, load
        self._loaded: dict[str, Column] = {}

    @classmethod
    def of(cls, X: Any) -> "Frame | None":
        """None if `X` has no names for its columns."""
        if isinstance(X, Frame):
            return X
        if hasattr(type(X), "iloc") and hasattr(X, "columns"):
            # Listing the names of a wide table takes longer than predicting a few of its rows.
            if (index := X.columns).inferred_type == "string" and index.is_unique and not index.hasnans:
                return cls(index, len(X), lambda name: _from_pandas(X[name]))
            return cls._labelled(index.tolist(), len(X), lambda label: _from_pandas(X[label]))
        if hasattr(type(X), "get_column_index"):
            return cls(dict.fromkeys(X.columns), len(X), lambda name: _from_polars(X.get_column(name)))
        if isinstance(X, Mapping) and not hasattr(X, "toarray"):
            columns = {label: v if isinstance(v, Categories) else _from_values(v) for label, v in X.items()}
            if len(lengths := set(map(len, columns.values()))) > 1:
                raise ValueError(f"the columns of X differ in length: {sorted(lengths)}")
            return cls._labelled(list(X), max(lengths, default=0), columns.__getitem__)
        if not hasattr(X, "columns"):
            return None
        import narwhals

        labels = list(X.column_names if hasattr(type(X), "column_names") else X.columns)
        refuse_repeats(labels)
        frame = narwhals.from_native(X, eager_only=True)
        return cls._labelled(labels, len(frame), lambda label: _from_series(frame.get_column(label)))

    @classmethod
    def _labelled(cls, labels: Sequence[Any], rows: int, load: Callable[[Any], Column]) -> "Frame":
        """Columns that are all numbered, as pandas does by default, are x0, x1, ..."""
        refuse_repeats(labels)
        is_numbered = all(isinstance(label, Integral) and int(label) >= 0 for label in labels)
        names = [f"x{label}" if is_numbered else str(label) for label in labels]
        refuse_repeats(names)
        by_name = dict(zip(names, labels, strict=True))
        numbers = {name: int(label) for name, label in by_name.items() if isinstance(label, Integral)}
        return cls(by_name, rows, lambda name: load(by_name[name]), numbers)

    def __getitem__(self, name: str) -> Column:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]


def refuse_repeats(names: Sequence[Any]) -> None:
    if len(set(names)) < len(names):
        raise ValueError(f"X has more than one column named {Counter(names).most_common(1)[0][0]!r}")


def _from_pandas(series: Any) -> Column:
    is_plain = isinstance(dtype := series.dtype, np.dtype) and dtype.kind in "biuf"
    return np.asarray(series.to_numpy(), np.float64) if is_plain else _from_series(series)


def _from_polars(series: Any) -> Column:
    return np.asarray(series.to_numpy(), np.float64) if series.dtype.is_float() else _from_series(series)


def _from_series(series: Any) -> Column:
    import narwhals

    series = narwhals.from_native(series, series_only=True)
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
        # A polars Categorical shares its list with other columns.
        has_list = series.dtype == narwhals.Enum or series.implementation.is_pandas()
        allowed = getattr(series.to_native().dtype, "categories", ()) if has_list else ()
        return Categories.of(values.tolist(), is_declared=True, allowed=allowed)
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
