"""Program spaces: how many programs there are, what shapes they have, and how they score."""

import math
import struct
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from statistics import NormalDist
from typing import Any, Literal

from parsimon._arguments import whole_number
from parsimon._core import gp as core
from parsimon._core import thread_count
from parsimon.gp._session import seed_from
from parsimon.gp.grammar import Function, Grammar
from parsimon.gp.problem import BaseProblem

Key = Literal["hits", "fitness", "behaviour", "depth", "solved"]


def count_programs(problem: BaseProblem | Grammar, length: int) -> int:
    """The exact number of programs of a length, up to 1001. A constant that is drawn from a range counts as one."""
    return count_by_length(problem, length).get(length, 0)


def count_by_length(problem: BaseProblem | Grammar, max_length: int) -> dict[int, int]:
    """`{length: programs}`, for the lengths that have any."""
    return _integers(core.count_programs(_language(problem), whole_number(max_length, "length", 0)))


def count_by_depth(problem: BaseProblem | Grammar, max_length: int) -> dict[int, dict[int, int]]:
    """`{length: {depth: programs}}`, for lengths up to 401."""
    table: dict[int, dict[int, int]] = {}
    for depth, counts in enumerate(core.count_by_depth(_language(problem), whole_number(max_length, "length", 0)), 1):
        for length, count in _integers(counts).items():
            table.setdefault(length, {})[depth] = count
    return dict(sorted(table.items()))


def shapes(arities: Iterable[int] = (2,)) -> Grammar:
    """The grammar whose programs are the bare shapes of trees with functions of these arities."""
    return Grammar(Function(None, arity, name=f"node{arity}") for arity in sorted({0, *arities}))


def count_shapes(length: int, arities: Iterable[int] = (2,)) -> dict[int, int]:
    """`{depth: shapes}` for trees of one length."""
    return count_by_depth(shapes(arities), length).get(length, {})


def flajolet_depth(length: float) -> float:
    """The limit of a uniform binary tree's mean depth (Flajolet and Odlyzko 1982). Small trees are shallower."""
    return math.sqrt(2 * math.pi * (length - 1))


class Census(dict[Any, int]):
    """`{score: number of programs}`, by rising score."""

    def __init__(self, counts: Mapping[Any, int], is_sample: bool = False) -> None:
        super().__init__(sorted(counts.items()))
        self.total, self.is_sample = sum(counts.values()), is_sample

    def share(self, score: Any) -> float:
        return self.get(score, 0) / max(self.total, 1)

    def mean(self) -> float:
        return float(sum(score * self.share(score) for score in self))

    def interval(self, score: Any, confidence: float = 0.95) -> tuple[float, float]:
        """Wilson's interval for the share of all programs that have this score. A full census gives a point."""
        if not 0 < confidence < 1:
            raise ValueError(f"confidence must be between 0 and 1, not {confidence!r}")
        share = self.share(score)
        if not (self.is_sample and self.total):
            return share, share
        spread = NormalDist().inv_cdf((1 + confidence) / 2) ** 2 / self.total
        centre, radius = share + spread / 2, math.sqrt(spread * (share * (1 - share) + spread / 4))
        return max(0.0, (centre - radius) / (1 + spread)), min(1.0, (centre + radius) / (1 + spread))


def census(
    problem: BaseProblem,
    length: int,
    *,
    by: Key = "hits",
    samples: int | None = None,
    weighted: bool = False,
    max_programs: int = 10**10,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> Census:
    """Scores every program of a length; or `samples` of them, drawn uniformly with replacement, for lengths up to 5000.

    A `weighted` sample follows the weights of the primitives instead. A full census of more than `max_programs` is
    refused. Up to six inputs, a Boolean program's "behaviour" is its truth table, with row r in bit r.
    """
    if not isinstance(problem, BaseProblem):
        raise TypeError(f"a census needs a problem, not {problem!r:.200}")
    sample = None if samples is None else (whole_number(samples, "samples", 1), seed_from(random_state), bool(weighted))
    if sample is None and weighted:
        raise ValueError("only a sample can be weighted; pass samples=")
    if sample is None and (size := count_programs(problem, length)) > max_programs:
        spelt = f"{size:,}" if size < 10**24 else f"{Decimal(size):.3e}"
        raise ValueError(f"there are {spelt} programs of length {length}; pass samples=, or raise max_programs")
    counts = core.census(problem, whole_number(length, "length", 0), by, sample, thread_count(n_jobs))
    if by != "fitness":
        return Census(counts, sample is not None)
    sign = next(iter(problem._signs), 1.0)
    errors = {sign * struct.unpack("d", struct.pack("Q", bits))[0]: count for bits, count in counts.items()}
    return Census(errors, sample is not None)


def function_classes(functions: Census, inputs: int) -> Census:
    """Pools a census by behaviour into classes under renaming of the inputs, each named by its least truth table."""
    classes = Counter[int]()
    for table, count in functions.items():
        classes[core.permutation_class(table, inputs)] += count
    return Census(classes, functions.is_sample)


def _language(problem: BaseProblem | Grammar) -> core.Language:
    if not isinstance(problem, BaseProblem | Grammar):
        raise TypeError(f"programs are counted for a problem or a grammar, not {problem!r:.200}")
    return problem._language


def _integers(counts: list[bytes]) -> dict[int, int]:
    return {length: count for length, digits in enumerate(counts) if (count := int.from_bytes(digits, "little"))}
