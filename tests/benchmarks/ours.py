"""The workloads in markov_skill, from the shipped rules to the exact answer."""

import importlib
import pkgutil
from pathlib import Path

import markov_skill.analysis
import markov_skill.mdp
import markov_skill.solver
import markov_skill.symbolic
from markov_skill import analysis
from markov_skill.rules import Party, Setup
from markov_skill.symbolic import solving
from markov_skill.systems import system_named
from tests.benchmarks.common import TABLE, Answer, Workload, chance


def prepare(work: Workload) -> Setup:
    """Imports what the solver would import on demand, since start-up is left out on both sides."""
    for package in (markov_skill.analysis, markov_skill.symbolic, markov_skill.mdp, markov_skill.solver):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("functions"):
                importlib.import_module(module.name)
    for name in ["flint", *(["sympy", "sympy.tensor.tensor"] if work.formula else [])]:
        importlib.import_module(name)
    if work.challenge == "once":
        skills = ["acrobatics", "arcana", "athletics", "bluff", "diplomacy", "history", "insight", "perception"]
        skills += ["stealth", "thievery"]
        party = [dict(zip(skills, modifiers, strict=True)) for modifiers in work.skill_modifiers()]
        return markov_skill.challenge("classic", party, rules="no-repeats", skills=skills).setup
    if work.challenge == "table":
        return markov_skill.challenge(TABLE).setup
    if work.challenge == "boons":
        return markov_skill.challenge("classic", work.party, rules=Path(__file__).with_name("boons.toml")).setup
    return Setup(system_named(work.challenge), party=Party.of(work.party))


def solve(work: Workload, setup: Setup) -> Answer:
    setups, states = [setup.with_settings(cell) for cell in work.cells()], None
    if work.formula:
        formula = solving.formula(setups[0], "win", lambda check: f"p{check.who + 1}").expression
        point = {f"p{who + 1}": chance(modifier, work.settings["dc"]) for who, modifier in enumerate(work.party)}
        return Answer([Evaluated(formula, point)])
    if len(setups) > 1:
        wins, rounds = zip(*analysis.sweep_all(setups, work.play, ("win", "rounds")), strict=True)
    else:
        solution = analysis.solve(setups[0], work.play)
        wins, rounds, states = [solution.chance("win")], [solution.totals["rounds"]], solution.states
    assert all(number.exact is not None for number in (*wins, *rounds))
    return Answer([float(win) for win in wins], [float(length) for length in rounds], states)


class Evaluated:
    """A formula's value, worked out only when the answer is checked."""

    def __init__(self, formula, point) -> None:
        self.formula, self.point = formula, point

    def __float__(self) -> float:
        return float(self.formula.xreplace({symbol: self.point[symbol.name] for symbol in self.formula.free_symbols}))
