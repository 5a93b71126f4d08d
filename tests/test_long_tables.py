import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from parsimon import SymbolicRegressor

ROWS = 300_000


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return rng.uniform(0.5, 3, (ROWS, 4)), rng.normal(size=ROWS)


def fit(X, y, generations=40, **parameters):
    return SymbolicRegressor(max_generations=generations, random_state=0, **parameters).fit(X, y)


def test_constants_and_their_errors_are_those_of_all_rows(table):
    X, noise = table
    terms = np.column_stack([X[:, 0] * X[:, 1], np.sin(X[:, 2])])
    # The sample cannot tell the first weight from 2, and the whole table can.
    y = terms @ [2.0008, 1.2345] + 0.1 * noise
    model, exact = fit(X, y).model_, sm.OLS(y, terms).fit()
    assert model.length == 10
    assert (np.abs(model.constants - exact.params) < 0.5 * exact.bse).all()
    np.testing.assert_allclose(model.standard_errors, exact.bse, rtol=0.03)
    assert model.loss == pytest.approx(np.mean((model.predict(X) - y) ** 2), rel=1e-10)


@pytest.mark.parametrize(("rows", "spread"), [(ROWS, 0.0), (ROWS, 0.05), (6000, 0.0)])
def test_a_rare_region_counts(table, rows, spread):
    X, noise = table[0][:rows].copy(), table[1][:rows]
    rare = np.arange(rows // 6000 + 5) * 997
    X[rare, 3] = np.linspace(8, 12, len(rare))
    law = 2 * X[:, 0] * X[:, 1] + 3 * np.maximum(X[:, 3] - 6, 0)
    assert np.abs(fit(X, law + spread * noise, 150).predict(X[rare]) - law[rare]).max() < 0.2


def test_a_run_that_found_rare_rows_can_be_cut_anywhere(table):
    X, noise = table
    y = X[:, 0] * X[:, 1] + 5 * (np.abs(X[:, 2] - 1) < 1e-3) + 0.05 * noise
    cut = fit(X, y, 20, warm_start=True, n_jobs=1).fit(X, y)
    assert cut.front_ == fit(X, y, 40, n_jobs=2).front_


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_table_is_not_copied(dtype):
    X = np.random.default_rng(1).uniform(1, 2, (ROWS, 10)).astype(dtype)
    y = X.sum(axis=1, dtype=float)
    tracemalloc.start()
    fit(X, y, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * X.nbytes
