"""What every problem offers, and problems written in Python."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon._arguments import whole_number
from parsimon._core import gp as core
from parsimon.formula import Formula
from parsimon.gp.grammar import Grammar

Source = core.Program | Formula | str
Verdict = tuple[list[float], int, list[float], bool]


class BaseProblem:
    """A grammar and a way to score its programs. A program may be given as text."""

    objectives = 1
    noisy = False
    _signs: Sequence[float] = ()
    _language: core.Language
    _scorer: core.Problem

    def parse(self, program: Source) -> core.Program:
        """Reads nested calls, such as `prog2(move, left)`, or a sentence of a grammar from BNF."""
        if not isinstance(program, core.Program | str):
            raise TypeError(f"a program is a Program or its text, not {type(program).__name__}")
        return core.Program(self, str(program))

    def score(self, program: Source) -> core.Program:
        """The program with its `fitness`, `objectives`, `hits` and `solved` filled in."""
        return core.Problem.score(self, self.parse(program), False)[0]

    def hits(self, program: Source) -> int:
        """The pellets eaten, or the cases got right."""
        return self.score(program).hits or 0

    def case_errors(self, program: Source) -> NDArray[np.float32]:
        """What lexicase selection sees: the lower the better."""
        return np.array(core.Problem.score(self, self.parse(program), True)[1], dtype=np.float32)

    @property
    def _owner(self) -> object:
        return self

    @property
    def _identity(self) -> Any:
        """What a stored run knows its problem by, as JSON."""
        return [self._language.fingerprint, list(self._signs)]


@dataclass(frozen=True)
class Score:
    """What a fitness function may return in place of a number.

    `cases` holds the result on each fitness case, in the same sense as the first objective.
    """

    fitness: float | Sequence[float]
    _: KW_ONLY
    hits: int = 0
    cases: Sequence[float] | NDArray[Any] = ()
    solved: bool = False


class Problem(BaseProblem):
    """Your own problem. `fitness` takes a program, and returns a number, one number an objective, or a `Score`.

    Objectives are minimised, unless `maximize` says so for all or for each; NaN is the worst value. With `batch`,
    `fitness` takes a list of programs and returns a result for each. A program whose first objective reaches `target`
    is a solution. Unless the problem is `noisy`, an unchanged child keeps its parent's score.
    """

    def __init__(
        self,
        grammar: Grammar,
        fitness: Callable[[Any], Any],
        *,
        objectives: int = 1,
        maximize: bool | Sequence[bool] = False,
        target: float | None = None,
        batch: bool = False,
        noisy: bool = False,
    ) -> None:
        if not isinstance(grammar, Grammar) or not callable(fitness):
            raise TypeError("a Problem needs a gp.Grammar and a fitness function")
        self.grammar, self.fitness, self.target, self.batch, self.noisy = grammar, fitness, target, batch, noisy
        self.objectives = whole_number(objectives, "objectives", 1)
        senses = maximize if isinstance(maximize, Sequence) else [maximize] * self.objectives
        if len(senses) != self.objectives:
            raise ValueError(f"maximize has {len(senses)} entries, but objectives is {self.objectives}")
        self._signs = [-1.0 if sense else 1.0 for sense in senses]

    @property
    def _language(self) -> core.Language:  # type: ignore[override]
        return self.grammar._language

    @property
    def _scorer(self) -> core.Problem:  # type: ignore[override]
        return core.Problem.python(self._judge, bool(self.batch))

    @property
    def _owner(self) -> object:
        # A program then pickles even if the fitness function does not.
        return self.grammar

    @property
    def _identity(self) -> Any:
        return [*super()._identity, None if self.target is None else float(self.target).hex()]

    def _judge(self, programs: list[core.Program]) -> list[Verdict]:
        results = self.fitness(list(programs)) if self.batch else [self.fitness(program) for program in programs]
        if not hasattr(results, "__len__") or len(results) != len(programs):
            raise ValueError(f"the fitness function must return one result for each of its {len(programs)} programs")
        return [self._read(result, program) for result, program in zip(results, programs, strict=True)]

    def _read(self, result: Any, program: core.Program) -> Verdict:
        is_score = isinstance(result, Score)
        try:
            objectives = _numbers(result.fitness if is_score else result)
            hits, cases = (operator.index(result.hits), _numbers(result.cases)) if is_score else (0, [])
        except (TypeError, ValueError):
            objectives = []
        if len(objectives) != self.objectives or not 0 <= hits < 2**32:
            wanted = f"{self.objectives} number(s), or a Score of them with whole hits and a list of cases"
            raise ValueError(f"the fitness function must return {wanted}; for {program!s:.200} it gave {result!r:.200}")
        reached = self.target is not None and self._signs[0] * (objectives[0] - self.target) <= 0
        return objectives, hits, cases, bool(reached or (is_score and result.solved))


def _numbers(values: Any) -> list[float]:
    if isinstance(values, float):
        return [values]
    if isinstance(values, str | bytes):
        raise TypeError("text is not a number")
    return [float(value) for value in values] if np.iterable(values) else [float(values)]
