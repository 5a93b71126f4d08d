"""The `parsimon` command."""

import csv
import io
import re
import shlex
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from parsimon import Formula, Front, _core
from parsimon.cli.arguments import FORMATS

ROOT = Path(__file__).parent.parent
QUICK = ["--max-generations", 8, "--jobs", 1]


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"sample": [f"S{row}" for row in range(41)], "force": 0.0, "lab": 7, "remark": None})
    frame = frame.assign(mass=rng.uniform(1, 9, 41), speed=rng.uniform(1, 9, 41))
    frame["force"] = frame["mass"] * frame["speed"] ** 2
    frame.loc[3, "mass"], frame.loc[5, "remark"] = np.nan, "wet"
    frame.to_csv(tmp_path / "table.csv")
    return frame


def test_fit_says_what_it_used_and_prints_the_law(cli, table):
    code, output, notices = cli("fit", "table.csv", "--target", "Force", *QUICK)
    assert code == 0
    assert notices.splitlines() == [
        "Explaining 'force' with 'mass', 'speed'.",
        "Left out column 'lab', which is constant.",
        "Left out column 'remark', which is empty in most rows.",
        "Left out column 'sample', which is a label.",
        "Left out column 1, which has no name.",
        "Left out 1 incomplete row(s), with a missing or infinite value in 'mass': row 5.",
    ]
    assert re.search(r"^\* .* (mass\*speed\*\*2|speed\*\*2\*mass)$", output, re.MULTILINE)
    assert "fitted on 32 rows, with 8 held out" in output


def test_the_errors_are_those_of_rows_that_the_search_never_saw(cli, table, monkeypatch):
    seen, job = [], _core.Job
    monkeypatch.setattr(_core, "Job", lambda description: seen.append(description.rows[1]) or job(description))
    _, output, _ = cli("fit", "table.csv", "--target", "force", "--loss", "squared", "--output", "m.json", *QUICK)
    rows = table.dropna(subset="mass")
    is_fitted = np.isclose(rows["force"].to_numpy()[:, None], seen[0], rtol=1e-14).any(axis=1)

    def errors(predicted):
        return [np.sqrt(np.mean((predicted - rows["force"])[part] ** 2)) for part in (is_fitted, ~is_fitted)]

    listed = list(map(float, output.splitlines()[2].split()[2:4]))
    assert listed == pytest.approx(errors(Front.load("m.json")[1].predict(rows)), rel=1e-4)
    design = np.column_stack([np.ones(40), rows["mass"], rows["speed"]])
    baseline = design @ np.linalg.lstsq(design[is_fitted], rows["force"][is_fitted])[0]
    listed = list(map(float, re.search(r"has error (\S+), held out (\S+)\.", output).groups()))
    assert listed == pytest.approx(errors(baseline), rel=1e-4)


def test_a_saved_model_predicts_and_exports(cli, table):
    cli("fit", "table.csv", "--target", "force", "--output", "model.json", *QUICK)
    code, output, notices = cli("predict", "model.json", "table.csv", "--interval", 0.95)
    result = pd.read_csv(io.StringIO(output))
    assert (code, notices) == (0, "No prediction for row 5, where a value is missing or infinite.\n")
    assert list(result.columns[-3:]) == ["predicted force low", "predicted force high", "predicted force"]
    np.testing.assert_allclose(result.iloc[:, -1], table["mass"] * table["speed"] ** 2)
    exports = {name: cli("export", "model.json", "--to", name)[1] for name in FORMATS}
    assert exports["excel"] in ("=F2*G2^2\n", "=G2^2*F2\n")
    assert Formula.parse(exports["text"]) == Formula.from_json(exports["json"]) == Formula.load("model.json")
    assert len(set(exports.values()) - {""}) == len(FORMATS)
    assert cli("export", "model.json", "--index", 0, "--digits", 1)[1] == f"{Front.load('model.json')[0].rounded(1)}\n"


def test_codes_can_be_declared_categories_and_a_rare_one_is_never_held_out(cli):
    codes = np.array([1] + [2, 3] * 15)
    pd.DataFrame({"code": codes, "y": 5.0 * (codes == 2) + 1}).to_csv("codes.csv", index=False)
    arguments = ["--categorical", "code", "--holdout", 0.9, "--output", "m.json"]
    assert "'code=1', 'code=2', 'code=3'" in cli("fit", "codes.csv", "--target", "y", *arguments, *QUICK)[2]
    assert Front.load("m.json").rows == 3
    assert cli("predict", "m.json", "codes.csv")[0] == 0


def test_letter_case_tells_columns_apart_where_the_model_has_both(cli):
    Formula.parse("T/t").save("model.json")
    Path("in.csv").write_text("t,x\n1,2\n")
    assert "no column 'T'" in cli("predict", "model.json", "in.csv")[2]


def test_predict_writes_plain_csv_in_which_text_stays_text(cli):
    Formula.parse("2*x").save("model.json")
    Path("in.csv").write_text("id;=SUM(A1);x\n007;@cmd;-1,5\n008;\x1b[2J;2\n")
    rows = list(csv.reader(io.StringIO(cli("predict", "model.json", "in.csv")[1])))
    assert rows == [
        ["id", "'=SUM(A1)", "x", "predicted"],
        ["007", "'@cmd", "-1.5", "-3.0"],
        ["008", r"\x1b[2J", "2", "4.0"],
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit table.csv --target froce", "no column 'froce'; did you mean 'force'?"),
        ("fit table.csv --target force --ignore sped", "did you mean 'speed'?"),
        ("fit table.csv --target sample", "must be numbers, but column 'sample' has 'S0'"),
        ("fit table.csv --target force --use lab", "no column is left"),
        ("fit table.csv --target force --output table.csv", "different files"),
        ("fit table.csv --target force --report nowhere/r.html", "cannot be written"),
        ("fit table.csv --target force --holdout 20", "--holdout"),
        ("fit table.csv --target force --max-time -1", "positive number of seconds"),
        ("fit table.csv --target force --operators add,foo", "no operator"),
        ("fit table.csv --target force --checkpoint table.csv", "different files"),
        ("fit table.csv --target force --define f(x)=x*x", "name those too"),
        ("fit table.csv --target force --loss absolut", "absolut"),
        ("fit table.csv --target force --sigma sample", "--sigma must be numbers"),
        ("fit table.csv --target force --units mass", "expected COLUMN=UNIT"),
        ("fit table.csv --target force --increasing Mass --decreasing mass", "both"),
        ("fit table.csv", "required: --target"),
        ("fit other.csv --target force", "other.csv: No such file"),
        ("predict table.csv table.csv", "not a model"),
    ],
)
def test_an_error_is_one_line_and_a_failing_exit(cli, table, arguments, cause):
    code, output, notices = cli(*arguments.split())
    assert (code != 0, output) == (True, "")
    assert re.fullmatch(f"parsimon( fit)?: error: .*{re.escape(cause)}.*", notices.splitlines()[-1])


@pytest.fixture
def noisy(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(0, 3, 60), "error": rng.choice([0.01, 3], 60)})
    frame["y"] = 5 * np.exp(-(frame["x"] ** 2)) + rng.normal(0, frame["error"])
    frame.to_csv(tmp_path / "noisy.csv", index=False)
    return frame


NOISY = ["fit", "noisy.csv", "--target", "y", "--output", "model.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_prints_and_saves_the_front_and_the_same_command_resumes(cli, noisy, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(_core.__file__).resolve().parent.parent))
    command = [sys.executable, "-m", "parsimon", *NOISY, "--checkpoint", "run", "--max-time", "100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        while child.poll() is None and not Path("run").exists():
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        output, notices = child.communicate()
    assert (child.returncode, notices.splitlines()[-1]) == (130, "Interrupted. The same command resumes the search.")
    assert f"y = {Formula.load('model.json')}" in output
    assert cli(*NOISY, "--checkpoint", "run", "--max-generations", 1)[0] == 0


def test_a_checkpoint_takes_a_search_further_and_is_only_for_its_own(cli, noisy):
    cli(*NOISY, "--checkpoint", "run", "--max-generations", 3)
    _, output, notices = cli(*NOISY, "--checkpoint", "run", *QUICK)
    assert (output, notices.splitlines()[-1]) == (cli(*NOISY, *QUICK)[1], "Resuming from run.")
    before = Path("run").read_bytes()
    code, output, notices = cli(*NOISY, "--checkpoint", "run", "--ignore", "error", *QUICK)
    assert (code, output, "other data" in notices, Path("run").read_bytes()) == (1, "", True, before)


def test_sigma_weighs_the_rows_and_is_no_input(cli, noisy):
    options = ["--sigma", "error", "--operators", "mul", "--define", "gauss(x) = exp(-x**2)", "--holdout", 0]
    _, output, notices = cli(*NOISY, *options, *QUICK)
    formula = Formula.load("model.json")
    assert formula.predict(noisy) == pytest.approx(5 * np.exp(-(noisy["x"] ** 2)), abs=0.02)
    assert notices == "Explaining 'y' with 'x'.\n"
    line = np.polyval(np.polyfit(noisy["x"], noisy["y"], 1, w=1 / noisy["error"]), noisy["x"])
    listed = [
        re.search(pattern, output, re.MULTILINE)[1] for pattern in [r"^\* +\d+ +\d+ +(\S+)", r"has error (\S+)\."]
    ]
    errors = [np.average((it - noisy["y"]) ** 2, weights=noisy["error"] ** -2) for it in (formula.predict(noisy), line)]
    assert list(map(float, listed)) == pytest.approx(np.sqrt(errors), rel=1e-4)


@pytest.mark.parametrize("loss", ["absolute", "abs(y - prediction)"])
def test_another_loss_is_listed_as_it_is(cli, noisy, loss):
    output = cli(*NOISY, "--loss", loss, "--holdout", 0, "--report", "report.html", *QUICK)[1]
    expected = np.mean(np.abs(Front.load("model.json")[0].predict(noisy) - noisy["y"]))
    assert float(output.splitlines()[1].lstrip("* ").split()[2]) == pytest.approx(expected, rel=1e-4)
    assert f"The loss is {loss}." in output


def test_the_report_is_one_page_in_which_names_stay_text(cli, table):
    table.rename(columns={"force": "<script>", "mass": '"><b>$x^$ 重'}).to_csv("odd.csv", index=False)
    assert cli("fit", "odd.csv", "--target", "<script>", "--report", "report.html", *QUICK)[0] == 0
    tags, page = [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.feed(Path("report.html").read_text("utf-8"))
    names = [tag for tag, _ in tags]
    assert (names.count("img"), "math" in names, {"script", "b"} & set(names)) == (8, True, set())
    assert all(attributes.get("src", attributes.get("href", "data:")).startswith("data:") for _, attributes in tags)


def test_a_table_can_come_through_a_pipe_in_any_locale(tmp_path, monkeypatch):
    Formula.parse("2*θ").save(tmp_path / "model.json")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    command = [sys.executable, "-m", "parsimon", "predict", tmp_path / "model.json", "-"]
    assert subprocess.check_output(command, input="θ\n1.5\n".encode()).decode().split() == ["θ,predicted", "1.5,3.0"]


@pytest.mark.parametrize("page", ["tutorial.md", "command-line.md"])
def test_the_commands_in_the_docs_run(cli, page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).replace("\\\n", "").splitlines()]
    assert commands
    for program, *arguments in commands:
        code, output, notices = cli(*arguments)
        assert (program, code, bool(output)) == ("parsimon", 0, True), notices


def test_the_front_obeys_what_is_known_beforehand(cli, table):
    def front(*options):
        assert cli("fit", "table.csv", "--target", "force", "--output", "model.json", *options, *QUICK)[0] == 0
        return Front.load("model.json")

    rows = table.dropna(subset="mass")
    middle = rows[["mass", "speed"]].clip(3, 7)
    for formula in front("--decreasing", "Mass", "--increasing", "speed", "--at-least", 50, "--at-most", 200):
        predicted = formula.predict(middle)
        assert ((predicted >= 50) & (predicted <= 200) & (formula.predict(middle.add([1, 0])) <= predicted)).all()
    for formula in front("--units", "mass=kg", "speed=m/s", "Force=kg*m/s"):
        assert formula.predict(middle * [2, 3]) == pytest.approx(6 * formula.predict(middle))
    assert all("sin(mass)" in str(formula) for formula in front("--template", "f(speed)*sin(mass)"))


@pytest.fixture
def lab(cli):
    """Saves a table with known errors, and the law that was fitted to it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Date": "2024-03-11", "T": np.linspace(15, 45, 30), "SD": np.geomspace(0.01, 1, 30)})
    frame["Rate (µM/s)"] = 2 * frame["T"] + frame["SD"] * rng.normal(size=30)
    frame.to_csv("lab.csv", index=False)
    Formula.parse("k*T").fit(frame[["T"]], frame["Rate (µM/s)"], sigma=frame["SD"]).save("lab.json")
    return frame


def test_an_interval_follows_the_sigma_of_each_row_or_says_what_it_assumes(cli, lab):
    lab.assign(SD=lab["SD"].mask(lab.index == 1)).to_csv("new.csv", index=False)
    _, output, notices = cli("predict", "lab.json", "new.csv", "--interval", 0.95, "--sigma", "sd")
    low, high, predicted = pd.read_csv(io.StringIO(output)).to_numpy()[:, -3:].astype(float).T
    spread = np.hypot(lab["SD"], lab["T"] / np.linalg.norm(lab["T"] / lab["SD"]))
    np.testing.assert_allclose(high - low, (2 * 1.959964 * spread).mask(lab.index == 1), rtol=1e-5)
    assert np.isfinite(predicted).all()
    assert notices == "No interval for row 3, where 'SD' is missing or infinite.\n"
    typical = np.sqrt(np.mean(lab["SD"] ** 2))
    assert f"deviation, {typical:.3g}; --sigma" in cli("predict", "lab.json", "lab.csv", "--interval", 0.95)[2]
    Formula.parse("k*T").fit(lab, lab["T"]).save("plain.json")
    for arguments in [["lab.json", "lab.csv"], ["plain.json", "lab.csv", "--interval", 0.9]]:
        assert "--sigma is for the --interval of a model" in cli("predict", *arguments, "--sigma", "SD")[2]


def test_rows_far_outside_the_fitted_ranges_get_one_notice(cli, lab):
    Path("new.csv").write_text("T\n50\n300\n-40\n30\n")
    code, output, notices = cli("predict", "lab.json", "new.csv")
    assert (code, notices) == (0, "Far outside the fitted data: rows 3, 4. The fit saw 'T' from 15 to 45.\n")
    assert pd.read_csv(io.StringIO(output)).notna().all(axis=None)


def test_a_new_category_is_an_error_that_costs_only_its_rows(cli):
    Formula.parse("1.0 + 2.0*`wood=oak`").fit({"wood": ["oak", "ash"]}, [3, 1]).save("model.json")
    Path("new.csv").write_text("wood,n\noak,1\nfir,2\nash,3\nyew,4\n")
    code, output, notices = cli("predict", "model.json", "new.csv")
    np.testing.assert_allclose(pd.read_csv(io.StringIO(output))["predicted"], [3, np.nan, 1, np.nan])
    assert code == 1
    assert re.fullmatch(r"parsimon: error: row 3 of column 'wood' has 'fir'.* No prediction for rows 3, 5\n", notices)


def test_advice_can_be_followed_on_the_command_line(cli, lab):
    assert "did you mean 'Rate (µM/s)'" in cli("fit", "lab.csv", "--target", "rate")[2]
    fit = ["fit", "lab.csv", "--target", "Rate (µM/s)", "--use", "T", "--max-generations", 1, "--jobs", 1]
    for units in [["T=degC"], ["T=K", "Rate (µM/s)=m"], ["T=K", "Rate (µM/s)=K**2", "--template", "k*T"]]:
        code, _, notices = cli(*fit, "--units", *units)
        assert (code, "--dimensional-constants" in notices, "=True" in notices) == (1, True, False)
        assert cli(*fit, "--units", *units, "--dimensional-constants")[0] == 0
    for column, is_input in [("Rate (µM/s)", False), ("T", True)]:
        lab.assign(**{column: ["<0.05", *lab[column][1:]]}).to_csv("lab.csv", index=False)
        notices = cli(*fit)[2]
        assert "'<0.05', which is not a number" in notices
        assert ("--ignore" in notices) == is_input
