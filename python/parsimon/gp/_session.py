"""Setting a run up: a new one, or a stored one that has the same problem and settings."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from parsimon._core import gp as core
from parsimon._core import thread_count
from parsimon.gp._idle import refuse_idle
from parsimon.gp._recipe import Recipe
from parsimon.gp.problem import BaseProblem, Source
from parsimon.gp.run import Run

Seeds = Run | Source | Sequence[Source]
FilePath = str | os.PathLike[str]


class Session:
    """A run, with the engine that advances it."""

    def __init__(
        self,
        problem: BaseProblem,
        settings: dict[str, Any],
        seeds: Seeds,
        random_state: Any,
        n_jobs: int | None,
        resume: Run | None = None,
        checkpoint: FilePath | None = None,
    ) -> None:
        if not isinstance(problem, BaseProblem):
            raise TypeError(f"problem must be a gp.Problem, or one such as gp.SantaFeAnt(), not {problem!r:.200}")
        if not isinstance(resume, Run | None):
            raise TypeError(f"resume must be a gp.Run, not {resume!r:.200}; a file is given as checkpoint")
        if not isinstance(checkpoint, str | os.PathLike | None):
            raise TypeError(f"checkpoint must be a path, not {checkpoint!r:.200}")
        known = [field.name for field in fields(Recipe)]
        if unknown := [name for name in settings if name not in known]:
            raise TypeError(f"there is no setting {unknown[0]!r}; there are {', '.join(known)}")
        self._problem, self._recipe = problem, Recipe(**(vars(resume.recipe) if resume else {}) | settings)
        recipe, programs = self._recipe.to_json(problem), _programs(problem, seeds)
        self._definition = {"problem": problem._identity, **json.loads(recipe)}
        self.evolution = core.Evolution.begin(problem, json.dumps(self._definition), seed_from(random_state), programs)
        if resume is not None:
            with _blaming("the run"):
                self._take_up(resume._stored(), same_seed=random_state is not None, same_seeds=bool(programs))
        if checkpoint is not None:
            with _blaming(f"from {os.fspath(checkpoint)}"):
                if (stored := core.Evolution.load(checkpoint)) is not None:
                    self._take_up(stored, same_seed=random_state is not None or resume is not None, same_seeds=True)
        self.engine = core.Engine(problem, recipe, self.evolution, thread_count(n_jobs), checkpoint)
        refuse_idle(settings, self._definition, has_seeds=bool(self.evolution.seeds))

    def _take_up(self, stored: bytes, same_seed: bool, same_seeds: bool) -> None:
        definition = json.loads(core.Evolution.definition_in(stored))
        if not isinstance(definition, dict) or definition.get("problem") != self._definition["problem"]:
            raise ValueError("it was made for another problem")
        evolution = core.Evolution(self._problem, stored)
        changed = [name for name, value in self._definition.items() if definition.get(name) != value]
        changed += ["random_state"] * (same_seed and evolution.seed != self.evolution.seed)
        changed += ["seeds"] * (same_seeds and evolution.seeds != self.evolution.seeds)
        if changed:
            raise ValueError(f"it was made with other settings: {', '.join(changed)}")
        self.evolution = evolution

    @property
    def is_solved(self) -> bool:
        return self.evolution.solved_at is not None

    def run(self) -> Run:
        return Run._of(self.evolution, self._recipe)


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


def _programs(problem: BaseProblem, seeds: Seeds) -> list[core.Program]:
    given = seeds.front if isinstance(seeds, Run) else [seeds] if isinstance(seeds, Source) else seeds
    programs = []
    for place, seed in enumerate(given):
        try:
            programs.append(problem.parse(seed))
        except ValueError as error:
            raise ValueError(f"seed {place}: {error}") from None
    return programs


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"cannot resume {source}: {error}") from None
