"""Random scenes of every game with obstacles, and the ways to make each harder.

`python -m tests.scenes.random_scenes 40` prints the most that any of them raised the chance to win.
The odd seeds are mixed.
"""

import random
import re
import sys
from functools import cache

from markov_skill.analysis.sweeps import sweep
from markov_skill.language import Text, load
from markov_skill.limits import Effort

SKILLS = ("athletics", "stealth", "arcana", "insight", "survival")
PATHFINDER = ("pf2e-chase", "victory-points", "pf2e-influence", "pf2e-research", "pf2e-infiltration")
GAMES = ("5e", "classic", *PATHFINDER)
MISSES = ("raise_dcs = 1", "move_on = true", "progress = -1", "lose_turn = true", 'damage = "1d6"')
SPENDS = ("success", "advantage", "reroll", "1d6", "pass")


def random_scene(game, seed, mixed=False):
    """One that is `mixed` also has ways, consequences and a spend."""
    luck, is_pathfinder = random.Random(f"{game} {seed}"), game in PATHFINDER
    text = f'format = 1\nextends = "{game}"\n'
    for number in range(luck.randint(3, 4)):
        trained = luck.sample(SKILLS, 2)
        bonus = {skill: (luck.choice((7, 9)) if is_pathfinder else 3) * (skill in trained) for skill in SKILLS}
        modifiers = ", ".join(f"{skill} = {luck.randint(0, 4) + bonus[skill]}" for skill in SKILLS)
        text += f'[[character]]\nname = "C{number}"\nskills = {{ {modifiers} }}\nproficient = "{", ".join(trained)}"\n'
    for number in range(luck.randint(2, 3)):
        text += f'[[obstacle]]\nname = "O{number}"\n'
        if mixed and luck.random() < 0.5:
            text += f"on_miss = {{ {luck.choice(MISSES)} }}\n"
        if mixed and luck.random() < 0.4:
            text += "".join(f'[[obstacle.way]]\nname = "W{way}"\n{_checks(luck, game)}' for way in (1, 2))
        else:
            text += _checks(luck, game) + ("each = true\n" if game == "pf2e-infiltration" and number == 0 else "")
    if mixed:
        text += f'[[spend]]\nname = "Spell"\nwho = "C0"\ngives = "{luck.choice(SPENDS)}"\n'
    settings = {"order": luck.choice(("fixed", "free") if is_pathfinder else ("fixed", "free", "anyone"))}
    if game == "5e":
        settings |= {"edition": luck.choice((2014, 2024)), "max_rounds": luck.choice((0, 0, 3, 4))}
    elif game in ("pf2e-chase", "classic"):
        settings["aid"] = luck.random() < 0.5
    return load(Text(text)).with_settings(settings)


def _checks(luck, game):
    usual, skills = 19 if game in PATHFINDER else 13, luck.sample(SKILLS, luck.randint(1, 3))
    dcs = ", ".join(f"{skill} = {usual + luck.randint(-3, 3)}" for skill in skills)
    text = f"needs = {luck.randint(1, 3)}\nskills = {{ {dcs} }}\n"
    if game == "pf2e-influence" and skills[1:]:
        text += f'discovery = {{ "insight" = 16 }}\nhidden = ["{skills[0]}"]\n'
    return text


def harder(setup):
    """By the kind of change: pairs of settings, the second the harder."""
    values = setup.values()
    pairs = {
        "all DCs": [({"dc_shift": shift}, {"dc_shift": shift + 1}) for shift in range(-3, 3)],
        "one DC": [({}, {name: 1}) for name in values if name.startswith("dc_shift_")],
        "needs": [({}, {name: values[name] + 1}) for name in values if name.startswith("needs_")],
    }
    if "failures" in values:
        pairs["failures"] = [({"failures": values["failures"] + 1}, {}), ({}, {"failures": values["failures"] - 1})]
    for name in ("max_rounds", "lead"):
        if values.get(name):
            pairs["time"] = [({name: values[name] + 1}, {})]
    return pairs


def with_one_skill_harder(setup):
    """Each scene that differs from this one by 1 on the DC of one skill at one obstacle."""
    text = setup.system.entries[0].place.text.content
    start = text.index("[[obstacle]]")
    for found in re.finditer(rf"(?:{'|'.join(SKILLS)}) = (\d+)", text[start:]):
        begin, end = (start + place for place in found.span(1))
        yield load(Text(f"{text[:begin]}{int(found[1]) + 1}{text[end:]}")).with_settings(setup.settings)


def _win(setup):
    (win,) = sweep([setup], "typical", "win", Effort(rounded=True))
    return round(win.value, 9)


def rises(setup, by_skill=True):
    """By the kind of change, the most that it adds to the chance to win. It should never be above 0."""

    @cache
    def win(*settings):
        return _win(setup.with_settings(dict(settings)))

    found = {
        kind: max(win(*hard.items()) - win(*easy.items()) for easy, hard in pairs)
        for kind, pairs in harder(setup).items()
    }
    if by_skill:
        found["one skill's DC"] = max(map(_win, with_one_skill_harder(setup))) - win()
    return found


if __name__ == "__main__":
    for game in sys.argv[2:] or GAMES:
        scenes = [rises(random_scene(game, seed, mixed=seed % 2 == 1)) for seed in range(int(sys.argv[1]))]
        for kind in dict.fromkeys(kind for scene in scenes for kind in scene):
            found = [(scene[kind], seed) for seed, scene in enumerate(scenes) if kind in scene]
            worst, seed = max(found)
            rose = sum(rise > 0 for rise, _ in found)
            print(f"{game}, {kind}: rose on {rose} of {len(found)}; at most {100 * float(worst):+.2f} (scene {seed})")
