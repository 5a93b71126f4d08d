"""Langdon's program spaces: how many programs there are, what shapes they have, and how their scores are spread."""

import numpy as np
from parsimon import gp
from study import Study, table

study = Study(__doc__)
samples = study.size(200_000, 2000)
sample = {"samples": samples, "random_state": 0}
titles = ["Sextic programs", "Binary trees", "Santa Fe ant", "Sextic errors"]
titles += ["3-input functions, no XOR", "3-input functions, with XOR", "All-ones, 6 inputs", "Even-6 parity"]
sizes, shapes, ants, errors, *functions, ones, parity, needle = study.panels(
    3, [*titles, "Parity programs no better than chance"]
)

gp.plot.counts(gp.count_by_length(gp.Sextic(), 201), sizes)
trees = gp.count_by_depth(gp.shapes(), study.size(301, 101))
gp.plot.shapes(trees, shapes)
shapes.plot([gp.flajolet_depth(length) for length in trees], list(trees), "k--", linewidth=0.8, label="Flajolet limit")
shapes.legend(frameon=False, loc="lower right")
depths = [(n, gp.Census(trees[n]).mean(), gp.flajolet_depth(n)) for n in (7, 15, 31, 63, 101)]
table(["Length", "Mean depth", "Flajolet limit"], [(n, f"{mean:.3f}", limit) for n, mean, limit in depths])

ant = gp.SantaFeAnt()
scores = {length: gp.census(ant, length) for length in study.size([7, 10, 11], [7])}
scores |= {length: gp.census(ant, length, samples=10 * samples, random_state=0) for length in (18, 50)}
gp.plot.census({f"length {n}": scores[n] for n in (7, 11, 50) if n in scores}, ants, "pellets eaten")
rows = [(n, gp.count_programs(ant, n), it.total, it.mean(), it.get(89, 0)) for n, it in scores.items()]
table(["Length", "Programs", "Scored", "Mean pellets", "Solutions"], rows)

rows, edges = [], np.geomspace(0.01, 1e4, 49)
for length in 5, 15, 51, 201:
    found = gp.census(gp.Sextic(), length, by="fitness", weighted=True, **sample)
    values = np.repeat(list(found), list(found.values()))
    errors.stairs(np.histogram(values, edges)[0] / samples, edges, label=f"length {length}")
    rows.append((length, *np.quantile(values, [0, 0.25, 0.5, 0.75], method="lower")))
errors.set(xscale="log", yscale="log", xlabel="mean absolute error", ylabel="share of programs")
errors.legend(frameon=False)
table(["Length", "Least error", "Lower quartile", "Median", "Upper quartile"], rows)

rows, lengths = [], (11, 51, 201, 401)
for xor, ax in zip((False, True), functions, strict=True):
    found = [gp.census(gp.Parity(3, xor=xor), length, by="behaviour", **sample) for length in lengths]
    classes = [gp.function_classes(it, 3) for it in found]
    order = sorted(classes[-1], key=classes[-1].get, reverse=True)
    for length, it in zip(lengths, classes, strict=True):
        ax.plot([it.share(key) or np.nan for key in order], ".", markersize=3, label=f"length {length}")
    ax.set(yscale="log", xlabel="class, commonest first", ylabel="share of programs")
    ax.legend(frameon=False)
    change = sum(abs(classes[-1].share(key) - classes[-2].share(key)) for key in order) / 2
    rows.append(("with" if xor else "without", len(order), found[-1].share(255), found[-1].share(0b01101001), change))
table(["XOR", "Classes seen", "Always true", "Even parity", "Total variation, 201 to 401"], rows)

rows = []
for name, kind, ax in ("All-ones", gp.AllOnes, ones), ("Even-6 parity", gp.Parity, parity):
    found = {label: gp.census(kind(6, xor=xor), 201, **sample) for label, xor in [("no XOR", False), ("XOR", True)]}
    gp.plot.census(found, ax, "rows right, at length 201").margins(y=0.2)
    rows += [(name, label, it.mean(), it.share(32), it.share(64)) for label, it in found.items()]
table(["Problem", "Functions", "Mean score", "Share at 32", "Share at 64"], rows)

lengths = [3, 7, 15, 31, 63, 127, 255]
for label, xor in ("no XOR", False), ("XOR", True):
    shares = [gp.census(gp.Parity(6, xor=xor), n, samples=samples // 4, random_state=0).share(32) for n in lengths]
    needle.plot(lengths, shares, marker="o", markersize=3, label=label)
needle.set(xscale="log", xlabel="length", ylabel="share of parity programs that score 32")
needle.legend(frameon=False)
study.save("program_spaces")
