"""What the best play seeks, in order."""

from markov_skill.engine.model import Model
from markov_skill.errors import InputError
from markov_skill.evaluation.precision import endings_called
from markov_skill.rules import LOSS, WIN
from markov_skill.solver.policy import Objective


def objectives_of(model: Model, may_stall: bool) -> list[Objective]:
    """A win; any ending rather than none; the higher outcomes; costs and gains; any other ending than a loss."""
    tree = model.tree
    system = model.starts[0].system
    if reason := system.missing_aim():
        raise InputError(f"The best play needs an aim. {reason}")
    priorities = system.priorities()
    return [
        Objective(1, endings=tree.endings_named(WIN.name)),
        Objective(1, endings=range(len(tree.endings)) if may_stall else ()),
        *(Objective(1, endings=endings_called(model, outcome.figure)) for outcome in system.declared("outcomes")),
        *(Objective(sign, model.tallies.index(name)) for name, sign in priorities.items()),
        Objective(-1, endings=tree.endings_named(LOSS.name)),
    ]
