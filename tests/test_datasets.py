import numpy as np
import pytest
from parsimon import Formula, datasets

PUBLISHED = {
    "poly10": ((250, 10), "x0*x1 + x2*x3 + x4*x5 + x0*x6*x8 + x2*x5*x9", 0),
    "pagie1": ((676, 2), "x0**4/(x0**4 + 1) + x1**4/(x1**4 + 1)", 0),
    "friedman1": ((5000, 10), "0.1*exp(4*x0) + 2 + 2*tanh(10*x1 - 5) + 3*x2 + 2*x3 + x4", 1),
    "friedman2": ((5000, 10), "10*sin(pi*x0*x1) + 5*(2*x2 - 1)**2 + 10*x3 + 5*x4", 1),
    "breiman": ((5001, 10), "3*x0 + step(x0)*(3*x1 + 2*x2 + x3) + step(-x0)*(3*x4 + 2*x5 + x6)", 2),
    "keijzer5": ((1000, 3), "30*x0*x2/(x0 - 10)/x1/x1", 0),
    "vladislavleva1": ((100, 2), "1/exp((x0 - 1)**2)/(1.2 + (x1 - 2.5)**2)", 0),
    "vladislavleva2": ((100, 1), "x0**3/exp(x0)*sin(2*x0)/2*(cos(x0) - cos(x0)**3 - 1)", 0),
    "vladislavleva7": ((300, 2), "(3 - x0)*(3 - x1) + 2*sin((4 - x0)*(4 - x1))", 0),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_each_problem_has_its_size_target_and_noise(name):
    shape, target, variance = PUBLISHED[name]
    is_grid = name in ("pagie1", "vladislavleva2")
    X, y = getattr(datasets, name)(**({} if is_grid else {"random_state": 0}))
    assert X.shape == shape
    assert np.mean((Formula.parse(target).predict(X) - y) ** 2) == pytest.approx(variance, rel=0.06, abs=1e-20)
