"""Turning what users pass as X, y and weights into checked arrays."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon import _core
from parsimon._data.features import Feature, features_of
from parsimon._data.features import Vector as Vector
from parsimon._data.frame import Frame, refuse_repeats
from parsimon._data.schema import PLAIN, Schema


@dataclass(frozen=True)
class Table:
    """Finite numbers, in float32 or float64 and in any memory layout. The schema names the columns."""

    values: NDArray[np.floating]
    schema: Schema = PLAIN


class Inputs(NamedTuple):
    """The values of a formula's variables, by their numbers in its tree."""

    columns: Mapping[int, Vector]
    rows: int

    def evaluate(self, expression: _core.Expression, n_jobs: int | None = 1) -> tuple[Vector, bool]:
        """The values, and whether they and the inputs are all finite."""
        return _core.predict(expression, self._read_by(expression), self.rows, n_jobs)

    def jacobian(self, expression: _core.Expression) -> Vector:
        """A row for each free constant. Where a slope is undefined, as that of sqrt(c*x) at 0, it is zero."""
        slopes = _core.jacobian(expression, self._read_by(expression), self.rows)
        slopes[~np.isfinite(slopes)] = 0
        return slopes

    def take(self, rows: slice | NDArray[np.intp]) -> "Inputs":
        count = len(range(self.rows)[rows] if isinstance(rows, slice) else rows)
        return Inputs({variable: values[rows] for variable, values in self.columns.items()}, count)

    def ranges(self) -> dict[int, tuple[float, float]]:
        return {variable: (float(values.min()), float(values.max())) for variable, values in self.columns.items()}

    def _read_by(self, expression: _core.Expression) -> list[Vector]:
        return [np.asarray(self.columns[variable], np.float64) for variable in expression.columns]


def read_frame(X: Any, schema: Schema) -> Frame:
    """A data frame as it is, or an array under the names that `schema` has for its columns."""
    if frame := Frame.of(X):
        return frame
    values = read_array(X)
    places = {name: place for place, name in enumerate(schema.array_columns(values.shape[1]))}
    return Frame(places, len(values), lambda name: values[:, places[name]])


def read_inputs(X: Any, schema: Schema, variables: Iterable[int], checked: bool = True) -> Inputs:
    """Only the columns that these variables of `schema` come from are read."""
    frame, columns = read_frame(X, schema), {}
    for variable, feature in schema.features_of(variables, frame.names).items():
        values = feature.values(frame[feature.source], schema.levels)
        columns[variable] = finite(values, f"column {feature.source!r}") if checked else values
    return Inputs(columns, frame.rows)


def read_array(X: Any) -> NDArray[np.floating]:
    values = _numbers(X, "X")
    if values.ndim != 2:
        hint = " Reshape your data with X.reshape(-1, 1) if it is one column." if values.ndim == 1 else ""
        raise ValueError(f"X must have rows and columns, but its shape is {values.shape}.{hint}")
    return values


def read_table(X: Any) -> Table:
    """Every column of an array or a data frame as numbers, except labels, which are left out with a warning."""
    if isinstance(X, Table):
        return X
    if (frame := Frame.of(X)) is None:
        values = read_array(X)
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise _not_finite(f"column 'x{column}'", values[row, column], row)
        return Table(values)
    features: list[Feature] = []
    for name in frame.names:
        if not (offered := features_of(name, frame[name])):
            warnings.warn(
                f"column {name!r} is left out: it has too many different texts to be a category", stacklevel=3
            )
        features += offered
    refuse_repeats([feature.name for feature in features])
    return Table(stack(frame, features, {}), Schema.learnt(frame, features))


def stack(frame: Frame, features: Sequence[Feature], levels: Mapping[str, Sequence[str]]) -> Vector:
    values = np.empty((frame.rows, len(features)), order="F")
    for place, feature in enumerate(features):
        values[:, place] = finite(feature.values(frame[feature.source], levels), f"column {feature.source!r}")
    return values


def finite(values: Vector, what: str) -> Vector:
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise _not_finite(what, values[row], row)
    return values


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
    return finite(vector, what)


def read_weights(weights: Any, rows: int) -> Vector | None:
    if weights is None:
        return None
    vector = read_vector(weights, rows, "sample_weight")
    if (vector < 0).any():
        raise ValueError(f"sample_weight is negative in row {np.argmax(vector < 0)}")
    if not vector.any():
        raise ValueError("sample_weight is zero in every row")
    return vector


def read_sigma(sigma: Any, rows: int) -> Vector:
    """One for each row, or one for all."""
    vector = read_vector(np.full(rows, sigma) if np.ndim(sigma) == 0 else sigma, rows, "sigma")
    if not (is_usable := (vector > 1e-150) & (vector < 1e150)).all():
        row = np.argmin(is_usable)
        raise ValueError(f"sigma must be positive, from 1e-150 to 1e150, and is {vector[row]} in row {row}")
    return vector


def target_name(y: Any) -> str | None:
    """The name of a Series, or of a data frame's one column."""
    name = next(iter(getattr(y, "columns", ())), getattr(y, "name", None))
    return name if isinstance(name, str) and name else None


def _numbers(values: Any, what: str) -> NDArray[np.floating]:
    if hasattr(values, "toarray"):
        raise TypeError(f"{what} is sparse; pass a dense array, such as {what}.toarray()")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise ValueError("Complex data not supported" if array.dtype.kind == "c" else f"its type is {array.dtype}")
        array = np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["ALIGNED"])
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what} must hold real numbers only: {error}") from None
    return np.where(values.mask, np.nan, array) if hasattr(values, "filled") else array


def _not_finite(what: str, value: float, row: int) -> ValueError:
    return ValueError(f"{what} has {'a missing value (NaN)' if np.isnan(value) else 'infinity'} in row {row}")
