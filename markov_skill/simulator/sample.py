"""Many plays, summed up."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from random import Random

from markov_skill.limits import Effort
from markov_skill.rules import NEVER, Ending, System
from markov_skill.simulator.game import Chooser, Game

FULL_TRIALS = 20
"""So many plays are followed to the limit on steps in vain before patience runs short."""
PATIENCE = 10
"""After that, a play is given up once it is so many times as long as the longest that ended."""
STEPS_BETWEEN_REPORTS = 50_000


@dataclass(frozen=True)
class Sample:
    """Plays that were given up count under `NEVER`; none was given up in fewer than `given_up_after` steps."""

    endings: Counter[Ending]
    totals: dict[str, Counter[int]]
    """For each tally, the number of plays that came to each total."""
    given_up_after: int


def sample(system: System, policy: Chooser | None, plays: int, seed: int, effort: Effort) -> Sample:
    """The same seed gives the same sample."""
    game = Game.of(system, Random(seed), policy)
    endings: Counter[Ending] = Counter()
    totals: dict[str, Counter[int]] = {name: Counter() for name in system.all_tallies()}
    most_steps = soonest = effort.limits.steps
    done, given_up, longest = 0, 0, 10
    while done < plays:
        effort.progress("Rolling dice", done, plays)
        batch, steps = [], 0
        while steps < STEPS_BETWEEN_REPORTS and done < plays:
            ending, taken = game.play(most_steps), game.steps
            batch.append((ending, *(game.totals[name] for name in totals)))
            done, steps = done + 1, steps + taken
            if ending is NEVER:
                given_up, soonest = given_up + 1, min(soonest, taken)
            elif taken > longest:
                longest = taken
            if given_up >= FULL_TRIALS:
                most_steps = min(effort.limits.steps, PATIENCE * longest)
        ended, *columns = zip(*batch, strict=True)
        endings.update(ended)
        for counter, column in zip(totals.values(), columns, strict=True):
            counter.update(column)
    return Sample(endings, totals, soonest)
