"""The challenge file's keys, declared once: reading, the JSON Schema and the manual's reference all follow this."""

from __future__ import annotations

import re
import tomllib
from typing import Any

from markov_skill.errors import InputError, LimitError
from markov_skill.language import consequence_keys
from markov_skill.language.shapes import (
    AMOUNT,
    TEXT,
    TRUTH,
    WHOLE,
    Effects,
    Either,
    Entry,
    FormulaShape,
    Many,
    Named,
    Schema,
    Shape,
    TableShape,
    Word,
    WordOrDice,
)
from markov_skill.language.source import Place, Text, located, parsed
from markov_skill.rules.party import RANKS
from markov_skill.rules.spending import MEANINGS

VERSION = 1
MOST_CHARACTERS = 100_000
MOST_OBSTACLES = 50
MOST_WAYS = 12
MOST_OUTCOMES = 20
MOST_LINES_BACK = 200
EVENTS = {
    "start": "once, before the first round",
    "round start": "before a round's first turn",
    "turn start": "before a character's turn",
    "skill choice": "for each skill that he might use on his turn",
    "before roll": "before any check's dice are rolled",
    "after roll": "after any check's dice are rolled, and again after a reroll",
    "result": "when a check that will earn a success or a failure is final, after any reroll",
    "success": "next, if that check passed",
    "failure": "next, if that check missed",
    "after check": "once that check has been counted",
    "before save": "before a saving throw's die is rolled",
    "after save": "after it is rolled",
    "way cleared": "as one of an obstacle's ways is cleared",
    "obstacle cleared": "as an obstacle is cleared, before the party moves on to the next",
    "turn passed": "at an obstacle, when a character has nothing that he can do on his turn",
    "turn end": "after a character's turn, even one that was skipped",
    "round end": "after all else in a round",
    "end": "as the challenge ends",
}
PARTS = ("rule", "ending", "action", "attack", "spend")
"""The kinds of entry that come into play one by one, and that `without` may leave out by name."""

FORMULA = FormulaShape()
EFFECTS = Many(Effects())
SETTING = Shape("string integer number boolean array", "a number, true, false, a list, or text in quotes")
SETTINGS = Named(SETTING, "dc = 15")
PARTY = Many(Shape("integer string", "a modifier or a party file's name"))
RANGE = Shape("string integer number", 'a range in quotes, such as "70%..80%"')
PLAY = Word(["typical", "optimal"])
WHEN = Many(Word(list(EVENTS)))
PER = Many(Word(["character", "skill", "round"])), "kept apart for each character or skill, or begun anew each round"

PARAMETER = TableShape("a parameter", {
    "default": (Shape("string integer boolean", "a whole number, true, false, or text in quotes"),
                'a whole number, true or false, a chance such as "10%", one of the options, or a formula'),
    "min": (WHOLE, "the lowest whole number allowed"),
    "max": (WHOLE, "the highest whole number allowed"),
    "options": (Many(TEXT), "the words allowed"),
    "about": (TEXT, "what it means"),
}, needs=["default"], short="default")  # fmt: skip

COUNTER = TableShape("a counter", {
    "start": (FORMULA, "its first value, which may come from the sheet, as \"count('hero_points')\"; 0 if left out"),
    "min": (FORMULA, "it stops here on the way down"),
    "max": (FORMULA, "it stops here on the way up"),
    "per": PER,
    "shown": (TEXT, "its line on the board of play, with {value}, {who} (whose it is) or {position} (who is there)"),
}, short="start")  # fmt: skip

CHARACTER = TableShape("a character", {
    "name": (TEXT, "his name"),
    "level": (WHOLE, "his level"),
    "modifier": (WHOLE, "his modifier in every skill that is not listed"),
    "skills": (Named(WHOLE, "arcana = 11"), "his modifier in each skill"),
    "abilities": (Named(WHOLE, "str = 4"), "his ability modifiers"),
    "traits": (Many(TEXT), "what he has, for has('...')"),
    "guidance": (TRUTH, "whether he can cast guidance"),
    "inspiration": (WHOLE, "how often he can spend inspiration"),
    "hero_points": (WHOLE, "his hero points"),
    "advantage": (Many(TEXT), "the skills in which he always has advantage"),
    "disadvantage": (Many(TEXT), "the skills in which he always has disadvantage"),
    "proficient": (Many(TEXT), "the skills in which he is proficient"),
    "counts": (Named(WHOLE, "healing_surges = 9"), "his uses of any other feature"),
    "lists": (Named(Many(TEXT), 'favoured = ["nature"]'), "any other lists of his skills"),
}, needs=["name"])  # fmt: skip

RULE_LIMIT = TableShape("a rule's limit", {
    "times": (FORMULA, "how often the rule may apply"),
    "per": PER,
}, needs=["times"], short="times")  # fmt: skip

CHECK_LIMIT = TableShape("a rule's limit", {
    **RULE_LIMIT.keys,
    "per": (Many(Word(["character", "skill", "round", "check"])), f"{PER[1]} or each check"),
}, needs=["times"], short="times")  # fmt: skip

RULE = TableShape("a rule", {
    "name": (TEXT, "the rule in your own words, for logs and notices"),
    "when": (WHEN, "the event that it answers, or several"),
    "if": (FORMULA, "it applies only if this holds"),
    "ask": (TEXT, "a question: it applies only if the players say yes"),
    "typical": (FORMULA, "when typical play says yes; always, if left out"),
    "do": (EFFECTS, "what happens"),
    "else": (EFFECTS, "what happens if the condition fails or the players say no"),
    "order": (Many(Word(["first", "early", "late"])),
              "in a house rule, first is before the game's rules and early before other house rules; late is last"),
    "limit": (CHECK_LIMIT, "how often it may apply"),
}, needs=["when", "do"])  # fmt: skip

ACTION_LIMIT = TableShape("an action's limit", {
    "attempts": (FORMULA, "how often it may be tried"),
    "successes": (FORMULA, "how often it may succeed"),
    "per": PER,
    "then_dc": (FORMULA, "past the limit it stays open, at this DC"),
}, short="attempts")  # fmt: skip

ACTION = TableShape("an action", {
    "name": (TEXT, "its name; that of its skills, if left out"),
    "text": (TEXT, "what it does, in your own words, for the handout"),
    "skills": (Either(Many(TEXT), Named(FORMULA, "athletics = 13, stealth = 15")),
               "the skills that it may use, as a list or each with its DC; the challenge's own, if left out"),
    "dc": (FORMULA, 'its DC: a number, or a formula such as "dc + 5"'),
    "bonus": (FORMULA, "added to its check"),
    "tags": (Many(TEXT), "words that rules can ask for with tagged('...')"),
    "if": (FORMULA, "it is open only while this holds"),
    "unlocked_by": (Many(TEXT), "it is open only once one of these actions has succeeded"),
    "limit": (ACTION_LIMIT, "how often it may be used"),
    "discovers": (FORMULA, "it rolls an obstacle's discovery, and a pass reveals this many secrets"),
    "counts": (TRUTH, "false if its check is neither a success nor a failure"),
    "roll": (TRUTH, "false if it needs no check at all"),
    "damage": (FORMULA, "in pools: what a pass deals to the obstacle; 1d6 plus the skill's ability, if left out"),
    "do": (EFFECTS, "what happens as it is taken, before any roll"),
    "success": (EFFECTS, "what happens if its check passes"),
    "failure": (EFFECTS, "what happens if its check misses"),
    "typical": (FORMULA, "typical play takes it whenever this holds, and otherwise only as a last resort"),
    "helps": (FORMULA, "it is the game's Help, for the skills of which this holds. Typical play takes it "
                       "when a character would Help and typical holds"),
})  # fmt: skip

ATTACK = TableShape("an attack", {
    "name": (TEXT, "its name"),
    "targets": (FORMULA, "how many characters, drawn at random, must resist it; 1 if left out, and 0 for no check"),
    "skills": (Many(TEXT), "the skills that resist it; resist_skills, if left out"),
    "dc": (FORMULA, "the DC to resist it; resist_dc, if left out"),
    "damage": (FORMULA, "the resolve lost for each target who misses; 1d6 + 2, if left out"),
    "if": (FORMULA, "it can be drawn only while this holds"),
    "limit": (RULE_LIMIT, "how often it can be drawn: 1 for an encounter power"),
    "do": (EFFECTS, "what happens as it is drawn, before any roll"),
    "success": (EFFECTS, "what happens to a target who resists"),
    "failure": (EFFECTS, "what else happens to a target who misses"),
}, needs=["name"])  # fmt: skip

WAY = TableShape("a way", {
    "name": (TEXT, "its name"),
    "skills": (Named(AMOUNT, "athletics = 13, stealth = 15"), "the skills that may be rolled, each with its DC"),
    "needs": (AMOUNT, "the successes that clear it; if left out, 1 or the game's own number"),
    **consequence_keys.OBSTACLE_KEYS,
    "least_rank": (Named(Word(list(RANKS)), 'thievery = "trained"'), "the rank that a character needs to roll a skill"),
    "discovery": (Named(AMOUNT, "perception = 18"), "the skills and DCs by which a character can learn its secrets"),
    "hidden": (Many(TEXT), "skills that nobody tries until they are discovered"),
    "weakness": (Named(WHOLE, "performance = 2"), "once it is discovered, these skills' DCs are this much lower"),
}, needs=["name", "skills"])  # fmt: skip

OBSTACLE = TableShape("an obstacle", {
    **WAY.keys,
    "group": (TRUTH, "everyone rolls, and it is one success if at least half pass"),
    "each": (TRUTH, "every character must clear it by himself"),
    "way": (Many(WAY, MOST_WAYS, "ways. Merge some."), "several ways past it, in place of its own skills and needs"),
    "ways_needed": (Shape("integer string", 'a whole number, or "all"'), 'how many ways clear it: 1, more, or "all"'),
}, needs=["name"])  # fmt: skip

FOR_OBSTACLES = TableShape("a game's way with obstacles", {
    "needs": (AMOUNT, "what an obstacle needs unless it says otherwise"),
    "ways_needed": (Word(["all"]), "every way of an obstacle must be cleared unless it says otherwise"),
    "order": (Word(["fixed", "free", "anyone"]), "the order of play unless the setting says otherwise"),
    "may_roll": (FORMULA, "a character can use only the skills for which this holds"),
    "edge_bonus": (FORMULA, "added to his edge, by which habits compare skills and characters"),
    "help_gap": (FORMULA, "typically he Helps only an ally whose edge is this much higher; 2 if left out"),
    "ease": (FORMULA, "how easy a skill is for him. Habits compare this if there is no edge_bonus"),
})  # fmt: skip

READING = TableShape("a sentence of the reading", {
    "text": (TEXT, "the sentence; {name} stands for a parameter's value"),
    "if": (FORMULA, "it is shown only if this holds of the parameters"),
    "trait": (TEXT, "it is shown only if some character has this"),
    "part": (TEXT, "the name of the rule that it is about; it is not shown if that is left out"),
}, needs=["text"], short="text")  # fmt: skip

BOARD_LINE = TableShape("a line of the board", {
    "text": (TEXT, "the sentence; a formula in braces, as in {6 - round}, stands for its value"),
    "if": (FORMULA, "it is shown only while this holds"),
}, needs=["text"], short="text")  # fmt: skip

SPEND = TableShape("a spend", {
    "name": (TEXT, "what it is called"),
    "text": (TEXT, "what it is, in your own words"),
    "gives": (WordOrDice(list(MEANINGS)),
              '"success", "clear", "advantage", "reroll", "new roll", "pass", or dice or a number to add to a miss'),
    "who": (Many(TEXT),
            'who can use it on his own turn or roll, each with his own uses, or "everyone". If left out, it is shared'),
    "uses": (AMOUNT, "how often it can be spent; 1 if left out"),
    "at": (Many(TEXT), "the obstacles or ways at which it can be used; anywhere, if left out"),
    "for": (Word(["owner", "others", "anyone"]), "whose rolls it is for; its owner's, if left out"),
    "kept_on_miss": (TRUTH, "if he misses even with the added die, he keeps it"),
    "if": (FORMULA, "it can be used only while this holds"),
    "ask": (TEXT, "the question that offers it in play"),
    "typical": (FORMULA, "when typical play spends it, in place of the usual habit"),
}, needs=["name", "gives"])  # fmt: skip

ENDING = TableShape("an ending", {
    "name": (TEXT, "win, loss, partial, or a name of your own"),
    "if": (FORMULA, "the challenge ends as soon as this holds"),
    "when": (WHEN, "it is tested only at this event"),
    "text": (TEXT, "why it has ended so, as play tells it"),
}, needs=["name", "if"])  # fmt: skip

OUTCOME = TableShape("an outcome", {
    "name": (TEXT, "what it is called, in answers and in the setting aim"),
    "text": (TEXT, "what happens, in your own words"),
    "won": (TRUTH, "yes if the party must have won, and no if it must have lost"),
    "min_successes": (WHOLE, "the party earned at least this many successes"),
    "max_failures": (WHOLE, "the party had at most this many failures"),
    "max_rounds": (WHOLE, "it took at most this many rounds"),
    "ways": (Named(WHOLE, '"The masons" = 2'), "the party earned at least this many successes on each of these ways"),
    "if": (FORMULA, "a formula that holds at the end"),
}, needs=["name"])  # fmt: skip

VARIANT_KEYS: dict[str, tuple[Shape, str]] = {
    "challenge": (TEXT, "another challenge: a shipped name or a file"),
    "with": (Many(TEXT), "house rules to add"),
    "without": (Many(TEXT), "house rules, or named rules, actions, spends and endings, to leave out"),
    "set": (SETTINGS, "parameters to change"),
    "party": (PARTY, "another party"),
    "play": (PLAY, "how choices are made"),
}
VARIANT = TableShape("a variant", VARIANT_KEYS)
ALONG = Named(SETTING, 'dc = "10..30"')
CLAIM = TableShape("a claim", {
    "text": (TEXT, "the claim in your own words"),
    **VARIANT_KEYS,
    "over": (ALONG, "it must hold for all these values of parameters, of party or of play"),
    "win": (RANGE, "the win chance lies in this range"),
    "of": (TEXT, "the ending, sum of endings or total that the claim is about; win, if left out"),
    "value": (RANGE, "the claim is about the chance that the total ends in this range, and not about its mean"),
    "is": (RANGE, "that figure lies in this range"),
    "beats": (VARIANT, "that figure is higher than this variant's"),
    "differs_from": (VARIANT, "that figure, less this variant's, lies in the range by"),
    "rises": (ALONG, "that figure never falls, and does rise, along these values"),
    "falls": (ALONG, "that figure never rises, and does fall, along these values"),
    "largest_step": (ALONG, "its largest change between neighbouring values lies in the range by"),
    "spread": (ALONG, "its highest less its lowest, along these values, lies in the range by"),
    "by": (RANGE, "the size of the difference, the step or the spread; beside a rival, these two are compared"),
    "always_ends": (TRUTH, "whether the challenge is sure to end"),
}, needs=["text"])  # fmt: skip

DIALS = TableShape("the dials", {
    "difficulty": (TEXT, "the parameter that dc-for turns"),
    "size": (TEXT, "the parameter that makes the challenge longer"),
})  # fmt: skip

FILE = TableShape("a challenge file", {
    "format": (WHOLE, f"the version of this format, as in format = {VERSION}"),
    "title": (TEXT, "its title"),
    "author": (TEXT, "whose rules these are"),
    "about": (TEXT, "the rules in brief; {name} stands for a parameter's value"),
    "reading": (Many(READING), "sentences for the foot of an answer, and for the players' handout"),
    "board": (Many(BOARD_LINE), "sentences for the board while the challenge is played at the table"),
    "extends": (TEXT, "what it builds on: a shipped name, basic, or another file; a house rule leaves it out"),
    "with": (Many(TEXT), "house rules to add: shipped names or files"),
    "without": (Many(TEXT), "house rules, or named rules, actions, spends and endings, to leave out"),
    "needs": (Many(TEXT), "what a house rule needs of the game"),
    "lacks": (Named(TEXT, 'd20 = "it rolls pools of d6s"'), "what the game has no place for, each with the reason"),
    "has": (Many(TEXT), "what a game can have only once, such as criticals"),
    "set": (SETTINGS, "values for parameters"),
    "play": (PLAY, "how choices are made, unless a question says otherwise; typical, if left out"),
    "party": (PARTY, "modifiers, or party files"),
    "party_level": (WHOLE, "the party's level, if it is to grow with the parameter level"),
    "party_growth": (FORMULA, "what level adds to a modifier; it may read level, rank and proficient"),
    "dials": (DIALS, "the parameters that dc-for and table turn, under the keys difficulty and size"),
    "tallies": (Many(TEXT), "costs to report, the gravest first; optimal play keeps them low, but winning comes first"),
    "gains": (Many(TEXT), "totals to report that are no cost, such as allies rescued"),
    "parameters": (Named(PARAMETER, "goal = 8"), "new parameters, which can then be set like any other"),
    "counters": (Named(COUNTER, "tokens = 2"), "numbers that rules remember"),
    "values": (Named(FORMULA, 'desperate = "failures >= 2"'), "names for formulas"),
    "character": (Many(CHARACTER), "the party, one character at a time"),
    "obstacle": (Many(OBSTACLE, MOST_OBSTACLES, "obstacles. Split the scene."),
                 "what the party must get past, in order; these replace any that the game has"),
    **consequence_keys.FILE_KEYS,
    "for_obstacles": (FOR_OBSTACLES, "in a game of your own: its usual needs, and its habit in choosing a skill"),
    "action": (Many(ACTION), "what a character may do on his turn"),
    "attack": (Many(ATTACK), "in pools: what the challenge may do with each of its actions, drawn at random"),
    "spend": (Many(SPEND), "what the party can spend, such as a spell"),
    "rule": (Many(RULE), "what happens at an event"),
    "ending": (Many(ENDING), "how the challenge ends"),
    "outcome": (Many(OUTCOME, MOST_OUTCOMES, "outcomes. Merge some."),
                "grades of how it went, the best first. The first whose conditions all hold is the outcome"),
    "claim": (Many(CLAIM), "what verify decides"),
}, needs=["format"])  # fmt: skip

for _table in (
    ACTION, ATTACK, CHARACTER, CLAIM, COUNTER, DIALS, ENDING, FOR_OBSTACLES, OBSTACLE, OUTCOME, PARAMETER, RULE, SPEND,
    consequence_keys.THRESHOLD, WAY,
):  # fmt: skip
    _table.outer = list(FILE.keys)
FILE.hints["way"] = "A way stands below its obstacle, under [[obstacle.way]]."
FILE.hints["aim"] = 'It is a setting: write set = { aim = "..." }, with the name of an outcome.'
OUTCOME.hints["min_failures"] = 'Write a condition, as in if = "failures >= 2".'
OUTCOME.hints["max_successes"] = 'Write a condition, as in if = "successes <= 2".'
for _table in (OBSTACLE, WAY):
    _table.hints |= dict.fromkeys(consequence_keys.CONSEQUENCE.keys, "It belongs in on_miss = { ... }, or in on_pass.")
    _table.hints |= dict.fromkeys(("on_fail", "on_failure"), "Did you mean 'on_miss'?")
    _table.hints["on_success"] = "Did you mean 'on_pass'?"
    _table.hints["dc"] = "Each skill has its own, as in skills = { athletics = 15 }."
for _key in OBSTACLE.keys.keys() - WAY.keys.keys():
    WAY.hints[_key] = "It belongs to the obstacle: move it above the first [[obstacle.way]]."


def json_schema() -> Schema:
    """For editors, which then complete the keys and mark mistakes."""
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "markov-skill challenge"} | FILE.schema()


def read_toml(text: Text) -> dict[str, Any]:
    """The file's keys as they stand."""
    if len(text.content) > MOST_CHARACTERS:
        raise LimitError(f"{text.name} is past the limit of {MOST_CHARACTERS:,} characters. Split it with extends.")
    try:
        return tomllib.loads(text.content)
    except tomllib.TOMLDecodeError as error:
        raise _not_toml(text, str(error)) from None
    except (RecursionError, ValueError):
        raise LimitError(
            f"{text.name} has brackets or a number past the limit of the format. Make it simpler."
        ) from None


def read_document(text: Text) -> Entry:
    """The file's keys, each checked against its shape, with formulas and effects parsed."""
    data, place = read_toml(text), Place(text)
    if type(version := data.get("format")) is int and version != VERSION:
        raise place.at("format").error(f"This version reads only format {VERSION}. Write format = {VERSION}.")
    document: Entry = FILE.read(data, place)
    return document


def _not_toml(text: Text, complaint: str) -> Exception:
    lines = text.content.split("\n")
    found = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", complaint, re.DOTALL)
    cause, number = (found[1], int(found[2] or len(text.content.rstrip().split("\n")))) if found else (complaint, 1)
    if opened := _left_open(lines[:number], found is not None and found[2] is None):
        cause = f"{lines[opened - 1].strip()[:60]!r} opens a quote or a bracket that is never closed. Close it."
        return located(text.name, opened, InputError(cause))
    line = lines[min(number, len(lines)) - 1]
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        advice = 'Replace the curly quotes with straight ones (").'
    elif re.search("[\u00a0\u200b\u2212\u2013]", line):
        advice = "Retype the line: it holds a word processor's space or dash."
    elif "overwrite" in cause or "twice" in cause or "Duplicate" in cause:
        advice = "Give each key once; each rule needs its own [[rule]] heading, and several effects go in one list."
    elif line.startswith("```"):
        advice = "Remove the lines of backticks, which belong to the page that this was copied from."
    elif "\\" in line:
        advice = "Write / in place of a backslash."
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        advice = "Write true and false in small letters."
    else:
        advice = "Write key = value, with words and formulas in double quotes, and close each quote and bracket."
    return located(text.name, number, InputError(f"{line.strip()[:60]!r} cannot be read. {advice}"))


def _left_open(lines: list[str], to_the_end: bool) -> int | None:
    """The number of an earlier line whose quote or bracket has swallowed the last of `lines`, where reading failed."""
    if not (to_the_end or re.match(r"\s*(\[|[\w-]+\s*=)", lines[-1])):
        return None  # the last line may well belong to a long list, and have a mistake of its own
    opening = [number for number, line in enumerate(lines, 1) if re.search(r"""=\s*["'[]""", line)]
    for number in reversed(opening[-MOST_LINES_BACK:]):
        if parsed("\n".join(lines[: number - 1])) is not None:
            is_open = number < len(lines) and parsed("\n".join(lines[:-1])) is None
            return number if is_open else None
    return None
