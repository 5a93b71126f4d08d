"""Templates, checked by matching Python's own syntax tree of every member of the front."""

import ast

import numpy as np
import pandas as pd
import pytest
from parsimon import Formula, SymbolicRegressor
from scipy.optimize import curve_fit

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.uniform(0.5, 4, (200, 3)), columns=["load", "time", "dose"])
NOISE = RNG.normal(size=len(FRAME))


def fit(y, template, frame=FRAME, generations=15, **parameters):
    parameters = {"random_state": 0, "n_jobs": 1, **parameters}
    return SymbolicRegressor(template=template, max_generations=generations, **parameters).fit(frame, y)


def columns(node):
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)} & set(FRAME)


def fills(node, pattern):
    is_hole = isinstance(pattern, ast.Call) and pattern.func.id in ("f", "g")
    if is_hole or (isinstance(pattern, ast.Name) and not columns(pattern)):
        return columns(node) <= columns(pattern)
    if isinstance(pattern, ast.Call):
        return getattr(node, "func", None) and node.func.id == pattern.func.id and fills(node.args[0], pattern.args[0])
    if isinstance(pattern, ast.Name | ast.Constant) or type(node) is not type(pattern):
        return ast.dump(node) == ast.dump(pattern)
    return all(map(fills, ast.iter_child_nodes(node), ast.iter_child_nodes(pattern)))


@pytest.mark.parametrize("method", ["guided", "nsga2"])
@pytest.mark.parametrize(
    "template", ["f(load)*exp(-g(time)/T)", "f(load, dose) + 2.5*g(time)**2", "log(time + a)*f(dose)"]
)
def test_every_member_keeps_the_skeleton_even_if_the_law_does_not(method, template):
    frame = FRAME * [1e4, 1, 1] + [0, 0, 1000]
    y = FRAME.eval("sin(load*time) + dose*load") + 0.1 * NOISE
    for formula in fit(y, template, frame, method=method).front_:
        assert fills(*(ast.parse(text, mode="eval").body for text in (str(formula), template))), formula


def test_the_holes_are_found():
    y = FRAME.eval("(load**2 + 1)*exp(-sqrt(time)/1.7)")
    assert str(fit(y, "f(load)*exp(-g(time)/T)", generations=40).model_) == "(load**2 + 1)*exp(-sqrt(time)/1.7)"


@pytest.mark.parametrize("size", [1e-20, 1, 1e12])
def test_parameters_are_fitted_as_scipy_fits_them(size):
    frame = pd.DataFrame({"kelvin": 250 + 100 * FRAME.load})
    y = 3e4 * np.exp(-5200 / frame.kelvin) + 0.05 * NOISE
    expected, _ = curve_fit(lambda t, a, e: a * np.exp(-e / t), frame.kelvin, y, [3e4, 5200])
    model = fit(size * y, "A*exp(-E/kelvin)", frame, loss="squared").model_
    assert model.predict(frame) / size == pytest.approx(expected[0] * np.exp(-expected[1] / frame.kelvin), abs=0.01)


def test_a_template_may_call_the_users_operators_and_seed_itself():
    y, operators = FRAME.eval("exp(-(time - 2.2)**2)*load**2 + 0.25"), ["add", "mul", "gauss(x) = exp(-x**2)"]
    regressor = fit(y, "gauss(time - centre)*f(load) + 0.25", operators=operators)
    assert regressor.predict(FRAME) == pytest.approx(y)
    seeded = fit(
        y, "exp(f(time))*g(load) + 0.25", generations=1, initial_formulas=["exp(-(time - 2.0)**2)*load**2 + 0.25"]
    )
    assert seeded.predict(FRAME) == pytest.approx(y)


@pytest.mark.parametrize(
    ("template", "parameters", "message"),
    [
        ("f(load)*tiem", {}, "did you mean 'time'"),
        ("f(load)*x1", {}, "'x1', which is no column"),
        ("f(laod)", {}, "laod"),
        ("f(q)", {}, "there is no column `q`"),
        ("sinh(load)*a", {}, "'sinh', which is no operator"),
        ("f(2*load)", {}, "a hole takes only columns"),
        ("a*load/(a + load)", {}, "`a` stands twice"),
        ("load(time)", {}, "`load` is a column"),
        ("2*load", {}, "needs a hole or a parameter"),
        ("f(load) +", {}, "template: "),
        (3, {}, "template must be text"),
        ("a*load + b*time", {"max_length": 5}, "more than max_length"),
        ("exp(exp(f(load)))", {"max_nesting": {"exp": {"exp": 0}}}, "itself breaks max_nesting"),
        ("f(load) + time", {"initial_formulas": ["dose + time"]}, "does not fill the template"),
    ],
)
def test_bad_templates_are_named(template, parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(NOISE, template, **parameters)


@pytest.mark.parametrize(("rate", "noise"), [(0.7342, 0.001), (1.75, 0), (np.pi, 0)])
def test_parameters_go_by_their_names_whether_fitted_or_exact(rate, noise):
    rng = np.random.default_rng(0)
    X = {"t": rng.uniform(0.1, 2, 80), "f(m)": rng.uniform(1, 3, 80)}
    y = 2.4137 * X["f(m)"] * np.exp(-rate * X["t"]) - 0.3719 + rng.normal(0, noise, 80)
    template, operators = "f(`f(m)`)*decay(k*t) + base", ["add", "mul", "decay(x) = exp(-x)"]
    regressor = SymbolicRegressor(template=template, operators=operators, max_generations=10, random_state=0)
    model = regressor.fit(X, y).model_
    for formula in model, Formula.from_json(model.to_json()), model.fit(X, y):
        assert formula.parameters == pytest.approx({"k": rate, "base": -0.3719}, abs=0.01)


def test_knowledge_may_name_a_column_of_dates_or_categories():
    days, kinds = np.arange(90), np.array(["a", "b", "c"] * 30)
    X, y = {"day": np.datetime64("2024-01-01") + days, "kind": kinds}, 0.1 * days + 5.0 * (kinds == "b")

    def fitted(**knowledge):
        return SymbolicRegressor(max_generations=5, random_state=0, **knowledge).fit(X, y)

    assert fitted(template="k*day + f(kind)").model_.parameters == pytest.approx({"k": 0.1})
    assert (np.diff(fitted(monotonic={"day": -1}).predict(X)[::3]) <= 0).all()
    front = fitted(costs={"kind": 1000}).front_
    assert front.complexities[-1] == front[-1].length + 999


def test_an_initial_formula_may_call_a_definition():
    X = np.linspace(0.1, 3, 50)[:, None]
    settings = {"operators": np.array(["mul", "bump(x) = x*exp(-x**3)"]), "initial_formulas": ["bump(x0)"]}
    y = X[:, 0] * np.exp(-(X[:, 0] ** 3))
    assert SymbolicRegressor(max_generations=1, **settings).fit(X, y).predict(X) == pytest.approx(y)


def test_a_written_number_has_no_error_and_spoils_no_other():
    rng = np.random.default_rng(0)
    table = rng.uniform(1, 3, (200, 2))
    target = 21.37 * table[:, 0] * table[:, 1] + rng.normal(0, 0.5, 200)
    model = SymbolicRegressor(template="9.81*f(x0)*x1", max_generations=10, random_state=0).fit(table, target).model_
    plain = Formula.parse("1.0*x0*x1").fit(table, target)
    assert model.standard_errors == pytest.approx([0, plain.standard_errors[0] / 9.81], rel=0.01)
