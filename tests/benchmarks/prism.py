"""Writes models in the PRISM language."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

Update = dict[str, int | str]
Branch = tuple[Fraction, Update]


def assign(update: Update) -> str:
    return "&".join(f"({name}'={value})" for name, value in update.items()) or "true"


def command(guard: str, branches: Iterable[Branch], action: str = "") -> str:
    merged: dict[str, Fraction] = defaultdict(Fraction)
    for p, update in branches:
        merged[assign(update)] += p
    return f"[{action}] {guard} -> " + " + ".join(f"{p}:{u}" for u, p in merged.items() if p) + ";"


def program(
    tops: dict[str, int], starts: list[dict[str, int]], commands: list[str], new_round: str, head: str = "dtmc"
) -> str:
    """Variables run from 0 to their tops; those that a start leaves out begin at 0."""
    first = starts[0] if len(starts) == 1 else {}
    lines = [f"{name}: [0..{top}] init {first.get(name, 0)};" for name, top in tops.items()]
    if not first:
        deal: list[Branch] = [(Fraction(1, len(starts)), {**start, "dealt": 1}) for start in starts]
        lines += ["dealt: [0..1] init 0;", command("dealt=0", deal)]
    rewards = f'rewards "rounds" {new_round}: 1; endrewards'
    return "\n".join([head, "module challenge", *lines, *commands, "endmodule", rewards])
