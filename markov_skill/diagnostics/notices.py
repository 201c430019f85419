"""What the user should hear beside an answer: rules and settings that change nothing, and why play may never end."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from markov_skill.analysis import solving
from markov_skill.diagnostics.context import Context, context_of
from markov_skill.diagnostics.idle_settings import Solve, idle_setting
from markov_skill.diagnostics.survey import Surveyor
from markov_skill.diagnostics.traps import why_endless
from markov_skill.errors import MarkovSkillError
from markov_skill.evaluation.solution import Solution
from markov_skill.language.classes import FileRule
from markov_skill.language.notices import Unused
from markov_skill.limits import Effort
from markov_skill.rules import NEVER, Play, Setup

CELLS_FOR_SETTINGS = 7


def noticing_context(setup: Setup, play: Play, effort: Effort, solution: Solution | None = None) -> Context:
    """The context with all its notices. Without the `solution`, that takes a solve where there are house rules."""
    context, solve = context_of(setup, play), _solver(play, effort, (setup, solution))
    if solution is None and _has_rules_to_judge(setup):
        solution = solve(setup)
    notices = [*_confirmed(solution.notices if solution else (), setup, play), *_idle_settings(context, [setup], solve)]
    if solution is None or NEVER in solution.endings:
        is_known = solution is not None and solution.proof.has_totals  # otherwise it is only not ruled out
        notices += filter(None, [why_endless(setup, play, is_known)])
    return context._replace(notices=tuple(notices))


def settings_context(setup: Setup, play: Play, effort: Effort) -> Context:
    """With the notices about settings alone, for a question about play from some later moment."""
    context = context_of(setup, play)
    return context._replace(notices=tuple(_idle_settings(context, [setup], _solver(play, effort))))


def noticed(context: Context, cells: Sequence[Setup], effort: Effort) -> Context:
    """The context with the notices that hold in each of a few of these cells, from the first to the last."""
    solve, last = _solver(context.play, effort), len(cells) - 1
    sampled = dict.fromkeys(last * step // (CELLS_FOR_SETTINGS - 1) for step in range(CELLS_FOR_SETTINGS))
    notices = [
        *_idle_rules([cells[place] for place in dict.fromkeys((len(cells) // 2, 0, last))], context.play, solve),
        *_idle_settings(context, [cells[place] for place in sampled], solve),
    ]
    return context._replace(notices=tuple(f"At the settings checked: {notice}" for notice in notices))


def _has_rules_to_judge(setup: Setup) -> bool:
    """Before any play, a file's notices name every part that could stay idle."""
    system = setup.build()
    return bool(setup.rules or system.notices()) or not all(isinstance(rule, FileRule) for rule in system.rules)


def _solver(play: Play, effort: Effort, known: tuple[Setup, Solution | None] | None = None) -> Solve:
    """A solve that remembers its results, and gives None for what cannot be solved."""

    @cache
    def solve(setup: Setup) -> Solution | None:
        if known and known[1] and setup == known[0]:
            return known[1]
        try:
            return solving.solve(setup, play, effort if known and known[1] else replace(effort, exact=False))
        except MarkovSkillError:
            return None

    return solve


def _confirmed(notices: Sequence[str], setup: Setup, play: Play) -> list[str]:
    """A solve sees only what its play looks at. So before a part is called unused, every other play is surveyed."""
    if not any(isinstance(notice, Unused) for notice in notices):
        return list(notices)
    scene = Surveyor.of(setup.build(), free=True)
    for _ in scene.survey():
        pass
    in_any_play = scene.system.notices()
    confirmed = []
    for notice in notices:
        if not isinstance(notice, Unused) or notice in in_any_play:
            confirmed.append(notice)
        elif notice.if_avoidable and play == "typical":
            confirmed.append(notice.if_avoidable)
    return confirmed


def _idle_rules(setups: Sequence[Setup], play: Play, solve: Solve) -> list[str]:
    first, *others = setups
    solution = solve(first) if _has_rules_to_judge(first) else None
    notices = _confirmed(solution.notices if solution else (), first, play)
    if notices and others:
        elsewhere = _idle_rules(others, play, solve)
        return [notice for notice in notices if notice in elsewhere]
    return notices


def _idle_settings(context: Context, setups: Sequence[Setup], solve: Solve) -> list[str]:
    """The notices for settings that have one value in all these setups, and change nothing in any."""
    given = [(name, value) for name, value in context.settings.items() if name not in setups[0].implied]
    fixed = [name for name, value in given if all(setup.settings.get(name) == value for setup in setups)]
    return [notice for name in fixed if (notice := idle_setting(name, setups, context.play, solve))]
