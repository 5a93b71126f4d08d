"""Turning what users pass as X, y and weights into checked arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Table:
    """Finite numbers, in float32 or float64 and in any memory layout."""

    values: NDArray[np.floating]
    names: tuple[str, ...] | None


def column_names(X: Any) -> tuple[str, ...] | None:
    """The names of a data frame's columns. Columns that are all numbered, as pandas does by default, are x0, x1, ..."""
    if not hasattr(X, "columns"):
        return None
    labels = list(getattr(X, "column_names", X.columns))
    is_numbered = all(isinstance(label, Integral) and int(label) >= 0 for label in labels)
    names = tuple(f"x{label}" if is_numbered else str(label) for label in labels)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has more than one column named {repeated[0]!r}")
    return names


def read_table(X: Any, wanted: Sequence[str] | None = None) -> Table:
    """Reads an array, a nested list or a data frame. Of a data frame, reads only the `wanted` columns, if given."""
    names = column_names(X)
    if names is None:
        values = _numbers(X, "X")
        if values.ndim != 2:
            hint = " Reshape your data with X.reshape(-1, 1) if it is one column." if values.ndim == 1 else ""
            raise ValueError(f"X must have rows and columns, but its shape is {values.shape}.{hint}")
    else:
        import narwhals

        frame = narwhals.from_native(X, eager_only=True)
        places = {name: place for place, name in enumerate(names)}
        names = names if wanted is None else tuple(wanted)
        values = np.empty((len(frame), len(names)), order="F")
        for column, name in enumerate(names):
            if name not in places:
                raise ValueError(f"X has no column {name!r}")
            series = frame[:, places[name]]
            if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
                series = series.cast(narwhals.Float64)
            values[:, column] = _numbers(series.to_numpy(), f"column {name!r}")
    if not np.isfinite(values).all():
        row, column = map(int, np.argwhere(~np.isfinite(values))[0])
        name = names[column] if names else f"x{column}"
        raise ValueError(f"column {name!r} has {_spell(values[row, column])} in row {row}")
    return Table(values, names)


def read_vector(values: Any, rows: int, what: str) -> Vector:
    """Reads one finite number a row."""
    if values is None:
        raise ValueError(f"this requires {what} to be passed, but the target {what} is None")
    vector = _numbers(values, what).astype(np.float64, copy=False)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{what} must have one number a row, but its shape is {vector.shape}")
    if len(vector) != rows:
        raise ValueError(f"X has {rows} row(s), but {what} has {len(vector)}")
    if rows == 0:
        raise ValueError("X has no rows")
    if not np.isfinite(vector).all():
        row = int(np.argmin(np.isfinite(vector)))
        raise ValueError(f"{what} has {_spell(vector[row])} in row {row}")
    return vector


def read_weights(weights: Any, rows: int) -> Vector | None:
    if weights is None:
        return None
    vector = read_vector(weights, rows, "sample_weight")
    if (vector < 0).any():
        raise ValueError(f"sample_weight is negative in row {np.argmax(vector < 0)}")
    if not vector.any():
        raise ValueError("sample_weight is zero in every row")
    return vector


def _numbers(values: Any, what: str) -> NDArray[np.floating]:
    if hasattr(values, "toarray"):
        raise TypeError(f"{what} is sparse; pass a dense array, such as {what}.toarray()")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise ValueError(f"its type is {array.dtype}")
        return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["ALIGNED"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must hold real numbers only: {error}") from None


def _spell(value: float) -> str:
    return "a missing value (NaN)" if np.isnan(value) else "infinity"
