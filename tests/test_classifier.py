"""Labels, probabilities and class weights."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from parsimon import Formula, SymbolicClassifier
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, recall_score

RNG = np.random.default_rng(0)
X, X_TEST = RNG.uniform(-2, 2, (2, 600, 3))


def rings(X):
    return np.digitize(X[:, 0] ** 2 + X[:, 1] ** 2, [1.5, 3.5])


def fit(X, y, sample_weight=None, **settings):
    defaults = {"max_generations": 3, "population_size": 50, "random_state": 0, "n_jobs": 1}
    return SymbolicClassifier(**defaults | settings).fit(X, y, sample_weight)


def test_the_formula_is_the_log_odds_that_logistic_regression_finds():
    y = RNG.random(600) < expit(2 * X[:, 0] - 1.3 * X[:, 2] + 0.7)
    classifier, reference = fit(X, y, max_length=9), LogisticRegression(C=1e9).fit(X[:, [0, 2]], y)
    np.testing.assert_allclose(classifier.predict_proba(X), reference.predict_proba(X[:, [0, 2]]), atol=0.02)
    np.testing.assert_allclose(classifier.predict_proba(X)[:, 1], expit(classifier.model_.predict(X)))
    assert classifier.model_.loss == pytest.approx(log_loss(y, classifier.predict_proba(X)))
    assert classifier.model_.summary().startswith("log-odds of True = ")


def test_noise_gives_a_constant_and_a_rich_signal_a_longer_formula_than_the_description_length_allows():
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(4000, 12))
    assert fit(inputs[:300], rng.random(300) < 0.5, max_generations=20).model_.variables == ()
    front = fit(inputs, rng.random(4000) < expit(inputs @ (1.5 * 0.8 ** np.arange(12)))).front_
    assert front.chosen > front.index_by("description_length")


def test_a_table_that_a_long_formula_separates_gets_sober_probabilities():
    inputs, y = load_breast_cancer(return_X_y=True)
    losses = []
    for part in range(3):
        is_seen = np.arange(len(y)) % 3 == part
        classifier = fit(inputs[is_seen], y[is_seen], max_generations=60, population_size=200)
        losses.append(log_loss(y[~is_seen], classifier.predict_proba(inputs[~is_seen])))
    assert np.mean(losses) < 0.22


@pytest.mark.parametrize("settings", [{}, {"choice": "bic"}, {"max_constants": 2}, {"monotonic": {"x0": 1, "x1": -1}}])
@pytest.mark.parametrize("weights", [None, np.arange(80) % 3])
def test_shrinking_scales_each_formula_in_its_own_form_and_lists_its_true_loss(settings, weights):
    inputs, y = X[:80], 2 * X[:80, 0] > 1.3 * X[:80, 1]
    classifier, searched = fit(inputs, y, weights, **settings), fit(inputs, y, weights, **settings | {"choice": -1})
    front, originals = classifier.front_, {formula.length: formula for formula in searched.front_}
    factors = []
    for formula, complexity in zip(front, front.complexities, strict=True):
        odds, original = formula.predict(inputs), originals[complexity]
        factors.append(odds[1] / original.predict(inputs)[1])
        np.testing.assert_allclose(odds, factors[-1] * original.predict(inputs), atol=1e-9)
        assert (formula.length, len(formula.constants)) == (original.length, len(original.constants))
        assert formula.loss == pytest.approx(np.average(np.logaddexp(0, np.where(y, -odds, odds)), weights=weights))
    assert 0 < factors[front.chosen] < 0.9
    assert (np.diff(front.losses) < 0).all()
    np.testing.assert_array_equal(classifier.decision_function(X), front[front.chosen].predict(X))


def test_validation_data_choose_among_the_shrunk_formulas():
    inputs, held = (
        pd.DataFrame({"a": each[:80, 0], "b": each[:80, 1], "kind": ["p", "q"] * 40}) for each in (X, X_TEST)
    )
    y, y_val = (each["a"] > each["b"] ** 2 - 1 for each in (inputs, held))
    front, searched = (
        fit(inputs, y, choice=choice).fit(inputs, y, X_val=held, y_val=y_val).front_ for choice in (None, -1)
    )
    assert front[front.chosen] not in searched
    assert front.chosen == np.argmin([log_loss(y_val, expit(each.predict(held))) for each in front])


@pytest.mark.parametrize("settings", [{"bounds": (0.5, None)}, {"template": "2.5*f(x0)"}])
def test_nothing_is_shrunk_where_that_could_break_what_is_known(settings):
    y = X[:40, 0] > -1.5
    assert fit(X[:40], y, **settings).front_ == fit(X[:40], y, choice="best_fit", **settings).front_


def test_each_of_several_classes_has_its_formula():
    classifier = fit(X, np.array(["core", "ring", "sky"])[rings(X)], max_generations=30)
    odds = np.column_stack([formula.predict(X_TEST) for formula in classifier.model_])
    assert classifier.score(X_TEST, classifier.classes_[rings(X_TEST)]) > 0.9
    np.testing.assert_array_equal(classifier.decision_function(X_TEST), odds)
    shares = expit(odds) / expit(odds).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(classifier.predict_proba(X_TEST), shares, atol=1e-300)


@pytest.mark.parametrize(
    "make",
    [
        lambda is_on: is_on,
        lambda is_on: np.where(is_on, 7.0, -1.0),
        lambda is_on: np.where(is_on, "on", "off").tolist(),
        lambda is_on: np.datetime64("2024-01-01") + is_on.astype(int),
        lambda is_on: pd.Series(is_on, dtype="boolean"),
        lambda is_on: pd.Series(is_on.astype(int), dtype=object),
        lambda is_on: pd.Series(np.where(is_on, "on", "off"), dtype="category"),
        lambda is_on: pd.DataFrame({"state": np.where(is_on, "on", "off")}),
        lambda is_on: pl.Series(np.where(is_on, "on", "off")),
    ],
)
def test_any_label_comes_back_as_it_went_in(make):
    inputs = np.sign(X[:60]) + X[:60]
    y = make(inputs[:, 1] > 0)
    assert fit(inputs, y).predict(inputs).tolist() == np.ravel(np.asarray(y)).tolist()


def test_a_class_weight_is_a_weight_on_each_row_of_the_class():
    y = RNG.random(600) < expit(1.5 * X[:, 0] - 3)
    balanced = fit(X, y, class_weight="balanced")
    assert recall_score(y, balanced.predict(X)) > 0.7 > recall_score(y, fit(X, y).predict(X))
    assert fit(X, y, class_weight={True: 4}).front_ == fit(X, y, np.where(y, 4, 1)).front_


def test_where_the_formula_is_undefined_a_simpler_one_stands_in():
    positive = np.exp(2 * X[:, :1])
    y = RNG.random(600) < expit(2 * np.log(positive[:, 0]))
    classifier = fit(positive, y, operators=["log"], initial_formulas=["2.0*log(x0)"])
    assert "log" in str(classifier.model_)
    with pytest.warns(RuntimeWarning, match=r"not finite on 2 row\(s\), from row 1 on"):
        probabilities = classifier.predict_proba([[1.0], [-1.0], [0.0]])
    assert probabilities[0, 1] == pytest.approx(expit(Formula.parse(str(classifier.model_)).predict([[1.0]])[0]))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    with pytest.raises(ValueError, match="missing value"):
        classifier.predict_proba([[np.nan]])


def test_other_data_can_choose_the_formulas():
    classifier = fit(X, rings(X)).choose(X=X_TEST, y=rings(X_TEST))
    for label, front in enumerate(classifier.front_):
        margins = [np.where(rings(X_TEST) == label, 1, -1) * formula.predict(X_TEST) for formula in front]
        assert front.chosen == np.argmin(np.logaddexp(0, -np.array(margins)).mean(axis=1))
    with pytest.raises(ValueError, match="y has 3 in row 0, and the classes are 0, 1, 2"):
        classifier.choose(X=X[:1], y=[3])


@pytest.mark.parametrize(
    ("y", "settings", "cause"),
    [
        (["a", "a", "a"], {}, "1 class"),
        ([0.1, 0.2, 0.3], {}, "continuous"),
        (["a", None, "b"], {}, "missing value .* row 1"),
        (pd.Series(["a", "b", None], dtype="string"), {}, "missing value .* row 2"),
        (pd.Series(["a", 1, "b"]), {}, "all text or all numbers"),
        ([0, 1], {}, "y has 2"),
        ([0, 1, 1], {"class_weight": {"1": 2}}, "class_weight has '1'"),
        ([0, 1, 1], {"class_weight": {1: -2}}, "negative"),
        ([0, 1, 1], {"class_weight": "even"}, "balanced"),
        ([0, 1, 1], {"loss": "squared"}, "logistic"),
        ([0, 1, 2], {"monotonic": {"x0": 1}}, "two classes"),
    ],
)
def test_bad_labels_and_settings_are_named(y, settings, cause):
    with pytest.raises(ValueError, match=cause):
        fit(X[:3], y, **settings)
