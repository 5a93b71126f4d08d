"""Valid inputs for each fuzzer to start from."""

import re
import tempfile
from pathlib import Path

import numpy as np
from parsimon import Formula, SymbolicRegressor, _core, gp

FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "fixtures"
BODY = slice(32, -4)
"""Of a stored run. The fuzzers put a header and a checksum round it again."""
TRIED_KEYS = re.compile(rb"\x80\x80\x04(?:[\x80-\xff]*[\x00-\x7f]){65536}")
"""This table would soak up nearly all the mutations, so the seeds have an empty one."""


def formula():
    calls = [f"{name}({', '.join(['x'] * arity)})" for name, arity in _core.operators()]
    return [*calls, "-2.5e-3*x**-2/(pi - `a \\u{60}b`)^θ + -(0)", "f(a) = -a*2.0; g(a, b) = f(b)/a; g(f(1), x)"]


def bnf():
    return ['<a> ::= <b> + <a> | f(<b>, <b>) # note\n<b> ::= x | "|" <a> \'<\'\n  | ""']


def cells():
    return ['a, "b ""c""" ,d\r\n\n"1.234,5 €",007\r"two\nlines",,-1e3']


def model():
    return [Formula.parse("x0 + 1.5").to_json(), *(path.read_bytes() for path in FIXTURES.glob("*.json"))]


def gp_run():
    curve = gp.Curve([0, 1, 2], [1, 0, 7], [0.5])
    small = {"population_size": 4, "max_length": 7, "mutation": gp.SubtreeMutation(3), "stop_when_solved": False}
    for settings in [
        {"seeds": "x", "bloat_control": ["tarpeian", gp.DynamicLimit(3), gp.Equalisation(2)], "init": "ramped"},
        {"search": "nsga2", "sharing": "behaviour", "demes": gp.Demes(2, interval=1), "crossover": "homologous"},
        {"selection": "epsilon_lexicase", "marker_levels": 1, "crossover": "size_fair"},
        {"selection": "proportionate", "bloat_control": "covariant", "sharing": "structure", "elitism": 1},
        {"search": "annealing", "mutation": ["hoist", "gaussian_noise", "truncation", "growth", "argument_swap"]},
    ]:
        yield gp.evolve(curve, max_generations=1, random_state=0, **small | settings)._stored()[BODY]


def regression_run():
    rows = np.arange(12.0)
    X, y = np.column_stack([1 + rows % 5, rows - 4]), 1 + rows * rows % 11
    small = {"max_generations": 2, "population_size": 4, "max_length": 12, "operators": ["add", "mul"]}
    for settings in [
        {},
        {"method": "nsga2", "operators": ["div", "sub", "f(a) = exp(a)*a"], "complexity": "nonlinearity"},
        {"islands": 2, "loss": "absolute", "max_generations": 3},
    ]:
        with tempfile.TemporaryDirectory() as folder:
            SymbolicRegressor(checkpoint=Path(folder, "run"), random_state=0, **small | settings).fit(X, y)
            yield TRIED_KEYS.sub(b"\0", Path(folder, "run").read_bytes()[BODY])


SEEDS = {seeds.__name__: seeds for seeds in (formula, bnf, cells, model, gp_run, regression_run)}
