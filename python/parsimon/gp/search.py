"""Running a search: once, many times, or against a rival."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from numbers import Real
from typing import Any

import numpy as np

from parsimon._arguments import thread_count, whole_number
from parsimon._core import gp as core
from parsimon.gp._recipe import Recipe
from parsimon.gp.grammar import Grammar
from parsimon.gp.problem import BaseProblem, Problem, Score
from parsimon.gp.run import Generation, Run
from parsimon.gp.runs import Runs

Seeds = Run | core.Program | str | Sequence[core.Program | str]


def evolve(
    problem: BaseProblem,
    *,
    max_generations: int = 50,
    max_time: float | None = None,
    stop_when_solved: bool = True,
    seeds: Seeds = (),
    callback: Callable[[Generation], Any] | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> Run:
    """Breeds up to `max_generations` generations after the initial one. `settings` are the fields of `gp.Recipe`.

    `seeds` are programs to start from; an earlier run stands for its front. `callback` sees each generation, and
    stops the run by returning True. The same `random_state` gives the same run on any number of threads. If Ctrl-C or
    your own code raises, the run so far is the exception's `run` attribute.
    """
    if max_time is not None and not (isinstance(max_time, Real) and max_time > 0):
        raise ValueError(f"max_time must be a number of seconds above zero, not {max_time!r}")
    deadline, total = time.monotonic() + (max_time or math.inf), whole_number(max_generations, "max_generations", 0) + 1
    evolution = _start(problem, settings, seeds, seed_from(random_state), n_jobs)
    with _keeping(lambda: Run._of(evolution) if evolution.generations else None):
        while evolution.generations < total:
            evolution.advance(total if callback is None else 1, stop_when_solved, deadline - time.monotonic())
            is_stopped = callback is not None and callback(Generation(evolution))
            if is_stopped or (stop_when_solved and evolution.solved_at is not None) or time.monotonic() >= deadline:
                break
    return Run._of(evolution)


def repeat(problem: BaseProblem, runs: int = 30, *, random_state: Any = None, **settings: Any) -> Runs:
    """Independent runs of `evolve`. To save memory, they do not keep their populations."""
    rng = np.random.default_rng(seed_from(random_state))
    done: list[Run] = []
    with _keeping(lambda: Runs(done) if done else None):
        for _ in range(whole_number(runs, "runs", 1)):
            done.append(replace(evolve(problem, random_state=rng, **settings), population=[]))
    return Runs(done)


def coevolve(
    game: Callable[[core.Program, core.Program], float],
    grammar: Grammar,
    rival: Grammar | None = None,
    *,
    opponents: int = 10,
    max_generations: int = 50,
    callback: Callable[..., Any] | None = None,
    random_state: Any = None,
    **settings: Any,
) -> tuple[Run, ...]:
    """Competitive coevolution, within one population or against a second of the `rival` grammar. Returns their runs.

    `game(first, second)` returns what the first wins and the second loses. Fitness is the mean payoff against
    `opponents` programs of the other side's last generation: its best, and others at random. Each opponent is a
    fitness case, and each win a hit. `callback` is given each side's generation.
    """
    sides = [_Side(game, 1)] if rival is None else [_Side(game, 1), _Side(lambda own, other: game(other, own), -1)]
    rng, opponents = np.random.default_rng(seed_from(random_state)), whole_number(opponents, "opponents", 1)
    seeds = settings.pop("seeds", ())
    evolutions = [
        _start(Problem(language, side.score, maximize=True, noisy=True), settings, own, seed_from(rng), 1)
        for side, language, own in zip(sides, [grammar, rival or grammar], [seeds, ()], strict=False)
    ]
    with _keeping(lambda: tuple(Run._of(evolution) for evolution in evolutions if evolution.generations)):
        for _ in range(whole_number(max_generations, "max_generations", 0) + 1):
            for side, other in zip(sides, reversed(evolutions), strict=True):
                side.opponents = other.champions(
                    min(opponents, settings.get("population_size", Recipe.population_size))
                )
            for evolution in evolutions:
                evolution.advance(1, False, math.inf)
            if callback is not None and callback(*map(Generation, evolutions)):
                break
    return tuple(map(Run._of, evolutions))


class _Side:
    def __init__(self, game: Callable[[core.Program, core.Program], float], sign: int) -> None:
        self.game, self.sign = game, sign
        self.opponents: list[core.Program] = []

    def score(self, program: core.Program) -> Score:
        payoffs = [self.game(program, opponent) for opponent in self.opponents]
        if faults := [payoff for payoff in payoffs if not isinstance(payoff, Real | np.bool_)]:
            raise ValueError(f"the game must return a number, not {faults[0]!r:.200}")
        cases = self.sign * np.array(payoffs, float)
        return Score(cases.mean(), hits=int((cases > 0).sum()), cases=cases)


def seed_from(random_state: Any) -> int:
    """Takes None, a whole number, or a NumPy generator of either kind."""
    try:
        source = (
            random_state if isinstance(random_state, np.random.RandomState) else np.random.default_rng(random_state)
        )
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None, a whole number from 0 up, or a generator, not {random_state!r}"
        ) from None
    return int.from_bytes(source.bytes(8))


def _start(
    problem: BaseProblem, settings: dict[str, Any], seeds: Seeds, seed: int, n_jobs: int | None
) -> core.Evolution:
    if not isinstance(problem, BaseProblem):
        raise TypeError(f"problem must be a gp.Problem, or one such as gp.SantaFeAnt(), not {problem!r:.200}")
    known = [field.name for field in fields(Recipe)]
    if unknown := [name for name in settings if name not in known]:
        raise TypeError(f"there is no setting {unknown[0]!r}; there are {', '.join(known)}")
    given = seeds.front if isinstance(seeds, Run) else [seeds] if isinstance(seeds, str | core.Program) else seeds
    programs = []
    for place, program in enumerate(given):
        try:
            programs.append(problem.parse(program))
        except ValueError as error:
            raise ValueError(f"seed {place}: {error}") from None
    return core.Evolution(problem, Recipe(**settings).to_json(problem), programs, seed, thread_count(n_jobs))


@contextmanager
def _keeping(result: Callable[[], Any]) -> Iterator[None]:
    """Lets the work so far ride on whatever is raised."""
    try:
        yield
    except BaseException as error:
        vars(error)["run"] = result()
        raise
