"""The form: the file's keys beside the declared parameters. It is there even while some of the file is wrong."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from markov_skill import language
from markov_skill.diagnostics.context import ending_names
from markov_skill.diagnostics.dcs import difficulty_dial
from markov_skill.errors import MarkovSkillError
from markov_skill.output.context import value_text
from markov_skill.parties.writing import rows_of
from markov_skill.questions.asking.subject import Subject
from markov_skill.questions.show import show
from markov_skill.rules import OneOf, Parameter, Party, Setup, Switch, System
from markov_skill.rules.course import Course
from markov_skill.rules.parameters import Bounded
from markov_skill.rules.text import name_key
from markov_skill.web.draft import PARTY_KEYS, keys_of, listed, loaded, part_of, settings_in
from markov_skill.web.merging import missing_base
from markov_skill.web.party_edits import files_named
from markov_skill.web.party_grid import grid_data, party_in, rows_in, skills_of, traits_for
from markov_skill.web.real_dcs import OBSTACLE_DIAL
from markov_skill.web.request import Request, cause_of
from markov_skill.web.scene_form import SECTIONS, scene_data
from markov_skill.web.starters import file_for, is_sample

FEW = 5
"""So many parameters are all shown. Of more, the rest are folded away."""
HOW_THEY_PLAY = ("edition", "order", "help", "aid", "helpers", "guidance", "proficient_only", "skill_limit")
"""In a scene, the settings that tell of her table more than of the scene."""


def form(request: Request) -> dict[str, object]:
    keys = keys_of(request.file or file_for(request.text("challenge", "classic")))
    if base := missing_base(keys):
        return {"missing": base}
    setup, rule_errors = _with_rules(_frame(keys), keys)
    setup, errors = _with_settings(setup, keys)
    system, main = setup.build(), _main(setup)
    given = {name_key(name): value for name, value in settings_in(keys).items()}
    owners = {name: rule.name for rule in setup.rules for name in rule.parameters()}
    fields = [
        _field(setup, parameter)
        | {"table": name in HOW_THEY_PLAY and system.has_obstacles}
        | {"main": name in main, "rule": owners.get(name), "error": errors.get(name), "given": _typed(given.get(name))}
        for name, parameter in setup.parameters().items()
        if name in given or name not in system.unused_parameters()
    ]
    strays = [{"set": name, "error": error} for name, error in errors.items() if name not in setup.parameters()]
    about, figures, totals, can_be_won = [], [], [], True
    with suppress(MarkovSkillError):  # the answer will say why
        totals, can_be_won = list(system.all_tallies()), system.can_be_won()
        endings = [name for name in ending_names(setup) if name != "never"]
        figures = [*endings, *totals] if can_be_won else [*totals, *(name for name in endings if name != "win")]
        about = show(Subject(setup)).paragraphs
    return {
        "title": str(keys.get("title", "")),
        "game": language.as_name(str(keys["extends"])),
        "play": "optimal" if name_key(str(keys.get("play"))) == "optimal" else "typical",
        "author": system.author,
        "about": about,
        "rules": [language.as_name(str(rule)) for rule in listed(keys.get("with"))],
        "left_out": list(map(str, listed(keys.get("without")))),
        "fields": sorted(fields, key=lambda field: (*main, *HOW_THEY_PLAY, field["name"]).index(field["name"])),
        "strays": [*strays, *({"rule": name, "error": error} for name, error in rule_errors.items())],
        "dials": list(dict.fromkeys([main[0], system.size_dial])),
        "can_be_won": can_be_won,
        "figures": figures,
        "totals": totals,
        "party": _party(keys, system.listed_party) | {"needs_skills": _needs_skills(setup)},
        "traits": traits_for(str(keys["extends"])),
        "help": _help(setup),
        **scene_data(keys, setup, system.listed_party),
    }


def _frame(keys: Mapping[str, Any]) -> Setup:
    """As much of the file as can be read, before its house rules and settings."""
    scene = (*SECTIONS, "without")
    for doubted in ((), ["spend"], scene, (*scene, "obstacle"), PARTY_KEYS, (*scene, "obstacle", *PARTY_KEYS)):
        with suppress(MarkovSkillError):
            setup = loaded(keys, without=("with", "set", "claim", *doubted))
            setup.build().named_skills()  # reads the obstacles' DCs
            return setup
    with suppress(MarkovSkillError):
        return language.load(part_of(keys, ("extends", "parameters", *PARTY_KEYS)), paths=False)
    return language.load(part_of(keys, ("extends",)), paths=False)


def _with_rules(setup: Setup, keys: Mapping[str, Any]) -> tuple[Setup, dict[str, str]]:
    """With those of the file's house rules that can be added, and why each of the others cannot."""
    errors = {}
    for name in map(str, listed(keys.get("with"))):
        try:
            setup = language.stacked(setup, [name], paths=False)
        except MarkovSkillError as error:
            errors[name] = cause_of(error)
    return setup, errors


def _with_settings(setup: Setup, keys: Mapping[str, Any]) -> tuple[Setup, dict[str, str]]:
    """With those of the file's settings that can be read, and why each of the others cannot."""
    errors = {}
    for name, value in settings_in(keys).items():
        try:
            setup = setup.with_settings({name: value})
        except MarkovSkillError as error:
            errors[name_key(name)] = cause_of(error)
    return setup, errors


def _help(setup: Setup) -> dict[str, str] | None:
    """What the game calls its Help, and the setting that turns it off, if the scene has one."""
    with suppress(MarkovSkillError):  # the answer will say why
        if isinstance(course := setup.checked(), Course) and course.help and course.help.setting:
            return {"name": course.help.name, "setting": course.help.setting}
    return None


def _typed(value: object) -> str | None:
    return None if value is None else value_text(tuple(value) if isinstance(value, list) else value)


def _party(keys: Mapping[str, Any], usual: Party) -> dict[str, object]:
    rows = rows_in(keys)
    try:
        own = party_in(keys)
    except MarkovSkillError as error:
        wrong = {"skills": [], "sample": False, "error": cause_of(error), "missing": files_named(keys)}
        return grid_data(rows or []) | wrong
    return {**grid_data(rows or rows_of(own or usual)), "skills": skills_of(own or usual), "sample": is_sample(own)}


def _main(setup: Setup) -> list[str]:
    """The dials, the limits that end the challenge and the level, and then the first declared."""
    system, parameters = setup.build(), setup.parameters()
    own = [name for name in system.parameters() if name not in System.parameters()]
    dial, variables = system.difficulty_dial, []
    with suppress(MarkovSkillError):  # its settings or its rules do not fit together
        variables = list(system.variables())
        dial = difficulty_dial(setup)
    names = [dial, "dc", "complexity", "level", "edition", *variables, system.size_dial]
    aside = {"party_size", *system.unused_parameters(), *filter(OBSTACLE_DIAL.fullmatch, parameters)} - {dial}
    aside |= set(HOW_THEY_PLAY if system.has_obstacles else ())
    main = [name for name in dict.fromkeys(names) if name in parameters and name not in aside]
    main += [name for name in own if name not in {*main, *aside}][: max(0, FEW - len(main))]
    return [*main, "skills"] if _needs_skills(setup) or "skills" in setup.settings.keys() - setup.implied else main


def _needs_skills(setup: Setup) -> bool:
    """Whether the party has a modifier for each skill, and nothing says which of those may be rolled."""
    system = setup.build()
    by_skill = any(character.flat is None and len(character.skills) > 1 for character in system.listed_party)
    return by_skill and not system.has_obstacles and not system.skills and not system.named_skills()


def _field(setup: Setup, parameter: Parameter[Any]) -> dict[str, object]:
    others = {name: value for name, value in setup.settings.items() if name != parameter.name}
    field: dict[str, object] = {"name": parameter.name, "meaning": parameter.meaning, "accepts": parameter.accepts}
    field["of_obstacle"] = bool(OBSTACLE_DIAL.fullmatch(parameter.name))
    for key, each in (("value", setup), ("default", replace(setup, settings=others))):
        field[key] = ""
        with suppress(MarkovSkillError):  # it is looked up from settings that do not fit together
            system = each.build()
            owner = next(owner for owner in (system, *system.rules) if parameter.name in owner.parameters())
            field[key] = value_text(owner.value_of(parameter.name))
    match parameter:
        case Switch():
            return field | {"kind": "switch"}
        case OneOf():
            return field | {"kind": "choice", "options": parameter.options}
        case Bounded():
            return field | {"kind": "whole", "low": parameter.low, "high": parameter.high}
    return field | {"kind": "skills" if parameter.name == "skills" else "text"}
