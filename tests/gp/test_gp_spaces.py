"""Counts, censuses and the measures of bloat, against published values."""

import math
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from parsimon import gp
from scipy import stats

ANT = gp.SantaFeAnt()
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_counts_are_the_published_ones():
    published = {2: 0, 3: 18, 7: 3969, 10: 516_132, 11: 2_554_416, 14: 382_794_984, 18: 328_960_089_432}
    assert {length: gp.count_programs(ANT, length) for length in published} == published
    for problem, terminals in (gp.Parity(6), 6), (gp.Sextic(), 251):
        assert gp.count_programs(problem, 201) == math.comb(200, 100) // 101 * 4**100 * terminals**101


def test_shapes_have_the_published_depths():
    assert gp.count_shapes(15) == {4: 1, 5: 68, 6: 152, 7: 144, 8: 64}
    means = [gp.Census(gp.count_shapes(length)).mean() for length in (7, 15, 31, 63, 101)]
    assert means == pytest.approx([3.800, 6.471, 10.338, 15.916, 20.974], abs=5e-4)
    assert 0.8 < means[-1] / gp.flajolet_depth(101) < 1


def test_long_samples_have_the_exact_distribution_of_depths():
    exact = gp.Census(gp.count_by_depth(gp.Sextic(), 151)[151])
    sample = gp.census(gp.Sextic(), 151, by="depth", samples=20_000, random_state=0)
    assert sample.mean() == pytest.approx(exact.mean(), abs=0.15)
    assert gp.census(ANT, 3000, samples=10).total == 10


def test_the_ant_has_12_solutions_of_length_11():
    census = gp.census(ANT, length=11)
    assert (census[89], sum(census.values())) == (12, 2_554_416)


def test_a_sample_s_intervals_are_wilson_s_and_cover_the_census():
    exact, sample = gp.census(ANT, 8), gp.census(ANT, 8, samples=20_000, random_state=0)
    assert sample == gp.census(ANT, 8, samples=20_000, random_state=0, n_jobs=3)
    assert sample.interval(3) == pytest.approx(stats.binomtest(sample[3], 20_000).proportion_ci(method="wilson"))
    assert np.mean([low <= exact.share(it) <= high for it in exact for low, high in [sample.interval(it)]]) > 0.85


def test_a_census_of_a_python_problem_follows_the_binomial():
    grammar = gp.Grammar([gp.Function(lambda a, b: a + b, 2, name="add"), gp.Constant(values=[0, 1])])
    census = gp.census(gp.Problem(grammar, lambda program: program(), maximize=True), 7, by="fitness")
    assert census == {ones: 5 * math.comb(4, ones) for ones in range(5)}


def test_a_census_that_could_not_finish_is_refused_with_its_size():
    with pytest.raises(ValueError, match="328,960,089,432 programs"):
        gp.census(ANT, 18)
    with pytest.raises(ValueError, match="drawn from a range"):
        gp.census(gp.Regression([[1.0]], [1.0]), 3)


def test_the_functions_of_three_inputs_form_80_classes():
    assert len(gp.function_classes(gp.Census(dict.fromkeys(range(256), 1)), 3)) == 80
    assert gp.census(gp.Parity(3), 1, by="behaviour") == {0b10101010: 1, 0b11001100: 1, 0b11110000: 1}


def test_effort_and_quartiles_follow_their_definitions():
    run = gp.evolve(gp.Parity(6), population_size=100, max_generations=9, random_state=0)
    runs = gp.Runs(replace(run, solved_at=at) for at in (2, 2, 8, None))
    assert runs.effort() == 100 * 3 * 7  # Half succeed by generation 2, and 0.5**7 < 0.01.
    assert gp.Runs([run]).effort() == math.inf
    several = gp.repeat(ANT, 5, max_generations=3, stop_when_solved=False, random_state=0)
    assert list(several.quartiles("mean_length")[:, 3]) == sorted(it.history["mean_length"][3] for it in several)[1:4]
    rates = gp.growth_rates(3 * np.arange(51) ** 1.4, 2 + 0.9 * np.arange(51))
    assert (rates.depth_per_generation, rates.length_exponent) == pytest.approx((0.9, 1.4))


def test_standard_crossover_bloats_by_both_mechanisms_and_size_fair_far_less():
    settings = {"population_size": 2000, "mutation": None, "stop_when_solved": False, "random_state": 0}
    standard, fair = (gp.repeat(gp.Sextic(), 5, crossover=it, **settings) for it in ("subtree", "size_fair"))
    assert fair.median("mean_length")[50] < standard.median("mean_length")[50] / 3
    births = gp.repeat(ANT, 3, **settings).births
    (_, shares), sizes = births.resilience(), births.removal_bias()
    assert shares[-3] > 2 * shares[2]
    assert sizes["same"][0] < sizes["same"][1]
    assert sizes["worse"][0] > sizes["worse"][1]


def test_plots_of_effort_draw_the_efforts():
    from matplotlib.figure import Figure

    runs = gp.repeat(gp.Xor(), 3, population_size=20, random_state=0)
    assert list(gp.plot.effort(runs, Figure().subplots()).lines[0].get_ydata()) == list(runs.efforts())


@pytest.mark.parametrize("name", ["program_spaces", "bloat", "complexity", "field_guide"])
def test_each_study_runs_and_leaves_its_tables_and_figure(name, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLES / "studies")
    monkeypatch.setattr(sys, "argv", [name, "--quick", "--output", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "studies" / f"{name}.py"))
    assert "| --- |" in capsys.readouterr().out
    assert (tmp_path / f"{name}.png").exists()


def test_the_decision_tree_classifies_unseen_flowers():
    example = runpy.run_path(str(EXAMPLES / "decision_tree.py"))
    assert np.mean(example["run"].best(*example["X_test"].T) == example["y_test"]) > 0.85


def test_the_behaviour_tree_beats_fixed_strategies_on_balance():
    example = runpy.run_path(str(EXAMPLES / "behaviour_tree.py"))
    assert sum(example["results"].values()) > 0
