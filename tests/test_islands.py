import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from parsimon import SymbolicRegressor

X = np.random.default_rng(0).uniform(0.5, 3, (200, 3))
Y = np.sin(X[:, 0] * X[:, 1]) / X[:, 2] + np.random.default_rng(1).normal(0, 0.2, 200)


def islands(generations=520, **parameters):
    """By default they migrate twice."""
    return SymbolicRegressor(islands=3, population_size=20, max_generations=generations, random_state=0, **parameters)


@pytest.fixture(scope="module")
def alone():
    return islands().fit(X, Y)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def test_islands_add_up_their_work_and_share_their_best(alone):
    single = islands().set_params(islands=1).fit(X, Y)
    assert alone.history_["evaluations"][-1] == pytest.approx(3 * single.history_["evaluations"][-1], rel=0.2)
    assert (alone.history_["best_error"][:250] <= single.history_["best_error"][:250]).all()
    assert alone.history_["best_error"][260:].tolist() != single.history_["best_error"][260:].tolist()


@pytest.mark.parametrize("first", [100, 250, 251])
def test_a_run_can_be_cut_at_a_migration_or_between(alone, first):
    regressor = pickle.loads(pickle.dumps(islands(first, warm_start=True).fit(X, Y)))
    assert regressor.set_params(max_generations=520 - first).fit(X, Y).front_ == alone.front_


@pytest.mark.parametrize("workers", [1, 2])
def test_any_executor_gives_the_same_front(alone, workers):
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as executor:
        assert islands().fit(X, Y, executor=executor).front_ == alone.front_


def test_a_leg_that_is_lost_is_sent_again_and_the_data_are_not(alone):
    class Lossy(ThreadPoolExecutor):
        legs, tables = 0, 0

        def submit(self, function, job, *arguments):
            self.legs, self.tables = self.legs + 1, self.tables + (job is not None)
            if self.legs == 8:
                (future := Future()).cancel()
                return future
            return super().submit(function, job, *arguments)

    with Lossy(2) as executor:
        assert islands().fit(X, Y, executor=executor).front_ == alone.front_
    assert executor.tables <= 4 < executor.legs - 8


def test_dask_sends_the_data_once_and_gives_the_same_front(alone, client, monkeypatch):
    scatter, calls = client.scatter, []
    monkeypatch.setattr(client, "scatter", lambda *arguments, **named: calls.append(1) or scatter(*arguments, **named))
    for executor in client, client.get_executor():
        assert islands().fit(X, Y, executor=executor).front_ == alone.front_
    assert len(calls) == 2


def test_a_dask_worker_killed_in_mid_run_leaves_the_same_front(client):
    def kill():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            for worker in [worker for worker, tasks in client.processing().items() if tasks][:1]:
                os.kill(processes[worker], signal.SIGKILL)
                killed.append(worker)

    processes, killed = client.run(os.getpid), []
    (killer := threading.Thread(target=kill)).start()
    front = islands(1200).fit(X, Y, executor=client).front_
    killer.join()
    assert killed
    assert front == islands(1200).fit(X, Y).front_


def test_a_broken_executor_raises_and_keeps_the_best_so_far():
    executor, regressor = ThreadPoolExecutor(), islands()
    executor.shutdown()
    with pytest.raises(RuntimeError, match="shutdown"):
        regressor.fit(X, Y, executor=executor)
    assert regressor.model_.loss <= 1.01 * Y.var()


def test_an_executor_needs_islands():
    with pytest.raises(ValueError, match="set `islands`"), ThreadPoolExecutor() as executor:
        SymbolicRegressor().fit(X, Y, executor=executor)


def test_islands_that_wait_in_a_queue_keep_the_deadline():
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as executor:
        regressor = SymbolicRegressor(islands=40, max_time=0.5).fit(X, Y, executor=executor)
    # Each would otherwise take the whole half second.
    assert time.perf_counter() - start < 5
    assert len(regressor.history_) > 0


def test_many_islands_leave_most_of_a_short_time_to_the_search():
    x = np.random.default_rng(0).uniform(0.5, 3, (20_000, 3))
    y = np.sin(x[:, 0] * x[:, 1]) + np.random.default_rng(1).normal(0, 0.2, len(x))
    regressor = SymbolicRegressor(islands=64, max_time=1, n_jobs=1, random_state=0).fit(x, y)
    assert regressor.history_["evaluations"][-1] > 3 * regressor.population_size
