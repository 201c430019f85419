"""What to do once an option is taken: the rest of the choices up to the next check, and what to spend on its miss."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from markov_skill.playing.lookahead import Branch, Lookahead, PromptNode
from markov_skill.playing.prompts import Prompt
from markov_skill.rules.walker import Position

MOST_STEPS = 20
SAME = 1e-12
"""A yes must gain more than this, so that nothing is spent for a tie."""


class Choice(NamedTuple):
    """`who` is the character whose turn it is, if it is anyone's."""

    who: int | None
    question: str
    answer: str


class Offer(NamedTuple):
    """A question that may follow the roll, and by how much the check must miss for yes or no to be the better."""

    question: str
    yes: list[int]
    no: list[int]


class NextRoll(NamedTuple):
    choices: list[Choice]
    offers: list[Offer]


def next_roll(lookahead: Lookahead, node: PromptNode, who: int | None = None) -> NextRoll:
    """From this node on, each choice is the one that wins most often."""
    choices = []
    for _ in range(MOST_STEPS):
        at = node.stop.at
        who = node.stop.turn.who if node.stop.turn else None if node.stop.between_turns else who
        if isinstance(at, Position):
            node = lookahead.node(at, ())
            lookahead.weigh([node])
        elif isinstance(at, Prompt) and at.kind == "choice":
            best = _best(at, node.branches)
            choices.append(Choice(who, at.text, at.labels[best.replies[0]]))
            node = best.node
        else:
            break
    gains: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    _weigh_offers(node, 1.0, None, gains)
    offers = [
        Offer(
            question,
            sorted(miss for miss, gain in by_miss.items() if gain > SAME),
            sorted(miss for miss, gain in by_miss.items() if gain <= SAME),
        )
        for question, by_miss in gains.items()
    ]
    return NextRoll(choices, offers)


def _best(prompt: Prompt, branches: list[Branch]) -> Branch:
    """The typical one, unless another is better."""
    return max(branches, key=lambda branch: branch.node.win.value + SAME * (prompt.typical in branch.replies))


def _weigh_offers(
    node: PromptNode, chance: float, miss: int | None, gains: defaultdict[str, defaultdict[int, float]]
) -> None:
    """Adds what a yes gains, times the chance of coming to it, by the amount by which the check has missed."""
    prompt = node.stop.at
    if not isinstance(prompt, Prompt):
        return
    if prompt.kind == "choice":
        by_label = {prompt.labels[branch.replies[0]]: branch.node for branch in node.branches}
        if miss is not None and by_label.keys() == {"yes", "no"}:
            gains[prompt.text][miss] += chance * (by_label["yes"].win.value - by_label["no"].win.value)
        _weigh_offers(_best(prompt, node.branches).node, chance, miss, gains)
    elif prompt.attempt and miss is None:
        whole = sum(prompt.weights.values())
        for branch in node.branches:
            for natural in branch.replies:
                short = prompt.attempt.dc - natural - sum(prompt.attempt.added)
                _weigh_offers(branch.node, chance * prompt.weights[natural] / whole, short, gains)
    elif miss is None or prompt.kind == "throw":  # dice before the check, or a look at those that it rolled
        for branch in node.branches:
            _weigh_offers(branch.node, chance * float(branch.chance or 0), miss, gains)
