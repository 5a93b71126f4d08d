"""The problems in Rust against plain interpreters, and problems in Python."""

import operator
import pickle
import re

import numpy as np
import pytest
from parsimon import gp

KOZA = """if_food_ahead(move, prog3(left, prog2(if_food_ahead(move, right), prog2(right, prog2(left, right))),
          prog2(if_food_ahead(move, left), move)))"""


def programs(problem, size=150):
    settings = {"max_generations": 3, "stop_when_solved": False, "random_state": 0, "max_length": 80}
    return gp.evolve(problem, population_size=size, **settings).population


def test_kozas_ant_finishes_at_step_545():
    assert gp.SantaFeAnt().walk(KOZA) == (89, 545)
    assert [gp.SantaFeAnt(steps).hits(KOZA) for steps in (400, 544, 545)] == [79, 88, 89]


@pytest.mark.parametrize("problem", [gp.SantaFeAnt(), gp.Ant("#.#..\n.S##.\n#...#", steps=20)])
def test_the_ant_agrees_with_one_made_of_lazy_primitives(problem):
    rows, ant = problem.trail.split(), {}
    cells = {complex(c, r): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}

    def ahead():
        cell = ant["at"] + ant["heading"]
        return complex(cell.real % len(rows[0]), cell.imag % len(rows))

    def act(turn):
        if ant["steps"] < problem.steps:
            ant.update(steps=ant["steps"] + 1, heading=ant["heading"] * turn, at=ahead() if turn == 1 else ant["at"])
            ant["food"].discard(ant["at"])

    grammar = gp.Grammar(
        [
            gp.Function(lambda turn=turn: act(turn), 0, name=name)
            for name, turn in [("move", 1), ("left", -1j), ("right", 1j)]
        ]
        + [gp.Function(lambda *_: None, arity, name=f"prog{arity}") for arity in (2, 3)]
        + [gp.Function(lambda yes, no: yes() if ahead() in ant["food"] else no(), 2, name="if_food_ahead", lazy=True)]
    )
    for program in programs(problem):
        start = next(cell for cell, mark in cells.items() if mark == "S")
        ant.update(at=start, heading=1, steps=0, food={cell for cell, mark in cells.items() if mark == "#"})
        routine = grammar.parse(str(program))
        while ant["steps"] < problem.steps:
            routine()
        assert program.fitness == len(ant["food"]) == problem.case_errors(program).sum()


LOGIC = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor, "not": np.logical_not, "eq": np.equal}
LOGIC |= {"nand": lambda a, b: ~(a & b), "nor": lambda a, b: ~(a | b), "if": np.where}
TABLE = np.random.default_rng(0).random(2**12) < 0.5


@pytest.mark.parametrize(
    ("problem", "target"),
    [
        (gp.Xor(), lambda bits: bits[0] ^ bits[1]),
        (gp.Parity(6, xor=True), lambda bits: bits.sum(axis=0) % 2 == 0),
        (gp.AllOnes(7), lambda bits: np.ones(128, bool)),
        (gp.Multiplexer(3), lambda bits: bits[3 + bits[0] + 2 * bits[1] + 4 * bits[2], np.arange(2048)]),
        (gp.TruthTable(TABLE, list(LOGIC)), lambda bits: TABLE),
    ],
)
def test_boolean_problems_agree_with_numpy(problem, target):
    count = len(problem.inputs)
    bits = np.arange(2**count) >> np.arange(count)[:, None] & 1 == 1
    functions = [gp.Function(it, {"not": 1, "if": 3}.get(name, 2), name=name) for name, it in LOGIC.items()]
    grammar = gp.Grammar([*functions, *map(gp.Input, problem.inputs)])
    for program in programs(problem):
        wrong = grammar.parse(str(program))(*bits) != target(bits)
        assert (program.hits, program.fitness) == ((~wrong).sum(), wrong.sum())
        assert (problem.case_errors(program) == wrong).all()


def div(a, b):
    return a / b if b else 1.0


ARITHMETIC = gp.Grammar(
    [*(gp.Function(it, 2) for it in (operator.add, operator.sub, operator.mul, div)), gp.Input("x"), gp.Constant()]
)


@pytest.mark.parametrize("problem", [gp.Sextic(), gp.Curve(np.linspace(-1, 1, 131), np.linspace(0, 1, 131) ** 2)])
def test_curves_agree_with_python(problem):
    for program in programs(problem):
        errors = np.abs(list(map(ARITHMETIC.parse(str(program)), problem.x.tolist())) - problem.y)
        assert (program.fitness, program.hits) == (pytest.approx(errors.mean()), (errors < 0.01).sum())


def test_the_polynomials_are_the_published_ones():
    cubic, square = "sub(x, mul(x, mul(x, x)))", "sub(1, mul(x, x))"
    assert gp.Sextic().score(f"mul({cubic}, {cubic})").solved
    assert gp.Quintic().hits(f"mul({cubic}, {square})") == 50


@pytest.mark.parametrize("scaling", [False, True])
@pytest.mark.parametrize("steps", [0, 3])
def test_regression_scores_what_its_formula_predicts(scaling, steps):
    X = np.random.default_rng(0).uniform(1, 2, (37, 3))
    y = 3 * X[:, 0] * X[:, 1] + np.sin(X[:, 2])
    problem = gp.Regression(X, y, linear_scaling=scaling, fitting_steps=steps, complexity="variables")
    for program in gp.evolve(problem, population_size=100, max_generations=5, random_state=0).front:
        error = np.mean((problem.formula(program).predict(X) - y) ** 2) / y.var()
        assert program.objectives == (pytest.approx(error), sum(name[0] == "x" for name in program.primitives))
    if scaling:
        assert problem.score("x0").fitness == pytest.approx(1 - np.corrcoef(X[:, 0], y)[0, 1] ** 2)
    assert (problem.score("add(mul(x0, x1), mul(x2, 9.0))").fitness < 0.01) == (scaling and steps > 0)


def test_a_chain_5000_deep_prints_parses_runs_breeds_and_pickles():
    text = "add(x, " * 4999 + "x" + ")" * 4999
    program = pickle.loads(pickle.dumps(ARITHMETIC.parse(text)))
    assert (program.depth, str(program), program(2)) == (5000, text, 10_000)
    run = gp.evolve(gp.Sextic(), seeds=text, seeding="copies", population_size=10, max_generations=2, random_state=0)
    assert pickle.loads(pickle.dumps(run)).population == run.population
    lazy = gp.Grammar([gp.Function(lambda a, b: a() + b(), 2, name="add", lazy=True), gp.Input("x")])
    with pytest.raises(RecursionError):
        lazy.parse(text)(2)


def test_bnf_programs_mean_what_their_sentences_do():
    text = "<e> ::= (<e> + <e>) | max(<e>, <e>) | <atom>\n<atom> ::= x | 2 | 0.5 | ten"
    grammar = gp.Grammar.from_bnf(text, {"(<e> + <e>)": operator.add, "max": max, "ten": 10}, inputs=["x"])
    for program in programs(gp.Problem(grammar, lambda program: abs(program(3) - 47))):
        assert program(3) == eval(program.sentence, {"x": 3, "ten": 10})


def test_an_arity_may_be_a_numpy_integer():
    assert gp.Grammar([gp.Function(operator.add, np.int64(2)), gp.Input("x")]).parse("add(x, x)")(2) == 4


def test_several_objectives_in_either_sense_give_the_true_front():
    grammar = gp.Grammar([gp.Function(operator.add, 2), gp.Terminal(1)])
    problem = gp.Problem(grammar, lambda it: (it(), it.depth), objectives=2, maximize=[True, False])
    run = gp.evolve(problem, population_size=50, max_depth=4, init=gp.Grow(1, 3), random_state=0)
    assert [program.objectives for program in run.front] == [(8, 4), (4, 3), (2, 2), (1, 1)]
    assert run.history["best_fitness"][-1] == 8


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gp.Grammar([gp.Function(abs, 1)]), "no tree of type `value` can end"),
        (lambda: gp.Grammar([gp.Input("x"), gp.Function(abs, [int])]), "type `int` can end"),
        (lambda: gp.Grammar([gp.Input("x"), gp.Terminal(1, name="x")]), "named `x`"),
        (lambda: gp.Grammar([gp.Input("x"), gp.Function(lambda: 0, 0)]), "primitive 1 needs"),
        (lambda: gp.Grammar([gp.Input("x"), gp.Function(abs, 1.0)]), "the inputs of `abs` must be"),
        (lambda: gp.Grammar([gp.Input("f(x)")]), "primitive 0 is named"),
        (lambda: gp.Grammar([gp.Constant(low=1, high=0)]), "finite bounds"),
        (lambda: gp.Grammar.from_bnf("<a> ::= x\n | <b>"), "<b> has no rule, at line 2, column 4"),
        (lambda: gp.Grammar.from_bnf("<a> ::= x", {"y": 1}), "no alternative 'y'"),
        (lambda: gp.SantaFeAnt().hits("prog2(move, jump)"), "found `jump`, at character 13"),
        (lambda: gp.Ant("S#\n.?"), "row 1, column 1"),
        (lambda: gp.TruthTable([0, 1, 1]), "3 rows"),
        (lambda: gp.Parity(64), "at most 20"),
        (lambda: gp.Regression([[1.0]], [1.0], operators=["plus"]), 'no operator "plus"'),
    ],
)
def test_a_fault_is_named_with_its_place(make, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        make()
