"""Times parsimon against pyoperon in one run: scoring and constant fitting on one thread, then parsimon's threads.

Both read the same text, and fit the same constants from the same starting values.
"""

import time

import numpy as np
import parsimon
import pyoperon as op

COLUMNS = 10
FUNCTIONS = {"arithmetic": [], "transcendental": ["exp", "log", "sin", "cos", "sqrt", "tanh"]}
OPERON_STEPS = 10


def random_text(rng, nodes, functions):
    """A formula whose every constant stands beside a subtree that varies, so that nothing can be folded."""
    if nodes < 3:
        return f"x{rng.integers(COLUMNS)}"
    if functions and rng.random() < 0.25:
        return f"{rng.choice(functions)}({random_text(rng, nodes - 1, functions)})"
    left = nodes - 2 if rng.random() < 0.35 else int(rng.integers(1, nodes - 1))
    right = f"{rng.uniform(0.5, 2):.3f}" if left == nodes - 2 else random_text(rng, nodes - 1 - left, functions)
    return f"({random_text(rng, left, functions)} {rng.choice(list('+-*/'))} {right})"


def workload(rng, functions, rows, count):
    """A table, and formulas of up to 50 nodes that have constants and are tame on it."""
    X = np.asfortranarray(rng.uniform(0.5, 2, (rows, COLUMNS)), dtype=np.float32)
    y = (np.sin(X[:, 0] * X[:, 1]) + X[:, 2] / X[:, 3] + 0.1 * rng.normal(size=rows)).astype(np.float32)
    texts = [random_text(rng, rng.integers(5, 51), functions) for _ in range(4 * count)]
    errors = parsimon.score(texts, X, y)
    return X, y, [text for text, error in zip(texts, errors, strict=True) if error < 1e4 and "." in text][:count]


class Operon:
    def __init__(self, X, y):
        self.columns = np.asfortranarray(np.column_stack([X, y]))  # Operon borrows it
        self.data = op.Dataset(self.columns)
        *inputs, target = sorted(self.data.Variables, key=lambda variable: variable.Index)
        self.hashes = {f"x{column}": variable.Hash for column, variable in enumerate(inputs)}
        self.problem = op.Problem(self.data)
        self.problem.TrainingRange = self.problem.TestRange = op.Range(0, len(y))
        self.problem.Target, self.problem.InputHashes = target, list(self.hashes.values())
        self.table, self.rng = op.DispatchTable(), op.RandomGenerator(0)
        self.evaluator = op.Evaluator(self.problem, self.table, op.MSE(), False)
        self.evaluator.Budget = 10**12
        self.solver = op.LMOptimizer(self.table, self.problem, OPERON_STEPS, len(y))
        self.optimizer = op.CoefficientOptimizer(self.solver)

    def parse(self, text):
        """Operon gives every variable a weight to fit; here only the written constants are free."""
        nodes = op.InfixParser.Parse(text, self.hashes).Nodes
        for node in nodes:
            node.Optimize = node.IsConstant
        tree = op.Tree(nodes).UpdateNodes()
        assert tree.CoefficientsCount == text.count(".")
        return tree

    def individuals(self, trees):
        individuals = [op.Individual() for _ in trees]
        for individual, tree in zip(individuals, trees, strict=True):
            individual.Genotype = tree
        return individuals

    def score(self, individuals):
        return np.array([self.evaluator(self.rng, individual)[0] for individual in individuals])

    def fit(self, trees):
        return [self.optimizer(self.rng, tree)[0] for tree in trees]


def timed(function, *arguments, **keywords):
    """The least of three times, and the result."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def compare_scoring(rng, kind, rows):
    X, y, texts = workload(rng, FUNCTIONS[kind], rows, 2000 if rows <= 1000 else 300)
    operon = Operon(X, y)
    theirs, their_errors = timed(operon.score, operon.individuals([operon.parse(text) for text in texts]))
    ours, our_errors = timed(parsimon.score, [parsimon.Formula.parse(text) for text in texts], X, y)
    agree = np.isclose(our_errors, their_errors, rtol=1e-2).mean()
    each = ours / len(texts) * 1e6
    print(f"score {kind:15}{rows:7} rows {each:7.2f} us  {theirs / ours:4.1f}x Operon  {agree:.0%} agree")


def compare_fitting(rng, kind):
    X, y, texts = workload(rng, FUNCTIONS[kind], 1000, 1000)
    operon = Operon(X, y)
    theirs, trees = timed(operon.fit, [operon.parse(text) for text in texts])
    their_losses = operon.score(operon.individuals(trees))
    formulas = [parsimon.Formula.parse(text) for text in texts]
    for steps in (5, 10, 20):
        ours, fitted = timed(parsimon.fit_constants, formulas, X, y, max_steps=steps)
        # A fit that fails counts with the constants that it started from.
        losses = parsimon.score([new or old for new, old in zip(fitted, formulas, strict=True)], X, y)
        ratios = (losses / their_losses)[np.isfinite(their_losses)]
        print(
            f"fit   {kind:15}{steps:4} steps {ours / len(texts) * 1e6:7.1f} us  {theirs / ours:4.1f}x Operon's"
            f" {OPERON_STEPS} steps  loss ratio: geometric mean {np.exp(np.log(ratios).mean()):.3f},"
            f" {np.mean(ratios < 0.99):.0%} lower, {np.mean(ratios > 1.01):.0%} higher"
        )


def compare_threads():
    X, y = parsimon.datasets.friedman2(rows=1000, random_state=0)
    for method in ("guided", "nsga2"):
        regressor = parsimon.SymbolicRegressor(max_generations=300, method=method, random_state=0)
        runs = [timed(lambda n=threads, r=regressor: r.set_params(n_jobs=n).fit(X, y).front_) for threads in (1, 2)]
        (one, front), (two, other) = runs
        print(f"two threads, {method}: {one / two:.2f}x one, {'the same' if front == other else 'ANOTHER'} front")


if __name__ == "__main__":
    print(f"instruction set: {parsimon.instruction_set()}")
    generator = np.random.default_rng(0)
    for name in FUNCTIONS:
        for size in (100, 1000, 10_000, 100_000):
            compare_scoring(generator, name, size)
    for name in FUNCTIONS:
        compare_fitting(generator, name)
    compare_threads()
