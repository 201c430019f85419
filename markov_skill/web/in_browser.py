"""What the browser's worker calls, under Pyodide, where there is no server."""

import json
from collections.abc import Callable
from time import monotonic

from markov_skill.limits import Effort, Limits
from markov_skill.web.questions import Cancelled, reply

LIMITS = Limits(states=2_000_000, memory=1_000)
"""A browser gives a page at most 4 GB, and on a phone much less."""
HEARTBEAT = 0.05


class Answerer:
    """`report` hears of progress at most every `HEARTBEAT`, and says whether to go on."""

    def __init__(self, report: Callable[[str, int, int], bool]) -> None:
        self._report, self._reported = report, 0.0
        self._effort = Effort(limits=LIMITS, progress=self._progress)

    def __call__(self, question: str, body: str) -> str:
        """The reply as JSON; or which module it `needs`, whose wheel has not been loaded; or that it has `stopped`."""
        self._reported = monotonic()
        try:
            return json.dumps(reply(question, body.encode(errors="replace"), self._effort))
        except ModuleNotFoundError as missing:
            return json.dumps({"needs": missing.name})
        except Cancelled:
            return json.dumps({"stopped": True})

    def _progress(self, task: str, done: int, total: int | None) -> None:
        if monotonic() - self._reported > HEARTBEAT:
            if not self._report(task, int(done), int(total or 0)):
                raise Cancelled
            self._reported = monotonic()
