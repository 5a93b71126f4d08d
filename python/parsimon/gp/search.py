"""Running a search: once, many times, or against a rival."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from parsimon._arguments import whole_number
from parsimon._core import gp as core
from parsimon.gp._recipe import Recipe
from parsimon.gp._session import FilePath, Seeds, Session, seed_from
from parsimon.gp.grammar import Grammar
from parsimon.gp.problem import BaseProblem, Problem, Score
from parsimon.gp.run import Generation, Run
from parsimon.gp.runs import Runs


def evolve(
    problem: BaseProblem,
    *,
    max_generations: int = 50,
    max_time: float | None = None,
    stop_when_solved: bool = True,
    seeds: Seeds = (),
    resume: Run | None = None,
    checkpoint: FilePath | None = None,
    callback: Callable[[Generation], Any] | None = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> Run:
    """Breeds up to `max_generations` generations after the initial one. `settings` are the fields of `gp.Recipe`.

    `seeds` are programs to start from; an earlier run stands for its front. `callback` sees each generation, and
    stops the run by returning True. The same `random_state` gives the same run on any number of threads. If Ctrl-C or
    your own code raises, the run so far is the exception's `run` attribute.

    `resume` continues a run, with its settings, for `max_generations` more. With a `checkpoint` path the run is saved
    as it goes, and the same call takes it up from there. Either way, the result is that of an unbroken run.
    """
    if max_time is not None and not (isinstance(max_time, Real) and max_time > 0):
        raise ValueError(f"max_time must be a number of seconds above zero, not {max_time!r}")
    deadline = time.monotonic() + (max_time or math.inf)
    total = whole_number(max_generations, "max_generations", 0)
    session = Session(problem, settings, seeds, random_state, n_jobs, resume, checkpoint)
    evolution, engine = session.evolution, session.engine
    total += max(1, len(resume.history) if resume else 0)
    with _keeping(lambda: session.run() if evolution.is_scored else None):
        try:
            while (done := evolution.generations) < total and not (stop_when_solved and session.is_solved):
                engine.advance(total - done if callback is None else 1, stop_when_solved, deadline - time.monotonic())
                if callback is not None and evolution.generations > done and callback(Generation(evolution)):
                    break
                if time.monotonic() >= deadline:
                    break
            if not evolution.is_scored:
                engine.advance(1, False, math.inf)
        finally:
            engine.save()
    return session.run()


def repeat(problem: BaseProblem, runs: int = 30, *, random_state: Any = None, **settings: Any) -> Runs:
    """Independent runs of `evolve`. To save memory, they do not keep their populations."""
    if "checkpoint" in settings or "resume" in settings:
        raise TypeError("checkpoint and resume belong to one run; call gp.evolve for each, with its own")
    rng = np.random.default_rng(seed_from(random_state))
    done: list[Run] = []
    with _keeping(lambda: Runs(done) if done else None):
        for _ in range(whole_number(runs, "runs", 1)):
            done.append(replace(evolve(problem, random_state=rng, **settings), _evolution=None))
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
    unseeded = {name: value for name, value in settings.items() if name != "seeding"}
    starts = [(grammar, settings, seeds), (rival or grammar, unseeded, ())]
    sessions = [
        Session(Problem(language, side.score, maximize=True, noisy=True), own_settings, own_seeds, rng, 1)
        for side, (language, own_settings, own_seeds) in zip(sides, starts, strict=False)
    ]
    opponents = min(opponents, settings.get("population_size", Recipe.population_size))
    with _keeping(lambda: tuple(session.run() for session in sessions if session.evolution.is_scored)):
        for _ in range(whole_number(max_generations, "max_generations", 0) + 1):
            for side, other in zip(sides, reversed(sessions), strict=True):
                side.opponents = other.engine.champions(opponents)
            for session in sessions:
                session.engine.advance(1, False, math.inf)
            if callback is not None and callback(*(Generation(session.evolution) for session in sessions)):
                break
    return tuple(session.run() for session in sessions)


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


@contextmanager
def _keeping(result: Callable[[], Any]) -> Iterator[None]:
    """Lets the work so far ride on whatever is raised."""
    try:
        yield
    except BaseException as error:
        vars(error)["run"] = result()
        raise
