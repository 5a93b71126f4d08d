"""How much of a formula's variation is due to each column."""

from collections.abc import Mapping

import numpy as np

from parsimon import _core
from parsimon._data.table import Inputs

_PAIRS = 100_000


def total_effects(expression: _core.Expression, inputs: Inputs, sources: Mapping[int, str]) -> dict[str, float]:
    """Sobol's total-effect indices by Jansen's estimator, largest first. Variables of one source move together."""
    if inputs.rows == 0:
        raise ValueError("X has no rows")
    own, other = (inputs.take(rows) for rows in np.random.default_rng(0).integers(inputs.rows, size=(2, _PAIRS)))
    values = own.evaluate(expression)[0]

    def change(source: str | None) -> float:
        """The mean square of the change when a source, or each of them, comes from another row."""
        mixed = {place: (other if source in (name, None) else own).columns[place] for place, name in sources.items()}
        with np.errstate(all="ignore"):
            squares = (Inputs(mixed, _PAIRS).evaluate(expression)[0] - values) ** 2
        return float(squares[np.isfinite(squares)].mean()) if np.isfinite(squares).any() else np.nan

    total = change(None)
    shares = {source: change(source) / total if total else 0.0 for source in dict.fromkeys(sources.values())}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))
