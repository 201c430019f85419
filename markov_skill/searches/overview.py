"""The curve and the grid that show a challenge at a glance, around its present settings."""

from dataclasses import replace

from markov_skill.diagnostics.dcs import difficulty_dial
from markov_skill.errors import InputError
from markov_skill.rules import Setup
from markov_skill.rules.parameters import Bounded
from markov_skill.searches.axis import usual_range

REACH, SIZE_REACH = 10, 4


def difficulties(setup: Setup, reach: int = REACH) -> str:
    """The difficulty dial and its settings, as a table's side."""
    return around(setup, difficulty_dial(setup), reach)


def sizes(setup: Setup) -> str:
    """The complexity where that sets the size, or else the size dial."""
    system = setup.build()
    dial, has_complexity = system.size_dial, "complexity" in setup.parameters().keys() - set(system.unused_parameters())
    if has_complexity and dial not in setup.settings and callable(setup.parameter(dial).default):
        dial = "complexity"
    return around(setup, dial, SIZE_REACH)


def around(setup: Setup, name: str, reach: int) -> str:
    """Centred on the default while that keeps the present setting in view, so that small changes move nothing."""
    parameter = setup.parameter(name)
    present = setup.values()[parameter.name]
    if not isinstance(parameter, Bounded) or not isinstance(present, int):
        return parameter.name
    others = {other: value for other, value in setup.settings.items() if other != parameter.name}
    default = replace(setup, settings=others).values()[parameter.name]
    centre = default if isinstance(default, int) and abs(present - default) < reach else present
    usual = usual_range(setup, parameter)
    fitting = [
        value for value in range(centre - reach, centre + reach + 1) if value in usual and _fits(setup, name, value)
    ]
    return f"{parameter.name}={min(fitting, default=present)}..{max(fitting, default=present)}"


def _fits(setup: Setup, name: str, value: int) -> bool:
    try:
        setup.with_settings({name: value}).checked()
    except InputError:
        return False
    return True
