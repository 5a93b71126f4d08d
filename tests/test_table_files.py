"""Tables as people save them give the clean file's result, or a message that names the cause."""

import csv
import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from parsimon import Formula, _core
from parsimon._data.table import read_table

CLEAN = """site,cut,wood,mass
Zürich,2024-01-15,oak,1200.5
Bern,2024-02-03,ash,0.25
Genève,2024-03-02,oak,-3
Chur,2024-01-02,ash,2000
"""
EXPECTED = [1314.5, 33.25, 158, 2001]
SEMICOLONS = CLEAN.replace(",", ";")


def dated(layout):
    text = CLEAN
    for day in [date(2024, 1, 15), date(2024, 2, 3), date(2024, 3, 2), date(2024, 1, 2)]:
        text = text.replace(str(day), f'"{day.strftime(layout)}"')
    return text


@pytest.fixture
def predict(cli, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["cut"])
    formula = Formula.parse("mass + 100*`wood=oak` + `cut [days since 2024-01-01]`").fit(frame, EXPECTED)
    formula.save(tmp_path / "model.json")

    def run(content, *options, name="table.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        code, output, notices = cli("predict", "model.json", name, *options)
        return [float(row[-1] or "nan") for row in list(csv.reader(io.StringIO(output)))[1:]] if code == 0 else notices

    return run


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": "mass,cut,wood\n1200.5,2024-01-15,oak\n.25,2024-02-03,ash\n"
    "-3,2024-03-02,oak\n2e3,2024-01-02,ash".encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "spaces": CLEAN.replace(",", " , ") + "   \n",
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200").replace("2000", "2.000"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("2000", '"2,000"'),
    "padding": CLEAN.replace("oak", "oak\0"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "title": "Timber, 2024\nmeasured,mass\n\n" + CLEAN,
    "units row": CLEAN.replace("mass\n", "mass\n,,,kg\n"),
    "units in cells": CLEAN.replace("\n", " kg\n").replace("mass kg", "mass"),
    "empty rows": CLEAN.replace("\nBern", "\n\n,,,\n , , ,\nBern"),
    "totals and a note": CLEAN + "Total,,,3197.75\n\nSource: our own\n",
    "bare totals": CLEAN + ",,,3197.75\n",
    "letter case": CLEAN.replace("mass", "MASS ").replace("oak,-3", "Oak,-3"),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%Y 12:00 AM"),
    "dotted dates": dated("%d.%m.%y"),
    "month names": dated("%b %d, %Y"),
    "time zones": dated("%Y-%m-%dT02:00+02:00"),
}


@pytest.mark.parametrize("kind", SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(kind, predict):
    assert predict(SAME[kind]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("0.25", "about 0.25"), "row 3 of column 'mass' has 'about 0.25', which is not a number"),
        (
            CLEAN.replace("\n", " kg\n").replace("mass kg", "mass").replace("-3 kg", "-3 g"),
            "row 4 of column 'mass' has '-3 g'",
        ),
        (CLEAN.replace("0.25", "0,25"), "row 3 has 5 cells, and the header has 4"),
        (SEMICOLONS.replace("0.25", "0,25"), "has '0,25', which is not written the way"),
        (CLEAN.replace("2024-02-03", "2024-02-30"), "row 3 of column 'cut' has '2024-02-30', which is not a date"),
        (CLEAN.replace("Bern", '"Bern'), "table.csv: line 3 is not valid CSV"),
        (CLEAN.replace("ash,0", "fir,0"), "row 3 of column 'wood' has 'fir', which the fit never saw"),
        (CLEAN.replace("site", "mass"), "more than one column named 'mass'"),
        (CLEAN.replace("mass", "mas"), "no column 'mass'; did you mean 'mas'?"),
        (CLEAN.split("\n")[0], "no rows below it"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_is_one_line_with_the_cause(content, cause, predict):
    message = predict(content)
    assert cause in message
    assert message.count("\n") == 1


def test_what_is_ambiguous_takes_an_option(predict):
    thousands = "cut;wood;mass\n2024-01-01;ash;1,234\n2024-01-01;ash;5\n"
    assert "could be 1234.0 or 1.234. Pass --decimal" in predict(thousands)
    assert (predict(thousands, "--decimal", "comma"), predict(thousands, "--decimal", "point")) == (
        [1.234, 5],
        [1234, 5],
    )
    days = "cut,wood,mass\n01/02/2024,ash,0\n"
    assert "Pass --dates" in predict(days)
    assert (predict(days, "--dates", "dmy"), predict(days, "--dates", "mdy")) == ([31], [1])


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "#DIV/0!", "-", "inf"])
def test_a_gap_keeps_its_row_and_gets_no_prediction(gap, predict):
    assert predict(CLEAN.replace("1200.5", gap)) == pytest.approx([float("nan"), *EXPECTED[1:]], nan_ok=True)


def test_workbooks_and_parquet_give_the_same(predict, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["cut"])
    frame.set_index(pd.Index([4, 1, 7, 2])).to_parquet(tmp_path / "table.parquet")
    assert predict(None, name="table.parquet") == EXPECTED

    book = openpyxl.Workbook()
    book.active.append(["Notes on the mass", "of timber"])
    data = book.create_sheet("data")
    for row in [["A title"], [], frame.columns, *frame.to_numpy().tolist()]:
        data.append([None, *row])
    data["E5"] = "0,25"
    book.save(tmp_path / "TABLE.XLSX")
    assert predict(None, name="TABLE.XLSX") == EXPECTED
    assert "no sheet 'date'; did you mean 'data'?" in predict(None, "--sheet", "date", name="TABLE.XLSX")
    assert "cannot be read as a workbook" in predict(CLEAN, name="broken.xlsx")
    assert "Parquet" in predict(CLEAN, name="broken.parquet")


def test_cells_and_their_lines_are_those_of_the_csv_module():
    rng, refused = np.random.default_rng(0), 0
    pieces = ["a", "é", "1 2", ",", ",", ", ", "\n", "\r\n", "\r", '"', '"b,\r\n""c"', '""']
    for _ in range(3000):
        text = "".join(rng.choice(pieces, rng.integers(1, 12)))
        reader, expected, line = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True, strict=True), {}, 1
        try:
            for row in reader:
                expected |= {line: row} if text.splitlines()[line - 1].strip() else {}
                line = reader.line_num + 1
        except csv.Error:
            refused += 1
            with pytest.raises(ValueError, match=f"line {line} is not valid CSV"):
                _core.Delimited(text, ",")
        else:
            cells = _core.Delimited(text, ",")
            assert {line: cells.row(row) for row, line in enumerate(cells.lines())} == expected
    assert 500 < refused < 2500


@pytest.mark.parametrize(
    "spell",
    [
        repr,
        "{:.17e}".format,
        lambda value: repr(value).replace(".", ","),
        "{:,.3f}".format,
        lambda value: f"{value:,.3f}".translate(str.maketrans(",.", ".,")),
        lambda value: f"{value:,.3f}".translate(str.maketrans(",.-", "\u202f,\u2212")),
        lambda value: f"{value:,.3f}".replace(",", "'"),
        "${:,.3f}".format,
        "{} kg".format,
        "{} m2".format,
        "{}%".format,
    ],
)
def test_numbers_of_every_size_read_exactly_in_each_spelling(cli, tmp_path, spell):
    rng = np.random.default_rng(0)
    values = np.round(rng.normal(size=500) * 10 ** rng.uniform(-2, 9, 500), 3).tolist()
    Formula.parse("a").save(tmp_path / "model.json")
    (tmp_path / "table.csv").write_text("a;b\nNA;0\n" + "".join(f"{spell(value)};0\n" for value in values), "utf-8")
    table = np.genfromtxt(io.StringIO(cli("predict", "model.json", "table.csv")[1]), delimiter=",", skip_header=1)
    np.testing.assert_array_equal(table.T[[0, 2]], [[np.nan, *values]] * 2)


def test_units_that_differ_in_a_digit_are_mixed(predict):
    areas = CLEAN.replace("\n", " m2\n").replace("mass m2", "mass").replace("2000 m2", "2000 m3")
    areas = areas.replace("\nChur", "\nSion,2024-01-02,ash,3000 m2\nChur")
    assert "row 6 of column 'mass' has '2000 m3'" in predict(areas)


@pytest.mark.parametrize(
    ("layout", "days"),
    [("%d/%m/%Y 18:00:00", 0.75), ("%m/%d/%Y 6:00 PM", 0.75), ("%Y-%m-%dT03:00+09:00", -0.25), ("%d.%m.%Y 6:00", 0.25)],
)
def test_a_time_of_day_is_added_to_its_date(layout, days, predict):
    expected = [*np.add(EXPECTED, days), np.nan]
    assert predict(dated(layout) + "Sion,n/a,oak,1\n") == pytest.approx(expected, nan_ok=True)


def test_dates_are_never_read_against_the_order_that_was_given(predict):
    assert "'15.01.2024', which is not a date under --dates mdy" in predict(dated("%d.%m.%Y"), "--dates", "mdy")


def test_a_month_is_its_first_day_and_a_serial_number_is_no_month(cli, predict, tmp_path):
    assert predict(dated("%Y-%m")) == pytest.approx(np.subtract(EXPECTED, [14, 2, 1, 1]))
    (tmp_path / "t.csv").write_text("lot,x,y\n" + "".join(f"2024-{row:02},{row},{row}\n" for row in range(1, 41)))
    assert "'lot', which is a label" in cli("fit", "t.csv", "--target", "y", "--max-generations", 1)[2]


def test_columns_that_are_only_copied_stay_as_they_were(cli, tmp_path):
    Formula.parse("a").save(tmp_path / "model.json")
    pd.DataFrame({"a": [1], "on": [True], "at": [pd.Timestamp(10**18 + 7)]}).to_parquet(tmp_path / "table.parquet")
    assert cli("predict", "model.json", "table.parquet")[1].endswith("1,True,2001-09-09 01:46:40.000000007,1.0\n")
    pd.DataFrame({"a": 1, "mixed": [1, True, "x", "y", "z"]}).to_excel(tmp_path / "table.xlsx", index=False)
    assert "1,True,1.0" in cli("predict", "model.json", "table.xlsx")[1]


@pytest.mark.parametrize(
    ("texts", "are_dates"),
    [
        (["2023-12", "2024-01", "2024-02"], True),
        (["2011-12", "2012-13", "2010-11"], False),
        (["7075-01", "2024-03"], False),
    ],
)
def test_months_are_told_from_seasons_and_codes_as_in_python(cli, texts, are_dates):
    frame = pd.DataFrame({"when": np.resize(texts, 30), "y": np.arange(30.0)})
    frame.to_csv("table.csv", index=False)
    assert ("days since" in cli("fit", "table.csv", "--target", "y", "--max-generations", "1")[2]) == are_dates
    assert ("days since" in read_table(frame[["when"]]).schema.names[0]) == are_dates
