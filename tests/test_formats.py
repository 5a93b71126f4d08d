"""Files that an earlier build wrote still open, and damaged or newer ones are refused and left alone."""

import json
import pickle
import shutil
import struct
import zlib

import numpy as np
import pytest
from fixtures.make import HERE, LAW, TABLE, Y, evolve, regress
from parsimon import Formula, Front, gp

RUNS = {"regression": regress, "gp": evolve}


def unpickled(name):
    return pickle.loads((HERE / f"{name}.pickle").read_bytes())


def test_a_stored_formula_is_the_least_squares_fit():
    formula, design = Formula.load(HERE / "formula.json"), np.column_stack([LAW / 3, TABLE["wood"] == "oak"])
    weights, (squares,), *_ = np.linalg.lstsq(design, Y)
    assert formula.parameters == pytest.approx({"k": weights[0]})
    assert formula.predict(TABLE) == pytest.approx(design @ weights)
    assert formula.standard_errors == pytest.approx(np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / 22))


def test_a_stored_front_and_a_pickled_regressor_predict_as_they_did():
    front, regressor = Front.load(HERE / "front.json"), unpickled("regressor")
    assert front.losses == pytest.approx([np.mean((formula.predict(TABLE) - Y) ** 2) for formula in front])
    assert regressor.predict(TABLE) == pytest.approx(front[front.chosen].predict(TABLE))
    assert regressor.predict(TABLE) == pytest.approx(LAW, abs=2)


def test_a_stored_regression_continues(tmp_path):
    # Its later generations depend on the instruction set, and its earlier ones must not.
    regressor = unpickled("regressor")
    past = regressor.history_["best_error"].tolist()
    from_pickle = regressor.set_params(warm_start=True, max_generations=2).fit(TABLE, Y)
    from_file = regress(5, checkpoint=shutil.copy(HERE / "regression.run", tmp_path))
    assert list(from_file.front_) == list(from_pickle.front_)
    assert (len(from_file.history_), from_file.history_["best_error"][:3].tolist()) == (5, past)


def test_a_stored_evolution_continues_as_an_unbroken_one(tmp_path):
    from_pickle = gp.evolve(gp.SantaFeAnt(), resume=unpickled("gp"), max_generations=4)
    from_file = evolve(7, checkpoint=shutil.copy(HERE / "gp.run", tmp_path))
    assert from_pickle.population == from_file.population == evolve(7).population


def sealed(kind, version, body):
    """As docs/formats.md has it."""
    content = struct.pack("<8s12sIQ", b"PARSIMON", kind.ljust(12).encode(), version, len(body)) + body
    return content + struct.pack("<I", zlib.crc32(content))


@pytest.mark.parametrize("kind", RUNS)
def test_a_bad_checkpoint_is_named_and_left_alone(kind, tmp_path):
    whole, path = (HERE / f"{kind}.run").read_bytes(), tmp_path / "run"
    (version,), body = struct.unpack_from("<I", whole, 20), whole[32:-4]
    assert sealed(kind, version, body) == whole
    for content, cause in [
        (b"x,y\n1,2\n", "not a run"),
        (b"", "its end is missing"),
        (whole[:-1], "its end is missing"),
        (whole[:24] + b"\xff" * 8 + whole[32:], "its end is missing"),
        (whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], "damaged"),
        (whole + b"\n", "damaged"),
        (sealed(kind, version, body[:-9]), "damaged"),
        (sealed(kind, version, b"\xff" * 9 + b"\x01"), "damaged"),
        (sealed(kind, version + 1, body), "newer version"),
        (sealed("other", version, body), f"not a {kind} run"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            RUNS[kind](5, checkpoint=path)
        assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], content)


@pytest.mark.parametrize("name", ["formula", "front"])
def test_a_newer_model_is_refused(name):
    document = json.loads((HERE / f"{name}.json").read_bytes())
    with pytest.raises(ValueError, match="format version"):
        Formula.from_json(json.dumps(document | {"version": document["version"] + 1}))


def test_a_newer_pickle_of_an_evolution_is_refused(monkeypatch):
    monkeypatch.setattr("parsimon.gp.run._FORMAT", 0)
    with pytest.raises(ValueError, match="pickled in format"):
        unpickled("gp")


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("uncertainty", "typical_weight", None),
        ("uncertainty", "degrees_of_freedom", 10**400),
        ("ranges", "mass", [1, float("nan")]),
    ],
)
def test_a_model_with_a_number_that_could_not_have_been_saved_is_refused(part, field, value):
    document = json.loads((HERE / "formula.json").read_bytes())
    document[part][field] = value
    with pytest.raises(ValueError, match="damaged"):
        Formula.from_json(json.dumps(document))


def test_a_newer_pickle_is_refused(monkeypatch):
    monkeypatch.setattr("parsimon.formula._PICKLE_VERSION", 0)
    with pytest.raises(ValueError, match="format version 1, and this parsimon reads 0"):
        unpickled("regressor")
