"""What the best play seeks, in order."""

from markov_skill.engine.model import Model
from markov_skill.rules import LOSS, WIN
from markov_skill.solver.policy import Objective


def objectives_of(model: Model, may_stall: bool) -> list[Objective]:
    """A win; any ending rather than none; the challenge's costs and gains; any other ending rather than a loss."""
    tree = model.tree
    priorities = model.starts[0].system.priorities()
    return [
        Objective(1, endings=tree.endings_named(WIN.name)),
        Objective(1, endings=range(len(tree.endings)) if may_stall else ()),
        *(Objective(sign, model.tallies.index(name)) for name, sign in priorities.items()),
        Objective(-1, endings=tree.endings_named(LOSS.name)),
    ]
