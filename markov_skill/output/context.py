"""The part that all answers share: which rules, which party, which kind of play."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from markov_skill.diagnostics.context import Context
from markov_skill.diagnostics.dcs import DC
from markov_skill.language import users_reading
from markov_skill.output.document import Document, Heading, Paragraph, listing
from markov_skill.rules import Character, Party
from markov_skill.rules.text import capitalised, setting_text, words
from markov_skill.searches.axis import DC_DIALS, Axis
from markov_skill.searches.idle import Sameness

PLAYS = {
    "typical": "Play: typical.",
    "optimal": "Play: optimal.",
}


def heading(context: Context) -> Heading:
    return Heading(f"{context.title}, with {listing(context.rules)}" if context.rules else context.title)


def footer(context: Context, varied: Collection[str] = (), with_play: bool = True, with_rules: bool = True) -> Document:
    """Where parameters are `varied`, what may follow from them is left out."""
    beyond = set(varied) - context.parameters.keys()  # the party or the play
    party = f"Party: {party_text(context.party, context.skills)}{_party_caveat(context, varied)}."
    names_party = context.has_party and "party" not in beyond
    asked = [party] if names_party else []
    if settings := {name: value for name, value in _shown_settings(context).items() if name not in varied}:
        asked.append(f"Settings: {settings_text(settings)}.")
    if with_play and "play" not in beyond:
        asked.append(PLAYS[context.play])
    lines = [" ".join(asked)] if asked else []
    if names_party and context.not_counted:
        lines.append(not_counted_text(context))
    levels = {character.level for character in context.party}
    if (
        {"level", "party"}.isdisjoint(varied)
        and len(levels) == 1
        and levels.isdisjoint({None, context.parameters.get("level")})
    ):
        level, present = levels.pop(), context.parameters.get("level")
        if present and "level" not in context.setup.build().unused_parameters():
            lines.append(f"The party is level {level} and the challenge level {present}, which is a setting.")
    if "party" not in beyond:
        lines += context.help_notes
    if with_rules and not varied:
        lines += _rules_lines(context)
    return [*(Paragraph(notice, "bad") for notice in context.notices), *(Paragraph(line, "note") for line in lines)]


def _shown_settings(context: Context) -> dict[str, object]:
    """Those that were given. A scene adds those that say when it is lost, and in which order the party acts."""
    system = context.setup.build()
    if not system.has_obstacles:
        return context.settings
    always = [name for name in (system.size_dial, "order") if name != "party_size" and name in context.parameters]
    return {name: context.parameters[name] for name in always} | context.settings


def unlisted_dcs(context: Context) -> Sequence[DC]:
    """Those that are rolled, but for any that a scene's obstacles list."""
    system = context.setup.build()
    listed = system.dcs() if system.has_obstacles else {}
    return [dc for dc in context.rolled_dcs if dc.name not in listed or dc.usual != listed[dc.name] + system.dc_shift]


def _rules_lines(context: Context) -> list[str]:
    """A scene's file lists its DCs, and the handout its game's rules. So only what the user has added is told."""
    dcs, system = unlisted_dcs(context), context.setup.build()
    reading = users_reading(system) if system.has_obstacles else context.reading
    facts = [f"{'XP' if name == 'xp' else words(name)} {value}." for name, value in context.facts.items()]
    sentences = [*([f"{rolled_dcs_text(dcs)}."] if dcs else []), *reading, *facts]
    return [capitalised(" ".join(sentences))] if sentences else []


def not_counted_text(context: Context) -> str:
    """The features that the odds leave out, with those who have them. It is empty if there are none."""
    owners: dict[str, list[str]] = {}
    for character, feature in context.not_counted:
        owners.setdefault(feature, []).append(character)
    by_owners: dict[str, list[str]] = {}
    for feature, characters in owners.items():
        by_owners.setdefault(listing(characters), []).append(feature)
    parts = [f"{listing(features)} ({characters})" for characters, features in by_owners.items()]
    return f"Not counted: {'; '.join(parts)}." if parts else ""


def _party_caveat(context: Context, varied: Collection[str]) -> str:
    before = [name for name in ("party_bonus", "party_size") if name in varied]
    level = f" at level {context.parameters['level']}, keeping pace with the level" if "level" in varied else ""
    return (level if context.keeps_pace else "") + (f", before {listing(before)}" if before else "")


def party_text(party: Party, skills: Sequence[str] = ()) -> str:
    def one(character: Character) -> str:
        if character.flat is not None:
            numbered = character.name.startswith("Character ")
            return f"{character.flat:+d}" if numbered else f"{character.name} {character.flat:+d}"
        best = max((skill for skill in skills if skill in character.skills), key=character.modifier, default=None)
        return f"{character.name} ({best} {character.modifier(best):+d})" if best else character.name

    return ", ".join(map(one, party))


def dc_label(name: str) -> str:
    return "DC" if name.upper() == "DC" else f"{words(name)} DC"


def dcs_text(dcs: Mapping[str, int | str]) -> str:
    """
    >>> dcs_text({"DC": 20}), dcs_text({"medium": 18, "easy": 14})
    ('DC 20', 'DCs: medium 18, easy 14')
    """
    if len(dcs) == 1:
        ((name, dc),) = dcs.items()
        return f"{dc_label(name)} {dc}"
    by_obstacle: dict[str, list[str]] = {}
    for name, dc in dcs.items():
        obstacle, _, skill = name.rpartition(": ")
        by_obstacle.setdefault(obstacle, []).append(f"{words(skill)} {dc}")
    parts = [f"{name} ({', '.join(each)})" if name else ", ".join(each) for name, each in by_obstacle.items()]
    return f"DCs: {', '.join(parts)}"


def span_of(dcs: Mapping[str, int]) -> str | None:
    """The range of a scene's DCs, of which none is the main one. None for a challenge without obstacles.

    >>> span_of({"The wall: Athletics": 13, "The door: Arcana": 19}), span_of({"DC": 20})
    ('13 to 19', None)
    """
    if not (listed := [dc for name, dc in dcs.items() if ": " in name]):
        return None
    return f"{min(listed)} to {max(listed)}" if min(listed) < max(listed) else str(listed[0])


def rolled_dcs_text(dcs: Sequence[DC]) -> str:
    """
    >>> rolled_dcs_text([DC("DC", 20, 20, 24)]), rolled_dcs_text([DC("DC", 20, 11, 30, "d20")])
    ('DC 20 (rising to 24)', 'DC 11 to 30 (rolled with d20)')
    """
    return dcs_text({dc.name: _dc_text(dc) for dc in dcs})


def _dc_text(dc: DC) -> str:
    """How far it moves is told only where that is known."""
    if dc.dice:
        return f"{dc.low} to {dc.high} (rolled with {dc.dice})" if dc.complete else f"rolled with {dc.dice}"
    ways = [("falling", dc.low), ("rising", dc.high)]
    moves = [f"{way} to {end}" if dc.complete else way for way, end in ways if end != dc.usual]
    return f"{dc.usual} ({' or '.join(moves)})" if moves else str(dc.usual)


class SideLabels(NamedTuple):
    """What a dial is called, and each of its settings."""

    title: str
    texts: list[str]


def as_dcs(dial: str, dcs: Sequence[Mapping[str, int]]) -> SideLabels | None:
    """Settings of a dial that turns the DC, as the main DCs that they lead to. None unless those have one name."""
    names = {next(iter(each), "") for each in dcs}
    if dial not in DC_DIALS or len(names) != 1 or not (name := names.pop()):
        return None
    if all(spans := [span_of(each) or "" for each in dcs]):
        return SideLabels("DCs", spans)
    return SideLabels(dc_label(name), [str(each[name]) for each in dcs])


def side_labels(axis: Axis, dcs: Sequence[Mapping[str, int]] | None) -> SideLabels:
    """For a picture or the page: as DCs if those tell the settings apart, and otherwise as they are typed."""
    if (shown := as_dcs(axis.name, dcs or ())) and len(set(shown.texts)) == len(axis.values):
        return shown
    return SideLabels("DC shift" if axis.name == "dc_shift" else words(axis.name), list(map(value_text, axis.values)))


def settings_with_dcs(axis: Axis, dcs: Sequence[Mapping[str, int]] | None) -> list[str]:
    """For a grid: each setting as it is typed, and the DC that it leads to where that is another number."""
    settings, shown = list(map(value_text, axis.values)), as_dcs(axis.name, dcs or ())
    if shown is None or shown.texts == settings:
        return settings
    return [f"{setting} ({shown.title} {dc})" for setting, dc in zip(settings, shown.texts, strict=True)]


def figure_label(of: str, is_chance: bool) -> str:
    if not is_chance:
        return f"Expected {words(of)}"
    return "Win chance" if of == "win" else f"Chance of {words(of)}"


def idle_notices(idle: Mapping[str, Sameness | None], figure: str) -> list[str]:
    """For the settings along which a figure was seen not to move."""
    return [_idle_notice(name, found, figure) for name, found in idle.items() if found]


def _idle_notice(name: str, found: Sameness, figure: str) -> str:
    if found.all_equal:
        return f"{name} changes nothing here: each setting tried gives the same figures. Vary something else."
    return sameness_text(f"Each setting of {name} tried", found, figure.lower())


def sameness_text(subject: str, found: Sameness, figure: str) -> str:
    same = f"{subject} gives the same {figure}{'' if found.shown_equal else ' in the digits shown'}."
    return f"{same} It does change {listing(list(map(words, found.moved)))}." if found.moved else same


def value_text(value: object) -> str:
    """A parameter's value as one would type it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def settings_text(settings: Mapping[str, object]) -> str:
    return ", ".join(setting_text(name, value_text(value)) for name, value in settings.items())


def context_data(context: Context) -> dict[str, object]:
    return {
        "challenge": context.name,
        "title": context.title,
        "author": context.author,
        "rules": context.rules,
        "play": context.play,
        "party": [_character_data(character) for character in context.party if context.has_party],
        "parameters": context.parameters,
        "dcs": context.dcs,
        "changing_dcs": {dc.name: _dc_text(dc) for dc in context.rolled_dcs if dc.low != dc.high},
        "reading": context.reading,
        "facts": context.facts,
        "notices": context.notices,
        "help_notes": context.help_notes,
        "not_counted": [each._asdict() for each in context.not_counted],
    }


def _character_data(character: Character) -> dict[str, object]:
    sheet = {"skills": character.skills, "abilities": character.abilities, "traits": sorted(character.traits)}
    optional = sheet | {"counts": character.counts, "lists": character.lists}
    always = sheet if character.flat is None else {"modifier": character.flat}
    return {"name": character.name, **always, **{key: value for key, value in optional.items() if value}}
