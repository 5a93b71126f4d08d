"""Exact formulas are named as a textbook would print them, from raw data in any units."""

import numpy as np
import pandas as pd
import pytest
from parsimon import Formula, SymbolicRegressor


def fit(X, y, generations=150, **settings):
    return SymbolicRegressor(max_generations=generations, random_state=0, **settings).fit(X, y)


def columns(rows=300, **ranges):
    """Log-uniform columns."""
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: np.exp(rng.uniform(*np.log(ends), rows)) for name, ends in ranges.items()})


def noise(rows, size):
    return size * np.random.default_rng(1).normal(size=rows)


@pytest.mark.parametrize(
    "law",
    [
        "a*b",
        "a*b**2/2",
        "a**(3/2)",
        "a*b/(4*pi*c**2)",
        "2*pi*sqrt(a/b)",
        "a*sin(b - c)",
        "a*c/(a + b)",
        "a*exp(-b/c)",
        "a*log(b/c)",
        "sqrt(a**2 + b**2)",
        "0.00012345*a",
    ],
)
def test_an_exact_law_comes_back_as_written_and_at_once(law):
    X = columns(a=(1, 5), b=(1, 5), c=(1, 5))
    regressor = fit(X, Formula.parse(law).predict(X), generations=1000)
    assert str(regressor.model_) == law
    assert regressor.model_ == regressor.front_[-1]
    assert len(regressor.history_) < 200


@pytest.mark.parametrize(
    ("law", "ranges"),
    [
        ("6.674e-11*m1*m2/r**2", {"m1": (1e29, 1e31), "m2": (1e29, 1e31), "r": (1e10, 1e12)}),
        ("39.48*m1*m2/r**2", {"m1": (0.1, 10), "m2": (0.1, 10), "r": (0.1, 10)}),
        ("1e23*x", {"x": (1, 10)}),
        ("8.988e9*q1*q2/r**2", {"q1": (1e-19, 1e-18), "q2": (1e-19, 1e-18), "r": (1e-10, 1e-9)}),
        ("1.7*a*b", {"a": (1e40, 1e41), "b": (1e39, 1e40)}),
        ("a*(b + c)", {"a": (1e5, 1e6), "b": (1e-9, 1e-8), "c": (1e-8, 1e-7)}),
    ],
)
def test_constants_are_in_the_users_units_at_any_magnitude(law, ranges):
    X = columns(**ranges)
    assert str(fit(X, Formula.parse(law).predict(X)).model_) == law


def test_a_root_is_enough_for_a_half_integer_power():
    X = columns(a=(1, 5), b=(1, 5))
    assert str(fit(X, X.a**1.5 * np.pi, operators=["mul", "sqrt"]).model_) == "pi*a**(3/2)"


def test_a_line_far_from_zero_keeps_full_precision():
    x = np.random.default_rng(0).uniform(0, 10, (100, 1))
    assert str(fit(x, 1e9 + 2 * x[:, 0]).model_) == "2*x0 + 1e9"
    seconds = 1.7e9 + np.arange(100.0)[:, None]
    y = 0.37 * (seconds[:, 0] - 1.7e9) + 5
    model = fit(seconds, y).model_
    assert model.length == 5
    np.testing.assert_allclose(model.predict(seconds), y, atol=1e-6)


def test_a_law_stored_in_single_precision_is_still_exact():
    X = columns(a=(1, 5), b=(1, 5)).astype(np.float32)
    regressor = fit(X, X.a / X.b)
    assert str(regressor.model_) == "a/b"
    assert len(regressor.history_) < 50


def test_saturation_from_forty_noisy_rows():
    X = columns(40, s=(0.05, 10))
    truth = 0.0024 * X.s / (0.81 + X.s)
    model = fit(X, truth * (1 + noise(40, 0.03))).model_
    assert len(model.constants) == 2
    assert model.fit(X, truth).loss < 1e-25
    grid = pd.DataFrame({"s": np.linspace(0.05, 10, 5000)})
    np.testing.assert_allclose(model.predict(grid), 0.0024 * grid.s / (0.81 + grid.s), rtol=0.05)


def test_noise_that_grows_with_the_value_is_recognised():
    X = columns(T=(280, 420))
    truth = 3e9 * np.exp(-7400 / X["T"])
    y = truth * (1 + noise(300, 0.05))
    regressor = fit(X, y)
    assert regressor.loss_ == "relative"
    assert regressor.model_.loss == pytest.approx(np.mean((regressor.predict(X) / y - 1) ** 2))
    assert regressor.model_.fit(X, truth).loss < 1e-18
    np.testing.assert_allclose(regressor.predict(X), truth, rtol=0.03)


def test_noise_of_one_size_keeps_the_squared_loss():
    X = columns(a=(1, 5), b=(1, 5))
    regressor = fit(X, X.a * X.b**2 / 2 + noise(300, 0.1))
    assert (regressor.loss_, str(regressor.model_)) == ("squared", "a*b**2/2")


def test_a_pole_is_kept_when_the_data_demand_it():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    assert str(fit(x, 1 / x[:, 0] + noise(200, 0.01)).model_) == "1/x0"


def test_keplers_third_law_from_six_planets():
    axis = pd.DataFrame({"a": [0.387, 0.723, 1.0, 1.524, 5.203, 9.537]})
    years = [0.2408, 0.6152, 1.0, 1.8809, 11.862, 29.457]
    assert str(fit(axis, years).model_).endswith("a**(3/2)")


@pytest.mark.parametrize("law", ["x0/(1 + x1)**x2", "(x0/x1)**2*exp(x0/x1)/(1 + exp(x0/x1))**2"])
def test_a_law_with_a_variable_exponent_or_a_repeated_part_is_found(law):
    table, truth = np.random.default_rng(0).uniform(0.5, 3, (300, 3)), Formula.parse(law)
    model = SymbolicRegressor(max_generations=1000, random_state=0).fit(table, truth.predict(table)).model_
    np.testing.assert_allclose(model.predict(2 * table), truth.predict(2 * table), rtol=1e-8)


def test_noise_that_grows_above_a_floor_seldom_brings_in_an_idle_column():
    misled = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = np.column_stack([10 ** rng.uniform(-1, 1.7, 120), rng.uniform(5, 20, 120), rng.uniform(1, 9, (120, 3))])
        law = X[:, 1] * np.exp(-X[:, 0] / 12)
        y = law + np.hypot(0.04 * law, 0.05) * rng.normal(size=120)
        misled += set(fit(X, y, 60).model_.variables) != {"x0", "x1"}
    assert misled <= 1


def test_a_gentle_decay_is_not_shown_as_a_power_from_a_far_origin():
    models = []
    for rng in map(np.random.default_rng, range(6)):
        X = rng.uniform([1, 0], [10, 1000], (300, 2))
        models.append(fit(X, 7.3 * X[:, 0] * np.exp(-X[:, 1] / 3000) * rng.normal(1, 0.02, 300)).model_)
    assert sum("**" in str(model) for model in models) <= 1
