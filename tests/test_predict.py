"""Predicting from each memory layout, at each length where the rows are cut up differently."""

import narwhals
import numpy as np
import pandas as pd
import polars as pl
import pytest
from parsimon import Formula


def misaligned(x):
    copy = np.empty(x.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(x.shape)
    copy[:] = x
    return copy


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "offset": lambda x: np.asfortranarray(np.vstack([x[:1], x]))[1:],
    "reversed": lambda x: x[::-1].copy("F")[::-1],
    "float32": lambda x: x.astype(np.float32, order="F"),
    "big-endian": lambda x: x.astype(">f8"),
    "misaligned": misaligned,
    "pandas": lambda x: pd.DataFrame(x).add_prefix("x"),
    "narwhals": lambda x: narwhals.from_native(pd.DataFrame(x)),
    "polars": lambda x: pl.DataFrame(x, ["x0", "x1", "x2"], orient="row"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_predictions_are_numpys(layout):
    for rows in 0, 1, 15, 16, 17, 1024, 1025, 4096, 4097, 9221, 300_001:
        x = np.random.default_rng(rows).integers(1, 999, (rows, 3)) / 8
        a, b, c = x.T
        for text, expected in {"x2": c, "x0*x2": a * c, "(x0 - x1)/x2 + sqrt(x1)": (a - b) / c + np.sqrt(b)}.items():
            for n_jobs in 1, 3:
                np.testing.assert_array_equal(Formula.parse(text).predict(LAYOUTS[layout](x), n_jobs), expected)


@pytest.mark.parametrize("layout", ["rows", "columns", "pandas"])
@pytest.mark.parametrize("text", ["x0*x1", "0*x1", "x0/x1", "exp(-x1)", "min(x0, x1)", "x1**0", "x0 + tanh(x1)"])
def test_an_input_that_is_not_finite_is_named_even_where_the_formula_would_hide_it(layout, text):
    for row, value in (0, np.inf), (5000, np.nan), (29_999, np.inf):
        x = np.ones((30_000, 3))
        x[row, 1], x[:, 2] = value, np.nan
        with pytest.raises(ValueError, match=f"column 'x1' has .* in row {row}"):
            Formula.parse(text).predict(LAYOUTS[layout](x))


def test_a_masked_value_is_missing():
    with pytest.raises(ValueError, match="missing value"):
        Formula.parse("x0").predict(np.ma.masked_equal([[1.0], [2.0]], 2))


def test_named_columns_are_found_in_an_array_of_the_right_width_only():
    formula = Formula.parse("c - a", ["a", "b", "c"])
    assert formula.predict(np.array([[1.0, 2.0, 5.0]])) == [4]
    with pytest.raises(ValueError, match="X has 4 column"):
        formula.predict(np.ones((1, 4)))
