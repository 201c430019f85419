"""The systems for games that a file describes from nothing."""

from markov_skill.rules import WIN, Names, Next, Party, Scene, System, Whole


class Basic(System):
    """Each character in turn rolls a d20 against a DC. It has no ending of its own: a challenge file adds those."""

    name = "basic"
    title = "Checks in turn"
    difficulty_dial = "dc"

    dc = Whole(15, -100, 200, "the DC of every check")

    def dcs(self) -> dict[str, int]:
        return {"DC": self.dc}

    def lacks(self) -> dict[str, str]:
        """Misses are counted as `failures`, which cost something only if a rule reads them."""
        reads = [rule.reads for rule in self.rules if "costly_misses" not in rule.declared("needs")]
        if any(names is None or "failures" in names for names in reads):
            return {}
        return {"costly_misses": "no count of failures loses it, so the cost would be nothing"}

    def can_be_won(self: System) -> bool:
        return self.has_obstacles or any(WIN in rule.endings() for rule in self.rules)

    def turn(self, scene: Scene, who: int) -> Next:
        scene.count(scene.check(who, self.dc, scene.skill(who)))
        return self.next_turn(scene, who)


class PrimarySkills(Basic):
    """As `basic`, but a check with a primary skill gets +2. Each takes his best skill, that bonus included."""

    name = "primary-skills"

    primary_skills = Names((), "further skills allowed, which get +2; a party given as numbers all use one")

    def turn(self, scene: Scene, who: int) -> Next:
        skill = self.skill_for(scene, who)
        scene.count(scene.check(who, self.dc, skill, bonus=self.bonus_for(skill)))
        return self.next_turn(scene, who)

    def allowed_skills(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.skills, *self.primary_skills)))

    def bonus_for(self, skill: str | None) -> int:
        return 2 if skill in self.primary_skills else 0

    def skill_for(self, scene: Scene, who: int) -> str | None:
        skills = list(self.allowed_skills())
        if not self.primary_skills or self.hooks["skill"] or not any(scene.allows(who, skill) for skill in skills):
            return scene.skill(who, skills)
        skills.sort(key=lambda skill: self.party[who].modifier(skill) + self.bonus_for(skill), reverse=True)
        options = skills if self.tells_skills_apart else skills[:1]
        return scene.choose(options, ask="Which skill?", allowed=lambda skill: scene.allows(who, skill))


class Rounds(System):
    """Only rounds: nobody takes a turn or makes a check. A challenge file adds the rolls and the endings."""

    name = "rounds"
    title = "Rounds"
    default_party = Party.of([0])
    has_party = False
    can_be_won = Basic.can_be_won

    def first_turn(self, scene: Scene) -> Next:
        return self.next_round(scene)


BASES: dict[str, type[System]] = {base.name: base for base in (Basic, PrimarySkills, Rounds)}
