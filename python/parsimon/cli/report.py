"""One HTML page about a fit, with no script and nothing to fetch."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape

from parsimon import plot
from parsimon._export.listing import constant_rows
from parsimon._export.names import visible
from parsimon._export.typeset import to_mathml
from parsimon.cli.study import Study
from parsimon.formula import Formula

_MOST_EFFECTS = 12
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1a; background: white; max-width: 60rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .8rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #eee }
math { font-family: "Latin Modern Math", "Cambria Math", "STIX Two Math", math }
pre { background: #f5f5f2; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
.wide { overflow-x: auto }
.law { font-size: 1.5rem; padding: 1rem 0 }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)); gap: 1.5rem;
  align-items: start }
figure { margin: 0 }
figcaption, .note { color: #5f5e5a; font-size: .9rem }
img { width: 100% }
"""


def page(study: Study, source: str) -> str:
    formula, fitted, held_out = study.front[study.front.chosen], study.fitted, study.held_out
    target, data = _text(formula._schema.target or "y"), (fitted.columns, fitted.y)
    tested = () if held_out is None else (held_out.columns, held_out.y)
    importance = formula.importance(fitted.columns)
    ranks = {source: rank for rank, source in enumerate(importance)}
    variables = sorted(formula.variables, key=lambda name: ranks[formula._schema.feature(name).source])

    checks = [
        _figure(partial(plot.predictions, formula, *data), "Predicted against observed, on the fitted rows."),
        _figure(partial(plot.residuals, formula, *data), "Residuals. A pattern here is something the formula misses."),
    ]
    if held_out is not None:
        draw = partial(plot.predictions, formula, held_out.columns, held_out.y)
        checks.append(_figure(draw, "Predicted against observed, on rows that the search never saw."))
    checks.append(_figure(partial(plot.tree, formula), "The formula as a tree."))
    effects = [
        _figure(partial(plot.effect, formula, name, *data), f"The effect of {name}, with the rest at their medians.")
        for name in variables[:_MOST_EFFECTS]
    ]
    search = [
        _figure(partial(plot.front, study.front, *tested), "What each step in length buys."),
        _figure(partial(plot.history, study.history), "The best 1 \N{MINUS SIGN} R² of each generation."),
    ]
    body = [
        f"<h1>A formula for {target}</h1>",
        _notes([f"From {source}.", *study.notices]),
        f'<div class="law wide"><math><mtext>{target}</mtext><mo>=</mo></math> {to_mathml(formula)}</div>',
        _grid([
            _table(["constant", "value", "standard error"], constant_rows(formula)),
            _table(["column", "share of the variance"], [[name, f"{share:.1%}"] for name, share in importance.items()]),
        ]),
        _notes(["Standard errors and bands take the form of the formula as given, though the same rows chose it."]),
        f'<h2>The front</h2><div class="wide">{study.listing().html()}</div>',
        _notes(study.footing()),
        _grid(search),
        f"<h2>The fit</h2>{_grid(checks)}",
        f"<h2>Each variable</h2>{_grid(effects)}" if effects else "",
        f"<h2>To take away</h2>{_exports(formula)}",
    ]  # fmt: skip
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
    title = f"<title>A formula for {target}</title><style>{_STYLE}</style>"
    return "\n".join(['<!doctype html>\n<html lang="en">', head, title, *body, "</html>\n"])


def _text(text: str) -> str:
    return escape(visible(text))


def _notes(notes: Iterable[str]) -> str:
    return f'<p class="note">{" ".join(map(_text, notes))}</p>'


def _grid(cells: Iterable[str]) -> str:
    return f'<div class="grid">{"".join(cells)}</div>'


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{name}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>" if rows else ""


def _figure(draw: Callable[..., object], caption: str) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, picture = Figure(figsize=(5, 3.5), layout="constrained"), io.BytesIO()
    # Text stays text, so that the browser's fonts draw what matplotlib's lack.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "parsimon"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(ax=figure.add_subplot())
        figure.savefig(picture, format="svg", dpi=150, metadata={"Date": None})
    image = f'<img alt="{_text(caption)}" src="data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}">'
    return f"<figure>{image}<figcaption>{_text(caption)}</figcaption></figure>"


def _exports(formula: Formula) -> str:
    exports = {"Text": str(formula), "LaTeX": formula.to_latex(), "Python": formula.to_python(), "C": formula.to_c()}
    try:
        exports["Spreadsheet, for row 2"] = formula.to_excel()
    except ValueError as error:
        exports["Spreadsheet"] = str(error)
    return "".join(f"<h3>{name}</h3><pre>{escape(text)}</pre>" for name, text in exports.items())
