"""The classic problems, which run in Rust."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from parsimon._arguments import whole_number
from parsimon._core import gp as core
from parsimon._data.table import Table, read_table, read_vector
from parsimon.formula import Formula
from parsimon.gp.problem import BaseProblem, Source

MAX_INPUTS = 20
MAX_STEPS = 1_000_000
KOZA_FUNCTIONS = ("and", "or", "nand", "nor")


class NativeProblem(BaseProblem):
    """A problem that the core builds from plain arguments, which are all that is pickled."""

    def __init__(self, builder: str, *arguments: Any) -> None:
        self._definition = builder, arguments
        self._scorer = getattr(core.Problem, builder)(*arguments)
        self._language = self._scorer.language()

    @cached_property
    def _identity(self) -> Any:
        builder, arguments = self._definition
        digest = hashlib.sha256()
        for argument in arguments:
            digest.update(np.ascontiguousarray(argument).data if isinstance(argument, np.ndarray) else _spelt(argument))
        return [builder, self._language.fingerprint, digest.hexdigest()]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_scorer", "_language")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        NativeProblem.__init__(self, self._definition[0], *self._definition[1])


class Ant(NativeProblem):
    """The artificial ant on a torus: `#` is a pellet, `.` is empty, and it starts on `S`, facing right.

    Fitness is the pellets left after `steps` moves and turns; hits are the pellets eaten.
    """

    def __init__(self, trail: str, steps: int = 600) -> None:
        self.trail, self.steps = trail, _at_most(steps, "steps", MAX_STEPS)
        super().__init__("ant", trail, self.steps)

    def walk(self, program: core.Program | str) -> tuple[int, int]:
        """The pellets eaten, and the steps spent until the last one of the trail was."""
        return self._scorer.walk(self.parse(program))


class SantaFeAnt(Ant):
    """The Santa Fe trail: 89 pellets on a grid of 32 by 32."""

    def __init__(self, steps: int = 600) -> None:
        super().__init__(core.SANTA_FE, steps)


class TruthTable(NativeProblem):
    """Any Boolean function. Input `i` is bit `i` of the row's number. Fitness is the rows that are wrong.

    `functions` are among and, or, nand, nor, xor, eq, not and if. The inputs are d0, d1, ... unless named.
    """

    def __init__(
        self, table: Sequence[Any], functions: Sequence[str] = KOZA_FUNCTIONS, inputs: Sequence[str] | None = None
    ) -> None:
        values = np.asarray(table)
        if values.ndim != 1 or not np.isin(values, (0, 1)).all():
            raise ValueError("a truth table is a flat list of 0 and 1, or of False and True")
        self.inputs = [f"d{place}" for place in range(len(values).bit_length() - 1)] if inputs is None else list(inputs)
        names = [*self.inputs, *functions]
        if len(set(names)) < len(names) or not all(map(str.isidentifier, self.inputs)):
            raise ValueError(f"the inputs and functions must be distinct identifiers, not {names}")
        super().__init__("boolean", self.inputs, list(functions), values.astype(bool).tolist())


class _Symmetric(TruthTable):
    """A function of the number of inputs that are true."""

    def __init__(self, inputs: int, xor: bool, rule: Callable[[int], bool]) -> None:
        rows = range(2 ** _at_most(inputs, "inputs", MAX_INPUTS))
        super().__init__([rule(row.bit_count()) for row in rows], KOZA_FUNCTIONS + ("xor",) * bool(xor))


class Parity(_Symmetric):
    """True when an even number of the inputs are. It uses and, or, nand and nor; and xor too if asked."""

    def __init__(self, inputs: int = 6, *, xor: bool = False, even: bool = True) -> None:
        super().__init__(inputs, xor, lambda ones: ones % 2 != even)


class Xor(Parity):
    """The exclusive or of two inputs, from and, or, nand and nor."""

    def __init__(self) -> None:
        super().__init__(2, even=False)


class AllOnes(_Symmetric):
    """True on every row."""

    def __init__(self, inputs: int = 6, *, xor: bool = False) -> None:
        super().__init__(inputs, xor, lambda _: True)


class Multiplexer(TruthTable):
    """The data bit, d0, d1, ..., that the address selects; a0 is its lowest bit. It uses and, or, not and if."""

    def __init__(self, address_bits: int = 3) -> None:
        bits = _at_most(address_bits, "address_bits", 4)
        inputs = [f"a{place}" for place in range(bits)] + [f"d{place}" for place in range(2**bits)]
        table = [row >> bits + row % 2**bits & 1 for row in range(2 ** len(inputs))]
        super().__init__(table, ("and", "or", "not", "if"), inputs)


class Curve(NativeProblem):
    """Koza's regression in one variable `x`, from add, sub, mul and a div that gives 1 for a zero divisor.

    Fitness is the mean absolute error, and a hit is a point whose error is under `tolerance`.
    """

    def __init__(self, x: Any, y: Any, constants: Sequence[float] = (), tolerance: float = 0.01) -> None:
        self.x, self.y = read_vector(x, len(x), "x"), read_vector(y, len(x), "y")
        self.constants = list(dict.fromkeys(map(float, constants)))
        super().__init__("curve", self.x.tolist(), self.y.tolist(), self.constants, tolerance)


class _Polynomial(Curve):
    coefficients: tuple[int, ...]

    def __init__(self, random_state: Any = 0) -> None:
        rng = np.random.default_rng(random_state)
        x = rng.uniform(-1, 1, 50)
        constants = rng.choice(np.arange(-1000, 1001), 250, replace=False) / 1000
        super().__init__(x, np.polyval(self.coefficients, x), constants.tolist())


class Sextic(_Polynomial):
    """x^6 - 2x^4 + x^2 at 50 points in (-1, 1), with 250 constants. `random_state` draws both."""

    coefficients = (1, 0, -2, 0, 1, 0, 0)


class Quintic(_Polynomial):
    """x^5 - 2x^3 + x at 50 points in (-1, 1), with 250 constants. `random_state` draws both."""

    coefficients = (1, 0, -2, 0, 1, 0)


class Regression(NativeProblem):
    """Plain tree GP on a table. Fitness is the mean squared error over the variance of `y`.

    With `linear_scaling` a program is judged after the best factor and offset, so its fitness is 1 - R^2. Each child's
    constants get `fitting_steps` steps of Levenberg-Marquardt. A `complexity` is a second objective. A hit is a row
    whose error is under `tolerance` standard deviations of `y`. Programs call the columns x0, x1, ...
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        operators: Sequence[str] = ("add", "sub", "mul", "div"),
        linear_scaling: bool = True,
        fitting_steps: int = 0,
        complexity: str | None = None,
        tolerance: float = 1e-6,
    ) -> None:
        table = read_table(X)
        self._schema, self.objectives = table.schema, 1 if complexity is None else 2
        scoring = bool(linear_scaling), whole_number(fitting_steps, "fitting_steps", 0), complexity, tolerance
        target = read_vector(y, len(table.values), "y").copy()
        super().__init__("regression", table.values.astype(np.float64), target, list(operators), scoring)

    def parse(self, program: Source) -> core.Program:
        """Reads nested calls, such as `add(x0, 1.5)`, or takes a `Formula` of the table's columns."""
        if isinstance(program, Formula):
            program = self._scorer.program(program._bound_to(Table(self._definition[1][0], self._schema)))
        return super().parse(program)

    def formula(self, program: core.Program | str) -> Formula:
        """The program as a formula in the table's own column names, with its factor and offset."""
        return Formula(self._scorer.formula(self.parse(program)), self._schema)


def _spelt(argument: Any) -> bytes:
    return json.dumps(argument, default=lambda number: number.item()).encode()


def _at_most(value: Any, name: str, limit: int) -> int:
    if whole_number(value, name, 1) > limit:
        raise ValueError(f"{name} must be at most {limit}, not {value}")
    return int(value)
