"""Each export is run by the program that it is for, and has to give what `predict` gives."""

import csv
import ctypes
import itertools
import json
import os
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import sympy
from openpyxl.worksheet.table import Table
from parsimon import Formula, Front, SymbolicRegressor
from parsimon._export.typeset import to_mathml
from samples import AWKWARD_NAMES, CALLS, CORNERS, random_text, weighted_sum

POINTS = np.array(list(itertools.product([-2, -0.5, 0, 0.5, 2], repeat=2)))
RNG = np.random.default_rng(0)
FIXED = [Formula.parse(text) for text in CALLS + CORNERS]
ARITHMETIC = [("add", 2), ("sub", 2), ("mul", 2), ("div", 2), ("neg", 1), ("square", 1), ("cube", 1), ("aq", 2)]
NESTED = [Formula.parse(random_text(RNG, 4, ARITHMETIC)) for _ in range(60)]
IRREGULAR = np.random.default_rng(1).uniform(-2, 2, (25, 2))
CASES = [(formula, POINTS) for formula in FIXED] + [(formula, IRREGULAR) for formula in NESTED]
DEEP = [Formula.parse("min(1.5, sin(" * 1250 + "x0" + "))" * 1250), Formula.parse("x0" + " + x1" * 5000)]

NAMED = pd.DataFrame(RNG.uniform(1, 2, (4, len(AWKWARD_NAMES))), columns=AWKWARD_NAMES)
NAMED_SUM = weighted_sum(AWKWARD_NAMES).fit(NAMED, np.zeros(4))
NAMED_VALUES = NAMED.to_numpy() @ np.arange(1, len(AWKWARD_NAMES) + 1)

MIXED = pd.DataFrame(
    {"wood": ['o"ak', "ash", "Ash"], "cut": pd.to_datetime(["2024-01-02 12:00"] * 2 + ["2024-03-01 00:00"])}
)
MIXED_SUM = Formula.parse('`wood=o"ak` + 2*`wood=ash` + `cut [days since 2024-01-01]`').fit(MIXED, np.zeros(3))
MIXED_VALUES = [2.5, 3.5, 60]


def predicted(formula, X):
    with warnings.catch_warnings(action="ignore"):
        return formula.predict(X)


def run_python(formula, X):
    module = {}
    exec(formula.to_python(), module)
    with np.errstate(all="ignore"):
        return module["predict"](X)


@pytest.fixture(scope="module")
def front():
    frame = NAMED.sample(40, replace=True, random_state=0)[["a_1%&", "<b>", "θ"]] + RNG.uniform(size=(40, 3))
    y = 1e-9 * (frame["a_1%&"] * frame["<b>"] / frame["θ"] + RNG.normal(0, 0.01, 40))
    return SymbolicRegressor(max_generations=4, random_state=0).fit(frame, y.rename("yield")).front_


def test_python_computes_what_predict_does():
    for formula, X in CASES + [(formula, POINTS) for formula in DEEP]:
        values = run_python(formula, X)
        assert values.shape == (len(X),)
        np.testing.assert_allclose(values, predicted(formula, X), rtol=1e-10, err_msg=str(formula)[:200])


def test_python_reads_any_names_categories_and_dates():
    np.testing.assert_allclose(run_python(NAMED_SUM, NAMED.iloc[:, ::-1]), NAMED_VALUES)
    assert list(run_python(MIXED_SUM, MIXED)) == list(run_python(MIXED_SUM, pl.from_pandas(MIXED))) == MIXED_VALUES
    assert run_python(Formula.parse("x1 - x10"), pd.DataFrame({"x10": [1], "x1": [5]})) == [4]


def test_c_computes_what_predict_does(outside, tmp_path):
    cases = [*CASES, *((formula, POINTS) for formula in DEEP), (Formula.parse("min(log(x0), step(sqrt(x1)))"), POINTS)]
    sources = [formula.to_c(f"f{index}") for index, (formula, _) in enumerate(cases)]
    (tmp_path / "all.c").write_text("\n".join([*sources, NAMED_SUM.to_c("named")]))
    outside(
        "gcc",
        "-std=gnu99",
        "-trigraphs",
        "-Wall",
        "-Werror",
        "-Wno-trigraphs",
        "-shared",
        "-fPIC",
        "all.c",
        "-o",
        "all.so",
        "-lm",
    )
    library = ctypes.CDLL(str(tmp_path / "all.so"))

    def call(name, rows):
        function = getattr(library, name)
        function.restype = ctypes.c_double
        return [function(*map(ctypes.c_double, row)) for row in rows]

    for index, (formula, X) in enumerate(cases):
        rows = X[:, [int(name[1:]) for name in formula.variables]]
        np.testing.assert_allclose(
            call(f"f{index}", rows), predicted(formula, X), rtol=1e-10, err_msg=str(formula)[:200]
        )
    np.testing.assert_allclose(call("named", NAMED.to_numpy()), NAMED_VALUES)


def test_sympy_computes_what_predict_does():
    symbols = sympy.symbols("x0 x1")
    for formula, X in CASES:
        if formula.to_sympy().has(sympy.zoo):
            continue  # It divides by x - x.
        expected = predicted(formula, X)
        function = sympy.lambdify(symbols, formula.to_sympy(), "mpmath")
        values = [float(function(*row)) for row in X[np.isfinite(expected)].tolist()]
        np.testing.assert_allclose(values, expected[np.isfinite(expected)], rtol=1e-9, atol=1e-15, err_msg=str(formula))
    row = {sympy.Symbol(str(name)): value for name, value in NAMED.iloc[0].items()}
    assert float(NAMED_SUM.to_sympy().subs(row)) == pytest.approx(NAMED_VALUES[0])


def test_a_spreadsheet_computes_what_predict_does(outside, tmp_path):
    book = openpyxl.Workbook()
    points, named, mixed = book.active, book.create_sheet("named"), book.create_sheet("mixed")
    X = np.vstack([POINTS, IRREGULAR])
    for row, point in enumerate(X.tolist(), 1):
        points.append([*point, *(formula.to_excel(row=row) for formula, _ in CASES)])
    # A sheet cannot hold an escape character, nor a table two names that differ only in case.
    headers = [name for name in map(str, AWKWARD_NAMES) if name.isprintable()]
    named.append([*headers, "by cell", "by name"])
    for cell in named[1]:
        cell.data_type = "s"
    total = weighted_sum(headers)
    named.append([*range(len(headers)), total.to_excel(), total.to_excel(table="Data")])
    named.add_table(Table(displayName="Data", ref=named.dimensions))
    for row, values in enumerate(MIXED.itertuples(index=False), 1):
        mixed.append([*values, MIXED_SUM.to_excel(row=row)])
    book.save(tmp_path / "book.xlsx")

    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    outside(
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        every_sheet,
        "book.xlsx",
    )

    def recalculated(name):
        return list(csv.reader((tmp_path / f"book-{name}.csv").read_text("utf-8").splitlines()))

    values = pd.DataFrame(recalculated("Sheet")).apply(pd.to_numeric, errors="coerce").to_numpy()[:, 2:]
    for column, (formula, _) in zip(values.T, CASES, strict=True):
        expected = predicted(formula, X)
        # A sheet has no infinity to pass through, so only the formulas with one step are compared on the grid.
        rows = slice(len(POINTS) if formula in NESTED or "aq(x0 + 1" in str(formula) else 0, None)
        expected = np.where(np.isfinite(expected), expected, np.nan)
        np.testing.assert_allclose(column[rows], expected[rows], rtol=1e-9, atol=1e-14, err_msg=formula.to_excel())
    assert recalculated("named")[1][-2:] == [str(sum(place * (place + 1) for place in range(len(headers))))] * 2
    assert [float(row[-1]) for row in recalculated("mixed")] == MIXED_VALUES


def test_a_spreadsheet_formula_finds_its_cells_and_knows_its_limits():
    assert Formula.parse("-x27**2 + x0").to_excel(row=5, cells={"x0": "$A$1"}) == "=-(AB5^2)+$A$1"
    for text in ["sin(" * 65 + "x" + ")" * 65, "cbrt(" * 60 + "x" + ")" * 60, "x" + " + x" * 5000]:
        with pytest.raises(ValueError, match="too large for a spreadsheet"):
            Formula.parse(text).to_excel()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("2.5*x0/(0.8 + x0)", r"\frac{2.5 \, x_{0}}{0.8 + x_{0}}"),
        ("6.674e-11*m1*theta**2", r"6.674 \times 10^{-11} \, m_{1} \, \theta^{2}"),
        ("a + -2.0*b - -3.0", r"a - 2 \, b + 3"),
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("2*3**x*(1/2)", r"2 \cdot 3^{x} \cdot \frac{1}{2}"),
        ("(a/b)**2 - (-2)**x", r"\left(\frac{a}{b}\right)^{2} - \left(-2\right)^{x}"),
        ("T_max*mass*`pi`*pi", r"T_{\mathrm{max}} \, \text{mass} \, \text{pi} \, \pi"),
    ],
)
def test_latex_reads_as_one_would_write_it(text, latex):
    assert Formula.parse(text).to_latex() == latex


def test_latex_typesets(outside, tmp_path, front):
    formulas = [*FIXED, *NESTED, NAMED_SUM, MIXED_SUM]
    body = "\n".join([*(rf"\[{formula.to_latex()}\]" for formula in formulas), front.to_latex()])
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    log = outside("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
    assert "Output written on paper.pdf" in log
    assert front.to_latex().count(r"\star") == 1


def test_typeset_names_stay_apart_and_stay_text():
    terms = NAMED_SUM.to_latex().split(" + ")
    assert len({term.partition(r"\, ")[2] for term in terms}) == len(AWKWARD_NAMES)
    assert not re.search(r"(?<!\\)[%&#$]|\n", NAMED_SUM.to_latex())
    texts = [element.text for element in ElementTree.fromstring(to_mathml(NAMED_SUM)).iter("mtext")]
    assert {"<b>", "a_1%&", "two\\nlines"} <= set(texts)
    for formula in FIXED + NESTED:
        scripts = [e for e in ElementTree.fromstring(to_mathml(formula)).iter() if e.tag in ("msup", "mfrac", "mroot")]
        assert all(len(element) == 2 for element in scripts), formula


def test_graphviz_draws_the_tree_with_its_names(outside):
    picture = ElementTree.fromstring(outside("dot", "-Tsvg", stdin=NAMED_SUM.to_graphviz()))
    labels = [element.text for element in picture.findall(".//{*}text")]
    assert len(labels) == NAMED_SUM.length == len(picture.findall(".//{*}g[@class='edge']")) + 1
    assert {str(name) for name in AWKWARD_NAMES if str(name).isprintable()} <= set(labels)


def test_json_brings_back_everything_exactly(front, tmp_path):
    front.save(tmp_path / "front.json")
    twin = Front.load(tmp_path / "front.json")
    assert (twin.to_dict(), twin.to_json()) == (front.to_dict(), front.to_json())
    assert Formula.load(tmp_path / "front.json") == front[front.chosen]
    for formula, other in zip(front, twin, strict=True):
        np.testing.assert_array_equal(other.prediction_interval(NAMED), formula.prediction_interval(NAMED))
    for formula in [*FIXED, NAMED_SUM, MIXED_SUM, Formula.parse("a*x0/(a + x0)").fit([[1], [2]], [0.1, 0.2])]:
        assert Formula.from_json(formula.to_json()).to_json() == formula.to_json()
    assert Formula.from_json(NAMED_SUM.to_json()).to_python() == NAMED_SUM.to_python()


def test_damaged_json_is_refused_or_still_works(front):
    document = json.loads(front[front.chosen].to_json())
    with pytest.raises(ValueError, match="format version 2"):
        Formula.from_json(json.dumps(document | {"version": 2}))
    for text in ["", "[]", "{}", "[" * 100_000, front.to_json()[:-20]]:
        with pytest.raises(ValueError, match="not a model"):
            Formula.from_json(text)
    for field, value in itertools.product(document.keys() - {"is_fitted"}, [[[1]], {"a": "b"}]):
        with pytest.raises(ValueError, match="model"):
            Formula.from_json(json.dumps(document | {field: value}))
    with pytest.raises(ValueError, match="damaged"):
        Front.from_json(json.dumps(json.loads(front.to_json()) | {"chosen": 99}))


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    FIXED[0].save(tmp_path / "model.json")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        FIXED[1].save(tmp_path / "model.json")
    assert Formula.load(tmp_path / "model.json") == FIXED[0]
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


def test_a_front_is_a_table_in_a_terminal_a_notebook_and_a_data_frame(front):
    lines = repr(front).split("\n")[1:]
    assert [line.startswith("*") for line in lines] == front.to_pandas()["chosen"].tolist()
    assert all(line.endswith(str(formula)) for line, formula in zip(lines, front, strict=True))
    assert front.to_polars()["loss"].to_list() == [formula.loss for formula in front]
    page = ElementTree.fromstring(front._repr_html_())
    assert (len(page.findall(".//math")), page.findall(".//b")) == (len(front), [])
    assert page.findall("tr")[front.chosen][0].text.startswith("★")


def test_python_reads_a_dict_of_columns():
    columns = {"x0": np.arange(5.0), "x1": np.ones(5)}
    assert list(run_python(Formula.parse("2.5"), columns)) == [2.5] * 5
    assert list(run_python(Formula.parse("x0 - x1"), columns)) == [-1, 0, 1, 2, 3]


def test_python_reads_dates_that_are_text():
    formula = Formula.parse("1.0*day").fit(table := pd.DataFrame({"day": ["2024-01-01", "2024-01-09"]}), [0, 4])
    assert run_python(formula, table) == pytest.approx([0, 4])


def test_the_heading_of_a_front_says_that_its_errors_are_mean_squares():
    x = np.linspace(1, 2, 20)
    y = x**3 + np.sin(99 * x) / 9
    front = SymbolicRegressor(max_generations=1, loss="relative", random_state=0).fit({"x": x}, y).front_
    heading, first, *_ = str(front).splitlines()
    assert "mean squared relative error" in heading
    assert float(first[4:].split()[1]) == pytest.approx(np.mean((front[0].predict({"x": x}) / y - 1) ** 2), rel=1e-3)


def test_a_tanh_reaches_sympy_as_sympy_would_build_it_but_without_being_multiplied_out():
    text = "a*tanh(-b)*exp(c) + sin(a) + tanh(a)**2/(1 + tanh(tanh(b))) + tanh(0.5)"
    assert Formula.parse(text).to_sympy() == sympy.sympify(text)
    inner = "(x0 + 4.5/(sin(1.05*x1 + x2) + 1.8) + 0.3*x3*cos(1.4*x2)*(x4**2 + 3.5*x4/x5))**2/(x5/x3 + 1.7)"
    formula, row = Formula.parse(f"7.1*exp(2*tanh(0.04*{inner}))"), np.arange(1.0, 7.0)
    function = sympy.lambdify(sympy.symbols("x:6"), formula.to_sympy(), docstring_limit=0)
    assert function(*row) == pytest.approx(formula.predict([row])[0])
