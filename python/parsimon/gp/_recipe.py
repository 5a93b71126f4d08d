"""From the keyword arguments of `evolve` to the plain description that the core checks and compiles."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parsimon.gp import parts
from parsimon.gp.problem import BaseProblem

NAMES: dict[type[parts.Part], dict[str, parts.Part]] = {
    parts.Init: {
        "full": parts.Full(),
        "grow": parts.Grow(),
        "ramped": parts.RampedHalfAndHalf(),
        "ptc2": parts.PTC2(),
        "uniform": parts.Uniform(),
        "ramped_uniform": parts.RampedUniform(),
        "lagrange": parts.Lagrange(),
    },
    parts.Seeding: {
        "once": parts.Seeding(),
        "copies": parts.Seeding(1.0),
        "mutated_copies": parts.Seeding(1.0, mutate=True),
    },
    parts.Search: {
        "generational": parts.Generational(),
        "nsga2": parts.NSGA2(),
        "random": parts.RandomSearch(),
        "hill_climbing": parts.HillClimbing(),
        "annealing": parts.Annealing(),
    },
    parts.Selection: {
        "tournament": parts.Tournament(),
        "crowded_tournament": parts.CrowdedTournament(),
        "proportionate": parts.Proportionate(),
        "lexicase": parts.Lexicase(),
        "epsilon_lexicase": parts.Lexicase(epsilon=True),
    },
    parts.Crossover: {
        "subtree": parts.SubtreeCrossover(),
        "two_child": parts.SubtreeCrossover(children=2),
        "size_fair": parts.SizeFairCrossover(),
        "homologous": parts.HomologousCrossover(),
    },
    parts.Mutation: {
        "function_switch": parts.FunctionSwitch(),
        "terminal_switch": parts.TerminalSwitch(),
        "argument_swap": parts.ArgumentSwap(),
        "truncation": parts.Truncation(),
        "gaussian_noise": parts.GaussianNoise(),
        "growth": parts.Growth(),
        "subtree": parts.SubtreeMutation(),
        "hoist": parts.Hoist(),
        "size_fair": parts.SizeFairMutation(),
        "size_fair_subtree": parts.SizeFairMutation("subtree"),
    },
    parts.BloatControl: {
        "dynamic_limit": parts.DynamicLimit(),
        "parsimony": parts.Parsimony(),
        "lexicographic": parts.Lexicographic(),
        "double_tournament": parts.DoubleTournament(),
        "covariant": parts.Covariant(),
        "tarpeian": parts.Tarpeian(),
        "equalisation": parts.Equalisation(),
    },
    parts.Sharing: {"structure": parts.Sharing(), "behaviour": parts.Sharing(0.1, distance="behaviour")},
    parts.Demes: {"ring": parts.Demes(), "torus": parts.Demes(9, "torus")},
}
"""The strings that stand for the common choices."""

TOURNAMENT = parts.Tournament(15)
CROSSOVER_RATE = 0.9
MUTATION_RATE = 0.5
MUTATIONS = ("subtree", "function_switch", "terminal_switch", "truncation", "growth")

Mutation = parts.Mutation | str
BloatControl = parts.BloatControl | str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a search. docs/gp.md describes them."""

    population_size: int = 500
    max_length: int | None = None
    max_depth: int | None = None
    init: parts.Init | str = "ramped_uniform"
    seeding: parts.Seeding | str = "once"
    search: parts.Search | str | None = None
    selection: parts.Selection | str | None = None
    elitism: int = 0
    crossover: parts.Crossover | str | None = "subtree"
    crossover_rate: float | None = None
    marker_levels: int | None = None
    mutation: Mutation | Sequence[Mutation] | Mapping[Any, float] | None = MUTATIONS
    mutation_rate: float | None = None
    bloat_control: BloatControl | Sequence[BloatControl] | None = None
    sharing: parts.Sharing | str | None = None
    demes: parts.Demes | str | None = None

    def to_json(self, problem: BaseProblem) -> str:
        search = _choose("search", parts.Search, self.search or ("nsga2" if problem.objectives > 1 else "generational"))
        if isinstance(search, parts.NSGA2) and search.complexity is None and problem.objectives == 1:
            search = replace(search, complexity="length")
        selection = self.selection or ("crowded_tournament" if isinstance(search, parts.NSGA2) else TOURNAMENT)
        weights = self.mutation if isinstance(self.mutation, Mapping) else dict.fromkeys(_listed(self.mutation), 1.0)
        recipe = vars(self) | self._rates(bool(weights))
        recipe |= {
            "init": _choose("init", parts.Init, self.init),
            "seeding": _choose("seeding", parts.Seeding, self.seeding),
            "search": search,
            "selection": _choose("selection", parts.Selection, selection),
            "crossover": _choose("crossover", parts.Crossover, self.crossover or "subtree"),
            "mutation": [(_choose("mutation", parts.Mutation, it), weight) for it, weight in weights.items()],
            "bloat_control": [_choose("bloat_control", parts.BloatControl, it) for it in _listed(self.bloat_control)],
            "sharing": None if self.sharing is None else _choose("sharing", parts.Sharing, self.sharing),
            "demes": None if self.demes is None else _choose("demes", parts.Demes, self.demes),
            "rescore": bool(problem.noisy),
        }
        return json.dumps(_plain(recipe))

    def _rates(self, mutates: bool) -> dict[str, Any]:
        """A rate that is not given is its default, or as much of that as the other leaves."""
        crossover, mutation = self.crossover_rate, self.mutation_rate
        if self.crossover is None and crossover:
            raise ValueError("crossover_rate needs a crossover")
        if mutation is None:
            mutation = mutates * (1.0 if self.crossover is None else _rest(crossover, MUTATION_RATE))
        if crossover is None:
            crossover = 0.0 if self.crossover is None else _rest(mutation, CROSSOVER_RATE)
        return {"crossover_rate": crossover, "mutation_rate": mutation}


def _rest(taken: Any, default: float) -> float:
    return min(default, 1 - float(taken)) if isinstance(taken, int | float | np.number) and taken <= 1 else default


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _choose(setting: str, family: type[parts.Part], value: Any) -> parts.Part:
    names = NAMES[family]
    if isinstance(value, str) and value in names:
        return names[value]
    if isinstance(value, family):
        return value
    classes = sorted({f"gp.{type(part).__name__}(...)" for part in names.values()})
    raise ValueError(f"{setting} must be one of {', '.join([*map(repr, names), *classes])}; not {value!r}")


def _plain(value: Any) -> Any:
    """What JSON can hold. Anything else becomes text, which the core refuses with the name of its place."""
    match value:
        case parts.Seeding() | parts.Sharing() | parts.Demes():
            return _plain(vars(value))
        case parts.Lagrange(start, rounds):
            return {"Lagrange": _plain({"start": _choose("start", parts.Init, start), "rounds": rounds})}
        case parts.Part():
            return {type(value).__name__: _plain(vars(value))}
        case dict():
            return {name: _plain(entry) for name, entry in value.items()}
        case list() | tuple():
            return [_plain(entry) for entry in value]
        case np.generic():
            return _plain(value.item())
        case None | str() | int():
            return value
        case float() if math.isfinite(value):
            return value
    return repr(value)
