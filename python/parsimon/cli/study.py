"""A finished search, with the errors that tell whether to believe it."""

from dataclasses import dataclass

import numpy as np

from parsimon._data.table import Vector
from parsimon._export.listing import Listing
from parsimon._export.names import visible
from parsimon.cli.selection import Rows
from parsimon.front import Front
from parsimon.history import History
from parsimon.losses import LEAST_SQUARES


@dataclass(frozen=True)
class Study:
    front: Front
    history: History
    fitted: Rows
    held_out: Rows | None
    notices: list[str]
    shown: int
    """How many formulas to list."""

    def listing(self) -> Listing:
        losses = {"error" if self._has_squares else "loss": self.front.losses}
        if (rows := self.held_out) is not None:
            losses["held out"] = self.front.losses_on(rows.columns, rows.y, rows.weights)
        losses = {name: np.sqrt(loss) if self._has_squares else loss for name, loss in losses.items()}
        columns = {self.front.measure: self.front.complexities} | losses
        columns = {name: values[: self.shown] for name, values in columns.items()}
        return Listing(columns, self.front[: self.shown], self.front.chosen)

    def footing(self) -> list[str]:
        """The baseline, and what the errors mean."""
        rows = f"{len(self.fitted.y)} rows" + (
            "" if self.held_out is None else f", with {len(self.held_out.y)} held out"
        )
        hidden = len(self.front) - self.shown
        how = ", relative to the observed values" if self.front.loss == "relative" else ""
        how += "" if self.fitted.sigma is None else ", weighted by 1/sigma**2"
        meaning = (
            f"Errors are root mean squares{how}" if self._has_squares else f"The loss is {visible(self.front.loss)}"
        )
        return [
            *([f"The front goes on with {hidden} longer formula(s); --all lists them."] if hidden > 0 else []),
            *([self._baseline()] if self._has_squares else []),
            f"{meaning}. The formulas were fitted on {rows}.",
        ]

    @property
    def _has_squares(self) -> bool:
        return self.front.loss in LEAST_SQUARES

    def _baseline(self) -> str:
        errors = ", held out ".join(f"{error:.5g}" for error in self._linear_errors())
        return f"A linear model of all the columns has error {errors}."

    def _linear_errors(self) -> list[float]:
        """Of least squares under the same loss."""
        values = self.fitted.table.values
        centre, spread = values.mean(axis=0), np.ptp(values, axis=0)

        def system(rows: Rows) -> tuple[Vector, Vector]:
            scales = 1 / rows.y if self.front.loss == "relative" else np.ones(len(rows.y))
            scales = scales if rows.weights is None else np.sqrt(rows.weights / rows.weights.mean())
            design = np.ones((len(rows.y), 1 + len(centre)), order="F")
            np.subtract(rows.table.values, centre, out=design[:, 1:])
            design /= [1, *np.where(spread, spread, 1)]
            design *= scales[:, None]
            return design, rows.y * scales

        systems = [system(rows) for rows in (self.fitted, self.held_out) if rows is not None]
        weights = np.linalg.lstsq(*systems[0])[0]
        return [float(np.sqrt(np.mean((design @ weights - y) ** 2))) for design, y in systems]
