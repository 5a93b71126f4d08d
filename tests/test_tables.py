"""The default choice can be trusted on noisy, small, wide and degenerate tables."""

import numpy as np
import pytest
from parsimon import SymbolicRegressor, datasets
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression


def fit(X, y, generations=60, **settings):
    return SymbolicRegressor(max_generations=generations, random_state=0, **settings).fit(X, y)


@pytest.mark.parametrize("mean", [0, 5])
@pytest.mark.parametrize(("rows", "width"), [(10, 1), (20, 5), (100, 3), (100, 50), (1000, 5)])
def test_pure_noise_gives_a_constant(rows, width, mean):
    rng = np.random.default_rng(rows + width)
    assert fit(rng.uniform(1, 3, (rows, width)), mean + rng.normal(size=rows)).model_.variables == ()


@pytest.mark.parametrize("value", [0.0, 7.0, -1.2345678901e-30])
def test_a_constant_target_gives_that_constant(value):
    regressor = fit(np.random.default_rng(0).normal(size=(30, 2)), np.full(30, value))
    assert (len(regressor.front_), regressor.model_.length) == (1, 1)
    assert regressor.predict([[0, 0]])[0] == pytest.approx(value, rel=1e-14, abs=0)


def test_one_row_gives_a_constant_and_two_at_most_a_line():
    assert fit([[1.0, 2.0]], [3.5]).predict([[9.0, 9.0]]) == [3.5]
    for formula in fit([[1.0], [2.0]], [3.0, 7.0]).front_:
        np.testing.assert_allclose(np.diff(formula.predict([[1.0], [2.0], [3.0], [4.0]]), 2), 0, atol=1e-9)


@pytest.mark.parametrize(("x_size", "y_size", "cause"), [(1e200, 1, "column 0 of X"), (1, 1e-200, "of y")])
def test_sizes_whose_squares_leave_float64_are_refused(x_size, y_size, cause):
    with pytest.raises(ValueError, match=cause):
        fit(x_size * np.arange(5.0)[:, None], y_size * np.arange(5.0))


def test_constant_and_repeated_columns_are_left_out():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 3, (2, 100))
    front = fit(np.column_stack([np.full(100, 2.0), a, a, b]), a**2 + b + 0.1 * rng.normal(size=100)).front_
    assert {name for formula in front for name in formula.variables} == {"x1", "x3"}


def test_a_row_outside_a_long_tables_sample_still_vetoes_a_formula():
    x = np.random.default_rng(0).uniform(1, 2, (200_000, 1))
    y = 1 / x[:, 0]
    x[123, 0], y[123] = 1e-9, 1.0
    assert fit(x, y, generations=12).score(x, y) > 0


def test_three_columns_among_two_thousand():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2000))
    model = fit(X, 2 * X[:, 17] + X[:, 900] * 1.5 - X[:, 1500] + 0.1 * rng.normal(size=200)).model_
    assert model.variables == ("x17", "x900", "x1500")
    assert model.length <= 13


@pytest.mark.parametrize("seed", range(12))
def test_no_blow_up_between_or_just_beyond_few_noisy_points(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 3, (15 + 3 * seed, 1))
    y = np.sin(1.5 * x[:, 0]) + 0.5 * x[:, 0] + 0.3 * rng.standard_t(3, len(x))
    grid = np.linspace(x.min() - 0.1 * np.ptp(x), x.max() + 0.1 * np.ptp(x), 20_001)[:, None]
    assert np.abs(fit(x, y).predict(grid) - y.mean()).max() < 1.5 * np.ptp(y)


@pytest.mark.parametrize("seed", range(4))
def test_one_outlier_gets_no_term_of_its_own(seed):
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 3, 40)[:, None]
    y = 2 * x[:, 0] + 0.3 * rng.normal(size=40)
    y[10 + 5 * seed] += 6
    assert np.abs(fit(x, y).predict(x) - 2 * x[:, 0]).max() < 1.5


def test_a_real_table_is_predicted_as_well_as_by_a_linear_model():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    regressor = fit(X[:330], y[:330])
    assert regressor.score(X[330:], y[330:]) > LinearRegression().fit(X[:330], y[:330]).score(X[330:], y[330:]) - 0.06
    assert regressor.model_.length < 30


def test_constants_are_rounded_and_the_rounded_formula_is_the_model():
    X, y = datasets.friedman1(rows=1000, random_state=0)
    model = fit(X, y).model_
    assert all(float(f"{constant:.5g}") == constant for constant in model.constants)
    assert model.loss == pytest.approx(np.mean((model.predict(X) - y) ** 2), rel=1e-12)
    assert model.loss < 1.005 * model.fit(X, y).loss


def test_other_rules_choose_from_the_same_front():
    (X, y), (X_new, y_new) = (datasets.friedman1(rows=150, random_state=seed) for seed in (0, 1))
    regressor = fit(X, y, choice="best_fit")
    front = list(regressor.front_)
    assert regressor.model_ == front[-1]
    assert regressor.choose(2).model_ == front[2]
    bic = [150 * np.log(formula.loss) + len(formula.constants) * np.log(150) for formula in front]
    assert regressor.choose("bic").model_ == front[np.argmin(bic)]
    held_out = regressor.front_.losses_on(X_new, y_new)
    assert regressor.choose(X=X_new, y=y_new).score(X_new, y_new) == pytest.approx(1 - held_out.min() / y_new.var())
    assert regressor.choose("description_length").model_ == fit(X, y).model_
