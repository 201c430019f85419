"""Several ways past one obstacle."""

import random
from fractions import Fraction as F
from functools import cache

import pytest

import markov_skill as ms
from markov_skill.diagnostics.dcs import dcs_of
from markov_skill.diagnostics.obstacles import approaches
from markov_skill.errors import InputError
from markov_skill.language import Text, load
from tests.language.helpers import figures, rule
from tests.scenes.support import WALL, obstacle, scene
from tests.systems.test_against_simulator import assert_agrees


def way(name, dc, needs=1, skill="athletics"):
    return f'[[obstacle.way]]\nname = "{name}"\nneeds = {needs}\nskills = {{ {skill} = {dc} }}\n'


def keep(*ways, needed=1):
    return f'[[obstacle]]\nname = "Keep"\nways_needed = {needed}\n' + "".join(ways)


KEEP = keep(way("Wall", 11, 2), way("Postern", 13, 1, "stealth"))


@pytest.mark.parametrize("seed", range(12))
def test_against_a_recursion(seed):
    luck = random.Random(seed)
    ways = [(luck.randint(6, 16), luck.randint(1, 3)) for _ in range(3)]
    needed, party = luck.randint(1, 3), [luck.randint(0, 4) for _ in range(2)]

    @cache
    def chance(progress, failures, turn, best):
        if failures == 3:
            return 0
        open_ways = [place for place, (_, needs) in enumerate(ways) if progress[place] < needs]
        wanted = needed - (3 - len(open_ways))
        if wanted == 0:
            return 1

        def by(place):
            p, onward = F(21 + party[turn] - ways[place][0], 20), list(progress)
            onward[place] += 1
            return p * chance(tuple(onward), failures, 1 - turn, best) + (1 - p) * chance(
                progress, failures + 1, 1 - turn, best
            )

        return max(map(by, open_ways)) if best else by(min(open_ways[:wanted], key=lambda place: ways[place][0]))

    body = keep(*(way(f"Way {place}", *each) for place, each in enumerate(ways)), needed=needed)
    for setup in (scene("classic", body, party), scene("5e", body, party, help=False)):
        assert figures(setup)["win"] == chance((0, 0, 0), 0, 0, False)
        assert figures(setup, "optimal")["win"] == chance((0, 0, 0), 0, 0, True)


@pytest.mark.parametrize("game", ["5e", "pf2e-chase", "classic", "victory-points"])
def test_one_way_is_a_plain_obstacle_and_typical_play_takes_the_first(game):
    def found(body, **settings):
        return figures(scene(game, obstacle("Road", 9) + body + obstacle("Cell", 12), "[3, 7]", **settings))

    assert found(keep(way("Wall", 11, 2))) == found(KEEP) == found(obstacle("Keep", 11, 2))
    assert found(KEEP, first_way_2=2) == found(obstacle("Keep", 13))


def test_each_way_has_its_own_dials():
    setup = scene("5e", KEEP, dc_shift=1, dc_shift_1=2, dc_shift_1_2=4, needs_1_1=3, extra_needs=1)
    assert dcs_of(setup) == {"Keep, Wall: Athletics": 14, "Keep, Postern: Stealth": 20}
    assert [(each.needs, each.best_of("Character 1").chance.exact) for each in approaches(setup)[0].ways] == [
        (4, F(10, 20)),
        (2, F(4, 20)),
    ]


def test_only_one_who_has_no_skill_for_the_first_way_tries_another():
    party = "".join(
        f'[[character]]\nname = "{name}"\nskills = {{ {skill} = 0 }}\n'
        for name, skill in (("Ann", "athletics"), ("Bo", "stealth"))
    )
    assert figures(scene("classic", party + KEEP, "", failures=1))["win"] == F(1, 2) * (F(8, 20))


def test_rules_see_the_way_at_hand():
    both = 'tallies = ["toll"]\n' + keep(way("Wall", 1, 2), way("Postern", 1), needed='"all"')
    assert figures(scene("5e", both + rule("after check", "toll += 10 * way + needs - progress")))["toll"] == 41
    assert figures(scene("5e", both + rule("way cleared", "toll += 1", "way_name == 'Postern'")))["toll"] == 1
    closed = KEEP + rule("skill choice", "forbid", "way_name == 'Wall'")
    assert figures(scene("5e", closed, failures=1))["win"] == F(11, 20)


def test_a_head_start_goes_to_the_first_way_and_old_progress_is_gone():
    body = KEEP + KEEP.replace("Keep", "Tower") + rule("obstacle cleared", "progress += 1")
    assert figures(scene("5e", body, "[0]", failures=1))["win"] == F(1, 2) ** 3


def test_the_board_and_dc_for_show_each_way():
    challenge = ms.challenge(Text(f'format = 1\nextends = "classic"\nparty = [0]\n{KEEP}'))
    board = " ".join(challenge.play(["Wall", "20"]).to_text().split())
    assert "Keep. One way is enough" in board and "Wall: 1 of 2. Postern: 0 of 1." in board
    answer = challenge.dc_for("75%").to_dict()["best"]
    (written,) = answer["obstacles"]
    assert [each["skills"] for each in written["way"]] == [
        {"athletics": 11 + answer["setting"]},
        {"stealth": 13 + answer["setting"]},
    ]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["5e", "pf2e-chase"])
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_the_simulator_agrees(game, play):
    body = keep(way("Wall", 12, 2), way("Postern", 14, 2, "stealth"), way("Bribe", 15, 1, "deception"), needed=2)
    assert_agrees(scene(game, body + WALL, "[2, 7, 4]", order="free"), play)


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        (KEEP.replace("needed = 1", "needed = 3"), 5, 'from 1 to 2, or "all"'),
        (KEEP.replace("needed = 1", "needed = 0"), 5, 'from 1 to 2, or "all"'),
        (KEEP.replace("needed = 1", 'needed = "both"'), 5, 'from 1 to 2, or "all"'),
        (KEEP.replace("ways_needed", "way_needed"), 5, "Did you mean 'ways_needed'"),
        (KEEP.replace("ways_needed", "needs"), 5, "write ways_needed"),
        (KEEP.replace("ways_needed = 1", "skills = { arcana = 3 }"), 5, "Put that in each way"),
        (KEEP.replace("ways_needed = 1", "group = true"), 5, "A group check has no ways"),
        (KEEP.replace("obstacle.way", "obstacle.ways"), 6, "Did you mean 'way'"),
        (KEEP.replace("obstacle.way", "way"), 6, r"\[\[obstacle.way\]\]"),
        (KEEP.replace("Postern", "wall"), 11, "Two ways are called"),
        (KEEP.replace("stealth", "stelth"), 13, "Did you mean 'stealth'"),
        (KEEP.replace("stealth = 13", ""), 13, "This way has no skills"),
        (KEEP.replace("needs = 2", "needs = 0"), 8, "cannot need 0"),
        (KEEP + "ways_needed = 2\n", 14, r"belongs to the obstacle"),
        (WALL + "ways_needed = 1\n", 6, "has no ways"),
        (KEEP + rule("success", "way = 2"), 17, "cannot set way"),
    ],
)
def test_a_slip_is_refused_at_its_line(body, line, words):
    with pytest.raises(InputError, match=f"line {line}: .*{words}"):
        load(Text(f'format = 1\nextends = "5e"\n{body}')).checked()
