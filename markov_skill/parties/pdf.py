"""A 5e character sheet as a PDF form: D&D Beyond's download, or the fillable sheet of Wizards of the Coast.

Both state their totals, and name features only in running text.
"""

import io
import logging
import re
from collections.abc import Mapping

from markov_skill.errors import InputError
from markov_skill.parties.dnd5e import ABILITY_OF, SAVES, TOOLS, Build, add_features, add_proficiency, proficiency_bonus
from markov_skill.parties.export import COPY_TOTALS, ExportedCharacter
from markov_skill.parties.records import Record, modifier_of_score
from markov_skill.rules.party import ABILITY_NAMES, UNKNOWN, read_modifier
from markov_skill.rules.text import name_key

Fields = Mapping[str, str]
"""The text of each field, by its name in small letters and without spaces."""

SKILL_FIELDS = {skill: skill.replace("_", "") for skill in ABILITY_OF if skill != TOOLS} | {"animal_handling": "animal"}
FIRST_SKILL_BOX = 23
"""The fillable sheet numbers the boxes of proficiency in the order of the skills."""
LEVEL = re.compile(r"(?<!\d)\d{1,2}(?!\d)")
CANNOT_TELL = "any advantage or disadvantage, which a PDF does not state"


def read(name: str, data: bytes, in_folder: bool = False) -> list[Record]:
    """A PDF that was merely found `in_folder` is passed over if it is no such form."""
    fields = _fields(name, data)
    totals = {skill: fields.get(field) or fields.get(skill.replace("_", "")) for skill, field in SKILL_FIELDS.items()}
    if not any(totals.values()):
        if in_folder:
            return []
        raise InputError(
            f"{name} is a PDF with no skill totals in form fields. Only D&D Beyond's download and the official "
            f"fillable 5e sheet of 2014 can be read, and not once they are printed, scanned or locked. {COPY_TOTALS}"
        )
    level = sum(map(int, LEVEL.findall(fields.get("classlevel", ""))))
    export = ExportedCharacter(fields.get("charactername", ""), level, {})
    for ability in SAVES.values():
        if (modifier := _ability(name, fields, ability)) is None:
            export.doubt([ability], "a blank")
        else:
            export.abilities[ability] = modifier
    build = _build(fields)
    _add_skills(export, fields, build, totals)
    _add_tools(name, export, fields, build)
    for word, ability in ABILITY_NAMES.items():
        if save := fields.get(f"st{word}"):
            export.cells[f"{ability}_save"] = save
    add_features(export, build, inspired=fields.get("inspiration", "").lower() not in ("", "0", "no", "-"))
    export.leave_out(CANNOT_TELL)
    return [export.record()]


def _fields(name: str, data: bytes) -> Fields:
    """From the pages themselves, since D&D Beyond's file has no list of its fields. Empty ones are left out."""
    from pypdf import PdfReader
    from pypdf.errors import DependencyError

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports each flaw that it mends
    fields: dict[str, str] = {}
    try:
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            return {}
        for page in reader.pages:
            for annotation in page.annotations or ():
                widget = annotation.get_object()
                field = widget if "/T" in widget or "/Parent" not in widget else widget["/Parent"]
                value = field["/V"] if "/T" in field and "/V" in field else None
                if isinstance(value, str) and value.strip() not in ("", "/Off", "--"):
                    fields.setdefault(re.sub(r"[\s_]", "", str(field["/T"]).lower()), value.strip())
    except DependencyError:  # it is encrypted, as books are and these sheets are not
        return {}
    except Exception as error:  # a damaged file makes pypdf raise errors of many kinds
        raise InputError(f"{name} is a damaged PDF. Download it again.") from error
    return fields


def _ability(name: str, fields: Fields, ability: str) -> int | None:
    """Players put the score in either of its two boxes, and the modifier in the other."""
    texts = [text for key in (ability, f"{ability}mod") if (text := fields.get(key))]
    numbers = {text: number for text in texts if (number := read_modifier(text, f"{name}: {ability}")) is not None}
    signed = [number for text, number in numbers.items() if not text[0].isdigit()]
    if signed or len(numbers) == 2:
        return min(signed or numbers.values())
    return next((modifier_of_score(number) if number > 5 else number for number in numbers.values()), None)


def _build(fields: Fields) -> Build:
    boxes = [text.replace("\r", "\n") for key, text in fields.items() if key.startswith(("feat", "actions"))]
    if _is_of_beyond(fields):
        # It marks each name, follows it with rules that mention others, and runs on between boxes.
        text = " ".join(boxes)
        lines = re.findall(r"[*|] ([^\n*|=]+)", text)
    else:
        text = "\n".join(boxes)
        lines = re.split(r"[\n,;.]", text)
    lines += [spell for key, spell in fields.items() if re.fullmatch(r"spell(name|s)\d+", key)]
    names = [name_key(name.strip(" *-")) for line in lines for name in re.split(r"[•:(\[\d]| [-\u2013] ", line)]
    species = re.findall(r"[a-z]+", fields.get("race", "").lower())
    features = {*names, *species}
    is_2024 = re.search(r"Core \w+ Traits", text) is not None
    is_a_feat = names.count("lucky") > 1 or re.search(r"=== FEATS.*\* Lucky\b", text, re.S)
    if "halfling" in species and not is_a_feat:  # his own trait of 2014 has the feat's name
        features.discard("lucky")
    levels: dict[str, int] = {}
    for taken in re.split(r"[/,&+]", fields.get("classlevel", "").lower()):
        if level := LEVEL.search(taken):
            levels |= dict.fromkeys(re.findall(r"[a-z]+", taken), int(level[0]))
    return Build(levels, features, is_2024)


def _is_of_beyond(fields: Fields) -> bool:
    return "featurestraits1" in fields


def _add_skills(export: ExportedCharacter, fields: Fields, build: Build, totals: Mapping[str, str | None]) -> None:
    """Many players fill in only their proficient skills. The others follow from the abilities."""
    for place, (skill, total) in enumerate(totals.items()):
        mark = fields.get(f"{skill.replace('_', '')}prof") or fields.get(f"{SKILL_FIELDS[skill]}prof")
        is_ticked = f"checkbox{FIRST_SKILL_BOX + place}" in fields and not _is_of_beyond(fields)
        if is_ticked or mark not in (None, "H"):  # H is for half proficiency
            export.lists["proficient"].add(skill)
        elif not total and export.level and ABILITY_OF[skill] in export.abilities:
            export.ability_of[skill] = ABILITY_OF[skill]
            add_proficiency(export, skill, proficiency_bonus(export.level), _untrained_multiple(build))
            continue
        export.cells[skill] = total or ""


def _untrained_multiple(build: Build) -> float:
    return 0.5 if build.levels.get("bard", 0) > 1 else 0  # Jack of All Trades


def _add_tools(name: str, export: ExportedCharacter, fields: Fields, build: Build) -> None:
    """No field holds their total. Expertise in them shows only in that one choice is missing among the skills."""
    if "dex" not in export.abilities or not export.level:
        export.cells[TOOLS] = f"{UNKNOWN}the PDF gives no Dexterity or no level"
        return
    export.ability_of[TOOLS], bonus = "dex", proficiency_bonus(export.level)
    if not re.search(r"thie[fv]\S* tools", fields.get("proficiencieslang", ""), re.I):
        add_proficiency(export, TOOLS, bonus, 0 if build.is_2024 else _untrained_multiple(build))
        return
    rogue = 0 if build.is_2024 else build.levels.get("rogue", 0)
    choices = 2 * (rogue > 0) + 2 * (rogue >= 6)
    experts = 0
    for skill in export.lists["proficient"]:
        total = read_modifier(str(export.cells[skill]), f"{name}: {skill}") or 0
        experts += total - export.abilities.get(ABILITY_OF[skill], 0) >= 2 * bonus
    doubled = "tool_expertise" in build.features or (TOOLS in build.features and experts < choices)
    add_proficiency(export, TOOLS, bonus, 2 if doubled else 1)
    if experts < choices and not doubled:
        export.doubt([TOOLS], "any Expertise in them, which the PDF does not state")
