"""Monotonicity, bounds, limits and costs, checked on the text of every member of the front."""

import ast
import itertools

import numpy as np
import pandas as pd
import pytest
import sympy
from parsimon import Formula, SymbolicRegressor

METHODS = pytest.mark.parametrize("method", ["guided", "nsga2"])
RNG = np.random.default_rng(0)
X = RNG.uniform([0, 0, 0.5], 4, (200, 3))
A, B, C = X.T
NOISE = RNG.normal(size=len(X))
WAVY = np.sin(1.2 * A) + B * C / 4 + 0.05 * NOISE


def fit(y, x=X, generations=12, **parameters):
    return SymbolicRegressor(max_generations=generations, random_state=0, n_jobs=1, **parameters).fit(x, y)


def box_points(x):
    ends = np.array([x.min(0), x.max(0)])
    shares = np.clip(np.random.default_rng(1).uniform(-0.1, 1.1, (3000, x.shape[1])), 0, 1)
    return np.vstack([list(itertools.product(*ends.T)), np.clip(ends[0] + shares * np.ptp(x, axis=0), *ends)])


def assert_shape(front, x, monotonic=None, bounds=(-np.inf, np.inf)):
    points = box_points(x)
    for member in front:
        formula = Formula.parse(str(member))
        values = formula.predict(points)
        slack = 1e-9 * np.abs(values).max()
        assert bounds[0] - slack <= values.min() <= values.max() <= bounds[1] + slack, member
        for (name, sign), share in itertools.product((monotonic or {}).items(), [1e-3, 0.1, 1]):
            moved, column = points.copy(), int(name[1:])
            moved[:, column] += share * (x[:, column].max() - moved[:, column])
            assert (sign * (formula.predict(moved) - values)).min() >= -slack, member


def calls(node):
    """The name and the arguments of a node of Python's own syntax tree."""
    if isinstance(node, ast.Call):
        return node.func.id, node.args
    if isinstance(node, ast.BinOp):
        return type(node.op).__name__.lower(), [node.left, node.right]
    is_signed = isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant)
    return ("neg", [node.operand]) if is_signed else (getattr(node, "id", "number"), [])


def nodes(node):
    return [node, *(below for argument in calls(node)[1] for below in nodes(argument))]


def nodes_of(formula):
    return nodes(ast.parse(str(formula), mode="eval").body)


@METHODS
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"operators": ["add", "mul"]},
        {"operators": ["add", "mul", "step", "abs"]},
        {"operators": ["add", "mul", "div", "gauss(x) = exp(-x**2)"], "loss": "absolute"},
    ],
)
def test_the_shape_holds_where_the_law_breaks_it(method, parameters):
    shape = {"monotonic": {"x0": -1, "x1": 1}, "bounds": (0, 3)}
    regressor = fit(WAVY, method=method, **shape, **parameters)
    assert_shape(regressor.front_, X, **shape)
    assert regressor.score(X, WAVY) > 0.4


def test_the_shape_holds_in_the_users_units_after_a_refit_on_all_rows():
    x = np.random.default_rng(2).uniform([1e6, 1000], [5e6, 1001], (40_000, 2))
    y = 1e9 + 1e3 * (np.sin(x[:, 0] / 2e6) - (x[:, 1] - 1000.2) ** 2)
    shape = {"monotonic": {"x0": 1, "x1": -1}, "bounds": (1e9, 1e9 + 900)}
    regressor = fit(y, x, **shape, operators=["add", "mul", "tanh", "exp"])
    assert_shape(regressor.front_, x, **shape)
    assert regressor.score(x, y) > 0.6


def test_symbolic_slopes_have_the_sign():
    symbols = sympy.symbols("x:3")
    for formula in fit(WAVY, monotonic={"x0": 1}, operators=["add", "mul", "div", "exp", "sin", "sqrt"]).front_:
        slope = sympy.lambdify(symbols, sympy.sympify(str(formula)).diff(symbols[0]))
        assert np.min(slope(*box_points(X).T)) >= -1e-9, formula


@pytest.mark.parametrize(
    ("law", "bounds"),
    [
        ("x0/(x0 + 0.01)", (0, 1)),
        ("x0**2.5/(3.0 + x0**2.5)", (0, 1)),
        ("sqrt(x0)*x1", (0, None)),
        ("step(x0 - 2.0)", None),
    ],
)
def test_plain_laws_are_proved_over_a_wide_box_that_includes_zero(law, bounds):
    x = np.vstack([[0, 0, 1], X * [250, 1, 1]])
    y, operators = Formula.parse(law).predict(x), ["add", "mul", "div", "pow", "step"]
    regressor = fit(y, x, 1, monotonic={"x0": 1}, bounds=bounds, initial_formulas=[law], operators=operators)
    assert regressor.score(x, y) > 1 - 1e-9


@pytest.mark.parametrize(
    "law", ["step(x0 - 1.0) - step(x0 - 2.0)", "x0 - 0.001*exp(-1e8*(x0 - 1.2345)**2)", "-1/(x0 - 2.0)"]
)
def test_a_jump_a_narrow_dip_and_a_pole_are_not_monotonic(law):
    with pytest.raises(ValueError, match="initial formula 0 cannot be shown"):
        fit(A, monotonic={"x0": 1}, initial_formulas=[law])


def test_a_deeply_nested_fraction_is_judged_quickly():
    fraction = "(" * 60 + "x0" + " + x0)/(x0 + x2)" * 60
    with pytest.raises(ValueError, match="cannot be shown"):
        fit(A, monotonic={"x0": 1}, initial_formulas=[fraction], max_length=500)


def test_constants_are_fitted_up_to_the_constraint():
    """The best parabola that rises throughout has its vertex at the end of the range."""
    y = np.sin(0.6 * A)
    best = np.polyval(np.polyfit((A - A.max()) ** 2, y, 1), (A - A.max()) ** 2)
    regressor = fit(y, template="a + b*x0 + c*x0**2", monotonic={"x0": 1})
    assert_shape(regressor.front_, X, {"x0": 1})
    assert regressor.model_.loss < 1.2 * np.mean((best - y) ** 2)


def test_a_law_is_cut_off_at_the_bounds():
    y = A * B - 2
    assert fit(y, bounds=(0, 9)).predict(X) == pytest.approx(np.clip(y, 0, 9))


def test_a_mean_count_is_never_negative():
    x = X[A + B > 2]
    counts = np.random.default_rng(0).poisson(5 * (x[:, 0] + x[:, 1] - 1.9))
    assert_shape(fit(counts, x, loss="poisson").front_, x, bounds=(0, np.inf))


@METHODS
@pytest.mark.parametrize("scale", [1, 1e4])
def test_limits_hold_as_printed(method, scale):
    y = np.sin(2 * np.sin(A) + B) + np.exp(-B * C / 3)
    limits = {"max_nesting": {"sin": {"sin": 0}, "exp": {"exp": 0, "mul": 1}}, "max_constants": 3}
    operators = ["add", "mul", "sin", "exp", "pow", "decay(x) = exp(-x)"]
    lengths = {"sin": 3, "pow": (1, 1)}
    front = fit(y, X * scale, method=method, operators=operators, max_argument_length=lengths, **limits).front_

    def depth(node, name):
        return max((depth(below, name) + (calls(below)[0] == name) for below in calls(node)[1]), default=0)

    assert len(front) > 1
    for formula in front:
        assert len(Formula.parse(str(formula)).constants) <= 3
        for node in nodes_of(formula):
            name, arguments = calls(node)
            assert all(len(nodes(below)) <= {"sin": 3, "pow": 1}.get(name, 99) for below in arguments), formula
            assert name not in ("sin", "exp") or depth(node, name) == 0, formula
            assert name != "exp" or depth(node, "mult") <= 1, formula


def test_exact_numbers_are_no_fitted_constants():
    regressor = fit(2 * np.pi * A * B + C, max_constants=0)
    assert all(len(formula.constants) == 0 for formula in regressor.front_)
    assert str(regressor.model_) == "x2 + 2*pi*x0*x1"


def test_costs_are_the_length_and_weigh_in_the_choice():
    frame = pd.DataFrame({"dear": A, "cheap": A + 0.003 * RNG.normal(size=len(A)), "b": B})
    y, costs = np.exp(A / 2) * B + 0.3 * NOISE, {"dear": 30, "exp": 2.5, "mul": 0.5}
    regressor = fit(y, frame, 20, costs=costs)
    price = {**costs, "mult": 0.5}
    lengths = [sum(price.get(calls(node)[0], 1) for node in nodes_of(formula)) for formula in regressor.front_]
    assert list(regressor.front_.complexities) == lengths
    assert set(regressor.model_.variables) == {"cheap", "b"}
    assert "cheap" not in str(fit(y, frame, 20, costs={"cheap": 30}).model_)


@pytest.mark.parametrize("parameters", [{"bounds": (10, 20)}, {"template": "f(x0)*x1", "bounds": (0, 1)}])
def test_a_tiny_budget_leaves_a_valid_model(parameters):
    regressor = SymbolicRegressor(max_time=1e-9, population_size=2, random_state=0, **parameters).fit(X, WAVY)
    assert_shape(regressor.front_, X, bounds=parameters["bounds"])


def test_a_run_with_knowledge_repeats_however_it_is_cut_up():
    knowledge = {"monotonic": {"x1": 1}, "units": {"x1": "m", "x2": "m"}, "target_unit": "m**2", "max_constants": 4}
    resumed = fit(WAVY, generations=4, warm_start=True, **knowledge).set_params(n_jobs=2).fit(X, WAVY)
    assert resumed.front_ == fit(WAVY, generations=8, **knowledge).front_


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"monotonic": {"x3": 1}}, "monotonic names 'x3'"),
        ({"monotonic": {"x0": 2}}, r"\+1 or -1"),
        ({"monotonic": [1, 1, 1]}, "monotonic must be a dict"),
        ({"bounds": (1, 0)}, "the lower first"),
        ({"bounds": (0, float("nan"))}, "bounds must be a pair"),
        ({"costs": {"sine": 2}}, "sine"),
        ({"costs": {"sin": -1}}, "must be from 0"),
        ({"costs": {"sin": 2}, "complexity": "recursive"}, "costs need"),
        ({"max_constants": -1}, "max_constants"),
        ({"max_nesting": {"sin": {"cosine": 0}}}, "cosine"),
        ({"max_nesting": {"sin": 0}}, "must be a dict"),
        ({"max_argument_length": {"exp": (1, 2)}}, "2 limits for 1"),
        ({"max_argument_length": {"exp": ()}}, "0 limits"),
        ({"max_constants": 1, "initial_formulas": ["1.5*x0 + 2.5"]}, "breaks max_constants"),
        ({"max_nesting": {"sin": {"sin": 0}}, "initial_formulas": ["sin(sin(x0))"]}, "breaks max_nesting"),
        ({"template": "x0 + f(x1)", "monotonic": {"x0": -1}}, "no formula was found .* monotonic and template"),
    ],
)
def test_bad_knowledge_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(WAVY, **parameters)


@pytest.mark.parametrize(
    "knowledge",
    [{"operators": ["mul", "div", "sqrt"]}, {"bounds": (0.5, 7.5), "max_constants": 1}],
    ids=["operators", "cut-offs"],
)
def test_a_front_keeps_to_the_settings_and_can_seed_a_search_under_them(knowledge):
    x, y = X + 1, np.minimum(2 * (A + 1) + 3 * np.sqrt(C + 1) / (B + 1), 7.5 if "bounds" in knowledge else np.inf)
    front = fit(y + 0.1 * NOISE, x, 25, **knowledge).front_
    seeded = fit(y + 0.1 * NOISE, x, 1, initial_formulas=front, **knowledge).front_
    assert seeded.losses[-1] < 1.2 * front.losses[-1]
