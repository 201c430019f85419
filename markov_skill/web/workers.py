"""Warm processes that answer one question each at a time, watched for time and memory.

A question that nobody waits for any more is asked to stop, and its process is killed if it does not.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

import psutil

from markov_skill.limits import Effort, Limits

Event = dict[str, Any]
"""One of `progress`, `answer` and `error`, with what goes with it."""

MOST_SECONDS = 120
BRIEF_SHARE = 1 / 12
"""Of that time, for a question that the page asks of its own accord."""
MOST_WORKERS, WARM_WORKERS = 8, 2
HEARTBEAT = 0.05
"""Seconds between reports. A browser's hanging up shows only when something is sent to it."""
GRACE = 1.0
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 8)  # Windows has classes, the others niceness
MEGABYTE = 2**20
IDLE_MEGABYTES = 400
"""What a worker may hold beyond the limit on memory, and between questions."""


class _Worker:
    def __init__(self, limits: Limits, brief: bool) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self.process = spawn.Process(target=_work, args=(theirs, limits), daemon=True)
        self.process.start()
        theirs.close()
        if brief:
            with suppress(psutil.AccessDenied):  # the server itself runs lower still
                psutil.Process(self.process.pid).nice(LOW_PRIORITY)
        self.busy = False

    def next_event(self, seconds: float) -> Event | None:
        if not self.pipe.poll(seconds):
            return None
        event: Event = self.pipe.recv()
        self.busy = "progress" in event
        return event

    def megabytes(self) -> int:
        return int(psutil.Process(self.process.pid).memory_info().rss) // MEGABYTE

    def settles(self) -> bool:
        """Stops what it is doing. False if it is not fit for another question."""
        with suppress(OSError, EOFError, psutil.Error):
            if self.busy:
                self.pipe.send(None)
            deadline = monotonic() + GRACE
            while self.busy and monotonic() < deadline:
                self.next_event(HEARTBEAT)
            return not self.busy and self.megabytes() < IDLE_MEGABYTES
        return False

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


class Workers:
    """`brief` ones get less time, and give way to the others, so that no chart delays the answer to a keystroke."""

    def __init__(self, limits: Limits, seconds: float = MOST_SECONDS, brief: bool = False) -> None:
        self.limits, self.seconds, self.brief = limits, seconds * (BRIEF_SHARE if brief else 1), brief
        self._lock = threading.Lock()
        self._idle = [_Worker(limits, brief) for _ in range(WARM_WORKERS)]
        self._busy: set[_Worker] = set()

    def ask(self, question: str, body: bytes) -> Generator[Event]:
        """Progress, at least every `HEARTBEAT`, and then one answer or error. Closing it cancels the question."""
        if (worker := self._hire()) is None:
            yield {"error": f"The limit of {MOST_WORKERS} questions at once is reached. Cancel one, and try again."}
            return
        try:
            worker.busy = True
            worker.pipe.send((question, body))
            yield from self._watch(worker)
        except (OSError, EOFError, psutil.Error):
            yield {"error": "The work stopped, most likely at the limit of the machine's memory. Ask for less."}
        finally:
            self._release(worker)

    def _watch(self, worker: _Worker) -> Generator[Event]:
        deadline, event = monotonic() + self.seconds, {"progress": ["Working", 0, None]}
        while True:
            event = worker.next_event(HEARTBEAT) or event
            yield event
            if not worker.busy:
                return
            if monotonic() > deadline:
                advice = "Ask for less, or start markov-skill with a higher limit."
                yield {
                    "error": f"This is past the limit of {self.seconds:g} seconds. {advice}",
                    "slow": self.brief,
                }
                return
            used, free = worker.megabytes() - IDLE_MEGABYTES, psutil.virtual_memory().available // MEGABYTE
            if used > self.limits.memory or (used > 0 and free < IDLE_MEGABYTES):
                yield {"error": "This is past the limit on memory. Ask for a smaller challenge or party."}
                return

    def _hire(self) -> _Worker | None:
        """The one that worked last, whose caches are warm."""
        with self._lock:
            if len(self._busy) >= MOST_WORKERS:
                return None
            self._idle = [worker for worker in self._idle if worker.process.is_alive()] or [
                _Worker(self.limits, self.brief)
            ]
            self._busy.add(worker := self._idle.pop())
            if not self._idle and len(self._busy) < MOST_WORKERS:
                self._idle.append(_Worker(self.limits, self.brief))
            return worker

    def _release(self, worker: _Worker) -> None:
        if not (fit := worker.settles()):
            worker.kill()
        with self._lock:
            if worker not in self._busy:  # all were closed meanwhile
                return
            self._busy.remove(worker)
            if fit:
                self._idle.append(worker)
            elif len(self._idle) < WARM_WORKERS:
                self._idle.insert(0, _Worker(self.limits, self.brief))

    def close(self) -> None:
        with self._lock:
            for worker in (*self._idle, *self._busy):
                worker.kill()
            self._idle, self._busy = [], set()


def _work(pipe: Connection, limits: Limits) -> None:
    """A worker's whole life. It ends when the server does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # a table must not start processes that nobody watches
    from markov_skill.web.questions import Cancelled, reply, warm_up

    reported = 0.0

    def progress(task: str, done: int, total: int | None) -> None:
        nonlocal reported
        if pipe.poll():
            raise Cancelled
        if monotonic() - reported > HEARTBEAT:
            reported = monotonic()
            pipe.send({"progress": [task, int(done), total and int(total)]})

    warm_up()
    with suppress(EOFError, OSError):
        while True:
            if (job := pipe.recv()) is None:
                continue
            reported = monotonic()
            try:
                event = reply(job[0], job[1], Effort(limits=limits, progress=progress))
            except Cancelled:
                event = {"error": "Cancelled."}
            except Exception as error:
                traceback.print_exc()
                event = {"error": f"This is a fault in markov-skill ({type(error).__name__}). The terminal has more."}
            pipe.send(event)
