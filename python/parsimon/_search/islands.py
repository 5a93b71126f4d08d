"""Sending the legs of islands to an executor. A leg is a pure function of bytes, so a lost one is simply sent again."""

import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from parsimon._search.job import Job

_ATTEMPTS = 5
_POLL = 0.05
"""Seconds between looks at Ctrl-C, which does not end a wait on every system."""

_latest: dict[str, Job] = {}
"""In a worker of a plain executor: the job that it was last sent, by its key."""


def run_leg(job: Job | None, key: str | None, leg: bytes, threads: int) -> bytes | None:
    """None if this worker needs the job, and was not given it."""
    if key is not None and job is not None and key not in _latest:
        _latest.clear()
        _latest[key] = job
    job = _latest.get(key or "", job)
    return None if job is None else job.core.run_leg(leg, threads)


@dataclass
class Dispatcher:
    """For any executor. The job goes along with a leg only after a worker has asked for it."""

    executor: Executor
    job: Job
    threads: int
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __call__(self, legs: list[bytes]) -> list[bytes]:
        results: dict[int, bytes] = {}
        for attempt in range(_ATTEMPTS):
            futures = {place: self.submit(leg, attempt) for place, leg in enumerate(legs) if place not in results}
            try:
                while not all(future.done() for future in futures.values()):
                    wait(futures.values(), _POLL)
            finally:
                for future in futures.values():
                    future.cancel()
            results |= {place: result for place, future in futures.items() if (result := self.result(future))}
            if len(results) == len(legs):
                return [results[place] for place in range(len(legs))]
        raise RuntimeError(f"the executor lost an island {_ATTEMPTS} times in a row")

    def submit(self, leg: bytes, attempt: int) -> Future[bytes | None]:
        return self.executor.submit(run_leg, self.job if attempt else None, self.key, leg, self.threads)

    def result(self, future: Future[bytes | None]) -> bytes | None:
        try:
            return future.result()
        except CancelledError:
            return None


@dataclass
class DaskDispatcher(Dispatcher):
    """Dask keeps a copy of the job on each worker, and itself runs again what a lost worker had."""

    client: Any = None
    scattered: Any = None

    def submit(self, leg: bytes, attempt: int) -> Future[bytes | None]:
        if self.scattered is None or self.scattered.status != "finished":
            self.scattered = self.client.scatter(self.job, broadcast=True, hash=False)
        return self.executor.submit(run_leg, self.scattered, None, leg, self.threads)


@contextmanager
def dispatching(executor: Any, job: Job, threads: int) -> Iterator[Dispatcher | None]:
    """`executor` may also be a Dask client."""
    client = getattr(executor, "_client", executor)
    if executor is None:
        yield None
    elif hasattr(client, "scatter"):
        own = client.get_executor(pure=False) if client is executor else executor
        yield DaskDispatcher(own, job, threads, client=client)
    elif hasattr(executor, "submit"):
        dispatcher = Dispatcher(executor, job, threads)
        try:
            yield dispatcher
        finally:
            # The workers may be threads of this process.
            _latest.pop(dispatcher.key, None)
    else:
        raise TypeError(f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}")
