"""Any bytes are refused with a ValueError, or are a model that prints, predicts, and saves as what it is."""

import json
import random
import sys
import warnings
from contextlib import suppress

import atheris
import numpy as np

with atheris.instrument_imports(include=["parsimon"]):
    from parsimon import Front
    from parsimon.front import read_model

ODD_VALUES = [None, True, 0, -1, 2, 10**400, 0.0, -1e308, float("nan"), "", "x0", "a", "\ud800", [], [[]], {}, [1, 2]]


def check(data):
    try:
        model = read_model(data)
    except ValueError:
        return
    text = model.to_json()
    assert read_model(text).to_json() == text
    str(model)
    formula = model[model.chosen] if isinstance(model, Front) else model
    columns = {name: np.ones(2) for name in formula._schema.columns or formula.variables}
    for use in formula.summary, formula.to_latex, formula.to_python, formula.to_c, formula.to_excel:
        with suppress(ValueError):
            use()
    for use in formula.predict, formula.prediction_interval:
        with suppress(ValueError):
            use(columns)


def slots(value):
    """Every container in a document, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def mutate(data, most, seed):
    """Changed bytes are seldom JSON, so most changes are made to one value of the document."""
    rng = random.Random(seed)
    with suppress(ValueError, IndexError, RecursionError):
        places = list(slots(document := json.loads(data)))
        (container, key), (other, other_key), way = rng.choice(places), rng.choice(places), rng.random()
        if way < 0.1:
            del container[key]
        elif way < 0.4:
            container[key] = rng.choice(ODD_VALUES)
        elif way < 0.6:
            container[key] = json.loads(json.dumps(other[other_key]))
        elif way < 0.9:
            container[key] = json.loads(atheris.Mutate(json.dumps(container[key]).encode(), most))
        if way < 0.9:
            return json.dumps(document).encode()[:most]
    return atheris.Mutate(data, most)


warnings.simplefilter("ignore")
atheris.Setup(sys.argv, check, custom_mutator=mutate)
atheris.Fuzz()
