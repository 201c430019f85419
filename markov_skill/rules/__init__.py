"""What a rule's author sees. It knows nothing of chains."""

from markov_skill.rules.check import Check, Kept
from markov_skill.rules.dice.kinds import Dice, d, d4, d6, d8, d10, d12, d20, exploding, highest, keep, lowest
from markov_skill.rules.flow import LOSS, NEVER, PARTIAL, WIN, Ending, Next, Then, then
from markov_skill.rules.house import HouseRule
from markov_skill.rules.parameters import Chance, Names, OneOf, Parameter, Switch, Whole, WholeOrNone
from markov_skill.rules.party import Character, Party
from markov_skill.rules.scene import Scene
from markov_skill.rules.setup import Play, Setup, Situation
from markov_skill.rules.system import System
from markov_skill.rules.variables import AnyVariable, Count, Flag, Pool, Track

__all__ = [
    "LOSS", "NEVER", "PARTIAL", "WIN", "AnyVariable", "Chance", "Character", "Check", "Count", "Dice", "Ending",
    "Flag", "HouseRule", "Kept", "Names", "Next", "OneOf", "Parameter", "Party", "Play", "Pool", "Scene", "Setup",
    "Situation", "Switch", "System", "Then", "Track", "Whole", "WholeOrNone", "d", "d4", "d6", "d8", "d10", "d12",
    "d20", "exploding", "highest", "keep", "lowest", "then",
]  # fmt: skip
