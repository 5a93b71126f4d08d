"""Input past a stated limit is refused with little memory, and input at the limit is taken."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")

# After the imports, each case may take 512 MiB more, and 20 s of processor time.
PRELUDE = """
import operator, os, resource, sys
from parsimon import Formula, SymbolicRegressor, gp

ant, bnf = gp.SantaFeAnt(), gp.Grammar.from_bnf
X, y = [[1.0], [2.0], [4.0], [5.0]], [1.0, 3.0, 2.0, 7.0]
for case in sys.argv[1:]:
    if child := os.fork():
        if status := os.waitpid(child, 0)[1]:
            print("died with status", status, flush=True)
        continue
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    try:
        print(f"gave {eval(case)!r:.500}", flush=True)
    except (TypeError, ValueError) as error:
        print(repr(error), flush=True)
    os._exit(0)
"""
DOUBLING = "''.join(f'<a{n}> ::= <a{n + 1}><a{n + 1}> ' for n in range(%d)) + '<a%d> ::= x'"
CASES = {
    "Formula.parse('x' + '+x' * 499_999).length": "gave 999999",
    "Formula.parse('x' + '+x' * 30_000_000)": "at most 1000000 nodes",
    "Formula.parse('(' * 999_999 + 'x' + ')' * 999_999).length": "gave 1",
    "Formula.parse('sin(' * 999_999 + 'x0' + ')' * 999_999).predict([[0.0]])": "gave array([0.])",
    "Formula.parse('(' * 60_000_000)": "at most 1000000 nodes",
    "Formula.parse('-' * 60_000_000 + 'x')": "at most 1000000 nodes",
    "Formula.parse('9' * 60_000_000)": "not a finite number",
    "Formula.from_json('[' * 60_000_000)": "model",
    "ant.parse('prog2(move, ' * 499_999 + 'move' + ')' * 499_999).depth": "gave 500000",
    "ant.parse('prog2(' * 10_000_000)": "at most 1000000 nodes",
    "ant.parse('m' * 60_000_000)": "expected a primitive",
    "len(bnf('<a> ::= ' + '|'.join(map(str, range(10_000)))).primitives)": "gave 10000",
    "bnf('<a> ::= x' + '|x' * 30_000_000)": "at most 10000 alternatives",
    "bnf('<a> ::= x | ' + '<a>' * 20_000_000)": "at most 100000 arguments",
    "bnf('<a> ::= x | ' + '<a>' * 1001)": "from 0 to 1000",
    "bnf('<' + 'a' * 1_000_000 + '> ::= x' + '|x' * 9999)": "at most 200 bytes",
    f"bnf({DOUBLING % (20, 20)})": "more than 1000000 nodes",
    f"bnf({DOUBLING % (99, 99)})": "more than 1000000 nodes",
    "gp.Grammar(map(gp.Terminal, range(10**12)))": "at most 10000 primitives",
    "gp.Grammar([gp.Function(max, 1000, name=f'f{n}') for n in range(10_000)])": "at most 100000 arguments",
    "gp.Grammar([gp.Function(max, 10**12)])": "from 0 to 1000",
    "gp.Grammar([gp.Constant(values=range(10**12))])": "at most 1000000 values",
    "gp.Parity(64)": "at most 20",
    "gp.Ant('S' + '#' * 60_000_000)": "16384",
    "gp.count_programs(ant, 10**9)": "at most 1001",
    "gp.evolve(ant, population_size=10**7 + 1)": "from 1 to 10000000",
    "gp.evolve(ant, demes=gp.Demes(10**9))": "from 1 to 10000",
    "gp.evolve(ant, init=gp.Uniform(10**6))": "from 1 to 5000",
    "gp.evolve(ant, init=gp.Full(2, 1000))": "too large",
    "gp.evolve(ant, init=gp.Uniform(5000), population_size=10**6)": "first generation",
    "gp.evolve(ant, init=gp.PTC2(10**6), population_size=10**4)": "first generation",
    "SymbolicRegressor(population_size=10**12).fit(X, y)": "population_size",
    "SymbolicRegressor(max_length=10**9).fit(X, y)": "max_length",
    "SymbolicRegressor(islands=10**9).fit(X, y)": "islands",
    "SymbolicRegressor(operators=['f(x) = x' + '*x' * 100]).fit(X, y)": "at most 100 nodes",
    "SymbolicRegressor(loss='y' + '-prediction' * 100).fit(X, y)": "100",
    "Formula.parse('f(' * 99 + 'x' + ')' * 99, operators=['f(x) = x*x'])": "at most 2000 nodes",
    "SymbolicRegressor(n_jobs=10**6).fit(X, y)": "up to 1024",
}


@pytest.fixture(scope="module")
def outcomes():
    result = subprocess.run([sys.executable, "-c", PRELUDE, *CASES], capture_output=True, text=True, check=True)
    return dict(zip(CASES, result.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_a_limit_holds(outcomes, case):
    assert len(outcomes[case]) < 2000
    assert CASES[case] in outcomes[case]
