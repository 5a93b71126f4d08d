import os
import signal

import numpy as np
import pytest
from parsimon import Formula, Front, SymbolicRegressor, score
from parsimon.losses import Huber, Quantile
from scipy.optimize import curve_fit, minimize
from scipy.special import expit, huber
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, PoissonRegressor, QuantileRegressor

RNG = np.random.default_rng(0)
X = RNG.uniform(0.5, 3, (600, 3))
LAW = 2.3 * X[:, 0] * X[:, 1] + 1.7 * np.sin(X[:, 2])
NOISY = LAW + 0.05 * RNG.normal(size=600)
COUNTS = RNG.poisson(LAW).astype(float)
LOG_ODDS = 3 * X[:, 0] * np.sin(2 * X[:, 1]) - X[:, 2]
CLASSES = (RNG.random(600) < expit(LOG_ODDS)).astype(float)
WEIGHTS = RNG.uniform(0, 2, 600) * (RNG.random(600) > 0.1)

REFERENCES = [
    ("squared", NOISY, lambda y, p, w: metrics.mean_squared_error(y, p, sample_weight=w)),
    ("relative", NOISY, lambda y, p, w: np.average((p / y - 1) ** 2, weights=w)),
    ("absolute", NOISY, lambda y, p, w: metrics.mean_absolute_error(y, p, sample_weight=w)),
    (Huber(0.4), COUNTS, lambda y, p, w: np.average(huber(0.4, y - p), weights=w)),
    (Quantile(0.8), COUNTS, lambda y, p, w: metrics.mean_pinball_loss(y, p, alpha=0.8, sample_weight=w)),
    ("poisson", COUNTS, lambda y, p, w: metrics.mean_poisson_deviance(y, p, sample_weight=w)),
    ("logistic", CLASSES, lambda y, p, w: np.average(np.logaddexp(0, p) - y * p, weights=w)),
    ("log(1 + (y - prediction)**2)", NOISY, lambda y, p, w: np.average(np.log1p((y - p) ** 2), weights=w)),
    (lambda y, p: np.abs(y - p) ** 1.5, NOISY, lambda y, p, w: np.average(np.abs(y - p) ** 1.5, weights=w)),
]


def fit(y, generations=40, **parameters):
    return SymbolicRegressor(max_generations=generations, random_state=0, **parameters).fit(X, y)


def distance(formula, truth):
    return np.sqrt(np.mean((formula.predict(X) - truth) ** 2))


@pytest.mark.parametrize(("loss", "y", "reference"), REFERENCES)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-12)])
def test_score_agrees_with_other_libraries(loss, y, reference, dtype, tolerance):
    formula = Formula.parse("2.0*x0*x1 + 0.3*x2")
    [found] = score([formula], X, y, dtype, loss=loss, sample_weight=WEIGHTS)
    assert found == pytest.approx(reference(y, formula.predict(X), WEIGHTS), rel=tolerance)


@pytest.mark.parametrize(("loss", "y", "reference"), REFERENCES)
def test_the_front_lists_the_loss_of_its_predictions(loss, y, reference):
    front = SymbolicRegressor(loss=loss, max_generations=4, random_state=0).fit(X, y, sample_weight=WEIGHTS).front_
    expected = [reference(y, formula.predict(X), WEIGHTS) for formula in front]
    np.testing.assert_allclose(front.losses, expected, rtol=1e-9)
    np.testing.assert_allclose(front.losses_on(X, y, WEIGHTS, loss=loss), expected, rtol=1e-9)
    assert Front.from_json(front.to_json()).loss == front.loss


@pytest.mark.parametrize(("loss", "y", "reference"), REFERENCES[2:-1])
def test_a_curved_formula_reaches_the_optimum_that_scipy_finds(loss, y, reference):
    fitted = Formula.parse("2.0*x0**1.1*x1 + 0.5*x2").fit(X, y, WEIGHTS, loss=loss)

    def objective(c):
        return reference(y, c[0] * X[:, 0] ** c[1] * X[:, 1] + c[2] * X[:, 2], WEIGHTS)

    best = minimize(objective, fitted.constants, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12})
    assert fitted.loss == pytest.approx(objective(fitted.constants), rel=1e-9)
    assert fitted.loss == pytest.approx(best.fun, rel=1e-3)
    assert fitted.standard_errors is None


@pytest.mark.parametrize(
    ("text", "loss", "y", "peer", "tolerance"),
    [
        ("a*x0 + b*x1 + c*x2 + d", "logistic", CLASSES, LogisticRegression(C=1e12, tol=1e-10), 1e-4),
        ("exp(a*x0 + b*x1 + c*x2 + d)", "poisson", COUNTS, PoissonRegressor(alpha=0, tol=1e-10), 1e-4),
        ("a*x0 + b*x1 + c*x2 + d", Quantile(0.8), NOISY, QuantileRegressor(quantile=0.8, alpha=0), 0.06),
    ],
)
def test_linear_models_agree_with_scikit_learn(text, loss, y, peer, tolerance):
    peer.fit(X, y)
    constants = Formula.parse(text).fit(X, y, loss=loss).constants
    np.testing.assert_allclose(constants, np.append(peer.coef_, peer.intercept_), atol=tolerance)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
@pytest.mark.parametrize("size", [40, 1e6])
def test_a_robust_loss_finds_the_law_among_outliers(loss, size):
    y = NOISY + size * (np.arange(600) % 20 == 0)
    assert distance(fit(y, loss=loss).model_, LAW) < 0.05


def test_the_absolute_loss_is_exact_where_most_rows_are():
    assert str(fit(LAW + 30 * (np.arange(600) % 10 == 0), loss="absolute").model_) == "2.3*x0*x1 + 1.7*sin(x2)"


def test_a_quantile_covers_its_share_of_new_targets():
    noise = X[:, 0] * np.random.default_rng(1).normal(size=(20, 600))
    bound = fit(LAW + noise[0], loss=Quantile(0.9)).predict(X)
    assert np.mean(LAW + noise[0] < bound) == pytest.approx(0.9, abs=0.02)
    # From one draw of 600 rows to the next, this varies by about 0.02.
    assert np.mean(LAW + noise[1:] < bound) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize(("loss", "y", "truth"), [("poisson", COUNTS, LAW), ("logistic", CLASSES, LOG_ODDS)])
def test_a_likelihood_finds_the_law_behind_counts_and_classes(loss, y, truth):
    model = fit(y, loss=loss).model_
    assert distance(model, truth) < 0.2 * truth.std()
    assert model.length <= 16


@pytest.mark.parametrize("loss", ["absolute", "huber", Quantile(0.9), "poisson", "logistic"])
def test_noise_alone_gives_a_constant(loss):
    y = np.random.default_rng(2).poisson(0.7, 600).astype(float) + np.random.default_rng(3).random(600)
    assert fit(y > 1 if loss == "logistic" else y, loss=loss).model_.length == 1


@pytest.mark.parametrize("loss", ["absolute", "huber", "poisson"])
@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_the_unit_of_the_target_does_not_matter(loss, unit):
    assert distance(fit(NOISY * unit, loss=loss).model_, LAW * unit) < 0.03 * unit


def test_known_sigma_gives_the_standard_errors_of_scipy():
    sigma = 0.2 * X[:, 0]
    y = LAW + 0.5 * sigma * np.random.default_rng(4).normal(size=600)
    values, covariance = curve_fit(
        lambda _, a, b: a * X[:, 0] * X[:, 1] + b * np.sin(X[:, 2]), None, y, sigma=sigma, absolute_sigma=True
    )
    fitted = Formula.parse("a*x0*x1 + b*sin(x2)").fit(X, y, sigma=sigma)
    np.testing.assert_allclose(fitted.constants, values, rtol=1e-7)
    found = SymbolicRegressor(max_generations=30, random_state=0).fit(X, y, sigma=sigma).model_
    for formula in fitted, found:
        np.testing.assert_allclose(formula.standard_errors, np.sqrt(np.diag(covariance)), rtol=1e-5)


@pytest.mark.parametrize(
    ("loss", "y", "message"),
    [
        ("absolut", LAW, "none of squared, relative, absolute"),
        ("(y - p)**2", LAW, "it reads `p`"),
        ("y**2", LAW, "must read the prediction"),
        ("prediction - y - 1", LAW, "finite and not negative"),
        (Huber(0), LAW, "positive delta"),
        (Quantile(1), LAW, "between 0 and 1"),
        ("poisson", -LAW, "negative value"),
        ("logistic", LAW, "from 0 to 1"),
        (3, LAW, "loss must be"),
        (lambda y, p: np.mean((y - p) ** 2), LAW, "one number a row"),
    ],
)
def test_a_bad_loss_is_explained(loss, y, message):
    with pytest.raises(ValueError, match=message):
        fit(y, loss=loss)


@pytest.mark.parametrize("error", [ZeroDivisionError, None])
def test_what_a_loss_function_raises_reaches_the_caller(error, tmp_path):
    calls = []

    def loss(y, prediction):
        calls.append(None)
        if len(calls) == 3000 and error:
            raise error
        if len(calls) == 3000:
            os.kill(os.getpid(), signal.SIGINT)
        return np.abs(y - prediction)

    regressor = SymbolicRegressor(loss=loss, max_generations=10**6, n_jobs=2, checkpoint=tmp_path / "run")
    with pytest.raises(error or KeyboardInterrupt):
        regressor.fit(X, NOISY)
    # Ctrl-C keeps the best so far. A failure leaves only the checkpoint from before it.
    assert hasattr(regressor, "model_") == (error is None)
    resumed = regressor.set_params(max_generations=30).fit(X, NOISY)
    assert distance(resumed.model_, LAW) < 0.05


def test_a_formula_is_refitted_under_its_own_loss():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (500, 1))
    y = 2 * X[:, 0] + rng.normal(size=500)
    model = SymbolicRegressor(loss=Quantile(0.9), max_generations=3, random_state=0).fit(X, y).model_
    assert "standard error" not in model.summary()
    for formula in model, model.rounded(2), Formula.from_json(model.to_json()):
        assert np.mean(formula.fit(X, y).predict(X) > y) == pytest.approx(0.9, abs=0.02)
    assert np.mean(model.fit(X, y, loss="squared").predict(X) > y) == pytest.approx(0.5, abs=0.06)


def test_a_new_measurement_has_the_interval_of_its_own_sigma():
    X = np.linspace(1, 3, 2000)[:, None]
    fitted = Formula.parse("a*x0").fit(X, 2 * X[:, 0], sigma=X[:, 0] / 10)
    low, high = fitted.prediction_interval([[1.0], [3.0]], sigma=[0.1, 0.3])
    assert (high - low) / 2 == pytest.approx([0.196, 0.588], rel=1e-3)
    with pytest.raises(ValueError, match="fitted with sigma"):
        fitted.fit(X, 2 * X[:, 0]).prediction_interval(X, sigma=0.1)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
@pytest.mark.parametrize("seed", range(4))
def test_a_few_outliers_buy_no_spike(loss, seed):
    rng = np.random.default_rng(seed)
    table, fresh = rng.uniform(0, 3, (1000, 2)), rng.uniform(0, 3, (100_000, 2))
    y = table.prod(axis=1) + rng.normal(0, 0.1, 1000) + 100 * (np.arange(1000) < 2)
    regressor = SymbolicRegressor(loss=loss, max_generations=30, random_state=0).fit(table, y)
    assert np.abs(regressor.predict(fresh) - fresh.prod(axis=1)).max() < 0.2


def test_a_loss_without_a_slope_at_zero_is_accepted():
    regressor = SymbolicRegressor(loss="abs(y - prediction)**1.5", max_generations=3)
    assert str(regressor.fit([[2], [4], [6], [4]] * 5, [1, 2, 3, 2] * 5).model_) == "x0/2"


def test_large_counts_are_fitted_down_to_their_noise():
    counts = np.random.default_rng(5).poisson(1e8 * (1 + 0.01 * LAW))
    assert fit(counts, loss="poisson").model_.loss < 1.2


@pytest.mark.parametrize(("y", "message"), [(1e20 * LAW, "change its unit"), (1e6 + LAW, "subtract a constant")])
def test_a_loss_of_ones_own_refuses_what_single_precision_would_ruin(y, message):
    with pytest.raises(ValueError, match=message):
        fit(y, loss="(y - prediction)**2")


def test_a_refit_is_plain_least_squares_unless_the_formula_means_something_else():
    form = Formula.parse("1.0*x0*x1")
    assert form.fit(X, NOISY, loss="relative").fit(X, NOISY).loss == pytest.approx(form.fit(X, NOISY).loss)
    ceiling = form.fit(X, NOISY, loss=Quantile(0.9))
    assert ceiling.fit(X, NOISY).constants == pytest.approx(ceiling.constants, rel=1e-4)
