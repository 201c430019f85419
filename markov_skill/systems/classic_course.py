"""The official 4e rules, where obstacles take the place of the successes and the DCs."""

from functools import cached_property

from markov_skill.errors import InputError
from markov_skill.rules import Next, Scene, then
from markov_skill.rules.course import Course
from markov_skill.rules.habits import standing
from markov_skill.rules.help import Help
from markov_skill.rules.text import race_text
from markov_skill.systems.classic import AID, ROLL, Classic

NEEDS_THE_TABLE = (
    "repeats_hard", "secondary_skills", "advantage_double", "advantage_cancel", "advantage_easy", "advantage_repeat",
)  # fmt: skip


class ClassicCourse(Course, Classic):
    """The limit on failures, Aid Another and passing stay. What rests on the table's easy and hard DCs does not."""

    size_dial = "failures"

    @property
    def hard_count(self) -> int:
        return 0

    @cached_property
    def help(self) -> Help | None:
        def is_wise(scene: Scene, who: int) -> bool:
            return self.usual_plan(scene, who) == AID

        return Help(AID, "aid", True, lambda *_: True, lambda *_: True, is_wise, gap=0) if self.aid else None

    def dcs(self) -> dict[str, int]:
        return super().dcs() | ({"aid": self.aid_dc} if self.aid else {})

    def unused_parameters(self) -> tuple[str, ...]:
        by_table = ("difficulty", "plus_five", "hard_checks", "hard_dc", "easy_dc", "advantages", *NEEDS_THE_TABLE)
        return ("successes", "complexity", "group_checks", "group_dc", "group_needs", *by_table)

    def facts(self) -> dict[str, int]:
        return {}

    def validate(self) -> None:
        if self.group_checks != "none":
            raise InputError("group_checks cannot apply with obstacles. Give an obstacle group = true instead.")
        for name in NEEDS_THE_TABLE:
            if self.value_of(name):
                raise InputError(f"{name} cannot apply with obstacles, which have their own DCs. Leave it out.")

    def reading(self) -> list[str]:
        usual = race_text(self.successes, self.failures)
        limit = f"The party loses when its failures reach {self.failures}."
        return [limit if line == usual else line for line in super().reading()]

    def turn(self, scene: Scene, who: int) -> Next:
        plan = self.plan(scene, who) if self.aid or self.who_rolls == "anyone" else ROLL
        if plan == ROLL and self.favourite(scene, who):
            return super().turn(scene, who)
        self.end_aid(scene, who)
        self.stand_aside(scene, who)
        return then(self.aid_another, who) if plan == AID else self.next_turn(scene, who)

    def take_bonus(self, scene: Scene, who: int) -> int:
        bonus = int(scene.aid_bonus[who]) if self.aid else 0
        self.end_aid(scene, who)
        return bonus

    def by_strength(self, scene: Scene) -> list[int]:
        return sorted(self.everyone, key=lambda who: standing(self.typical_attempt(scene, who)), reverse=True)
