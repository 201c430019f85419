"""Runs independent tasks: here, or on every core, or on an executor of the caller's. The results are the same."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from markov_skill.errors import InputError
from markov_skill.limits import Effort, OverShare, quiet

if TYPE_CHECKING:
    from concurrent.futures import Executor

Task = TypeVar("Task")
T = TypeVar("T")
MOST_BATCHES = 200
HEARTBEAT = 0.2
"""Seconds between reports of progress, at which a caller can cancel, while other processes work."""


def run_tasks(
    job: Callable[[Task, Effort], T], tasks: Sequence[Task], effort: Effort, all_cores: bool = False
) -> Iterator[T]:
    """The job's result for each task, in no set order. The job and the tasks must pickle.

    With `all_cores` and no executor, a process is started for each core. They share the limit on memory, and a task
    that needs more than its share is done here afterwards.
    """
    if (executor := effort.executor) is not None:
        if not hasattr(executor, "submit"):
            raise InputError(f"executor must be a concurrent.futures.Executor, not {executor!r:.60}. Or leave it out.")
        tasks = yield from _submitted(job, tasks, replace(effort, executor=None), executor)
    elif all_cores and (count := min(len(tasks), _cores())) > 1:
        with _processes(count) as pool:
            tasks = yield from _submitted(job, tasks, replace(effort, processes=count), pool)
    for task in tasks:
        yield job(task, effort)


def _submitted(
    job: Callable[[Task, Effort], T], tasks: Sequence[Task], effort: Effort, executor: Executor
) -> Generator[T, None, list[Task]]:
    """Yields the results as they come, and returns the tasks that needed more than their share of memory."""
    from concurrent.futures import FIRST_COMPLETED, wait

    batches = [tasks[first::MOST_BATCHES] for first in range(min(len(tasks), MOST_BATCHES))]
    pending = {executor.submit(_run_batch, job, batch, replace(effort, progress=quiet)): batch for batch in batches}
    left: list[Task] = []
    try:
        while pending:
            for future in wait(pending, timeout=HEARTBEAT, return_when=FIRST_COMPLETED).done:
                batch = pending.pop(future)
                if isinstance(future.exception(), OverShare):
                    left += batch
                else:
                    yield from future.result()
            effort.progress("Waiting for tasks", len(batches) - len(pending), len(batches))
    finally:
        if effort.processes == 1:  # our own pool is killed instead, and loky trips over futures that were cancelled
            for future in pending:
                future.cancel()
    return left


def _run_batch(job: Callable[[Task, Effort], T], batch: Sequence[Task], effort: Effort) -> list[T]:
    return [job(task, effort) for task in batch]


def _cores() -> int:
    if sys.platform == "emscripten":  # a browser has no processes
        return 1
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    """Unlike the standard pool, loky's needs no `__main__` guard in the caller's script, and can be stopped at once."""
    from loky import ProcessPoolExecutor

    others = set(threading.enumerate())
    pool = ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        with _ignoring_ctrl_c():
            pool.submit(int)  # the first task starts the processes
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
        for thread in set(threading.enumerate()) - others:
            if thread.name == "QueueFeederThread":  # cut short by an exit, it leaves a warning of a leaked semaphore
                thread.join(1)


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process started meanwhile inherits this, so it prints no traceback if Ctrl-C comes before it is ready."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
