"""Rulings in one line, against figures that are worked out apart from them."""

from fractions import Fraction as F
from functools import cache
from random import Random

import pytest

import markov_skill as ms
from markov_skill.errors import InputError
from markov_skill.language.library import STARTERS
from tests.scenes.support import FILES

PARTY = {
    "Ann": {"arcana": 6, "stealth": 1, "performance": 3, "con_save": 2},
    "Bo": {"arcana": 0, "stealth": 4, "performance": 0, "con_save": 0},
    "Cy": {"arcana": 2, "stealth": 2, "performance": 5, "con_save": 1},
}
DOOR = '[[obstacle]]\nname = "Door"\nneeds = 2\nskills = { arcana = 15, stealth = 15 }\n'
HALL = DOOR.replace("Door", "Hall")
WAYS = """[[obstacle]]\nname = "Keep"
[[obstacle.way]]\nname = "Over the wall"\nneeds = 4\nskills = { stealth = 14 }
[[obstacle.way]]\nname = "Clear the drain"\nneeds = 2\nskills = { stealth = 14, arcana = 15 }\n"""


def scene(text=DOOR + HALL, game="5e", sheets=(), **settings):
    party = {name: sheet | dict(sheets).get(name, {}) for name, sheet in PARTY.items()}
    return ms.challenge(f'format = 1\nextends = "{game}"\n{text}', party=party, **settings)


def one_roll(**settings):
    return scene(DOOR.replace("needs = 2", "needs = 1"), failures=1, **settings)


def counts(game):
    return {gauge.name: gauge.value for gauge in game.gauges}


def passing(modifier, dc, edge=""):
    chance = F(max(0, min(20, 21 + modifier - dc)), 20)
    return {"": chance, "advantage": 1 - (1 - chance) ** 2, "disadvantage": chance**2}[edge]


@pytest.mark.parametrize("seed", range(12))
def test_random_rulings_against_a_model_of_its_own(seed):
    """Five successes before four failures, within three rounds."""
    modifiers, rng = [9, 2, 5, 0], Random(seed)

    @cache
    def win(successes, failures, number, waiting):
        if successes >= 5 or failures >= 4 or number > 3:
            return F(successes >= 5)
        if not waiting:
            return win(successes, failures, number + 1, (0, 1, 2, 3))
        return after(passing(modifiers[waiting[0]], 14), successes, failures, number, waiting[1:])

    def after(chance, successes, failures, *rest):
        return chance * win(successes + 1, failures, *rest) + (1 - chance) * win(successes, failures + 1, *rest)

    game = ms.challenge("classic", modifiers, rules="round-limit", max_rounds=3, dc=14, successes=5, failures=4).play()
    successes, failures, number, waiting = 0, 0, 1, (0, 1, 2, 3)
    while not game.ending:
        who, dc, bonus = rng.choice(waiting), rng.choice([14, 14, 10, 19]), rng.choice([0, 0, 2, -5])
        edge, waiting = (
            rng.choice(["", "", "advantage", "disadvantage"]),
            tuple(each for each in waiting if each != who),
        )
        if rng.random() < 0.2:
            passed = rng.random() < 0.5
            game = game.move(f"Character {who + 1} {'success' if passed else 'failure'}")
        else:
            line, die = f"Character {who + 1} dc {dc} {bonus:+} {edge}", rng.randint(1, 20)
            chance, total = passing(modifiers[who] + bonus, dc, edge), die + modifiers[who] + bonus
            assert game.move(line).win == after(chance, successes, failures, number, waiting)
            moves = rng.choice(
                [[f"{line} die {die}"], [f"total {total} {line}"], [line, die], [line, f"total {total}"]]
            )
            game, passed = game.move(moves), total >= dc
        successes, failures = successes + passed, failures + (not passed)
        assert game.win == win(successes, failures, number, waiting)
        number, waiting = (number, waiting) if waiting else (number + 1, (0, 1, 2, 3))


@pytest.mark.parametrize("order", ["fixed", "free"])
def test_whoever_speaks_first_costs_nobody_his_turn(order):
    chase = ms.challenge(STARTERS / "pf2e-chase.toml", order=order)
    game = chase.play("Wizard society total 20")
    assert (game.round, [menu.name for menu in game.turns]) == (1, ["Rogue", "Fighter", "Cleric"])
    assert game.win > 0.7
    with pytest.raises(InputError, match="Wizard has already acted in this round"):
        game.move("Wizard society total 20")
    game = game.move("Cleric success", "Fighter success", "Rogue success")
    assert (game.round, len(game.turns), game.win) == (2, 4, chase.advise(round=2, obstacle=2, progress=1).win)


def test_what_a_system_does_after_the_last_turn_waits_for_the_last_to_act():
    game = ms.challenge("involved", [5, 5], attempts=2).play()
    assert counts(game.move("Character 2 failure"))["attempts"] == 2
    assert counts(game.move("Character 2 failure", "Character 1 failure"))["attempts"] == 1


@pytest.mark.parametrize(
    ("line", "chance"),
    [
        ("Bo arcana", passing(0, 15)),
        ("performance dc 12 Cy", passing(5, 12)),
        ("Bo, stealth, +2, DC 20", passing(6, 20)),
        ("arcana -5 advantage", passing(1, 15, "advantage")),
        ("arcana advantage disadvantage", passing(6, 15)),
        ("Bo sailing lore +7 dc 15", passing(7, 15)),
    ],
)
@pytest.mark.parametrize("game", ["5e", "classic"])
@pytest.mark.parametrize("order", ["fixed", "anyone"])
def test_a_ruling_gives_this_roll_its_chance(game, order, line, chance):
    played = one_roll(game=game, order=order).play(line)
    assert (played.move("Ann") if played.prompt.kind == "choice" else played).win == chance


def test_a_ruling_is_for_one_roll_and_its_dc_is_the_last_word():
    challenge = scene(dc_shift=3, rules="rising-dc")
    game = challenge.play(["Ann failure", "Bo performance dc 9 +2 advantage"])
    assert game.prompt.text == "Door: Bo rolls Performance with advantage, d20 + 2, against DC 9"
    assert game.move("total 9").win == challenge.play(["Ann failure", "Bo success"]).win


def test_ruled_advantage_meets_that_of_the_rules():
    clumsy = one_roll(sheets={"Ann": {"disadvantage": "arcana", "lucky": 1}})
    assert clumsy.play("arcana advantage").win == passing(6, 15)
    assert one_roll().play(["Bo help", "Ann arcana advantage"]).win == passing(6, 15, "advantage")
    assert one_roll().play(["Bo help", "Ann arcana disadvantage"]).win == passing(6, 15)
    assert one_roll(edition=2014, sheets={"Ann": {"inspiration": 1}}).play("arcana inspiration").win == F(21, 25)


def test_what_a_line_does_not_mention_was_not_used():
    guided = one_roll(sheets={"Cy": {"guidance": True}})
    assert guided.play("Ann arcana").win == passing(6, 15)
    assert guided.play("Ann arcana guidance").win == sum(passing(6 + face, 15) for face in range(1, 5)) / 4
    assert guided.play("Ann arcana guidance total 15").ending == "win"
    assert guided.play("Ann arcana guidance die 7").win == F(3, 4)
    assert guided.play(["Ann arcana guidance die 7", 1]).ending == "loss"


def test_a_die_within_a_total_is_asked_for_where_it_matters_and_weighed_by_that_total():
    challenge = one_roll(sheets={"Ann": {"guidance": True, "inspiration": 1}})
    game = challenge.play("Ann arcana guidance total 9")
    assert [(each.text, each.chance) for each in game.prompt.answers] == [("1", F(1, 2)), ("2", F(1, 2))]
    assert game.win == (passing(7, 15) + passing(8, 15)) / 2
    with pytest.raises(InputError, match="cannot come to 9"):
        game.move(3)


def test_the_prompts_remain_for_what_is_left_out():
    game = scene(order="free").play("total 16 dc 16")
    assert game.prompt.text == "Who acts next?"
    assert game.move("Bo").prompt.text == "Which skill?"
    assert counts(game.move("Bo", "Stealth"))["progress"] == 1
    assert (
        scene().play(["Roll", "Stealth", "dc 5", "+1"]).prompt.text
        == "Door: Ann rolls Stealth, d20 + 1 + 1, against DC 5"
    )


def test_what_was_ruled_before_anyone_was_named_holds_for_his_line():
    challenge = one_roll(order="free")
    assert challenge.play(["advantage", "Bo stealth +1"]).win == passing(5, 15, "advantage")
    game = challenge.play("Bo total 16")
    assert (game.prompt.text, game.log[0][:19]) == ("Which skill?", "Bo: A total of 16. ")


def test_a_turn_that_is_left_half_said_is_taken_back_in_the_log():
    game = scene().play(["Ann arcana +2", "Bo stealth total 20"])
    assert game.log[1].startswith("Ann waits, and what he chose is taken back.")
    assert (game.turn, game.win) == ("Ann", scene().play("Bo success").win)


@pytest.mark.parametrize("onward", ["Bo stealth total 20", "Cy skip", "clear"])
def test_going_on_declines_what_is_offered_after_a_miss(onward):
    missed = scene(sheets={"Ann": {"inspiration": 1}}).play("Ann arcana die 2")
    assert missed.move(onward).to_json() == missed.move("no", onward).to_json()
    assert missed.move("Ann inspiration").moves[1:] == missed.move("inspiration").moves[1:] == ["yes"]
    assert missed.move("give Bo inspiration").prompt.text == "Spend inspiration?"


def test_going_on_never_skips_the_cost_of_a_miss():
    hurting = scene(DOOR + 'on_miss = { damage = "d6" }\n', sheets={"Ann": {"inspiration": 1}})
    with pytest.raises(InputError, match="Spend inspiration"):
        hurting.play(["Ann arcana die 2", "Bo stealth total 20"])


def test_a_skill_on_no_sheet_needs_only_its_total():
    game = scene().play("Bo history dc 12 total 23")
    assert game.win == scene().play("Bo success").win
    assert "The sheet has no History" in game.log[0]


def test_one_whom_the_rules_pass_over_can_be_given_a_skill():
    challenge = ms.challenge(
        f'format = 1\nextends = "pf2e-chase"\n{DOOR}',
        party={"Ann": {"crafting": 9}, "Bo": PARTY["Bo"]},
        order="fixed",
    )
    assert challenge.play().turn == "Bo"
    game = challenge.play("Ann crafting dc 15 total 16")
    assert (game.turn, game.round, counts(game)["progress"]) == ("Bo", 1, 1)


def test_a_success_without_a_roll_uses_up_no_skill_and_no_help():
    challenge = scene(skill_limit="party")
    game = challenge.play(["Ann help", "Bo success"])
    assert [remark.text for remark in game.remarks] == ["Obstacle 1 of 2", "Help from Ann is waiting"]
    assert game.win == challenge.advise(progress=1, helper="Ann", turn="Cy").win


def test_a_failure_without_a_roll_has_its_consequence_and_no_rule_on_dice():
    hurting = scene(
        DOOR + 'on_miss = { save = { con = 12 }, damage = "2d6" }\n', rules="success-at-a-cost", near_miss=15
    )
    game = hurting.play("Bo failure")
    assert game.prompt.text == "Bo's Constitution save, d20, against DC 12"
    assert game.move("total 12").costs == {}
    game = game.move("miss", "total 7")
    assert (game.costs, counts(game), game.turn) == ({"damage": 7}, {"progress": 0, "failures": 1}, "Ann")


@pytest.mark.parametrize(
    ("rule", "alarm"),
    [
        ('do = "alarm += if natural == 1 or margin <= -5 then 2 else 1"', 1),
        ('if = "natural == 1"\ndo = "alarm += 2"\nelse = "alarm += 1"', 1),
        ('if = "margin >= -2"\ndo = "alarm += 1"', 0),
    ],
)
def test_a_files_own_rule_takes_a_ruled_failure_as_a_plain_one(rule, alarm):
    own = f'[counters]\nalarm = {{ max = 3 }}\n[[rule]]\nwhen = "failure"\n{rule}\n'
    assert sum(remark.value for remark in scene(DOOR + own).play("failure").remarks) == alarm


def test_a_ruled_failure_is_neither_rerolled_nor_recovered():
    game = ms.challenge("stalker0").play(["failures=3", "give Character 1 a reroll"])
    assert game.move("failure").ending == "loss"


def test_no_advice_is_given_for_the_next_turn_or_from_wide_ranges():
    assert scene(sheets={"Ann": {"inspiration": 1}}).play("Ann arcana die 2").advice == []
    vague = ms.challenge("stalker0", play="optimal", limits={"work": 1}).play()
    assert (vague.advice, [each.best for each in vague.prompt.answers]) == ([], [False, False])


@pytest.mark.parametrize("order", ["fixed", "free", "anyone"])
def test_clearing_takes_nobodys_turn_and_carries_no_progress_along(order):
    challenge = scene(DOOR + "on_clear = { costs = { gold = 5 } }\n" + HALL, order=order, max_rounds=3)
    game = challenge.play(["Ann success", "clear"])
    at = {"fixed": {"turn": "Bo"}, "free": {"acted.Ann": True, "turn": "Bo"}, "anyone": {"round": 2}}[order]
    named = game.move("Bo") if order == "free" else game
    assert (named.win, game.costs) == (challenge.advise({"obstacle": 2} | at).win, {"gold": 5})
    assert challenge.play(["Ann success", "progress=2"]).win == game.win
    assert game.move("clear").ending == "win"


def test_clearing_earns_what_the_obstacle_lacked_toward_a_goal():
    challenge = scene(goal=4)
    assert challenge.play(["Ann success", "clear"]).win == challenge.advise(obstacle=2, successes=2, turn="Bo").win
    library = ms.challenge(STARTERS / "pf2e-research.toml").play("clear the chronicles")
    assert (counts(library)["successes"], library.move("clear").scene.why) == (5, "Successes: 8 of 8.")


def test_each_way_keeps_its_place_on_the_board_and_a_spell_can_clear_one():
    spell = '[[spend]]\nname = "Fly"\ngives = "success"\n'
    game = scene(WAYS + HALL + "on_clear = { costs = { gold = 5 } }\n" + spell).play("Ann clear the drain success")
    gauges = game.move("Bo clear the drain stealth").gauges
    assert [gauge.text for gauge in gauges[:2]] == ["Over the wall: 0 of 4", "Clear the drain: 1 of 2"]
    first, second = game.move("Bo fly", "Clear the drain").log[1:]
    assert first.partition(" Win")[0] == "Bo: Fly."
    assert "Keep is cleared. Hall: 0 of 2. Obstacle 2 of 2. Fly left: 0." in second


def test_a_spell_that_clears_leaves_the_chance_of_the_next_obstacle():
    challenge = scene(WAYS + HALL + '[[spend]]\nname = "Fly"\ngives = "clear"\nat = "Over the wall"\n')
    assert "Best for Ann: use Fly." in scene(HALL + '[[spend]]\nname = "Fly"\ngives = "clear"\n').play().advice
    game = challenge.play("Ann fly")
    assert "Keep is cleared." in game.log[0]
    assert game.win == scene(HALL).advise(turn="Bo").win


def test_ways_are_named_asked_for_and_cleared():
    challenge = scene(WAYS + HALL, help=False)
    assert challenge.play("Bo stealth total 20").prompt.text == "Which way?"
    assert "Clear the drain: 1 of 2" in challenge.play("Clear the drain Bo stealth total 20").log[0]
    assert challenge.play("Ann arcana total 20").turn == "Bo"
    assert challenge.play("clear").win == challenge.play("clear over the wall").win == challenge.advise(obstacle=2).win


def test_it_says_which_way_to_keep_to_and_when_to_spend():
    challenge = scene(WAYS, sheets={"Ann": {"inspiration": 1}}, help=False)
    best = scene(WAYS, sheets={"Ann": {"inspiration": 1}}, help=False, first_way_1=2).solve()
    keep, plan, spend = challenge.play().advice
    assert keep.startswith(f"Keep to Clear the drain: it wins {best.win.value:.1%}")
    assert (plan, spend[:34]) == ("Best for Ann: Clear the drain, Arcana.", "After the roll: Spend inspiration?")


@pytest.mark.parametrize("order", ["fixed", "free"])
def test_a_group_check_takes_rulings_in_any_order(order):
    challenge = scene(DOOR.replace("needs = 2", "group = true"), failures=1, order=order)
    game = challenge.play(["Cy performance dc 12 total 11", "Ann success"])
    assert [menu.name for menu in game.turns] == ["Bo"]
    assert game.log[1].startswith("Ann: Ruled: a success")
    assert "Round 1, Bo's turn." in game.to_text()
    assert game.move("stealth +2").win == passing(6, 15)


@pytest.mark.parametrize("edition", [2024, 2014])
def test_inspiration_that_is_awarded_can_be_used(edition):
    game = scene(edition=edition).play("give Bo inspiration")
    assert game.win == scene(edition=edition, sheets={"Bo": {"inspiration": 1}}).solve().win
    assert game.log[0].startswith("Ruled: Bo gains Inspiration.")
    spent = game.move("Bo stealth inspiration die 2")
    assert (game.scene.supplies[0].left, spent.scene.supplies) == (1, [])


def test_anything_that_can_be_spent_can_be_given():
    keep = ms.challenge(FILES / "keep.toml").play(["give Bard misty step", "give a lucky coin to Fighter"])
    assert [(supply.name, supply.left) for supply in keep.scene.supplies] == [("A lucky coin", 3), ("Misty Step", 2)]
    tokens = ms.challenge("classic", rules="rerolls", reroll_tokens=1).play("give token")
    assert tokens.win == ms.challenge("classic", rules="rerolls", reroll_tokens=2).solve().win
    stalker0 = ms.challenge("stalker0")
    assert stalker0.play("give Character 2 a reroll").win == stalker0.advise({"rerolls.2": 1}).win


def test_the_log_says_what_was_ruled_and_keeps_what_was_typed():
    game = scene().play(
        ["Cy performance dc 12 +2 total 21", "note The bell rings, x=1", "Ann arcana", 9, "Bo stealth", "pass"]
    )
    told = [line.partition(" Win ")[0] for line in game.log]
    assert told[:2] == [
        "Cy acts out of turn. Ruled: Performance is allowed, DC 12, +2. "
        "Door: Cy rolls Performance against DC 12: a total of 21, a pass. Door: 1 of 2.",
        "Note: The bell rings, x=1.",
    ]
    assert "9 + 6 = 15, a pass" in told[3]
    assert "11 to 20 on the die, a pass" in told[5]
    assert scene().play(game.moves).log == game.log


def test_the_board_tells_the_scene():
    outcomes = '[[outcome]]\nname = "Unseen"\nwon = true\nmax_failures = 0\n[[outcome]]\nname = "Out"\nwon = true\n'
    door = DOOR + 'text = "It is oak."\non_miss = { raise_dcs = 2 }\n'
    game = scene(door + outcomes + '[[outcome]]\nname = "Caught"\n', sheets={"Bo": {"inspiration": 1}}).play()
    for words in ("It is oak.", "On a miss: All later DCs rise by 2.", "Inspiration left: Bo 1", "Heading for: Unseen"):
        assert words in " ".join(game.to_text().split())
    game = game.move("failure")
    assert (game.scene.outcome.name, game.turns[0].deeds[0].dcs) == ("Out", (17,))
    lost, won = game.move("failure", "failure").to_dict(), game.move("clear").to_dict()
    assert (lost["why"], lost["outcome"]) == ("Failures: 3 of 3.", "Caught")
    assert (won["why"], won["outcome"]) == ("The last obstacle is behind them.", "Out")
    assert scene(max_rounds=1).play(["skip"] * 3).scene.why == "The last round is over."
    assert "Round 1 of 3, Ann's turn." in scene(max_rounds=3).play().to_text()
    assert ms.challenge("death-saves").play(20).scene.why == "A natural 20 wakes him."
    assert ms.challenge("stalker0").play("failures=3").scene.lines == ["Time of Trials: one more failure loses."]


def test_a_chase_shows_the_other_side_and_what_the_round_must_achieve():
    game = ms.challenge(STARTERS / "pf2e-chase.toml", order="fixed").play()
    assert "Clear this one in this round, or be caught." in game.scene.lines[0]
    assert game.move(["skip"] * 4).scene.why == "The pursuers catch up."
    ahead = game.move("clear")
    assert ("2 obstacles behind" in ahead.scene.lines[0], ahead.move(["skip"] * 4).ending) == (True, None)
    hunt = ms.challenge(STARTERS / "pf2e-chase.toml", role="pursuing").play()
    assert "2 obstacles ahead" in hunt.scene.lines[0]
    assert hunt.move("clear", "clear").scene.why == "The party catches up with its quarry."


def test_a_ruling_can_be_tried_out():
    (deed, *_) = scene().play(consider="Bo advantage +1").turns[1].deeds
    assert (deed.text, deed.modifiers, deed.dcs, deed.chance) == ("Stealth", (5,), (15,), passing(5, 15, "advantage"))


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        (["Cy performance total 21"], "give its DC too"),
        (["Bard performance dc 12"], "'bard' is no character"),
        (["Ann arcna total 12"], "Did you mean 'arcana'"),
        (["Ann arcana 14"], "Say what 14 is"),
        (["Ann arcana dc"], "needs a number"),
        (["Ann arcana total 40"], "from 7 to 26"),
        (["Ann arcana die 21"], "from 1 to 20"),
        (["Ann arcana stealth"], "more than one skill"),
        (["Ann success total 3"], "has no roll"),
        (["Ann arcana dc 99999"], "past the limit"),
        (["Ann history dc 12 die 4"], "Give the total, or the modifier"),
        (["Ann help total 12"], "cannot take 'help'"),
        (["give Ann wings"], "nothing called 'wings'"),
        (["give inspiration"], "Give Inspiration to Ann or Bo or Cy"),
        (["clear the moat"], "not before the party"),
        (["note"], "plain text"),
        (["give Ann inspiration", "Ann arcana die 2", "Ann stealth"], 'Answer "Spend inspiration'),
        (["give Ann inspiration", "Ann arcana die 2", "Bo inspiration"], "only as a turn begins"),
        (["Ann total 16", "Bo stealth"], 'Answer "Which skill'),
        (["Ann total 16", "clear"], "only as a turn begins"),
    ],
)
def test_a_line_that_cannot_be_followed_is_refused(moves, words):
    with pytest.raises(InputError, match=words):
        scene().play(moves)
