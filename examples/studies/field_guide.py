"""The Field Guide's advice on initialisation, seeding and bloat control, tried on the sextic polynomial and the ant."""

import math

import numpy as np
from parsimon import gp
from study import Study, table

study = Study(__doc__)
runs, sextic, ant = study.size(15, 2), gp.Sextic(), gp.SantaFeAnt()
shared = {"population_size": study.size(1000, 40), "stop_when_solved": False, "random_state": 0}
shared |= {"init": "ramped", "selection": "tournament", "mutation": "subtree", "mutation_rate": 0.1}
titles = ["Lengths after crossover alone", "Growth from each start", "Seeding: diversity", "Seeding: descent"]
law, growth, diversity, descent, *controls = study.panels(2, [*titles, "Bloat control, sextic", "Bloat control, ant"])

start = {"init": gp.Lagrange(gp.Full(4, 4), 50), "population_size": study.size(100_000, 500), "max_generations": 0}
internal = np.array([program.length // 2 for program in gp.evolve(sextic, random_state=0, **start).population])
p, counts = 0.358402, np.arange(40)  # For binary trees of mean length 15.
expected = [(1 - 2 * p) * math.comb(2 * n + 1, n) * (1 - p) ** (n + 1) * p**n for n in range(40)]
law.plot(counts, np.bincount(internal, minlength=40)[:40] / len(internal), "o", markersize=3, label="measured")
law.plot(counts, expected, "k", linewidth=0.8, label="Lagrange distribution")
law.set(yscale="log", xlabel="internal nodes", ylabel="share of programs")
law.legend(frameon=False)
table(["Share of lone terminals", "Predicted"], [(np.mean(internal == 0), expected[0])])

groups = {init: gp.repeat(sextic, runs, **shared | {"init": init}) for init in ("ramped", "lagrange")}
gp.plot.history(groups, "mean_length", growth)
rows = [(name, *it.median("mean_length")[[0, 10, 50]], it.median("best_fitness")[-1]) for name, it in groups.items()]
table(["Start", "Mean length, generation 0", "10", "50", "Best error"], rows)

seed = gp.evolve(sextic, max_generations=10, **shared).best
groups = {"once": gp.repeat(sextic, runs, seeds=seed, **shared)}
no_init = {name: value for name, value in shared.items() if name != "init"}
for seeding in "copies", "mutated_copies":
    groups[seeding.replace("_", " ")] = gp.repeat(sextic, runs, seeds=seed, seeding=seeding, **no_init)
gp.plot.history({**groups, "no seed": gp.repeat(sextic, runs, **shared)}, "structural_diversity", diversity)
gp.plot.history(groups, "descent_0", descent).set(ylabel="share descended from the seed", xlim=(0, 15))
rows = [
    (name, *it.median("structural_diversity")[[0, 5, 50]], it.median("descent_0")[5], it.median("best_fitness")[-1])
    for name, it in groups.items()
]
table(["Seeding", "Distinct, generation 0", "5", "50", "Descended, generation 5", "Best error"], rows)

names = ["dynamic_limit", "lexicographic", "double_tournament", "covariant", "tarpeian", "equalisation"]
methods = {"none": {}, "depth limit 17": {"max_depth": 17}, "length limit 100": {"max_length": 100}}
methods |= {name.replace("_", " "): {"bloat_control": name} for name in names}
methods["size-fair crossover"] = {"crossover": "size_fair"}
rows = {name: [name] for name in [*methods, "constant parsimony"]}
for problem, coefficient, ax in zip((sextic, ant), (1e-4, 0.1), controls, strict=True):
    methods["constant parsimony"] = {"bloat_control": gp.Parsimony(coefficient)}
    for (name, settings), marker in zip(methods.items(), "osD^v<>pPX*", strict=True):
        group = gp.repeat(problem, runs, **shared, **settings)
        x, y = (
            group.quartiles("mean_length")[:, -1],
            np.quantile([run.best.fitness for run in group], [0.25, 0.5, 0.75]),
        )
        ax.errorbar(
            x[1], y[1], np.diff(y)[:, None], np.diff(x)[:, None], marker, elinewidth=0.5, markersize=4, label=name
        )
        rows[name] += [x[1], y[1]]
    ax.set(xscale="log", xlabel="mean length at generation 50", ylabel="best error of the run")
study.figure.legend(*controls[0].get_legend_handles_labels(), loc="outside lower right", ncols=6, frameon=False)
table(["Control", "Sextic: length", "error", "Ant: length", "pellets left"], rows.values())
study.save("field_guide")
