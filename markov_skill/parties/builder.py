"""Files of the D&D 4e Character Builder, which state their totals."""

import io
from xml.etree.ElementTree import Element

from markov_skill.errors import InputError, LimitError
from markov_skill.parties.headings import SKILLS_4E, tidy
from markov_skill.parties.records import ACCEPTED, Record
from markov_skill.rules.party import ABILITY_NAMES, read_modifier
from markov_skill.rules.text import name_key

BASIC_ATTACKS = ("melee_basic_attack", "ranged_basic_attack")


def read(name: str, text: str) -> Record:
    """`attack` is his best basic attack."""
    sheet = _character_sheet(name, text)
    stats = {
        name_key(alias.get("name", "")): stat.get("value", "")
        for stat in sheet.iterfind("StatBlock/Stat")
        for alias in (stat, *stat.iterfind("alias"))
    }
    if not any(stats.get(skill) for skill in SKILLS_4E):
        raise InputError(f"{name} holds no skill totals. Open it in the Character Builder and save it again.")
    wanted = (*SKILLS_4E, *(f"{ability}_modifier" for ability in ABILITY_NAMES), "healing_surges")
    cells = {key: stats[key] for key in wanted if stats.get(key)} | {"level": sheet.findtext("Details/Level", "")}
    powers = [*sheet.iterfind("PowerStats/Power"), *sheet.iterfind("RulesElementTally/RulesElement[@type='Ritual']")]
    attacks = []
    for power in powers:
        key = name_key(power.get("name", ""))
        if key in ("mage_hand", "make_whole"):
            cells[key] = "yes"
        elif key in BASIC_ATTACKS:
            attacks += [read_modifier(bonus.text or "", f"{name}: attack") for bonus in power.iter("AttackBonus")]
    if bonuses := [bonus for bonus in attacks if bonus is not None]:
        cells["attack"] = str(max(bonuses))
    return Record(tidy(sheet.findtext("Details/name", "")), [(key, tidy(cell)) for key, cell in cells.items()])


def _character_sheet(name: str, text: str) -> Element:
    """Reads no further than that element, since the Builder writes tags after it that are not valid XML."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        for _, element in ElementTree.iterparse(io.StringIO(text)):
            if isinstance(element, Element) and element.tag == "CharacterSheet":
                return element
    except DefusedXmlException:
        raise LimitError(f"{name} declares XML entities, and the limit is none. Save it from the Builder.") from None
    except ElementTree.ParseError as error:
        if "<D20" in text or name.lower().endswith(".dnd4e"):
            raise InputError(f"{name} is damaged XML: {error}. Save it again from the Character Builder.") from None
    raise InputError(f"{name} is XML or HTML, but not a character from the 4e Character Builder. {ACCEPTED}")
