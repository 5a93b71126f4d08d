"""Whole runs: their settings, their history, their callbacks, and how they end."""

import operator
import re
import signal
import threading

import numpy as np
import pytest
from parsimon import gp

ANT, SEXTIC = gp.SantaFeAnt(), gp.Sextic()
COUNTING = gp.Grammar([gp.Function(operator.add, 2), gp.Terminal(1), gp.Terminal(-1)])


def test_a_run_stops_at_a_solution_unless_told_not_to():
    run = gp.evolve(gp.Multiplexer(2), random_state=0)
    assert (run.best.hits, run.solved_at) == (64, len(run.history) - 1)
    longer = gp.evolve(gp.Multiplexer(2), random_state=0, stop_when_solved=False)
    assert (len(longer.history), longer.solved_at) == (51, run.solved_at)


def test_the_history_describes_what_a_callback_sees_and_the_callback_can_stop_it():
    def check(generation):
        members, record = generation.population, generation.record
        for name in "length", "depth", "hits", "fitness":
            assert record[f"mean_{name}"] == pytest.approx(np.mean([getattr(member, name) for member in members]))
        assert record["structural_diversity"] == len(set(members)) / 100
        assert record["behavioural_diversity"] == len({ANT.case_errors(member).tobytes() for member in members}) / 100
        return generation.number == 3

    assert list(gp.evolve(ANT, population_size=100, callback=check, random_state=0).history["generation"]) == [
        0,
        1,
        2,
        3,
    ]


def test_elitism_and_hill_climbing_never_lose_ground():
    def worsens(column, **settings):
        run = gp.evolve(SEXTIC, population_size=10, mutation_rate=1, random_state=0, **settings)
        return (np.diff(run.history[column]) > 1e-12).any()

    assert worsens("best_fitness")
    assert not worsens("best_fitness", elitism=1)
    assert not worsens("median_fitness", search="hill_climbing")
    assert worsens("median_fitness", search="annealing")


def test_a_setting_may_be_switched_off_or_serve_only_the_seeds():
    def population(**settings):
        return gp.evolve(ANT, population_size=20, max_generations=2, random_state=0, **settings).population

    assert population(search="hill_climbing", crossover=None, elitism=0) == population(search="hill_climbing")
    seeded = {"search": "random", "elitism": 19, "seeds": "move", "seeding": "mutated_copies"}
    assert population(mutation="growth", **seeded) != population(mutation="terminal_switch", **seeded)


@pytest.mark.parametrize("search", ["hill_climbing", "annealing", "generational", "nsga2"])
@pytest.mark.parametrize("demes", [None, gp.Demes(4), gp.Demes(20)])
def test_the_population_has_its_size_though_the_limits_refuse_most_draws(search, demes):
    settings = {"search": search, "demes": demes, "population_size": 41, "max_depth": 3, "max_generations": 2}
    sizes = []
    gp.repeat(SEXTIC, 5, callback=lambda it: sizes.append(len(it.population)), random_state=0, n_jobs=1, **settings)
    assert sizes == [41] * 15


def test_copies_fill_a_first_generation_that_hardly_any_draw_fits():
    settings = {"init": gp.Uniform(31), "max_depth": 6, "population_size": 3000, "max_generations": 0}
    population = gp.evolve(SEXTIC, random_state=0, **settings).population
    assert len(set(population)) < len(population) == 3000
    assert {(program.length, program.depth) for program in population} == {(31, 6)}


def test_random_search_does_not_learn():
    means = gp.evolve(ANT, search="random", init="uniform", max_generations=20, random_state=0).history["mean_hits"]
    assert means == pytest.approx(gp.census(ANT, 15, samples=20_000, random_state=0).mean(), rel=0.3)


def test_seeds_get_their_share_and_their_descent_is_followed():
    seeds = ["move", "if_food_ahead(move, prog2(left, move))"]
    history = gp.evolve(ANT, seeds=seeds, seeding=gp.Seeding(0.2), max_generations=0).history
    assert (history["descent_0"][0], history["descent_1"][0]) == (0.1, 0.1)
    run = gp.evolve(ANT, seeds=seeds, seeding="copies", crossover_rate=0, mutation=None, max_generations=9)
    assert (run.history["descent_1"][-1], set(map(str, run.population))) == (1, {max(seeds, key=ANT.hits)})
    assert gp.evolve(ANT, seeds=run, population_size=1, max_generations=0).best == run.best


def test_migration_carries_a_deme_s_best_round_the_ring():
    def final_programs(migration):
        settings = {"crossover_rate": 0, "mutation": None, "population_size": 200, "elitism": 1, "random_state": 0}
        return {
            program.fitness
            for program in gp.evolve(SEXTIC, demes=gp.Demes(4, migration=migration), **settings).population
        }

    assert {min(final_programs(0))} == final_programs(0.02) != final_programs(0)


@pytest.mark.parametrize("control", ["dynamic_limit", "parsimony", "double_tournament", "covariant", "tarpeian"])
def test_bloat_controls_keep_programs_shorter(control):
    def length(**settings):
        return gp.repeat(SEXTIC, 5, random_state=0, stop_when_solved=False, **settings).median("mean_length")[-1]

    assert length(bloat_control=control) < 0.8 * length()


def test_parsimony_without_a_coefficient_suits_any_scale_of_fitness():
    def lengths(scale, control):
        problem = gp.Problem(COUNTING, lambda program: scale * abs(program() - 30))
        run = gp.evolve(problem, population_size=100, max_generations=15, bloat_control=control, random_state=0)
        return run.history["mean_length"].tolist()

    assert lengths(2**-20, "parsimony") == lengths(2**20, "parsimony") != lengths(1, None)
    assert lengths(2**-20, gp.Parsimony(0.001))[-1] < 5 < lengths(1, gp.Parsimony(0.001))[-1]
    runs = gp.repeat(SEXTIC, 5, bloat_control="parsimony", random_state=0)
    lone_constant = np.abs(SEXTIC.y - np.median(SEXTIC.y)).mean()
    assert runs.median("best_fitness")[-1] < 0.8 * lone_constant


def test_only_the_first_side_of_a_coevolution_is_seeded():
    settings = {"seeds": "-1", "seeding": "copies", "population_size": 10, "max_generations": 0, "random_state": 0}
    first, second = gp.coevolve(lambda a, b: a() - b(), COUNTING, COUNTING, **settings)
    assert len(set(first.population)) == 1 < len(set(second.population))


def test_coevolution_is_an_arms_race():
    def game(first, second):
        return np.sign(first() + second())

    settings = {
        "population_size": 40,
        "max_generations": 20,
        "max_length": 31,
        "init": gp.Full(2, 2),
        "random_state": 0,
    }
    (alone,) = gp.coevolve(lambda a, b: a() - b(), COUNTING, **settings)
    high, low = gp.coevolve(lambda a, b: game(a, b) + a() + b(), COUNTING, COUNTING, **settings)
    assert min(alone.best(), high.best(), -low.best()) >= 12


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_what_a_fitness_function_raises_comes_through_with_the_run(error):
    batches = []

    def fitness(programs):
        batches.append(len(programs))
        if len(batches) == 4:
            raise error
        return [abs(program() - 99) for program in programs]

    with pytest.raises(error) as raised:
        gp.evolve(gp.Problem(COUNTING, fitness, batch=True), init="ptc2", population_size=30, random_state=0)
    assert (len(raised.value.run.history), batches[0]) == (3, 30)


@pytest.mark.parametrize(
    "work",
    [lambda: gp.evolve(gp.Parity(7), max_generations=10**9, max_length=50), lambda: gp.census(ANT, 15, n_jobs=2)],
)
def test_ctrl_c_stops_native_work(work):
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()


@pytest.mark.parametrize("result", [None, "1", (1, 2), [[1]], gp.Score(1, hits=-1)])
def test_a_result_of_the_wrong_shape_is_refused(result):
    with pytest.raises(ValueError, match="must return 1 number"):
        gp.evolve(gp.Problem(COUNTING, lambda program: result))


def test_nan_is_the_worst_fitness_and_a_target_ends_the_run():
    problem = gp.Problem(COUNTING, lambda it: it() if it() % 2 else np.nan, maximize=True, target=20)
    run = gp.evolve(problem, population_size=100, random_state=0)
    assert run.solved
    assert run.best() % 2 == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"population_size": 0}, "population_size: must be a whole number from 1"),
        ({"selection": gp.Tournament(2.5)}, "selection.Tournament.size: must be"),
        ({"bloat_control": ["covariant", gp.Tarpeian(float("nan"))]}, "bloat_control[1].Tarpeian.rate"),
        ({"crossover": "fair"}, "crossover must be one of 'subtree'"),
        ({"crossover_rate": 0.9, "mutation_rate": 0.5}, "more than 1"),
        ({"selection": "lexicase"}, "return gp.Score"),
        ({"selection": "lexicase", "bloat_control": "parsimony"}, "would do nothing"),
        ({"search": "nsga2", "elitism": 2}, "elitism would do nothing"),
        ({"search": "hill_climbing", "elitism": 2, "selection": "tournament"}, "elitism and selection would do"),
        ({"search": "annealing", "crossover": "subtree", "marker_levels": 2}, "crossover and marker_levels would do"),
        ({"search": "annealing", "mutation_rate": 0.3}, "mutation_rate would do nothing"),
        ({"search": "random", "selection": "proportionate"}, "selection would do nothing"),
        ({"search": "random", "mutation": "hoist"}, "mutation would do nothing"),
        ({"crossover": None, "marker_levels": 2}, "marker_levels would do nothing"),
        ({"crossover_rate": 1, "mutation": "hoist"}, "mutation would do nothing"),
        ({"seeding": "copies"}, "there are no seeds"),
        ({"seeds": "1", "seeding": "copies", "init": "grow"}, "init would do nothing"),
        ({"init": gp.Full(2, 40)}, "too large"),
        ({"init": gp.Uniform(4)}, "no program"),
        ({"init": gp.Full(5, 5), "max_length": 9}, "no program within"),
        ({"seeds": ["1", "add(1)"]}, "seed 1: cannot read the program: expected `,`"),
        ({"seeds": "add(1, 1)", "max_depth": 1}, "seed 0 has depth 2"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        gp.evolve(gp.Problem(COUNTING, lambda program: program()), **settings)
