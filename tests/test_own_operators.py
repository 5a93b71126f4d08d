import numpy as np
import pytest
from parsimon import Formula, SymbolicRegressor

X = np.random.default_rng(0).uniform(0.5, 3, (300, 3))
GAUSS, HYPOT = "gauss(x) = exp(-x**2)", "hypot(a, b) = sqrt(a**2 + b**2)"


def fit(y, operators, **parameters):
    return SymbolicRegressor(operators=operators, max_generations=60, random_state=0, **parameters).fit(X, y)


def test_a_call_is_spelled_out():
    operators = [GAUSS, HYPOT, "bell(u, v) = 0.5*gauss(hypot(u, v))*u"]
    formula = Formula.parse("bell(x0 - 1.5, gauss(x1))", operators=operators)
    u, v = X[:, 0] - 1.5, np.exp(-(X[:, 1] ** 2))
    np.testing.assert_allclose(formula.predict(X), 0.5 * np.exp(-(np.hypot(u, v) ** 2)) * u)
    assert Formula.parse(str(formula)) == formula


@pytest.mark.parametrize(
    ("operator", "y"),
    [
        (GAUSS, 3 * np.exp(-((1.3 * X[:, 0] - X[:, 1]) ** 2)) + X[:, 2]),
        (HYPOT, X[:, 0] * np.hypot(X[:, 1], 1.7 * X[:, 2])),
        ("swish(x) = x/(1 + exp(-x))", (2.2 * X[:, 0] - 3.1) / (1 + np.exp(3.1 - 2.2 * X[:, 0]))),
    ],
)
def test_the_search_fits_constants_inside_an_operator(operator, y):
    regressor = fit(y, ["add", "sub", "mul", operator])
    np.testing.assert_allclose(regressor.predict(X), y, rtol=1e-9, atol=1e-9)
    assert regressor.front_.complexities[-1] < regressor.model_.length


@pytest.mark.parametrize("method", ["guided", "nsga2"])
def test_the_body_is_not_used_in_pieces(method):
    front = fit(
        np.exp(X[:, 0]) + 9 * np.sin(np.exp(X[:, 1])), ["add", "mul", "wave(x) = sin(exp(x))"], method=method
    ).front_
    assert any("sin(exp(" in str(formula) for formula in front)
    assert all(str(formula).count("exp(") == str(formula).count("sin(exp(") for formula in front)


def test_an_initial_formula_may_call_one():
    y = X[:, 2] * np.exp(-((X[:, 0] * X[:, 1] - 2) ** 2))
    regressor = fit(y, ["add", "mul", GAUSS], initial_formulas=["x2*gauss(x0*x1 - 1.9)"])
    assert regressor.history_["best_error"][0] < 1e-9


@pytest.mark.parametrize(
    ("operators", "message"),
    [
        (["gauss = exp(-x**2)"], "reads like"),
        (["sin(x) = x"], "`sin` already"),
        ([GAUSS, GAUSS], "`gauss` already"),
        (["f(x) = x + y"], "`y` is not among its arguments"),
        (["f(x, y) = x"], "does not use `y`"),
        (["f(a, b, c) = a + b + c"], "one or two arguments"),
        (["f(x) = f(x)"], "no function `f`"),
        ([f"f{index}(x) = x + {index}" for index in range(9)], "at most 8"),
        (["f(x) = x*x*x*x", "g(x) = f(f(f(f(x))))"], "at most 100 nodes"),
    ],
)
def test_a_bad_definition_is_explained(operators, message):
    with pytest.raises(ValueError, match=message):
        fit(X[:, 0], operators)


def test_nesting_that_would_explode_is_refused():
    with pytest.raises(ValueError, match="at most 2000 nodes"):
        Formula.parse("f(" * 200 + "x0" + ")" * 200, operators=["f(x) = x*x"])


def test_a_model_that_holds_a_decimal_of_a_body_is_stored_as_it_is():
    operators, y = ["mul", "f(a) = exp(-0.5*a**2)"], 3.21 * np.exp(-0.5 * X[:, 0] ** 2) + X[:, 1] / 100
    searched = SymbolicRegressor(operators=operators, max_generations=3, random_state=0).fit(X, y)
    for model in Formula.parse("2.0*f(x0)", operators=operators).fit(X, y), *searched.front_:
        np.testing.assert_array_equal(Formula.from_json(model.to_json()).constants, model.constants)
