"""Joins the engine to the solver: a setup in, numbers out."""

from markov_skill.odds.choices import options, policy
from markov_skill.odds.results import Move, Option, Solution, SpelledOut, State
from markov_skill.odds.single import solve
from markov_skill.odds.spelled import spelled_out
from markov_skill.odds.sweeps import Sweeper, sweep, sweep_all
from markov_skill.odds.symbolic import formula

__all__ = [
    "Move", "Option", "Solution", "SpelledOut", "State", "Sweeper", "formula", "options", "policy", "solve",
    "spelled_out", "sweep", "sweep_all",
]  # fmt: skip
