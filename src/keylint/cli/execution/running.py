"""Runs a piece of work on every file: here if there are few, in other processes if there are many."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from keylint.cli.inputs.discovery import Task
from keylint.engine.analyzer import Analyzer
from keylint.engine.collector import Sweeper
from keylint.source.files import Files

T = TypeVar("T")

_FILES_WORTH_A_PROCESS = 16
_SECONDS_BEFORE_PROGRESS = 1.0


def run_all(
    work: Callable[[Task, Analyzer], T | str], tasks: Sequence[Task], jobs: int | None, files: Files
) -> list[T | str]:
    """In the order of the tasks. Text in place of a result is the reason why there is none."""
    processes = min(jobs, len(tasks)) if jobs else min(_cores(), len(tasks) // _FILES_WORTH_A_PROCESS)
    if processes > 1:
        from keylint.cli.execution.workers import run_in_workers

        finished = run_in_workers(work, tasks, processes)
    else:
        finished = _run_here(work, tasks, files)
    results = dict(_with_progress(finished, len(tasks)) if sys.stderr.isatty() else finished)
    return [results[index] for index in range(len(tasks))]


def _run_here(work: Callable[[Task, Analyzer], T], tasks: Sequence[Task], files: Files) -> Iterator[tuple[int, T]]:
    analyzer, sweeper = Analyzer(files), Sweeper()
    for index, task in enumerate(tasks):
        yield index, work(task, analyzer)
        sweeper.sweep_if_due()


def _with_progress(finished: Iterator[T], total: int) -> Iterator[T]:
    start = time.monotonic()
    for done, item in enumerate(finished, 1):
        yield item
        if done < total and time.monotonic() - start > _SECONDS_BEFORE_PROGRESS:
            from tqdm import tqdm

            # Its monitor is a thread, and a process with threads should not fork.
            tqdm.monitor_interval = 0
            yield from tqdm(finished, "Checking", total, leave=False, initial=done, unit=" files")
            return


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
