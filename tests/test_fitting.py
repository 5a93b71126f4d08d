import numpy as np
import pytest
from parsimon import fit_constants
from scipy.optimize import least_squares


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-3), ("float64", 1e-4)])
def test_constants_reach_the_loss_that_scipy_does(dtype, tolerance):
    rng = np.random.default_rng(0)
    X = rng.uniform(0.5, 3, (300, 2))

    def model(c):
        return c[0] * np.exp(c[1] * X[:, 0]) + c[2] * X[:, 1] / (c[3] + X[:, 1])

    y = model([2.0, -0.8, 3.0, 0.6]) + 0.05 * rng.normal(size=300)
    reference = least_squares(lambda c: model(c) - y, [1.0, -0.3, 1.0, 1.0])
    [fitted] = fit_constants(["1.0*exp(-0.3*x0) + 1.0*x1/(1.0 + x1)"], X, y, dtype=dtype, max_steps=30)
    assert fitted.loss == pytest.approx(2 * reference.cost / 300, rel=tolerance)
    assert fitted.loss == pytest.approx(np.mean((fitted.predict(X) - y) ** 2), rel=tolerance)


def test_linear_weights_need_no_steps():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(50, 2)), rng.normal(size=50)
    [fitted] = fit_constants(["0.0*x0 + 0.0*sin(x1) + 0.0"], X, y, dtype="float64", max_steps=0)
    design = np.column_stack([X[:, 0], np.sin(X[:, 1]), np.ones(50)])
    np.testing.assert_allclose(fitted.constants, np.linalg.lstsq(design, y)[0], rtol=1e-10)


def test_an_undefined_formula_gives_none():
    assert fit_constants(["1.0*log(x0)"], [[1.0], [-1.0]], [0, 0]) == [None]
