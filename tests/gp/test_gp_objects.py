"""Grammars, programs and runs that hold the user's own objects are freed, copied and pickled with them."""

import copy
import gc
import pickle
import weakref

import cloudpickle
import pytest
from parsimon import gp

SMALL = {"population_size": 10, "max_generations": 1, "random_state": 0}


class Simulator:
    def __init__(self):
        functions = [gp.Function(self.add, 2), gp.Function(self.defer, 1, lazy=True)]
        self.grammar = gp.Grammar([*functions, gp.Input("x"), gp.Terminal(self, name="me")])

    def add(self, a, b):
        return 0

    def defer(self, branch):
        return branch

    def fitness(self, program):
        program(1)
        return program.length

    def fail(self, program):
        raise ZeroDivisionError

    def failure(self):
        try:
            gp.evolve(gp.Problem(self.grammar, self.fail), **SMALL)
        except ZeroDivisionError as error:
            return error

    def called_program(self):
        program = self.grammar.parse("add(me, x)")
        program(1)
        return program


KEEPSAKES = {
    "grammar": lambda it: it.grammar,
    "program": Simulator.called_program,
    "branch": lambda it: it.grammar.parse("defer(add(me, x))")(it),
    "run": lambda it: gp.evolve(gp.Problem(it.grammar, it.fitness), **SMALL),
    "error": Simulator.failure,
}


@pytest.mark.parametrize("kind", KEEPSAKES)
def test_a_cycle_is_freed_but_only_when_nothing_else_holds_it(kind):
    simulator = Simulator()
    simulator.kept = kept = KEEPSAKES[kind](simulator)
    watched = weakref.ref(simulator)
    del simulator
    gc.collect()
    assert watched().kept is kept
    del kept
    gc.collect()
    assert watched() is None


def test_one_program_of_a_run_keeps_what_they_all_share():
    simulator = Simulator()
    simulator.run = KEEPSAKES["run"](simulator)
    program, watched = simulator.run.population[0], weakref.ref(simulator)
    del simulator
    gc.collect()
    assert watched().run.population[0] is program


def test_a_run_with_a_lambda_primitive_can_be_copied_and_sent_to_workers():
    grammar = gp.Grammar([gp.Function(lambda a: a + 1, 1, name="next"), gp.Input("x")])
    run = gp.evolve(gp.Problem(grammar, lambda it: -it(0)), **SMALL)
    for twin in copy.deepcopy(run), pickle.loads(cloudpickle.dumps(run)):
        assert twin.best(0) == run.best(0) > 0
