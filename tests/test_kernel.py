import os
import subprocess
import sys

import numpy as np
import pytest
from parsimon import score

FORMULAS = {
    "x0*x1 - x2/1.5": lambda x: x[0] * x[1] - x[2] / 1.5,
    "exp(-x0)*sin(3*x1) + log(x2)": lambda x: np.exp(-x[0]) * np.sin(3 * x[1]) + np.log(x[2]),
    "x0**x1 + tanh(x2)**3": lambda x: x[0] ** x[1] + np.tanh(x[2]) ** 3,
    "2.5": lambda x: 2.5,
}


@pytest.mark.parametrize("rows", [1, 17, 1000, 40_001])
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-12)])
def test_score_is_numpys_mean_squared_error(rows, dtype, tolerance):
    rng = np.random.default_rng(rows)
    X, y = rng.uniform(0.5, 2, (rows, 3)), rng.normal(size=rows)
    expected = [np.mean((function(X.T) - y) ** 2) for function in FORMULAS.values()]
    errors = score(list(FORMULAS), X, y, dtype=dtype)
    np.testing.assert_allclose(errors, expected, rtol=tolerance)
    np.testing.assert_array_equal(score(list(FORMULAS), X, y, dtype=dtype, n_jobs=3), errors)


def test_nothing_is_protected():
    assert np.isnan(score(["log(x0)"], [[1.0], [-1.0]], [0, 0])[0])
    assert np.isinf(score(["1/x0"], [[1.0], [0.0]], [0, 0])[0])


def instruction_set(name):
    command = [sys.executable, "-c", "import parsimon; print(parsimon.instruction_set())"]
    return subprocess.run(command, env=os.environ | {"PARSIMON_SIMD": name}, capture_output=True, text=True)


def test_an_instruction_set_can_be_forced():
    assert instruction_set("portable").stdout == "portable\n"
    assert 'no instruction set "abacus"' in instruction_set("abacus").stderr
