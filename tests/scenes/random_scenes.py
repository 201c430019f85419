"""Random scenes of every game with obstacles, and the ways to make each harder.

`python -m tests.scenes.random_scenes 40` prints the most that any of them raised the chance to win.
"""

import random
import re
import sys
from functools import cache

from markov_skill.analysis import solve
from markov_skill.language import Text, load

SKILLS = ("athletics", "stealth", "arcana", "insight", "survival")
GAMES = ("5e", "pf2e-chase", "classic", "victory-points")


def random_scene(game, seed):
    luck, is_pathfinder = random.Random(f"{game} {seed}"), game in ("pf2e-chase", "victory-points")
    text = f'format = 1\nextends = "{game}"\n'
    for number in range(luck.randint(3, 4)):
        trained = luck.sample(SKILLS, 2)
        bonus = {skill: (luck.choice((7, 9)) if is_pathfinder else 3) * (skill in trained) for skill in SKILLS}
        modifiers = ", ".join(f"{skill} = {luck.randint(0, 4) + bonus[skill]}" for skill in SKILLS)
        text += f'[[character]]\nname = "C{number}"\nskills = {{ {modifiers} }}\nproficient = "{", ".join(trained)}"\n'
    usual = 19 if is_pathfinder else 13
    for number in range(luck.randint(2, 3)):
        dcs = ", ".join(f"{skill} = {usual + luck.randint(-3, 3)}" for skill in luck.sample(SKILLS, luck.randint(1, 3)))
        text += f'[[obstacle]]\nname = "O{number}"\nneeds = {luck.randint(1, 3)}\nskills = {{ {dcs} }}\n'
    settings = {"order": luck.choice(("fixed", "free") if is_pathfinder else ("fixed", "free", "anyone"))}
    if game == "5e":
        settings |= {"edition": luck.choice((2014, 2024)), "max_rounds": luck.choice((0, 0, 3, 4))}
    elif game != "victory-points":
        settings["aid"] = luck.random() < 0.5
    return load(Text(text)).with_settings(settings)


def harder(setup):
    """By the kind of change: pairs of settings, the second the harder."""
    values = setup.values()
    pairs = {"all DCs": [({"dc_shift": shift}, {"dc_shift": shift + 1}) for shift in range(-3, 3)], "one DC": []}
    pairs["needs"] = []
    for number in range(1, len(setup.build().obstacles) + 1):
        pairs["one DC"] += [({}, {f"dc_shift_{number}": 1})]
        pairs["needs"] += [({}, {f"needs_{number}": values[f"needs_{number}"] + 1})]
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


def rises(setup, by_skill=True):
    """By the kind of change, the most that it adds to the chance to win. It should never be above 0."""

    @cache
    def win(*settings):
        return solve(setup.with_settings(dict(settings))).chance("win").low

    found = {
        kind: max(win(*hard.items()) - win(*easy.items()) for easy, hard in pairs)
        for kind, pairs in harder(setup).items()
    }
    if by_skill:
        found["one skill's DC"] = max(solve(other).chance("win").low for other in with_one_skill_harder(setup)) - win()
    return found


if __name__ == "__main__":
    for game in sys.argv[2:] or GAMES:
        scenes = [rises(random_scene(game, seed)) for seed in range(int(sys.argv[1]))]
        for kind in dict.fromkeys(kind for scene in scenes for kind in scene):
            found = [(scene[kind], seed) for seed, scene in enumerate(scenes) if kind in scene]
            worst, seed = max(found)
            rose = sum(rise > 0 for rise, _ in found)
            print(f"{game}, {kind}: rose on {rose} of {len(found)}; at most {100 * float(worst):+.2f} (scene {seed})")
