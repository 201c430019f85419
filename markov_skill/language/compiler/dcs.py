"""How `dc_shift` moves every DC exactly once.

In play, `dc` and `dcs.hard` are the numbers that are rolled against, shift and all, so `total - dc` is `margin`.
A formula that gives a DC is worked out with the shift taken off each DC in it, and the shift is added to the result.
That is the same for `dc = 15`, `dc = dc + 2` and `dc = max(dc, 15)`. Its conditions, and a total less a DC, are left
as they are. A counter or a `let` that was given a DC is a DC in turn.
"""

from __future__ import annotations

from collections.abc import Mapping

from markov_skill.language.compiler.functions import function_of
from markov_skill.language.compiler.names import is_dc
from markov_skill.language.compiler.syntax import Node, summands_of
from markov_skill.language.shapes import Written

MOST_VALUES = 100
"""No more are followed, one from another: a formula with so many is past the compiler's limits."""


class Shifts:
    """Counts how often the shift is in a formula's value. `held` gives that for counters and for names from `let`."""

    def __init__(self, values: Mapping[str, Written], held: Mapping[str, int]) -> None:
        self.values, self.held = values, held
        self._of_values: dict[str, int] = {}

    def of(self, node: Node) -> int:
        if node.kind in ("name", "index"):
            return self._of_name(node.value)
        if node.kind == "+":
            return self.of(node.parts[0]) + self.of(node.parts[1])
        if node.kind == "-" and not is_margin(node):
            return self.of(node.parts[0]) - self.of(node.parts[1])
        if node.kind == "if":
            return max(map(self.of, node.parts[1:]), default=0)
        if function := function_of(node):
            return max(map(self.of, node.parts[function.follows]), default=0)
        return 0

    def _of_name(self, name: str) -> int:
        if name in self.held or name not in self.values:
            return self.held.get(name, int(is_dc(name)))
        if name not in self._of_values:
            self._of_values[name] = 0  # a value that is defined by itself is refused where it is used
            if len(self._of_values) < MOST_VALUES:
                self._of_values[name] = self.of(self.values[name].node)
        return self._of_values[name]


def is_margin(node: Node) -> bool:
    """Whether it is a difference of which one side holds the check's total, and no DC."""
    if node.kind != "-":
        return False
    sides = [{part.value for _, part in summands_of(side) if part.kind == "name"} for side in node.parts]
    return any("total" in names and not any(map(is_dc, names)) for names in sides)
