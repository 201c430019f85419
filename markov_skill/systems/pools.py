"""The skill challenge as a monster."""

from markov_skill.rules import LOSS, WIN, AnyVariable, Dice, Names, Next, Pool, Scene, System, Whole, d6, then
from markov_skill.rules.party import name_key
from markov_skill.systems.actions import best_skill

SKILLS_OF = {
    "str": ("athletics",),
    "con": ("endurance",),
    "dex": ("acrobatics", "stealth", "thievery", "sleight_of_hand"),
    "int": ("arcana", "history", "religion", "investigation"),
    "wis": ("dungeoneering", "heal", "insight", "nature", "perception", "animal_handling", "medicine", "survival"),
    "cha": ("bluff", "diplomacy", "intimidate", "streetwise", "deception", "intimidation", "performance", "persuasion"),
}


def ability_of(skill: str | None) -> str | None:
    """The ability that 4e, or else 5e, ties to a skill."""
    return next((ability for ability, skills in SKILLS_OF.items() if name_key(skill or "") in skills), None)


class Monster(System):
    """Two pools: the party wears down the obstacle, and the challenge wears down the party's resolve."""

    author = "Mediocre Tales (mediocretales.com)"

    dc = Whole(17, -100, 200, "the DC of the party's Skill Check")
    obstacle = Whole(30, 1, 5000, "the points that the party must deal to win")
    resolve = Whole(30, 1, 5000, "the points whose loss defeats the party")
    actions = Whole(2, 0, 50, "the challenge's actions in a round")
    ability = Whole(4, -20, 50, "the damage bonus where the party has no ability modifiers, or a skill no ability")

    def variables(self) -> dict[str, AnyVariable]:
        return {"obstacle": Pool(self.obstacle, WIN), "resolve": Pool(self.resolve, LOSS)}

    def reading(self) -> list[str]:
        return [
            f"An obstacle of {self.obstacle} against a resolve of {self.resolve}.",
            f"Actions of the challenge in a round: {self.actions}.",
        ]

    def ability_bonus(self, who: int, ability: str | None) -> int:
        return self.party[who].ability(ability, self.ability) if ability else self.ability

    def damage(self, scene: Scene, pool: str, dice: Dice, bonus: int = 0) -> None:
        damage = max(0, int(scene.roll(dice)) + bonus)
        scene.say("The {} takes {} damage.", pool, damage)
        scene.add(pool, -damage)


class Pools(Monster):
    """The challenge is a monster with obstacle points, and the party shares a pool of resolve.

    Each character rolls, and on a success deals 1d6 + his ability modifier to the obstacle, and at least 0. Then the
    challenge acts once for each point of complexity: a random character rolls to resist, or the party loses 1d6 + 2
    resolve. The first pool to reach 0 ends it. Each character uses his best skill, and its ability for the damage.
    """

    name = "pools"
    title = "The skill challenge as a monster"
    size_dial = "complexity"

    complexity = Whole(2, 1, 50, "sets both pools and the challenge's actions")
    obstacle = Monster.obstacle.defaulting(lambda system: 5 * (2 * system.complexity + 2))
    resolve = Monster.resolve.defaulting(lambda system: 15 * system.complexity)
    actions = Monster.actions.defaulting(lambda system: system.complexity)
    resist_dc = Whole(17, -100, 200, "the DC to resist one of the challenge's actions")
    resist_skills = Names(lambda system: system.skills, "the skills allowed for resisting")

    def dcs(self) -> dict[str, int]:
        return {"Skill Check": self.dc, "resist": self.resist_dc}

    def turn(self, scene: Scene, who: int) -> Next:
        skill = scene.skill(who)
        if scene.count(scene.check(who, self.dc, skill), 0, 0):
            self.damage(scene, "obstacle", d6, self.ability_bonus(who, ability_of(skill)))
        return self.next_turn(scene, who)

    def end_round(self, scene: Scene) -> Next:
        return self.act(scene, self.actions) if self.actions else self.next_round(scene)

    def act(self, scene: Scene, actions: int) -> Next:
        who = scene.pick(self.everyone)
        scene.say("The challenge strikes at {}.", self.name_of(who))
        check = scene.check(who, self.resist_dc, best_skill(self, who, self.resist_skills), kind="resist")
        if not scene.count(check, 0, 0):
            self.damage(scene, "resolve", d6, 2)
        return then(self.act, actions - 1) if actions > 1 else self.next_round(scene)
