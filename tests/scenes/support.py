"""Short ways to write a scene."""

from pathlib import Path

from markov_skill.language import Text, load

FILES = Path(__file__).parent / "files"
WALL = '[[obstacle]]\nname = "Wall"\nskills = { athletics = 15 }\n'


def scene(game, body=WALL, party="[3]", rules=(), **settings):
    head = f'format = 1\nextends = "{game}"\n' + (f"party = {party}\n" if party else "")
    return load(Text(head + body), rules).with_settings(settings)


def character(name="Ann", more="", modifier=3):
    return f'[[character]]\nname = "{name}"\nskills = {{ athletics = {modifier} }}\n{more}\n'


def obstacle(name, dc, needs=1, group="false"):
    return f'[[obstacle]]\nname = "{name}"\nneeds = {needs}\ngroup = {group}\nskills = {{ athletics = {dc} }}\n'
