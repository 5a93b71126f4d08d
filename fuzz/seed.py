"""Gives each fuzzer valid inputs to start from, in fuzz/corpus."""

from pathlib import Path

from parsimon import _core, gp

CORPUS = Path(__file__).parent / "corpus"
BODY = slice(32, -4)


def write(target, inputs):
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    for place, content in enumerate(inputs):
        (CORPUS / target / f"seed{place}").write_bytes(content.encode() if isinstance(content, str) else content)


def gp_run(**settings):
    curve = gp.Curve([0, 1, 2], [1, 0, 7], [0.5])
    small = {"population_size": 4, "max_length": 7, "mutation": gp.SubtreeMutation(3), "stop_when_solved": False}
    return gp.evolve(curve, max_generations=1, random_state=0, **small | settings)._stored()[BODY]


calls = [f"{name}({', '.join(['x'] * arity)})" for name, arity in _core.operators()]
write("formula", [*calls, "-2.5e-3*x**-2/(pi - `a \\u{60}b`)^θ + -(0)"])
write("bnf", ['<a> ::= <b> + <a> | f(<b>, <b>) # note\n<b> ::= x | "|" <a> \'<\'\n  | ""'])
write(
    "gp_run",
    [
        gp_run(seeds="x", bloat_control=["tarpeian", gp.DynamicLimit(3), gp.Equalisation(2)], init="ramped"),
        gp_run(search="nsga2", sharing="behaviour", demes=gp.Demes(2, interval=1), crossover="homologous"),
        gp_run(selection="epsilon_lexicase", marker_levels=1, crossover="size_fair"),
        gp_run(selection="proportionate", bloat_control="covariant", sharing="structure", elitism=1),
        gp_run(search="annealing", mutation=["hoist", "gaussian_noise", "truncation", "growth", "argument_swap"]),
    ],
)
