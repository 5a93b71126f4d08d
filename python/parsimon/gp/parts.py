"""The parts of a search, with their settings. The core checks the values. A tree's root has depth 1."""

from dataclasses import dataclass
from typing import Literal, dataclass_transform

Size = Literal["length", "depth", "visitation_length"]


@dataclass_transform(frozen_default=True)
class Part:
    """Every subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class Init(Part):
    """A way to make the first generation."""


class _ByDepth(Init):
    min_depth: int = 2
    max_depth: int = 6


class Full(_ByDepth):
    """Every leaf of a tree is at one depth, drawn from `min_depth` to `max_depth`. Repeats are drawn again."""


class Grow(_ByDepth):
    """Below `min_depth`, any primitive may be drawn, down to a depth drawn up to `max_depth`."""


class RampedHalfAndHalf(_ByDepth):
    """Half `Full` and half `Grow`."""


class PTC2(Init):
    """Grows each tree to a length drawn from 1 to `max_length`, by filling open arguments in random order."""

    max_length: int = 30


class Uniform(Init):
    """Uniform over the programs of one length; unequal weights of the primitives tilt it."""

    length: int = 15


class RampedUniform(Init):
    """As `Uniform`, after drawing one of the lengths that programs can have.

    By default they are 2 to 20 nodes longer than the shortest program.
    """

    min_length: int | None = None
    max_length: int | None = None


class Lagrange(Init):
    """`rounds` generations of crossover at uniform points, with no selection, after `start`."""

    start: Init = RampedHalfAndHalf()
    rounds: int = 20


class Seeding(Part):
    """The `share` of the first generation that are copies of the seeds. With `mutate`, only one of each is exact."""

    share: float = 0.0
    mutate: bool = False


class Search(Part):
    """Who survives a generation."""


class Generational(Search):
    """Koza's rule: the children replace their parents, but for the elites."""


class NSGA2(Search):
    """Parents and children are sorted into Pareto fronts, and cut by crowding.

    `complexity` adds an objective; a problem that has only one gets the length. The other two settings are the
    adaptations of Kommenda et al.: rounding the first objective, and letting the earlier of two equals dominate.
    """

    complexity: Size | None = None
    accuracy_decimals: int | None = None
    equal_dominates: bool = True


class RandomSearch(Search):
    """Every generation is made as the first was."""


class HillClimbing(Search):
    """Each member climbs alone by mutation. A `strict` one refuses a child that is only as good."""

    strict: bool = False


class Annealing(Search):
    """Each member walks alone by mutation, and takes a child that is worse by d with probability exp(-d/temperature).

    The temperature is multiplied by `cooling` after each generation.
    """

    temperature: float = 1.0
    cooling: float = 0.99


class Selection(Part):
    """A rule that chooses parents."""


class Tournament(Selection):
    """The best of `size`, drawn with replacement."""

    size: int = 7


class CrowdedTournament(Selection):
    """NSGA-II's rule: the better front, and on one front the less crowded."""

    size: int = 2


class Proportionate(Selection):
    """In proportion to Koza's adjusted fitness, 1/(1 + error)."""


class Lexicase(Selection):
    """The cases, in random order, each keep their best: with `epsilon`, to within their median absolute deviation."""

    epsilon: bool = False


class Crossover(Part):
    """A point is a function with probability `internal`. With None, every node is as likely."""

    internal: float | None = 0.9


class SubtreeCrossover(Crossover):
    """Koza's crossover, which keeps one of its two children or both."""

    children: int = 1


class SizeFairCrossover(Crossover):
    """The inserted subtree is on average as long as the removed one, and at most twice as long plus one."""


class HomologousCrossover(Crossover):
    """Size-fair, and the inserted subtree comes from as near to the same position as its size allows."""


class Mutation(Part):
    """A random edit of one parent."""


class FunctionSwitch(Mutation):
    """Exchanges a function for another with the same signature."""


class TerminalSwitch(Mutation):
    """Exchanges a terminal for another of the same type."""


class ArgumentSwap(Mutation):
    """Exchanges two arguments of one function."""


class Truncation(Mutation):
    """Deletes a function, and puts one of its arguments in its place."""


class GaussianNoise(Mutation):
    """Adds noise to one ephemeral constant. One that has a list of values moves to the nearest."""

    deviation: float = 0.1


class Growth(Mutation):
    """Inserts a function above a subtree."""


class SubtreeMutation(Mutation):
    """Replaces a subtree with a new one."""

    max_length: int = 9


class Hoist(Mutation):
    """Makes a subtree the whole program."""


class SizeFairMutation(Mutation):
    """Replaces a subtree with a uniform random one, as long on average as itself or as another random subtree."""

    length: Literal["neutral", "subtree"] = "neutral"


class BloatControl(Part):
    """A way to keep programs short."""


class DynamicLimit(BloatControl):
    """Only the best of the run may pass the limit, and it raises it. A `heavy` one also follows the best down."""

    start: int = 6
    measure: Size = "depth"
    heavy: bool = False


class Parsimony(BloatControl):
    """Selection adds `coefficient` to the error for each node.

    Without one, it follows the scale of each generation: 1/200 of the gap from the best error to the one a tenth of
    the way down the distinct errors.
    """

    coefficient: float | None = None


class Lexicographic(BloatControl):
    """The shorter wins a tied tournament."""


class DoubleTournament(BloatControl):
    """Of two selected parents, the shorter is kept with probability `pressure`/2."""

    pressure: float = 1.4


class Covariant(BloatControl):
    """Parsimony whose coefficient, in each generation, leaves fitness and length uncorrelated."""


class Tarpeian(BloatControl):
    """With probability `rate`, a child that is longer than the mean gets the worst fitness, unscored."""

    rate: float = 0.3


class Equalisation(BloatControl):
    """Each bin of `width` lengths has a quota of children: in proportion to its mean fitness, or `flat`."""

    width: int = 5
    flat: bool = False


class Sharing(Part):
    """Selection multiplies each error by the population's sum of max(0, 1 - (distance/radius)^alpha).

    By "structure", distance is the share of two trees' nodes outside the part where they agree from the root down.
    By "behaviour", it is the mean absolute difference of their errors on the cases.
    """

    radius: float = 0.5
    alpha: float = 1.0
    distance: Literal["structure", "behaviour"] = "structure"


class Demes(Part):
    """Splits the population. Every `interval` generations, neighbours' best replace the worst `migration` of each."""

    count: int = 4
    topology: Literal["ring", "torus"] = "ring"
    migration: float = 0.02
    interval: int = 1
