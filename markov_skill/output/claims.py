"""Wants as the `[[claim]]` lines of a challenge file."""

from collections.abc import Mapping, Sequence

import tomlkit

from markov_skill.diagnostics.context import Context
from markov_skill.output.context import value_text
from markov_skill.output.figures import want_text
from markov_skill.output.party import party_csv
from markov_skill.searches.axis import Axis
from markov_skill.searches.grid import NamedParty
from markov_skill.searches.measure import Want


def claims_for(
    context: Context,
    setting: Mapping[str, object],
    across: Sequence[Axis],
    wants: Mapping[Want, str],
    party: Sequence[str | None],
    rules: Sequence[str | None],
) -> str:
    """A claim for each want, with the settings, the play, and the `party` and `rules` that were put on the challenge.

    Among those, None stands for what has no name: such a party is written out, and such a rule is left out.
    """
    over = {side.name: list(map(_in_toml, side.values)) for side in across}
    fixed = {name: value for name, value in context.settings.items() if name not in {*context.setup.implied, *over}}
    shared = {"set": _inline({name: _in_toml(value) for name, value in {**fixed, **setting}.items()})}
    if named := [rule for rule in rules if rule is not None]:
        shared["with"] = named
    if party and context.setup.party and "party" not in over:
        shared["party"] = [party_csv(context.setup.party)] if None in party else list(party)
    if over:
        shared["over"] = _inline(over)
    if context.play != "typical":
        shared["play"] = context.play
    claims = []
    for want, text in wants.items():
        figure = {"win": text} if want.of == "win" else {"of": want.of, "is": text}
        keys = {"text": f"As tuned: {want_text(want, text)}", **shared, **figure}
        claims.append("[[claim]]\n" + tomlkit.dumps(keys))
    return "\n".join(claims)


def _in_toml(value: object) -> object:
    if isinstance(value, NamedParty):
        return party_csv(value.party) if value.typed is None else value.typed
    return value if isinstance(value, int) else value_text(value)


def _inline(values: Mapping[str, object]) -> object:
    table = tomlkit.inline_table()
    table.update(values)
    return table
