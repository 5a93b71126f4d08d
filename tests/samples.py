"""Formulas and names that several test files try."""

from parsimon import Formula, _core

AWKWARD_NAMES = [
    *[
        "E",
        "I",
        "N",
        "S",
        "gamma",
        "lambda",
        "sin",
        "pi",
        "np",
        "X",
        "double",
        "M_PI",
        "part1",
        "Temp [K]",
        "a b",
        "a_b",
    ],
    *["x1", "x_1", "x10", "θ", "theta", 7, "=SUM(A1)", "<b>", "a_1%&", "*/ x", 'it\'s "so"', "two\nlines", "$x^$"],
    *["back\\", "`tick`", "#1 @2", "\x1b[31mred", "??/", "{~}"],
]

CORNERS = [
    *["-x0**2", "(-x0)**2", "-square(x0)", "-(2)**2", "(-2.0)**2", "2**-x0", "-(-x0)", "-(x0*x1)", "x0 - -2.5*x1"],
    *["x0 - (x1 - 3)", "x0/(x1/3)", "x0/(x1*3)", "1/2*x0", "2**x0**2", "(2**x0)**2", "exp(1) + x0", "pi*x0", "2.5"],
    *["1e-7*x0 - 6.02e23*x1", "x0**-2", "x0**0.5", "x1/aq(x0 + 1, x1 - 1)", "cbrt(x0 - x1)**2", "cube(-x0)"],
    *["min(max(x0, x1), x0*x1) + step(x0 - x1)", "sqrt(100000000000000000000000)*x0"],
]

CALLS = [f"{name}({', '.join(['x0', 'x1'][:arity])})" for name, arity in _core.operators()]


def quoted(name):
    return "`" + "".join(f"\\u{{{ord(letter):x}}}" for letter in str(name)) + "`"


def weighted_sum(names):
    """Each name has a weight of its own, so that mixing up any two shows."""
    return Formula.parse(" + ".join(f"{place + 1}*{quoted(name)}" for place, name in enumerate(names)))


def random_text(rng, depth, operators=None):
    operators = operators or _core.operators()
    if depth == 0 or rng.random() < 0.15:
        return str(rng.choice(["x0", "x1", "x0", "x1", "2", "-3", "0.75", "-1.25", "pi", "2.5e-7"]))
    name, arity = operators[rng.integers(len(operators) if rng.random() < 0.5 else min(len(operators), 6))]
    return f"{name}({', '.join(random_text(rng, depth - 1, operators) for _ in range(arity))})"
