"""Named parameters, standard errors, intervals and importance."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from parsimon import Formula, SymbolicRegressor
from scipy.optimize import curve_fit

S = np.linspace(0.1, 5, 40)
NOISE = np.random.default_rng(0).normal(size=40)

MODELS = {
    "V*s/(K + s)": (lambda s, V, K: V * s / (K + s), [2.4, 0.8]),
    "a*exp(-k*s) + c": (lambda s, a, k, c: a * np.exp(-k * s) + c, [3.0, 0.9, 1.0]),
    "V*s**n/(K**n + s**n)": (lambda s, V, n, K: V * s**n / (K**n + s**n), [3.0, 2.5, 1.5]),
    "1.0 + a*sqrt(s + b)/b": (lambda s, c, a, b: c + a * np.sqrt(s + b) / b, [0.5, 2.0, 0.7]),
}


@pytest.mark.parametrize("text", MODELS)
@pytest.mark.parametrize("weighting", ["none", "weights", "relative"])
def test_constants_errors_and_correlations_match_curve_fit(text, weighting):
    function, truth = MODELS[text]
    y = function(S, *truth) * (1 + 0.02 * NOISE)
    sigma = {"none": None, "weights": 0.1 * (1 + S), "relative": y}[weighting]
    values, covariance = curve_fit(function, S, y, truth, sigma, xtol=1e-14, ftol=1e-14)
    options = {"none": {}, "weights": {"sample_weight": (0.1 * (1 + S)) ** -2}, "relative": {"loss": "relative"}}
    fitted = Formula.parse(text).fit(pd.DataFrame({"s": S}), y, **options[weighting])
    errors = np.sqrt(np.diag(covariance))
    np.testing.assert_allclose(fitted.constants, values, rtol=1e-5)
    np.testing.assert_allclose(fitted.standard_errors, errors, rtol=1e-4)
    np.testing.assert_allclose(fitted.correlations, covariance / np.outer(errors, errors), atol=1e-4)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_parameters_need_no_starting_values_in_any_units(scale):
    fitted = Formula.parse("V*s/(K + s)").fit({"s": S * scale}, 2.4e-3 * S / (0.8 + S))
    assert fitted.parameters == pytest.approx({"V": 2.4e-3, "K": 0.8 * scale}, rel=1e-7, abs=0)
    assert Formula.parse(str(fitted)).predict({"s": [scale]}) == pytest.approx([2.4e-3 / 1.8])
    arrhenius = Formula.parse("A*exp(-E/T)").fit({"T": (300 + 20 * S) * scale}, 3e9 * np.exp(-7400 / (300 + 20 * S)))
    assert arrhenius.parameters == pytest.approx({"A": 3e9, "E": 7400 * scale}, rel=1e-6, abs=0)


def test_parameters_work_with_arrays_starts_and_refits():
    y = np.sin(7 * S)
    for formula in [Formula.parse("a*sin(w*x0)"), Formula.parse("a*sin(w*t)", columns=["t"])]:
        fitted = formula.fit(S[:, None], y, start={"w": 6.9})
        assert fitted.parameters == pytest.approx({"a": 1, "w": 7})
        assert fitted.fit(S[:, None], 2 * y).parameters == pytest.approx({"a": 2, "w": 7})


def test_a_mistyped_or_lost_column_does_not_become_a_parameter():
    with pytest.raises(ValueError, match="no column 'lenght'; did you mean 'length'"):
        Formula.parse("a*lenght").fit({"length": S}, S)
    with pytest.raises(ValueError, match="reads 'x1'"):
        Formula.parse("a*x1").fit(S[:, None], S)
    with pytest.raises(ValueError, match="reads 's'"):
        Formula.parse("a*s").fit({"s": S}, S).fit({"t": S}, S)
    with pytest.raises(ValueError, match="'wood' is never 'oka'; did you mean 'oak'"):
        Formula.parse("a*`wood=oka`").fit({"wood": ["oak", "elm"]}, [1, 2])
    with pytest.raises(ValueError, match="start has a value for 'b'"):
        Formula.parse("a*s").fit({"s": S}, S, start={"b": 1})


def test_intervals_of_a_line_match_statsmodels():
    weights, y = 1 / (1 + S), 2 + 3 * S + NOISE
    fitted = Formula.parse("1.0 + 1.0*x0").fit(S[:, None], y, weights)
    expected = sm.WLS(y, sm.add_constant(S), weights).fit().get_prediction().summary_frame(alpha=0.1)
    np.testing.assert_allclose(
        fitted.confidence_interval(S[:, None], 0.9), expected[["mean_ci_lower", "mean_ci_upper"]].T
    )
    bounds = fitted.prediction_interval(S[:, None], 0.9, weights)
    np.testing.assert_allclose(bounds, expected[["obs_ci_lower", "obs_ci_upper"]].T)
    assert fitted.loss == pytest.approx(np.average((fitted.predict(S[:, None]) - y) ** 2, weights=weights))


@pytest.mark.parametrize("loss", ["squared", "relative"])
def test_95_percent_intervals_cover_95_percent(loss):
    rng, X, form = np.random.default_rng(1), S[::3, None], Formula.parse("2.0*x0/(1.0 + x0)")
    truth = 2.4 * X[:, 0] / (0.8 + X[:, 0])
    hits = []
    for _ in range(1000):
        y, fresh = truth + 0.03 * (truth if loss == "relative" else 1) * rng.normal(size=(2, len(X)))
        fitted = form.fit(X, y, loss=loss)
        (low, high), (lowest, highest) = fitted.confidence_interval(X), fitted.prediction_interval(X)
        hits.append([(low < truth) & (truth < high), (lowest < fresh) & (fresh < highest)])
    print("coverage of confidence and prediction intervals:", np.mean(hits, axis=(0, 2)))
    np.testing.assert_allclose(np.mean(hits, axis=(0, 2)), 0.95, atol=0.015)


def test_errors_keep_their_digits_on_timestamps_and_long_tables():
    t = np.linspace(0, 99, 40_000)
    y = 5 + 2 * t + np.random.default_rng(0).normal(size=len(t))
    fitted = Formula.parse("1.0 + 1.0*x0").fit(1.7e9 + t[:, None], y)
    expected = sm.OLS(y, sm.add_constant(t)).fit()
    assert fitted.constants[1] == pytest.approx(expected.params[1], rel=1e-6)
    assert fitted.standard_errors[1] == pytest.approx(expected.bse[1], rel=1e-4)


def test_what_the_data_do_not_determine_has_an_infinite_error():
    errors = Formula.parse("2.0*3.0*x0 + 1.0").fit(S[:, None], S + NOISE).standard_errors
    assert list(errors) == pytest.approx([np.inf, np.inf, sm.OLS(S + NOISE, sm.add_constant(S)).fit().bse[0]])
    assert np.isinf(Formula.parse("1.0*x0 + 1.0").fit([[1], [2]], [3, 4]).standard_errors).all()
    assert Formula.parse("2.0*x0").standard_errors is None
    with pytest.raises(ValueError, match="until it is fitted"):
        Formula.parse("2.0*x0").confidence_interval([[1]])


def test_a_searched_formula_has_errors_under_its_own_loss_and_pickles_no_rows():
    X = np.random.default_rng(0).uniform(1, 50, (20_000, 1))
    y = 1.234 * X[:, 0] * (1 + 0.05 * np.random.default_rng(1).normal(size=len(X)))
    model = SymbolicRegressor(max_generations=2, max_length=3, loss="relative", random_state=0).fit(X, y).model_
    expected = model.fit(X, y, loss="relative").standard_errors
    X[:], y[:] = 1, 1
    stored = pickle.dumps(model)
    assert len(stored) < 2000
    assert pickle.loads(stored).standard_errors == pytest.approx(expected, rel=1e-2)


def test_importance_matches_the_ishigami_function():
    X = np.random.default_rng(0).uniform(-np.pi, np.pi, (20_000, 4))
    shares = Formula.parse("sin(x0) + 7*sin(x1)**2 + 0.1*x2**4*sin(x0)").importance(X)
    assert list(shares) == ["x0", "x1", "x2"]
    assert list(shares.values()) == pytest.approx([0.5576, 0.4424, 0.2437], abs=0.015)


def test_the_indicators_of_a_column_have_one_importance():
    assert Formula.parse("`wood=oak` - `wood=elm`").importance({"wood": ["oak", "elm", "ash"]}) == {"wood": 1}
