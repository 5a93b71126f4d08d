"""Programs bred and scored in a second of CPU time, on one thread: parsimon against DEAP, with the same settings.

python benches/against_deap.py [generations]
"""

import operator
import random
import sys
import time
from functools import partial

from deap import algorithms, base, creator, tools
from deap import gp as deap
from parsimon import gp

POPULATION, TOURNAMENT, CROSSOVER, MAX_DEPTH = 500, 7, 0.9, 17
RUNS, DEAP_SECONDS, OWN_SECONDS = 2, 15.0, 3.0


def primitive_set(inputs, functions):
    primitives = deap.PrimitiveSet("main", inputs)
    for function, arity in functions:
        primitives.addPrimitive(function, arity, name=f"f{len(primitives.mapping)}")
    return primitives


class Ant:
    """Written as in DEAP's own example: the primitives build a routine, and the routine drives this object."""

    def __init__(self, trail):
        rows = trail.split()
        self.pellets = {(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#"}

    def ahead(self):
        return (self.row + self.down) % 32, (self.column + self.across) % 32

    def move(self):
        if self.steps < 600:
            self.steps += 1
            self.row, self.column = cell = self.ahead()
            self.food.discard(cell)

    def turn(self, sign):
        if self.steps < 600:
            self.steps += 1
            self.down, self.across = sign * self.across, -sign * self.down

    def branch(self, yes, no):
        (yes if self.ahead() in self.food else no)()

    def error(self, routine):
        self.food, self.steps, self.row, self.column, self.down, self.across = set(self.pellets), 0, 0, 0, 0, 1
        while self.steps < 600 and self.food:
            routine()
        return len(self.food)


def in_turn(*routines):
    for routine in routines:
        routine()


def deap_ant(problem):
    ant = Ant(problem.trail)
    shapes = [(ant.branch, 2), (in_turn, 2), (in_turn, 3)]
    primitives = primitive_set(0, [(partial(partial, function), arity) for function, arity in shapes])
    for name, action in {"move": ant.move, "left": partial(ant.turn, -1), "right": partial(ant.turn, 1)}.items():
        primitives.addTerminal(action, name)
    return primitives, ant.error


def deap_boolean(inputs, functions, rule):
    rows = [[row >> place & 1 for place in range(inputs)] for row in range(2**inputs)]
    cases = [(row, rule(row)) for row in rows]
    return primitive_set(inputs, functions), lambda program: sum(program(*row) != target for row, target in cases)


def deap_parity(_):
    functions = [operator.and_, operator.or_, lambda a, b: 1 - (a & b), lambda a, b: 1 - (a | b)]
    return deap_boolean(6, [(function, 2) for function in functions], lambda row: 1 - sum(row) % 2)


def deap_multiplexer(_):
    functions = [(operator.and_, 2), (operator.or_, 2), (operator.not_, 1), (lambda a, b, c: b if a else c, 3)]
    return deap_boolean(11, functions, lambda row: row[3 + row[0] + 2 * row[1] + 4 * row[2]])


def div(a, b):
    return a / b if b else 1.0


ARITHMETIC = [operator.add, operator.sub, operator.mul, div]


def mean_error(problem):
    points = list(zip(problem.x.tolist(), problem.y.tolist(), strict=True))
    return lambda program: sum(abs(program(x) - y) for x, y in points) / len(points)


def deap_sextic(problem):
    primitives = primitive_set(1, [(function, 2) for function in ARITHMETIC])
    primitives.addEphemeralConstant("constant", partial(random.choice, problem.constants))
    return primitives, mean_error(problem)


def in_python(problem):
    functions = [gp.Function(function, 2) for function in ARITHMETIC]
    return gp.Problem(
        gp.Grammar([*functions, gp.Input("x"), gp.Constant(values=problem.constants)]), mean_error(problem)
    )


def exchange(first, second):
    """Koza's crossover. DEAP's own never cuts at the root, so its sextic runs stall among trees of three nodes."""

    def branch(tree):
        is_internal = random.random() < 0.9
        points = [at for at, node in enumerate(tree) if (node.arity > 0) == is_internal]
        return tree.searchSubtree(random.choice(points or [0]))

    here, there = branch(first), branch(second)
    first[here], second[there] = second[there], first[here]
    return first, second


def run_deap(primitives, error, generations, seed):
    """Returns the mean length over the run. DEAP counts the root as depth 0, and does not itself retry repeats."""
    random.seed(seed)
    toolbox, lengths = base.Toolbox(), tools.Statistics(len)
    toolbox.register("evaluate", lambda tree: (error(deap.compile(tree, primitives)),))
    toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
    toolbox.register("mate", exchange)
    toolbox.decorate("mate", deap.staticLimit(operator.attrgetter("height"), MAX_DEPTH - 1))
    lengths.register("total", sum)
    distinct = {}
    while len(distinct) < POPULATION:
        tree = creator.Tree(deap.genHalfAndHalf(primitives, 1, 5))
        distinct[str(tree)] = tree
    population = list(distinct.values())
    _, log = algorithms.eaSimple(population, toolbox, CROSSOVER, 0.0, generations, lengths, verbose=False)
    return sum(log.select("total")) / POPULATION / len(log)


def run_own(problem, generations, seed):
    settings = {"selection": gp.Tournament(TOURNAMENT), "crossover": "two_child", "crossover_rate": CROSSOVER}
    settings |= {"population_size": POPULATION, "max_depth": MAX_DEPTH, "mutation": None, "stop_when_solved": False}
    run = gp.evolve(problem, init="ramped", max_generations=generations, random_state=seed, n_jobs=1, **settings)
    return run.history["mean_length"].mean()


def pace(run, generations, least_runs, least_seconds):
    """Programs a second, and their mean length."""
    start, lengths = time.process_time(), []
    while len(lengths) < least_runs or time.process_time() - start < least_seconds:
        lengths.append(run(generations, len(lengths)))
    return len(lengths) * POPULATION * (generations + 1) / (time.process_time() - start), sum(lengths) / len(lengths)


def main(generations=50):
    creator.create("Error", base.Fitness, weights=(-1.0,))
    creator.create("Tree", deap.PrimitiveTree, fitness=creator.Error)
    sextic = gp.Sextic()
    print(
        "| Problem | DEAP, programs/s | mean length | parsimon, programs/s | mean length | Ratio |\n" + "|---" * 6 + "|"
    )
    for peer, problem, versions in [
        (deap_sextic, sextic, {"Sextic": None, "Sextic, written in Python": in_python(sextic)}),
        (deap_ant, gp.SantaFeAnt(), {"Santa Fe ant": None}),
        (deap_parity, gp.Parity(6), {"Even-6 parity": None}),
        (deap_multiplexer, gp.Multiplexer(3), {"11-multiplexer": None}),
    ]:
        theirs = pace(partial(run_deap, *peer(problem)), generations, RUNS, DEAP_SECONDS)
        for name, version in versions.items():
            ours = pace(partial(run_own, version or problem), generations, RUNS, OWN_SECONDS)
            cells = [f"{value:,.0f}" for value in (*theirs, *ours)]
            print(f"| {name} | {' | '.join(cells)} | {ours[0] / theirs[0]:,.1f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
