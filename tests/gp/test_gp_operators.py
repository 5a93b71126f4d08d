"""The defining property of each initialiser, crossover and mutation."""

import math
from collections import Counter

import numpy as np
import pytest
from parsimon import gp
from parsimon.gp._recipe import NAMES
from scipy import stats

TYPED = gp.Grammar.from_bnf("""
    <e> ::= x | y | neg(<e>) | add(<e>, <e>) | sub(<e>, <e>) | pick(<test>, <e>, <e>) | scale(<digit>, <e>)
    <test> ::= less(<e>, <e>) | both(<test>, <test>)
    <digit> ::= 1 | 2
""")
FLAT = gp.Problem(TYPED, lambda programs: [0] * len(programs), batch=True)
SEXTIC = gp.Sextic()


def first_generation(problem, size=2000, **settings):
    return gp.evolve(problem, population_size=size, max_generations=0, random_state=0, **settings).population


def mutants(problem, parent, mutation, size=500):
    return first_generation(problem, size, seeds=parent, seeding="mutated_copies", mutation=mutation)[1:]


def crossed(problem, seeds, crossover, size=2000, **settings):
    settings |= {"seeding": "copies", "selection": gp.Tournament(1), "crossover_rate": 1, "max_generations": 1}
    return gp.evolve(problem, seeds=seeds, crossover=crossover, population_size=size, random_state=0, **settings)


def test_full_and_grown_trees_lie_between_their_depths():
    full = first_generation(SEXTIC, init=gp.Full(3, 5))
    assert {(tree.depth, tree.length) for tree in full} == {(3, 7), (4, 15), (5, 31)}
    assert len(set(full)) == len(full)
    for problem in SEXTIC, FLAT:
        for init in gp.Grow(3, 5), gp.RampedHalfAndHalf(3, 5):
            assert {tree.depth for tree in first_generation(problem, init=init)} == {3, 4, 5}


def test_a_root_type_with_terminals_only_gives_valid_trees():
    problem = gp.Problem(gp.Grammar([gp.Terminal(1), gp.Terminal(2)]), lambda program: program())
    assert Counter(map(str, first_generation(problem, 50, init=gp.Full(3, 3)))).keys() == {"1", "2"}


def test_the_default_start_suits_tiny_grammars_long_ones_and_tight_limits():
    for text, lengths in ("<a> ::= x | y", {1}), ("<a> ::= " + "<b>" * 40 + "\n<b> ::= x | y", {41}):
        problem = gp.Problem(gp.Grammar.from_bnf(text), lambda program: 0)
        assert {tree.length for tree in first_generation(problem, 20)} == lengths
    assert [tree.depth for tree in first_generation(SEXTIC, 200, max_depth=2)] == [2] * 200


@pytest.mark.parametrize("init", [gp.PTC2(21), gp.RampedUniform(1, 21)])
def test_lengths_are_spread_evenly(init):
    lengths = Counter(tree.length for tree in first_generation(SEXTIC, 10_000, init=init))
    assert sorted(lengths) == list(range(1, 22, 2))
    assert stats.chisquare([lengths[length] for length in range(1, 20, 2)]).pvalue > 0.001


@pytest.mark.parametrize(("problem", "length"), [(gp.SantaFeAnt(), 5), (FLAT, 6)])
def test_uniform_sampling_passes_chi_square(problem, length):
    counts = Counter(first_generation(problem, 30_000, init=gp.Uniform(length)))
    assert len(counts) == gp.count_programs(problem, length)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_crossover_alone_gives_the_lagrange_distribution():
    trees = first_generation(SEXTIC, 30_000, init=gp.Lagrange(gp.Full(4, 4), 30))
    p, shares = 0.358402, np.bincount([tree.length // 2 for tree in trees]) / len(trees)
    expected = [(1 - 2 * p) * math.comb(2 * n + 1, n) * (1 - p) ** (n + 1) * p**n for n in range(20)]
    assert shares[:20] == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("crossover", ["size_fair", "homologous"])
def test_size_fair_crossover_has_no_expected_growth_for_any_parent(crossover):
    seeds = [first_generation(SEXTIC, 1, init=gp.Uniform(length))[0] for length in (21, 201)]

    def growth_of_the_short_seed(name):
        # Its children are nearly all the shorter half.
        return np.sort([tree.length for tree in crossed(SEXTIC, seeds, name, 40_000).population])[:19_500].mean() - 21

    children, removed, inserted = crossed(SEXTIC, seeds, crossover, 40_000).births.exchanges.sum(axis=0)
    assert abs(inserted - removed) / children < 0.2
    assert growth_of_the_short_seed(crossover) < 0.2 < growth_of_the_short_seed("subtree")


def test_homologous_crossover_keeps_positions():
    def children(kind):
        # Only leaves are cut, and a leaf is always replaced by a leaf.
        return set(map(str, crossed(gp.Parity(4), seed, kind(internal=0)).population))

    seed = "and(or(d0, d1), or(d2, d3))"
    assert children(gp.HomologousCrossover) == {seed}
    assert len(children(gp.SizeFairCrossover)) == 1 + 4 * 3


def test_two_children_share_out_their_parents_nodes():
    def nodes(crossover):
        children = crossed(gp.Parity(4), ["and(or(d0, d1), nor(d2, d3))"], crossover).population
        return set(Counter(name for child in children for name in child.primitives).values())

    assert nodes("two_child") == {2000}
    assert nodes("subtree") != {2000}


@pytest.mark.parametrize(
    ("mutation", "parent", "children"),
    [
        ("function_switch", "neg(add(x, y))", {"neg(sub(x, y))"}),
        ("terminal_switch", "scale(1, x)", {"scale(2, x)", "scale(1, y)"}),
        (
            "argument_swap",
            "pick(less(x, y), neg(x), y)",
            {"pick(less(y, x), neg(x), y)", "pick(less(x, y), y, neg(x))"},
        ),
        ("truncation", "neg(scale(1, x))", {"scale(1, x)", "neg(x)"}),
        ("hoist", "pick(less(x, x), neg(y), x)", {"x", "y", "neg(y)"}),
        (gp.SubtreeMutation(2), "x", {"x", "y", "neg(x)", "neg(y)"}),
    ],
)
def test_each_mutation_makes_exactly_its_neighbours(mutation, parent, children):
    assert set(map(str, mutants(FLAT, parent, mutation))) == children


def test_growth_puts_one_function_above_a_subtree():
    children = mutants(gp.Parity(2), "d0", "growth")
    assert len(set(children)) == 4 * 3
    assert all(child.length == 3 and "d0" in child.primitives for child in children)


def test_gaussian_noise_is_normal_and_keeps_listed_constants_listed():
    def values(constant):
        problem = gp.Problem(gp.Grammar([constant]), lambda program: 0)
        return [child() for child in mutants(problem, "3", gp.GaussianNoise(0.5), 2000)]

    assert stats.kstest(values(gp.Constant()), stats.norm(3, 0.5).cdf).pvalue > 0.001
    assert set(values(gp.Constant(values=[2, 3, 4, 50]))) == {2, 3, 4}


def test_size_fair_mutations_draw_their_lengths_fairly():
    parent = first_generation(gp.SantaFeAnt(), 1, init=gp.Uniform(30))[0]
    for mutation, widest in ("size_fair", 45), ("size_fair_subtree", 59):
        lengths = [child.length for child in mutants(gp.SantaFeAnt(), parent, mutation, 30_000)]
        assert np.mean(lengths) == pytest.approx(30, abs=4 * stats.sem(lengths))
        assert max(lengths) == widest


CHOICES = {"Init": "init", "Search": "search", "Selection": "selection", "Crossover": "crossover"}
CHOICES |= {"Mutation": "mutation", "BloatControl": "bloat_control", "Sharing": "sharing", "Demes": "demes"}
PARTS = [(CHOICES[it.__name__], name) for it, names in NAMES.items() if it.__name__ in CHOICES for name in names]


def typed_score(program):
    cases = [abs(program.primitives.count(name) - 3) for name in ("x", "neg", "less")]
    return gp.Score(sum(cases), cases=cases)


@pytest.mark.parametrize(("setting", "name"), [*PARTS, ("marker_levels", 2)])
def test_every_part_keeps_every_problem_valid_and_within_limits_on_any_threads(setting, name):
    X = np.random.default_rng(0).uniform(-1, 1, (20, 2))
    regression = gp.Regression(X, np.exp(X[:, 0]) * X[:, 1], operators=["add", "div", "log"], fitting_steps=1)
    searches = ["nsga2"] if name == "crowded_tournament" else ["generational", "nsga2"]
    for problem in gp.SantaFeAnt(), gp.Multiplexer(3), SEXTIC, regression, gp.Problem(TYPED, typed_score):
        for search in [name] if setting == "search" else searches:
            settings = {"search": search, setting: name, "max_length": 25, "max_depth": 7}
            settings |= {"population_size": 45, "max_generations": 4, "stop_when_solved": False, "random_state": 1}
            alone, together = (gp.evolve(problem, n_jobs=n_jobs, **settings) for n_jobs in (1, 3))
            assert alone.population == together.population
            assert len(alone.population) == 45
            assert all(
                problem.parse(tree) == tree and tree.length <= 25 and tree.depth <= 7 for tree in alone.population
            )
