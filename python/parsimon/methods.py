"""The two ways to search for formulas, with their settings."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Guided:
    """The default search. Each mechanism can be switched off, to measure what it is worth; see docs/search.md."""

    racing: bool = True
    grafting: bool = True
    bending: bool = True
    relaxing: bool = True
    snapping: bool = True
    informed_seeds: bool = True
    restarts: bool = True
    pole_check: bool = True


@dataclass(frozen=True, kw_only=True)
class NSGA2:
    """Plain NSGA-II on R^2 after linear scaling and on complexity, as Kommenda et al. (2016) describe it.

    Their two adaptations are on by default: R^2 is rounded to `accuracy_decimals` (None does not round), and of two
    formulas with equal objectives the earlier dominates the later. Each child gets `fitting_steps` steps of
    Levenberg-Marquardt, and is made by mutation, rather than crossover, with probability `mutation_rate`.
    """

    accuracy_decimals: int | None = 5
    equal_dominates: bool = True
    fitting_steps: int = 3
    mutation_rate: float = 0.25
