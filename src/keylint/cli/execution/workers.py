"""A pool of processes in which each keeps to neighbouring files, and a death costs only the file at hand.

Neighbours import the same modules, which a process then parses once. The standard library's pools deal tasks out in
turn, and on a worker's death either hang or lose every task.
"""

import gc
import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from keylint.cli.inputs.discovery import Task
from keylint.cli.interrupts import deferred_interrupts
from keylint.engine.analyzer import Analyzer
from keylint.engine.collector import Sweeper

T = TypeVar("T")

_LARGEST_BATCH = 16


class _Worker:
    def __init__(self, work: Callable[[Task, Analyzer], Any], share: deque[int], others: list[Connection]) -> None:
        self.share = share
        self.batch: deque[int] = deque()
        self.connection, theirs = multiprocessing.Pipe()
        arguments = (work, theirs, [self.connection, *others])
        self.process = multiprocessing.Process(target=_serve, args=arguments, daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def run_in_workers(
    work: Callable[[Task, Analyzer], T | str], tasks: Sequence[Task], count: int
) -> Iterator[tuple[int, T | str]]:
    """Each task's index and result, as they come."""
    shares = [deque(range(len(tasks) * n // count, len(tasks) * (n + 1) // count)) for n in range(count)]
    workers: dict[Any, _Worker] = {}

    def start(share: deque[int]) -> None:
        with deferred_interrupts():
            worker = _Worker(work, share, list(workers))
            workers[worker.connection] = worker
        assign(worker)

    def assign(worker: _Worker) -> None:
        worker.batch = _next_batch(worker.share, shares)
        if not worker.batch:
            workers.pop(worker.connection).stop()
            return
        # If it has just died, the next read says so.
        with suppress(ConnectionError):
            worker.connection.send([tasks[index] for index in worker.batch])

    try:
        for share in shares:
            start(share)
        while workers:
            for connection in wait(list(workers)):
                worker = workers[connection]
                index = worker.batch.popleft()
                try:
                    result = worker.connection.recv()
                except (EOFError, OSError):
                    workers.pop(connection).stop()
                    result = f"the process that was checking it died ({_cause_of_death(worker.process.exitcode)})"
                    worker.share.extendleft(reversed(worker.batch))
                    start(worker.share)
                else:
                    if not worker.batch:
                        assign(worker)
                yield index, result
    finally:
        for worker in workers.values():
            worker.stop()


def _next_batch(own: deque[int], shares: list[deque[int]]) -> deque[int]:
    """From the worker's own share, or else from the far end of the longest. Batches shrink, so all end together."""
    take = own.popleft if own else (longest := max(shares, key=len)).pop
    size = min(_LARGEST_BATCH, (len(own or longest) + 7) // 8)
    return deque(take() for _ in range(size))


def _cause_of_death(status: int | None) -> str:
    return f"signal {-status}, perhaps for lack of memory" if status and status < 0 else f"exit status {status}"


def _serve(work: Callable[[Task, Analyzer], Any], connection: Connection, parents_ends: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    # With these open here, the parent's death would go unnoticed.
    for end in parents_ends:
        end.close()
    analyzer, sweeper = Analyzer(), Sweeper()
    with suppress(EOFError, ConnectionError):
        while True:
            for task in connection.recv():
                connection.send(work(task, analyzer))
                sweeper.sweep_if_due()
