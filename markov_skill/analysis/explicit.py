"""A chain one state at a time, in the rules' own terms, for drawing it or handing it to another tool."""

from __future__ import annotations

from dataclasses import replace

from markov_skill.analysis.results import ExplicitModel, State, Transition
from markov_skill.chain import Chain
from markov_skill.engine.model import Model, model_of
from markov_skill.limits import Effort
from markov_skill.rules import Play, Setup

BYTES_A_STATE = 6000
"""With its moves, as Python objects."""


def explicit_model(
    setup: Setup, play: Play = "typical", effort: Effort | None = None, every_option: bool = False
) -> ExplicitModel:
    """Under optimal play, the chain of the best choices, or with `every_option` the whole decision process."""
    effort = effort or Effort()
    model = model_of(setup, play, effort)
    model.watched = range(len(model.starts[0].slots))

    def found() -> Chain:
        if model.optimal and not every_option:
            from markov_skill.mdp.factored.policy import best_chain

            return best_chain(model)
        explorer = model.explorer()
        most = min(effort.limits.states, effort.room // BYTES_A_STATE)
        explorer.effort = replace(effort, limits=replace(effort.limits, states=most))
        explorer.run()
        return explorer.chain()

    chain = model.retrying(found)
    return ExplicitModel(_states(model, chain), _moves(model, chain))


def _states(model: Model, chain: Chain) -> list[State]:
    """A step that waits for a choice after a roll has the roll's number as a last argument."""
    tree = model.tree
    layout = tree.layout
    names = [(slot.name, slot.key) for slot in layout.slots]
    columns = [(layout.field(chain.codes, address) + slot.origin).tolist() for address, slot in enumerate(layout.slots)]
    states = []
    for number, *values in zip((chain.codes & layout.place_mask).tolist(), *columns, strict=True):
        place = tree.places[number]
        waiting = () if tree.entries[number] == place.root else (f"roll {number}",)
        step = place.then.step.__name__.strip("_")
        states.append(State(step, place.then.arguments + waiting, dict(zip(names, values, strict=True))))
    return states


def _moves(model: Model, chain: Chain) -> list[Transition]:
    endings = list(model.tree.endings)
    moves: list[Transition] = []
    options: dict[int, int] = {}
    edges = (column.tolist() for column in (chain.source, chain.target, chain.label, chain.weight))
    for source, target, label, weight in zip(*edges, strict=True):
        if not moves or moves[-1].source != source:
            options = {}
        leaf = model.tree.leaves[label]
        option = options.setdefault(leaf.option, len(options))
        chance = chain.weights[weight]
        moves.append(Transition(source, option, target if target >= 0 else endings[~target], chance, leaf.tallies))
    return moves
