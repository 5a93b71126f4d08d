"""Langdon's bloat: how size and shape evolve, under which operators, and why."""

import numpy as np
from parsimon import gp
from study import Study, table

study = Study(__doc__)
runs = study.size(10, 2)
koza = {"population_size": study.size(4000, 60), "mutation": None, "stop_when_solved": False, "random_state": 0}
koza |= {"init": "ramped", "selection": "tournament"}
titles = ["The sextic run", "Shape on six problems", "Three crossovers, sextic", "Resilience", "Removal bias, sextic"]
errors, shape, crossovers, resilience, removal, searches = study.panels(2, [*titles, "Other searches, ant"])

problems = {"sextic": gp.Sextic(), "quintic": gp.Quintic(), "6-multiplexer": gp.Multiplexer(2)}
problems |= {"11-multiplexer": gp.Multiplexer(3), "even-6 parity": gp.Parity(6), "ant": gp.SantaFeAnt()}
standard = {name: gp.repeat(problem, runs, **koza) for name, problem in problems.items()}
sextic = standard["sextic"]

gp.plot.history({"best of the generation": sextic}, "best_fitness", errors)
gp.plot.history({"median program": sextic}, "median_fitness", errors).set(yscale="log", ylabel="mean absolute error")
columns = [sextic.median(name) for name in ("best_length", "best_depth", "best_fitness", "best_hits")]
table(["Generation", "Length", "Depth", "Error", "Hits"], [(at, *(it[at] for it in columns)) for at in (0, 50)])

gp.plot.path(standard, shape).get_legend().remove()
study.figure.legend(
    *shape.get_legend_handles_labels(), loc="outside lower center", ncols=8, frameon=False, title="(b), (d)"
)
rows = []
for name, group in standard.items():
    length, depth = group.median("mean_length"), group.median("mean_depth")
    rates = gp.growth_rates(length, depth)
    rows.append((name, length[-1], depth[-1], rates.depth_per_generation, rates.length_exponent))
table(["Problem", "Mean length", "Mean depth", "Levels a generation", "Exponent of length"], rows)

rows = []
for name in "sextic", "quintic", "11-multiplexer":
    groups = {"subtree": standard[name]}
    groups |= {it: gp.repeat(problems[name], runs, crossover=it, **koza) for it in ("size_fair", "homologous")}
    for crossover, group in groups.items():
        solved = f"{sum(run.solved for run in group)}/{runs}"
        rows.append((name, crossover, group.median("mean_length")[-1], group.median("best_fitness")[-1], solved))
    if name == "sextic":
        gp.plot.history({key.replace("_", "-"): it for key, it in groups.items()}, "mean_length", crossovers)
table(["Problem", "Crossover", "Mean length", "Best error", "Solved"], rows)

gp.plot.resilience(standard, resilience).get_legend().remove()
gp.plot.removal_bias(sextic, removal)
rows = []
for name, group in standard.items():
    (lengths, shares), sizes = group.births.resilience(), group.births.removal_bias()
    pairs = [f"{sizes[outcome][0]:.1f}, {sizes[outcome][1]:.1f}" for outcome in ("same", "worse")]
    rows.append((name, *np.interp([20, 200], lengths, shares), *pairs))
table(["Problem", "As fit, length 20", "length 200", "Removed, inserted: same", "worse"], rows)

# Every search makes as many steps; a population of 500 takes them in generations, and each climber alone.
rows, steps = [], study.size(25_000, 500)
for name, search in {
    "population": "generational",
    "hill climbing": "hill_climbing",
    "strict hill climbing": gp.HillClimbing(strict=True),
    "annealing": gp.Annealing(1, 0.01 ** (1 / steps)),
}.items():
    size, generations, repeats = (500, steps // 500, 2 * runs) if name == "population" else (2 * runs, steps, 1)
    row = [name]
    for mutation in "size_fair", "size_fair_subtree":
        settings = koza | {"population_size": size, "max_generations": generations, "mutation": mutation}
        settings["selection"] = koza["selection"] if name == "population" else None
        group = gp.repeat(gp.SantaFeAnt(), repeats, search=search, crossover=None, max_length=500, **settings)
        lengths = group.column("mean_length").mean(axis=0)
        row += [lengths[0], lengths[-1]]
        if mutation == "size_fair":
            searches.plot(np.linspace(0, steps, len(lengths)), lengths, label=name, linewidth=1)
    rows.append(row)
searches.set(xlabel="programs tried, by length-neutral mutation", ylabel="mean length")
searches.legend(frameon=False)
table(["Search", "Neutral: first length", "last", "Subtree-sized: first", "last"], rows)
study.save("bloat")
