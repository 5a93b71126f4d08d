import numpy as np
import pytest
from parsimon import Formula


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x*y", 9),
        ("sin(x)", 4),
        ("sqrt(x)", 8),
        ("7*x**2 + 3*x + 5", 17),
        ("square(x)", 4),
        ("x**(1/3)", 8),
        ("cbrt(x)", 8),
        ("x**y", 16),
        ("x**0", 1),
        ("-abs(x)", 2),
        ("max(x, 1)", 3),
        ("aq(x, y)", 9),
    ],
)
def test_recursive_complexity_has_the_published_values(text, value):
    assert Formula.parse(text).complexity("recursive") == value


def test_recursive_complexity_saturates():
    assert Formula.parse("exp(exp(exp(exp(exp(x))))) * x").complexity("recursive") == np.finfo(float).max


def test_the_counting_measures():
    formula = Formula.parse("x*y + sin(x)")
    assert (formula.length, formula.depth) == (6, 3)
    assert [formula.complexity(name) for name in ("length", "variables", "visitation_length")] == [6, 3, 14]


@pytest.mark.parametrize(("text", "order"), [("3", 0), ("2*x0 + x1", 1), ("x0*x1 + x0", 2), ("(x0*x1)**3/2", 6)])
def test_a_polynomials_nonlinearity_is_its_degree(text, order):
    assert Formula.parse(text).complexity("nonlinearity") == order


@pytest.mark.parametrize(("name", "high"), [("exp", 1.0), ("exp", 6.0), ("sin", 10.0), ("log", 4.0)])
def test_a_functions_nonlinearity_is_the_chebyshev_degree_that_it_needs(name, high):
    x = np.linspace(0.5, high, 1000)
    y = getattr(np, name)(x)
    errors = [np.abs(np.polynomial.Chebyshev.fit(x, y, degree)(x) - y).max() for degree in range(1, 20)]
    needed = 1 + np.argmax(np.array(errors) < 1e-3 * np.ptp(y))
    assert abs(Formula.parse(f"{name}(x0)").complexity("nonlinearity", x[:, None]) - needed) <= 1


def test_an_unknown_measure_is_named():
    with pytest.raises(ValueError, match=r"size.*visitation_length"):
        Formula.parse("x").complexity("size")
