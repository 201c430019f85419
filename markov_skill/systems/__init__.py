"""The shipped rule systems, one a file. Each is imported only when it is asked for."""

from importlib import import_module

from markov_skill.rules import System

SYSTEMS = {
    "classic": "classic.Classic",
    "stalker0": "stalker0.Stalker0",
    "stalker0-negotiation": "stalker0.Negotiation",
    "complication": "complication.Complication",
    "duke": "duke.Duke",
    "leaky-boat": "leaky_boat.LeakyBoat",
    "pools": "pools.Pools",
    "mountain": "mountain.Mountain",
    "involved": "involved.Involved",
    "fallcrest": "fallcrest.Fallcrest",
}


def system_named(name: str) -> type[System]:
    module, attribute = SYSTEMS[name].split(".")
    system: type[System] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return system
