"""The progress bar. It appears only once the work has proved long, and leaves nothing behind."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING, NoReturn

import click

if TYPE_CHECKING:
    from tqdm import tqdm

PATIENCE = 0.5
"""Seconds of work before the bar appears."""


class Bar:
    def __init__(self) -> None:
        self.due = monotonic() + PATIENCE
        self.task: tuple[str, int | None] | None = None
        self.shown: tqdm[NoReturn] | None = None

    def __call__(self, task: str, done: int, total: int | None) -> None:
        if (now := monotonic()) < self.due:
            return
        self.due = now + 0.1
        if self.shown is None or self.task != (task, total):
            from tqdm import tqdm

            self.close()
            shape = "{desc}: {n:,}" if total is None else "{desc}: {percentage:3.0f}% |{bar}| {n:,} of {total:,}"
            self.task = task, total
            self.shown = tqdm(desc=task, total=total, initial=done, leave=False, bar_format=shape, dynamic_ncols=True)
        self.shown.n = done
        self.shown.refresh()

    def close(self) -> None:
        if self.shown is not None:
            self.shown.close()
            self.shown = None


def bar() -> Bar:
    """The running command's bar."""
    context = click.get_current_context()
    if __name__ not in context.meta:
        context.meta[__name__] = Bar()
        context.call_on_close(context.meta[__name__].close)
    found: Bar = context.meta[__name__]
    return found
