"""Units, checked by running the text of every member of the front on pint's quantities."""

import numpy as np
import pandas as pd
import pint
import pytest
from parsimon import SymbolicRegressor

QUANTITY = pint.get_application_registry().Quantity
NAMES = {name: getattr(np, name) for name in ["sqrt", "exp", "log", "sin", "cos", "tanh", "pi"]}
NAMES |= {"asin": np.arcsin, "min": np.minimum, "max": np.maximum}
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.uniform(1, 5, (200, 5)), columns=["rho", "v", "d", "mu", "angle"])
UNITS = {"rho": "kg/m**3", "v": "m/s", "d": "m", "mu": "Pa*s"}
NOISE = RNG.normal(size=len(FRAME))


def fit(y, frame=FRAME, generations=12, **parameters):
    parameters = {"units": UNITS, "random_state": 0, "n_jobs": 1, **parameters}
    return SymbolicRegressor(max_generations=generations, **parameters).fit(frame, y)


def assert_units(front, target, frame=FRAME, units=UNITS):
    columns = {name: QUANTITY(frame[name].to_numpy()[:3], units.get(name, "")) for name in frame}
    for formula in front:
        found = QUANTITY(eval(str(formula), NAMES, columns)).dimensionality
        wanted = found if target is None else QUANTITY(1, target).dimensionality
        assert all(found[base] == pytest.approx(wanted[base]) for base in [*found, *wanted]), formula


@pytest.mark.parametrize("method", ["guided", "nsga2"])
@pytest.mark.parametrize("target", ["N", "", None])
def test_every_member_is_consistent_even_if_the_law_is_not(method, target):
    front = fit(FRAME.eval("rho + sin(v)*d") + 0.1 * NOISE, target_unit=target, method=method).front_
    assert len(front) > 1
    assert_units(front, target)


@pytest.mark.parametrize(
    "parameters",
    [
        {
            "operators": ["add", "mul", "div", "gauss(x) = exp(-x**2)", "norm(a, b) = sqrt(a**2 + b**2)"],
            "loss": "huber",
        },
        {"bounds": (0, None), "monotonic": {"v": 1}},
        {"template": "f(rho, v, d, mu)*g(angle)"},
    ],
)
def test_units_combine_with_other_knowledge(parameters):
    y = FRAME.eval("rho*v**2*d**2*angle + 9*mu*v*d") + NOISE
    regressor = fit(y, target_unit="N", **parameters)
    assert_units(regressor.front_, "N")
    assert regressor.score(FRAME, y) > 0.95


def test_badly_scaled_columns_stay_consistent():
    frame = FRAME * [1e-12, 1e9, 1, 1, 1] + [0, 0, 1e4, 0, 0]
    regressor = fit(y := frame.eval("rho*v**2*d**2*sin(angle)"), frame, target_unit="N")
    assert_units(regressor.front_, "N", frame)
    assert regressor.predict(frame) == pytest.approx(y, rel=1e-6)


def test_a_group_takes_a_fitted_exponent():
    regressor = fit(FRAME.eval("0.023*(rho*v*d/mu)**0.83*angle**0.37"), target_unit="dimensionless")
    assert sorted(regressor.model_.constants) == pytest.approx([0.023, 0.37, 0.83])


def test_a_cube_root_makes_a_length():
    frame, units = FRAME[["rho", "d"]].rename(columns={"d": "mass"}), {"rho": "kg/m**3", "mass": "kg"}
    regressor = fit(np.cbrt(frame.mass / frame.rho), frame, units=units, target_unit="m")
    assert str(regressor.model_) == "(mass/rho)**(1/3)"


def test_a_constant_column_brings_its_unit():
    frame, units = pd.DataFrame({"d": FRAME.d, "g": 9.81}), {"d": "m", "g": "m/s**2"}
    regressor = fit(2 * np.pi * np.sqrt(frame.d / frame.g), frame, units=units, target_unit="s")
    assert str(regressor.model_) == "2*pi*sqrt(d/g)"


def test_an_initial_formula_may_write_its_exponents_as_decimals():
    regressor = fit(FRAME.eval("(mu*v/rho/d)**0.5"), generations=1, initial_formulas=["(mu*v/(rho*d))**0.5"])
    assert regressor.model_.loss < 1e-20


def test_constants_absorb_the_ratio_of_two_units():
    regressor = fit(1000 * FRAME.d + FRAME.v, units={"d": "km", "v": "m"}, target_unit="m")
    assert str(regressor.model_) == "v + 1000*d"


def test_constants_may_carry_units():
    y = 3.3 * FRAME.rho / (0.7 + FRAME.rho) + 2.2 * np.log(FRAME.d / 1.7)
    regressor = fit(y, generations=30, target_unit="K", dimensional_constants=True)
    assert regressor.predict(FRAME) == pytest.approx(y)
    assert "log(d)" not in str(regressor.front_.to_dict())


@pytest.mark.parametrize("law", ["v + d", "sin(v)*d", "v*d"])
def test_columns_alone_must_still_agree_when_constants_carry_units(law):
    with pytest.raises(ValueError, match="breaks units"):
        fit(NOISE, target_unit="m", dimensional_constants=True, initial_formulas=[law])
    regressor = fit(FRAME.eval(law), target_unit="m", dimensional_constants=True)
    assert regressor.score(FRAME, FRAME.eval(law)) > 0.999
    assert law not in map(str, regressor.front_)


def test_a_tiny_budget_leaves_a_consistent_model():
    front = fit(NOISE, generations=1, target_unit="N", population_size=2, method="nsga2").front_
    assert_units(front, "N")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"target_unit": "K*m"}, r"no column brings \[temperature\];"),
        ({"units": {"v": "m/s"}, "target_unit": "m"}, "no product of powers"),
        ({"units": {"rh0": "kg"}}, "did you mean 'rho'"),
        ({"units": {"v": "furlongs/forthnight"}}, "the unit of 'v'.*pint cannot read"),
        ({"units": {"v": "m/"}}, "pint cannot read"),
        ({"units": {"v": 3}}, "must be text"),
        ({"units": {"v": "degC"}}, "zero is arbitrary"),
        ({"template": "f(d)*exp(-v/T)"}, "the template itself breaks the units"),
        ({"target_unit": "N", "operators": ["add", "sin"]}, "no formula was found"),
    ],
)
def test_bad_units_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(NOISE, **parameters)
