"""Validation data: given apart from the training data, or held out of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon._data.table import Table, read_frame, stack
from parsimon._search.job import Rows
from parsimon._search.parameters import Parameters

DEFAULT_FRACTION = 0.2


def validation_fraction(parameters: Parameters) -> float | None:
    """The share of the rows to hold out, if any."""
    fraction = parameters.validation_fraction
    if fraction is None:
        is_needed = parameters.patience is not None or parameters.choice == "validation"
        return DEFAULT_FRACTION if is_needed else None
    if not (isinstance(fraction, Real) and 0 < fraction < 1):
        raise ValueError(f"validation_fraction must be between 0 and 1, such as 0.2, not {fraction!r}")
    return float(fraction)


@contextmanager
def explaining_hold_out(fraction: float | None) -> Iterator[None]:
    """A stored run knows only the rows that it fitted, so to it another share held out is other data."""
    try:
        yield
    except ValueError as error:
        if not str(error).endswith("made from other data"):
            raise
        share = "none" if fraction is None else f"a share of {fraction}"
        raise ValueError(
            f"{error}, or held out another share of them. This fit holds out {share}; turning `patience` or"
            f' choice="validation" on or off moves that between none and {DEFAULT_FRACTION}. To be free to, give the'
            " same validation_fraction, or X_val and y_val, from the first fit on"
        ) from None


def hold_out(rows: Rows, kinds: NDArray[np.intp], fraction: float) -> tuple[Rows, Rows]:
    """The rows to fit, and a `fraction` of each kind to validate on.

    The draw ignores `random_state`, since a run that is continued without one must get the same rows.
    """
    count = len(kinds)
    order = np.random.RandomState(0).permutation(count)
    order = order if rows.weights is None else order[rows.weights[order] > 0]
    is_held = np.zeros(count, bool)
    for kind in np.unique(kinds):
        members = order[kinds[order] == kind]
        is_held[members[1:][: round(fraction * len(members))]] = True
    if not is_held.any():
        raise ValueError(f"X has {count} sample(s), too few to hold out a share of {fraction} for validation")
    return _take(rows, ~is_held), _take(rows, is_held)


def _take(rows: Rows, which: NDArray[np.bool_]) -> Rows:
    weights, sigma = (None if values is None else values[which] for values in (rows.weights, rows.sigma))
    return Rows(Table(rows.table.values[which], rows.table.schema), rows.y[which], weights, sigma)


def read_like(table: Table, X: Any, what: str) -> Table:
    """Another table with the variables of `table`: in its order, with its categories and its origins of time."""
    schema, width = table.schema, table.values.shape[1]
    try:
        frame = read_frame(X, schema)
        if schema.columns is None and len(frame.names) != width:
            raise ValueError(f"it has {len(frame.names)} column(s), and should have {width}")
        features = list(schema.features_of(range(width), frame.names).values())
        return Table(stack(frame, features, schema.levels), schema)
    except ValueError as error:
        raise ValueError(f"{what} cannot be read like the table of the fit: {error}") from None
