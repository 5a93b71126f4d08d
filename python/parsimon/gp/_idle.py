"""Settings that were given, but that the other settings leave with nothing to do."""

from collections.abc import Mapping
from typing import Any

CROSSING = ("crossover", "crossover_rate", "marker_levels")


def refuse_idle(given: Mapping[str, Any], recipe: Mapping[str, Any], has_seeds: bool) -> None:
    """`recipe` is the description that the core has accepted. An idle setting may be given as None or 0."""
    (search,) = recipe["search"]
    climbs, is_random = search in ("HillClimbing", "Annealing"), search == "RandomSearch"
    mutates_seeds = has_seeds and recipe["seeding"]["mutate"]
    draws_anew = "random search draws every program anew"
    rules = [
        (search == "NSGA2", ["elitism"], "NSGA-II keeps the best parents by their fronts"),
        (climbs, ["elitism", "selection", *CROSSING], "each climber mutates its own program"),
        (climbs and given.get("mutation_rate") not in (None, 1), ["mutation_rate"], "a climber mutates at every step"),
        (is_random, ["selection", *CROSSING, "mutation_rate"], draws_anew),
        (is_random and not mutates_seeds, ["mutation"], draws_anew),
        (recipe["crossover_rate"] == 0, CROSSING, "no child is made by crossover"),
        (recipe["mutation_rate"] == 0 and not (climbs or mutates_seeds), ["mutation"], "no child is made by mutation"),
        (not has_seeds, ["seeding"], "there are no seeds"),
        (has_seeds and recipe["seeding"]["share"] == 1 and not is_random, ["init"], "the seeds fill the population"),
    ]
    for applies, names, reason in rules:
        if applies and (idle := [name for name in names if given.get(name)]):
            raise ValueError(f"{' and '.join(idle)} would do nothing, since {reason}")
