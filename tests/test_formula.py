"""Parsing, printing, evaluating and differentiating."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy
from parsimon import Formula, SymbolicRegressor
from samples import AWKWARD_NAMES, CALLS, CORNERS, random_text, weighted_sum


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("2.5*x0/(0.8+x0)", "2.5*x0/(0.8 + x0)"),
        ("((x0-x1))-x2", "x0 - x1 - x2"),
        ("a-(b-c)", "a - (b - c)"),
        ("-x^2", "-x**2"),
        ("(a**b)**c", "(a**b)**c"),
        ("ln(x) + arcsin(x)", "log(x) + asin(x)"),
        ("0.00012345*x + 6.674E-11", "0.00012345*x + 6.674e-11"),
        ("`Temp [K]`*`lambda`*θ", "`Temp [K]`*`lambda`*θ"),
    ],
)
def test_printing_keeps_the_tree_as_written(text, printed):
    assert str(Formula.parse(text)) == printed


def test_random_formulas_parse_back_to_the_same_tree():
    rng = np.random.default_rng(0)
    for text in [*CORNERS, *(random_text(rng, 5) for _ in range(1000))]:
        formula = Formula.parse(text)
        assert Formula.parse(str(formula))._expression.tokens() == formula._expression.tokens(), text


def test_any_name_parses_back_and_prints_on_one_harmless_line():
    text = str(weighted_sum(AWKWARD_NAMES))
    assert text.isprintable()
    assert Formula.parse(text).variables == tuple(map(str, AWKWARD_NAMES))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "expected a number"), ("x +", "expected a number"), ("2 x", "operator"), ("(x", r"expected `\)`"),
     ("foo(x)", "no function `foo`"), ("min(x)", "takes 2"), ("1e999", "finite"), ("`a", "never closed")],
)  # fmt: skip
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        Formula.parse(text)


def test_an_undefined_row_is_nan_with_one_warning_that_names_the_cause():
    with pytest.warns(RuntimeWarning, match=r"2 row\(s\): in row 1, it computes log\(-1.0\)") as caught:
        values = Formula.parse("2*log(x1)").predict([[0, 1], [0, -1], [0, -2]])
    np.testing.assert_array_equal(values, [0, np.nan, np.nan])
    assert len(caught) == 1


@pytest.mark.parametrize("rows", [0, 1, 2047, 2048, 2049, 5000])
def test_predictions_match_numpy_across_tiles(rows):
    X = np.random.default_rng(rows).uniform(1, 2, (rows, 4))
    expected = 2.5 * np.exp(X[:, 3]) / X[:, 1] ** 3
    np.testing.assert_allclose(Formula.parse("2.5*exp(x3)/x1**3").predict(X), expected, rtol=1e-14)


def test_threads_change_no_prediction_and_miss_no_gap():
    X, formula = np.random.default_rng(0).uniform(1, 2, (400_001, 2)), Formula.parse("1e200*sin(x0)/x1")
    np.testing.assert_array_equal(formula.predict(X, n_jobs=3), formula.predict(X, n_jobs=1))
    X[-1, 1] = np.inf
    with pytest.raises(ValueError, match="'x1' has infinity in row 400000"):
        formula.predict(X, n_jobs=3)


def test_the_printed_front_is_what_is_computed():
    x = np.linspace(1, 9, 60)
    y = 0.00012345 * x**2.5 * (1 + 0.01 * np.random.default_rng(0).normal(size=60))
    regressor = SymbolicRegressor(max_generations=5, loss="squared", random_state=0).fit(x[:, None], y)
    functions = {"min": np.minimum, "max": np.maximum}
    for formula in regressor.front_:
        predicted = formula.predict(x[:, None])
        np.testing.assert_allclose(eval(str(formula), vars(np) | functions | {"x0": x}), predicted, rtol=1e-9)
        assert formula.loss == pytest.approx(np.mean((predicted - y) ** 2), rel=1e-9, abs=0)
        assert Formula.parse(str(formula))._expression.tokens() == formula._expression.tokens()


def test_a_chain_5000_deep_prints_parses_evaluates_and_pickles():
    formula, expected = Formula.parse("sin(" * 5000 + "x0" + ")" * 5000), 1.0
    for _ in range(5000):
        expected = np.sin(expected)
    assert formula.depth == 5001
    for twin in [Formula.parse(str(formula)), pickle.loads(pickle.dumps(formula)), copy.deepcopy(formula)]:
        assert twin.predict([[1.0]]) == pytest.approx([expected], rel=1e-11)
    assert Formula.from_json(formula.to_json()) == formula
    assert formula.to_latex().count(r"\sin") == formula.to_graphviz().count("sin") == 5000
    with pytest.raises(ValueError, match="more than SymPy can take"):
        formula.to_sympy()
    with pytest.raises(ValueError, match="more than 1000000 nodes"):
        formula.derivative("x0")


@pytest.mark.parametrize("text", [*CALLS, "x0**3*sin(x0*x1)/(1.5 + x0**2.5)", "x1**x0 - 2.5"])
@pytest.mark.parametrize("column", [0, 1])
def test_derivatives_match_central_differences(text, column):
    formula, X = Formula.parse(text), np.random.default_rng(0).uniform(0.1, 0.9, (20, 2))
    step = 1e-6 * np.eye(2)[column]
    expected = (formula.predict(X + step) - formula.predict(X - step)) / 2e-6
    derivative = Formula.parse(str(formula.derivative(f"x{column}")))
    np.testing.assert_allclose(derivative.predict(X), expected, rtol=1e-6, atol=1e-8)


def test_a_derivative_reads_as_one_would_write_it_and_holds_at_zero():
    formula = Formula.parse("2.5*x**3 + y")
    assert str(formula.derivative("x")) == "3*x**2*2.5"
    assert formula.derivative("x").predict({"x": [0.0]}) == [0]
    assert formula.derivative("x").to_sympy() == sympy.diff(formula.to_sympy(), "x")
    with pytest.raises(ValueError, match="no variable 'z'"):
        formula.derivative("z")


def test_rounding_changes_the_model_itself():
    rounded = Formula.parse("1.23456e-7*x0**2 + 987.6").rounded(2)
    assert (str(rounded), rounded.loss) == ("1.2e-7*x0**2 + 990.0", None)


def test_the_import_and_the_help_load_no_heavy_library():
    code = "import sys, parsimon.cli; parsimon.cli.parser().format_help(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "parsimon._core" in loaded
    assert not loaded & {"sklearn", "scipy", "sympy", "pandas", "matplotlib", "rich", "narwhals", "joblib"}
