"""Small exports in the shape of each tool's own. Every total below is worked out from the game's rules."""

import json

import pytest

from markov_skill.errors import InputError
from markov_skill.parties import dnd5e, foundry, pathbuilder
from markov_skill.parties.reading import party_from_text, read_party
from tests.parties.dropping import party_from_bytes

SCORES = {"str": 12, "dex": 16, "con": 10, "int": 8, "wis": 13, "cha": 15}
EVERY_SKILL = {*dnd5e.ABILITY_OF, *dnd5e.SAVES}
DEXTERITY = {"dex", "dex_save", "acrobatics", "sleight_of_hand", "stealth", "thieves_tools"}


def read(document):
    (character,) = party_from_bytes("hero.json", json.dumps(document).encode())
    return character


def check(document, plain, changed, unknown):
    """The export differs from the `plain` one in just the totals `changed`, and lacks just those `unknown`."""
    character = read(document)
    assert character.skills == {
        skill: total for skill, total in (read(plain).skills | changed).items() if skill not in unknown
    }
    assert character.unread.keys() == set(unknown)


# Pathbuilder 2e


def build(**changes):
    ranks = dict.fromkeys(pathbuilder.SKILLS, 0) | {"stealth": 4, "ath letics": 2, "perception": 2, "will": 4}
    del ranks["athletics"]
    whole = {"name": "Ann", "level": 4, "abilities": SCORES, "proficiencies": ranks, "lores": [["Sea", 2]], "mods": {}}
    return {"success": True, "build": whole | changes}


def wearing(name, **more):
    return build(armor=[{"name": name, "prof": "medium", "worn": True} | more])


def test_pathbuilder():
    ann = read(build())
    totals = {"stealth": 11, "athletics": 7, "perception": 7, "arcana": -1, "sea_lore": 5, "will": 9, "thievery": 3}
    assert {skill: ann.modifier(skill) for skill in totals} == totals
    assert (ann.name, ann.level, ann.ability("cha")) == ("Ann", 4, 2)


@pytest.mark.parametrize(
    ("document", "changed", "unknown"),
    [
        (build(mods={"Stealth": {"Item Bonus": 1}, "Sea Lore": {"Item Bonus": 2}}), {"stealth": 12, "sea_lore": 7}, []),
        (build(mods={"Arcana": {"Status Bonus": 1}}), {}, []),
        (build(mods={"Arcana": {"Untyped Bonus": 1}}), {}, ["arcana"]),
        (wearing("Studded Leather Armor"), {}, []),
        (wearing("Breastplate"), {"acrobatics": 1, "athletics": 5, "stealth": 9, "thievery": 1}, []),
        (wearing("Breastplate", worn=False), {}, []),
        (wearing("Chain Shirt"), {"stealth": 10}, []),
        (wearing("Chain Mail"), {"stealth": 9, "thievery": 1}, []),
        (wearing("Chain Shirt", mat="Dawnsilver"), {}, ["stealth"]),
        (wearing("Leather", runes=["Shadow (Greater)"]), {"stealth": 13}, []),
        (wearing("Leather", res="resilient"), {"fortitude": 1, "reflex": 4, "will": 10}, []),
        (wearing("Chain Shirt", mat="Cold Iron"), {"stealth": 10}, []),
        (wearing("Buckle Armor"), {"stealth": 10}, []),
        (wearing("Armored Coat"), {"stealth": 10, "thievery": 2}, []),
        (wearing("Bastion Plate"), {"acrobatics": 0, "athletics": 4, "stealth": 8, "thievery": 0}, []),
        (wearing("Shell of My Own"), {}, ["acrobatics", "athletics", "stealth", "thievery"]),
    ],
)
def test_pathbuilder_bonuses(document, changed, unknown):
    check(document, build(), changed, unknown)


def test_pathbuilder_features():
    feats = [["Assurance", "Stealth"], ["Assurance", "Lore: Sea"], ["Cooperative Nature", None], ["Toughness", None]]
    ann = read(build(feats=feats, spellCasters=[{"spells": [{"spellLevel": 0, "list": ["Guidance", "Light"]}]}]))
    assert [ann.assured(skill) for skill in ("stealth", "sea_lore", "athletics")] == [18, 16, None]
    assert [ann.rank(skill) for skill in ("arcana", "athletics", "stealth")] == [0, 1, 2]
    assert (ann.count("hero_points"), ann.save("will"), ann.save("dex")) == (1, 9, 3)
    assert ann.not_counted == ("Cooperative Nature", "Guidance")


def test_untrained_improvisation_is_applied_where_the_editions_agree():
    low, middle, high = (read(build(level=level, feats=[["Untrained Improvisation", None]])) for level in (4, 5, 7))
    assert (low.modifier("arcana"), high.modifier("arcana"), middle.modifier("stealth")) == (1, 6, 12)
    with pytest.raises(InputError, match="-1 before Untrained Improvisation, which adds 4, or 2"):
        middle.modifier("arcana")


# Foundry dnd5e

BARD = {"_id": "b", "type": "class", "name": "Bard", "system": {"levels": 5}}


def actor(*items, effects=(), flags=None, **system):
    skills = {
        path[-3:]: {"value": 0, "ability": dnd5e.ABILITY_OF[skill]}
        for skill, path in foundry.PATHS.items()
        if path.startswith("skills")
    }
    skills["ste"]["value"], skills["per"]["value"] = 2, 1
    skills["arc"] |= system.pop("arcana", {})
    abilities = {ability: {"value": score, "mod": 9} for ability, score in SCORES.items()}
    return {
        "name": "Ann",
        "system": {"abilities": abilities, "skills": skills} | system,
        "items": [BARD, *items],
        "effects": [*effects],
        "flags": {"dnd5e": flags or {}},
    }


def effect(key, value, mode=2, **more):
    return {"name": "Charm", "transfer": True, "changes": [{"key": key, "mode": mode, "value": value}]} | more


def gear(*effects, name="Ring", **system):
    return {"_id": "r", "type": "equipment", "name": name, "system": {"equipped": True} | system, "effects": [*effects]}


LUCKY = effect("system.skills.arc.bonuses.check", "+2")
INTELLIGENCE = dict.fromkeys(["arcana", "history", "investigation", "nature", "religion", "int_save"], 4)


@pytest.mark.parametrize("old", [False, True])
def test_foundry(old):
    text = json.dumps(
        actor(
            gear(stealth=True),
            {"type": "spell", "name": "Guidance"},
            flags={"halflingLucky": True},
            attributes={"inspiration": True},
        )
    )
    ann = read(json.loads(text.replace('"system"', '"data"') if old else text))
    assert [ann.modifier(skill) for skill in ("stealth", "persuasion", "arcana", "thieves_tools")] == [9, 5, -1, 3]
    assert (ann.level, ann.traits) == (5, {"guidance", "halfling_luck"})
    assert ann.counts == {"inspiration": 1, "bardic_inspiration": 2, "bardic_die": 8}
    assert ann.lists == {"proficient": ("persuasion", "stealth"), "disadvantage": ("stealth",)}


@pytest.mark.parametrize(
    ("document", "changed", "unknown"),
    [
        (actor(arcana={"bonuses": {"check": "1 + @abilities.cha.mod - @prof"}}), {"arcana": -1}, []),
        (actor(arcana={"roll": {"bonus": "3"}, "ability": "wis"}), {"arcana": 4}, []),
        (actor(arcana={"bonuses": {"check": "1d4[mark] + 1"}}), {"arcana": 0}, []),
        (actor(arcana={"bonuses": {"check": "@scale.bard.die"}}), {}, ["arcana"]),
        (actor(arcana={"roll": {"max": 10}}), {}, ["arcana"]),
        (actor(tools={"thief": {"value": 2, "ability": "int"}}), {"thieves_tools": 9}, []),
        (actor(gear(LUCKY)), {"arcana": 1}, []),
        (actor(gear(LUCKY), effects=[LUCKY | {"origin": "Actor.a.Item.r"}]), {"arcana": 1}, []),
        (actor(gear(LUCKY, equipped=False)), {}, []),
        (actor(gear(LUCKY, attunement="required", attuned=False)), {}, []),
        (actor(effects=[LUCKY | {"disabled": True}]), {}, []),
        (actor(effects=[effect("system.abilities.int.value", "19", mode=4)]), INTELLIGENCE, []),
        (actor(effects=[effect("system.abilities.dex.value", "@cha", mode=5)]), {}, DEXTERITY),
        (actor(effects=[effect("system.bonuses.abilities.check", "1d4")]), {}, []),
        (actor(effects=[effect("system.abilities.con.proficient", "1", mode=4)]), {"con_save": 3}, []),
        (
            actor(effects=[effect("system.abilities.wis.bonuses.save", "max(1, @abilities.int.mod)")]),
            {"wis_save": 2},
            [],
        ),
        (
            actor(
                effects=[effect("system.abilities.dex.bonuses.save", "1d4"), effect("system.attributes.ac.bonus", "1")]
            ),
            {},
            [],
        ),
        (actor(gear(name="Stone of Good Luck")), {}, EVERY_SKILL),
        (actor(attributes={"exhaustion": 1}), {}, EVERY_SKILL),
    ],
)
def test_foundry_bonuses(document, changed, unknown):
    check(document, actor(), changed, unknown)


def test_foundry_halves_and_advantage():
    ann = read(
        actor(
            effects=[effect("system.skills.prc.roll.mode", "1")],
            flags={"jackOfAllTrades": True, "remarkableAthlete": True},
        )
    )
    assert [ann.modifier(skill) for skill in ("arcana", "athletics", "stealth")] == [0, 3, 9]
    assert ann.listed("advantage") == ("perception",)


def test_foundry_modules_and_least_rolls():
    effects = [
        effect("flags.midi-qol.advantage.skill.prc", "1", mode=0),
        effect("flags.midi-qol.disadvantage.ability.check.str", "true", mode=0),
        effect("flags.midi-qol.advantage.ability.save.all", "1", mode=0),
        effect("flags.midi-qol.noDisadvantage.skill.ste", "1"),
        effect("flags.midi-qol.advantage.skill.sur", "target.isUndead", mode=0, name="Hunter"),
        effect("flags.midi-qol.optional.Omen.check.all", "+1d6", mode=0, name="Omen"),
    ]
    ann = read(actor(gear(stealth=True), effects=effects, arcana={"roll": {"min": 8}}))
    assert (ann.listed("advantage"), ann.listed("disadvantage")) == (("perception",), ("athletics",))
    assert (ann.least_roll("arcana"), ann.least_roll("nature")) == (8, 1)
    assert (set(ann.not_counted), ann.unread) == ({"Hunter", "Omen"}, {})


@pytest.mark.parametrize(
    ("system", "points"),
    [
        ({"type": {"value": "race"}}, 0),
        ({}, 0),
        ({"type": {"value": "feat"}}, 3),
        ({"uses": {"max": "@prof"}}, 3),
        ({"uses": {"max": "2"}}, 2),
    ],
)
def test_a_halflings_trait_is_not_the_feat_lucky(system, points):
    ann = read(actor({"type": "feat", "name": "Lucky", "system": system}, flags={"halflingLucky": True}))
    assert (ann.count("lucky"), ann.has("halfling_luck")) == (points, True)


# D&D Beyond


def modifier(kind, target, value=None, **more):
    return {"type": kind, "subType": target, "value": value, "restriction": ""} | more


def beyond(*modifiers, **more):
    features = [
        {"definition": {"id": level, "name": name, "requiredLevel": level}}
        for name, level in [("Expertise", 1), ("Reliable Talent", 7), ("Mastery", 11)]
    ]
    own = [
        modifier("proficiency", "stealth"),
        modifier("expertise", "stealth"),
        modifier("bonus", "dexterity-score", 2),
        *modifiers,
    ]
    data = {
        "name": "Ann",
        "stats": [{"id": number, "value": score} for number, score in enumerate(SCORES.values(), 1)],
        "classes": [{"level": 7, "isStartingClass": True, "definition": {"name": "Rogue"}, "classFeatures": features}],
        "race": {"baseRaceName": "Halfling"},
        "modifiers": {"class": own, "item": []},
    }
    return {"data": data | more}


def carrying(*modifiers, attuned=True):
    item = {"id": 9, "name": "Stone", "canAttune": True, "grantedModifiers": [*modifiers]}
    return beyond(inventory=[{"equipped": True, "isAttuned": attuned, "definition": item}])


def custom(kind, value):
    return beyond(characterValues=[{"typeId": kind, "valueId": "6", "value": value}])


def test_beyond():
    ann = read(beyond(modifier("advantage", "insight"), modifier("advantage", "arcana", restriction="About dragons")))
    assert [ann.modifier(skill) for skill in ("stealth", "acrobatics", "arcana")] == [10, 4, -1]
    assert (ann.level, ann.traits) == (7, {"reliable_talent", "halfling_luck"})
    assert ann.lists == {"proficient": ("stealth",), "advantage": ("insight",), "advantage_at_times": ("arcana",)}


@pytest.mark.parametrize(
    ("document", "changed", "unknown"),
    [
        (beyond(modifier("proficiency", "thieves-tools")), {"thieves_tools": 7}, []),
        (beyond(modifier("proficiency", "arcana", componentId=11)), {}, []),
        (beyond(modifier("half-proficiency-round-up", "strength-ability-checks")), {"athletics": 3}, []),
        (beyond(modifier("bonus", "arcana", statId=6)), {"arcana": 1}, []),
        (beyond(modifier("bonus", "passive-perception", 5)), {}, []),
        (beyond(modifier("bonus", "arcana", dice={"diceString": "1d4"})), {}, []),
        (beyond(modifier("expertise", "history", restriction="Of stonework")), {}, []),
        (beyond(modifier("bonus", "dexterity-score", 4)), {}, DEXTERITY),
        (beyond(overrideStats=[{"id": 4, "value": 18}]), INTELLIGENCE, []),
        (beyond(bonusStats=[{"id": 1, "value": 2}]), {"athletics": 2, "str_save": 2}, []),
        (beyond(conditions=[{"id": 4, "level": 1}]), {}, EVERY_SKILL),
        (carrying(modifier("set", "intelligence-score", 19)), INTELLIGENCE, []),
        (carrying(modifier("bonus", "arcana", 1), attuned=False), {}, []),
        (beyond(modifier("replace-weapon-ability", "charisma-score", statId=6)), {}, []),
        (carrying(modifier("bonus", "intelligence-score", 10, restriction="+2 to maximum score")), INTELLIGENCE, []),
        (carrying(modifier("bonus", "intelligence-score", 12, restriction="To a maximum of 18")), INTELLIGENCE, []),
        (beyond(modifier("proficiency", "constitution-saving-throws")), {"con_save": 3}, []),
        (beyond(characterValues=[{"typeId": 39, "valueId": "3", "value": 2}]), {"con_save": 2}, []),
        (beyond(characterValues=[{"typeId": 34, "valueId": "495", "value": 3}]), {"thieves_tools": 7}, []),
        (
            beyond(customProficiencies=[{"name": "Sailing", "type": 1, "statId": 5, "proficiencyLevel": 3}]),
            {"sailing": 4},
            [],
        ),
        (custom(23, 12), {"arcana": 12}, []),
        (custom(24, 2), {"arcana": 1}, []),
        (custom(26, 4), {"arcana": 5}, []),
        (custom(27, 6), {"arcana": 2}, []),
    ],
)
def test_beyond_bonuses(document, changed, unknown):
    check(document, beyond(), changed, unknown)


def taking(name, level, *features, class_id=1):
    listed = [{"definition": {"id": 50, "name": feature, "requiredLevel": 1}} for feature in features]
    return [{"level": level, "definition": {"name": name, "id": class_id}, "classFeatures": listed}]


@pytest.mark.parametrize(("class_id", "tools", "lucky", "own_luck"), [(1, 6, 3, 1), (2190876, 4, 4, 2)])
def test_beyond_by_edition(class_id, tools, lucky, own_luck):
    classes = taking("Bard", 9, "Dark One's Own Luck", "Silver Tongue", "Portent", class_id=class_id)
    feats = [{"definition": {"id": 3, "name": "Lucky"}}]
    ann = read(beyond(modifier("half-proficiency", "ability-checks"), classes=classes, feats=feats))
    assert (ann.modifier("thieves_tools"), ann.modifier("arcana"), ann.save("int")) == (tools, 1, -1)
    assert (ann.count("lucky"), ann.count("dark_ones_own_luck")) == (lucky, own_luck)
    assert (ann.least_roll("deception"), ann.not_counted) == (10, ("Portent",))


@pytest.mark.parametrize(("level", "uses"), [(2, 2), (4, 3), (10, 4)])
def test_tactical_mind_has_the_uses_of_second_wind(level, uses):
    assert read(beyond(classes=taking("Fighter", level, "Tactical Mind"))).count("tactical_mind") == uses


def test_what_holds_only_in_a_rage_is_not_rolled():
    options = {"class": [{"componentId": 50, "definition": {"id": 77, "name": "Activate Rage"}}]}
    raging = modifier("advantage", "strength-ability-checks", componentId=77)
    ann = read(beyond(raging, classes=taking("Barbarian", 3, "Rage"), options=options))
    assert (ann.listed("advantage"), ann.not_counted) == ((), ("Rage",))


def test_a_new_background_raises_scores_in_place_of_an_old_species():
    document = beyond(feats=[{"definition": {"id": 90, "name": "Sage Ability Score Improvements"}}])
    document["data"]["modifiers"]["race"] = [modifier("bonus", "dexterity-score", 2)]
    check(document, beyond(), {}, [])


# All of them


@pytest.mark.parametrize("indent", [None, 2])
def test_json_is_never_taken_for_typed_modifiers(indent):
    text = json.dumps({"id": 123456789, "notes": "Bo: age=12"} | beyond(), indent=indent)
    assert party_from_text(text) == read_party(text) == party_from_bytes("ann.txt", text.encode())
    assert party_from_text(text, "Ann: arcana=5")[0].modifier("arcana") == 5


def test_an_unknown_total_is_named_and_can_be_given(tmp_path):
    (tmp_path / "ann.json").write_text(json.dumps(carrying(modifier("set", "stealth", 5))))
    with pytest.raises(InputError, match=r"\+10 before Stone.*'Ann: stealth=\.\.\.'"):
        read_party(tmp_path)[0].modifier("stealth")
    assert read_party([tmp_path, "Ann: stealth=15"])[0].modifier("stealth") == 15


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"name": "Ann", "items": [], "system": {"skills": {"acr": {"rank": 1}}}}, "Foundry VTT actor, but only"),
        ({"character": {"attribs": []}}, "Roll20"),
        (build(abilities=None), "Pathbuilder 2e, but a value"),
        (build(abilities={"str": 10}), "lacks 'con'"),
        (actor() | {"items": []}, "no class"),
    ],
)
def test_other_json_is_refused(document, cause):
    with pytest.raises(InputError, match=f"{cause}.*CSV"):
        read(document)


@pytest.mark.parametrize("text", ["", "// Ann\n{}", '{"name": "Ann", "feats": []}'])
def test_no_character_is_dropped_from_a_folder_in_silence(text, tmp_path):
    (tmp_path / "bo.json").write_text(f"```json\n{json.dumps(build())}\n```")
    assert len(read_party(tmp_path)) == 1
    (tmp_path / "ann.json").write_text(text)
    with pytest.raises(InputError, match=r"ann\.json"):
        read_party(tmp_path)
