"""Tables of formulas and of their constants, for terminals, notebooks and papers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from parsimon._export import typeset
from parsimon._export.names import visible
from parsimon._fitting.residuals import ties

if TYPE_CHECKING:
    from parsimon.formula import Formula


@dataclass(frozen=True)
class Listing:
    """Formulas, one a row, after columns of numbers."""

    columns: Mapping[str, Iterable[float]]
    formulas: Sequence["Formula"]
    chosen: int

    def text(self) -> str:
        rows = [["", *self.columns, "formula"]]
        for index, numbers, formula in self._rows():
            rows.append([f"{'*' if index == self.chosen else ' '} {index:2}", *numbers, str(formula)])
        return aligned(rows)

    def html(self) -> str:
        """The mathematics is MathML, which browsers typeset without a script."""
        left = ' style="text-align:left"'
        head = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
        lines = [f"<thead><tr><th></th>{head}<th{left}>formula</th></tr></thead>"]
        for index, numbers, formula in self._rows():
            mark, style = ("★ ", ' style="background:#2a78d633"') if index == self.chosen else ("", "")
            cells = "".join(f"<td>{cell}</td>" for cell in [f"{mark}{index}", *numbers])
            lines.append(
                f'<tr{style}>{cells}<td{left} title="{escape(str(formula))}">{typeset.to_mathml(formula)}</td></tr>'
            )
        # The classes keep a notebook's MathJax away from any dollar signs in the names.
        return '<table class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(lines) + "\n</table>"

    def latex(self) -> str:
        lines = [rf"\begin{{tabular}}{{r{'r' * len(self.columns)}l}}", r"\hline"]
        lines += [" & ".join(["", *self.columns, "formula"]) + r" \\", r"\hline"]
        for index, numbers, formula in self._rows():
            cells = [*map(typeset.latex_number, numbers), rf"\displaystyle {formula.to_latex()}"]
            row = [r"$\star$" if index == self.chosen else "", *(f"${cell}$" for cell in cells)]
            lines.append(" & ".join(row) + r" \\[2ex]")
        return "\n".join([*lines, r"\hline", r"\end{tabular}"])

    def _rows(self) -> Iterable[tuple[int, list[str], "Formula"]]:
        for index, (formula, *numbers) in enumerate(zip(self.formulas, *self.columns.values(), strict=True)):
            yield index, [f"{number:.5g}" for number in numbers], formula


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Every column but the last is set flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows)


def constant_rows(formula: "Formula") -> list[list[str]]:
    """The name, value and standard error of each constant. Those without a name are numbered in reading order."""
    labels = dict(zip(ties(formula._labels).tolist(), formula._labels, strict=True))
    errors = formula.standard_errors
    return [
        [visible(labels.get(place) or str(place + 1)), f"{value:.6g}", "" if errors is None else f"{errors[place]:.2g}"]
        for place, value in enumerate(formula.constants)
    ]


def summary(formula: "Formula") -> str:
    equation = f"{visible(formula._schema.target or 'y')} = {formula}"
    rows = [["constant", "value", "standard error"], *constant_rows(formula)]
    shown = 2 if formula.standard_errors is None else 3
    return f"{equation}\n{aligned([[*row[:shown], ''] for row in rows])}" if rows[1:] else equation
