"""Reads each `[[spend]]`: who has it, how often, and the counter of its uses. `spend_rules.py` plays it."""

from __future__ import annotations

from collections.abc import Sequence

from markov_skill.errors import InputError, suggest
from markov_skill.language.compiler.counters import Counter
from markov_skill.language.compiler.formulas import formula
from markov_skill.language.compiler.names import game_name
from markov_skill.language.compiler.scope import Scope
from markov_skill.language.compiler.sheets import dice_from_sheet, number_from_sheet
from markov_skill.language.compiler.vocabulary import Vocabulary
from markov_skill.language.declarations import nodes_in
from markov_skill.language.shapes import AMOUNT, Entry, Written
from markov_skill.rules import Dice
from markov_skill.rules.spending import ADVANTAGE, BONUS, CLEAR, SUCCESS, Owner, Spend
from markov_skill.rules.text import name_key

MOST_USES = 100
EACH = ("everyone", "each")


def event_of(entry: Entry) -> str:
    return {SUCCESS: "turn start", ADVANTAGE: "before roll"}.get(_gives(entry), "after roll")


def _gives(entry: Entry) -> str:
    if isinstance(entry["gives"], Written):
        return BONUS
    return SUCCESS if entry["gives"] == CLEAR else str(entry["gives"])


def read_spends(documents: Sequence[Entry], words: Vocabulary) -> list[tuple[Entry, Spend]]:
    """Those that can come into play: somebody has one, or its file declares its counter so that it can be awarded."""
    listed = [(document, entry) for document in documents for entry in document.get("spend", ())]
    users = [document for document in documents if not document.place.text.shipped]
    spends: list[tuple[Entry, Spend]] = []
    for document, entry in listed:
        _check_keys(entry)
        name = _counter_name(entry)
        is_declared = name in document.get("counters", ())
        if _is_off(entry, words) or (entry.place.text.shipped and not is_declared and _yields(entry, users)):
            continue
        if any(other.place.text == entry.place.text and _counter_name(other) == name for other, _ in spends):
            raise entry.place.at("name").error(f"Two spends are called {entry['name']!r}. Give each its own name.")
        uses, places = {owner: _uses(entry, words, owner) for owner in _owners(entry, words)}, _places(entry, words)
        if is_declared or any(uses.values()):
            counter = _declared_counter(entry, words) if is_declared else _new_counter(entry, words)
            counter.horizon = max([counter.horizon, *uses.values()])
            if not is_declared or entry.place.text.shipped:
                counter.expected = tuple(uses.get(who, 0) for who in words.system.everyone) if "who" in entry else ()
            spends.append((entry, _spend(entry, words, uses, places, counter)))
    _keep_counters_that_rules_read([entry for _, entry in listed], users, words)
    return spends


def _keep_counters_that_rules_read(entries: Sequence[Entry], users: Sequence[Entry], words: Vocabulary) -> None:
    """A rule about `lucky_spent` must not fail for a party in which nobody is lucky."""
    named = {node.value for node in nodes_in(list(users)) if node.kind in ("name", "index")} if entries else set()
    for entry in entries:
        if _counter_name(entry) in named and _is_free(_counter_name(entry), words):
            _new_counter(entry, words)


def _spend(entry: Entry, words: Vocabulary, uses: dict[Owner, int], places: list[str], counter: Counter) -> Spend:
    return Spend(
        entry["name"],
        _gives(entry),
        uses,
        counter.name,
        entry.get("ask") or f"Use {entry['name']}?",
        bonus={owner: _bonus(entry["gives"], words, owner) for owner in uses if _gives(entry) == BONUS},
        kept_on_miss=entry.get("kept_on_miss", False),
        clears=entry["gives"] == CLEAR,
        serves=entry.get("for", "owner"),
        at=places,
        text=entry.get("text", ""),
    )


def _check_keys(entry: Entry) -> None:
    if not entry["name"].strip():
        raise entry.place.at("name").error("This spend's name is blank. Give it one.")
    if "kept_on_miss" in entry and _gives(entry) != BONUS:
        advice = 'Remove it, or give dice, as in gives = "1d10".'
        raise entry.place.at("kept_on_miss").error(f"kept_on_miss is for what is added to a miss. {advice}")
    if "for" in entry and "who" not in entry:
        raise entry.place.at("for").error("What the party shares is for anyone already. Add who, or remove for.")
    if "for" in entry and _gives(entry) == SUCCESS:
        raise entry.place.at("for").error("A success takes its owner's turn, and is for the whole party. Remove for.")
    for key in ("who", "at"):
        if entry.get(key) == []:
            raise entry.place.at(key).error(f"The list of {key} is empty. Fill it, or leave {key} out.")


def _is_off(entry: Entry, words: Vocabulary) -> bool:
    """Whether the settings alone rule it out, as they do one of the two editions of inspiration."""
    names = [node.value for node in nodes_in(entry.get("if")) if node.kind in ("name", "index")]
    names = [game_name(words.system, name) for name in names] if entry.place.text.shipped else names
    if "if" not in entry or any(name.removeprefix("settings.") not in words.owners for name in names):
        return False
    return bool(formula(entry["if"], Scope.at(words, entry.place, event_of(entry))).value == 0)


def _yields(entry: Entry, users: Sequence[Entry]) -> bool:
    """A game's spend gives way to a file that plays the same feature by rules of its own."""
    columns = _columns_read(entry.get("uses"))
    own = {name.lower() for document in users for key in ("counters", "parameters") for name in document.get(key, ())}
    return bool(columns & (_columns_read(list(users)) | own)) or _counter_name(entry) in own


def _columns_read(written: object) -> set[str]:
    calls = (node for node in nodes_in(written) if node.kind == "call" and node.value in ("count", "has"))
    return {name_key(part.value) for call in calls for part in call.parts if part.kind == "text"}


def _owners(entry: Entry, words: Vocabulary) -> list[Owner]:
    """One who is listed, but whom `party_size` leaves out, takes his uses with him."""
    if "who" not in entry:
        return [None]
    names = [name_key(character.name) for character in words.system.party]
    listed = {name_key(each.name): each.name for each in (*words.system.listed_party, *words.system.party)}
    owners: set[int] = set()
    for position, typed in enumerate(entry["who"]):
        if name_key(typed) in listed:
            owners.update(who for who, name in enumerate(names) if name == name_key(typed))
        elif name_key(typed) in EACH:
            owners.update(words.system.everyone)
        else:
            advice = f"{suggest(typed, listed.values())} Leave who out if the party shares it."
            raise entry.place.at("who", position).error(f"Nobody in the party is called {typed[:60]!r}. {advice}")
    return [*sorted(owners)]


def _uses(entry: Entry, words: Vocabulary, owner: Owner) -> int:
    try:
        uses = number_from_sheet(entry["uses"], words, owner) if "uses" in entry else 1
    except InputError:
        if _columns_read(entry["uses"]):
            raise
        raise AMOUNT.refusal(entry["uses"].text, entry["uses"].place) from None  # such as "1/day"
    if not 0 <= uses <= MOST_USES:
        raise entry.place.at("uses").error(f"{entry['name']} cannot have {uses} uses. Give from 0 to {MOST_USES}.")
    return uses


def _bonus(written: Written, words: Vocabulary, owner: Owner) -> Dice:
    dice = dice_from_sheet(written, words, owner)
    if dice.pmf.totals[-1] < 1 and not any(node.kind in ("name", "call") for node in nodes_in(written)):
        raise written.place.error('This adds nothing to a miss. Give a number above 0, or dice such as "1d10".')
    return dice


def _places(entry: Entry, words: Vocabulary) -> list[str]:
    """The obstacles and ways that `at` names, as they spell their own names."""
    if "at" not in entry:
        return []
    if not words.probe.has_obstacles:
        raise entry.place.at("at").error("at names an obstacle, and this challenge has none. Leave at out.")
    places = [place for obstacle in words.probe.obstacles for place in (obstacle, *obstacle.listed_ways)]
    known = {name_key(place.name): place for place in places}
    for position, typed in enumerate(entry["at"]):
        if name_key(typed) not in known:
            advice = suggest(typed, [place.name for place in places])
            raise entry.place.at("at", position).error(f"No obstacle or way is called {typed[:60]!r}. {advice}")
        if known[name_key(typed)].group and _gives(entry) == SUCCESS:
            raise entry.place.at("at", position).error(
                'A success takes a turn, and nobody has one at a group check. Write gives = "pass" for one roll of it.'
            )
    return list(dict.fromkeys(place.name for place in places if name_key(place.name) in map(name_key, entry["at"])))


def _counter_name(entry: Entry) -> str:
    return "_".join("".join(filter(str.isalnum, word)) for word in name_key(entry["name"]).split("_")) + "_spent"


def _is_free(name: str, words: Vocabulary) -> bool:
    return not words.is_own_name(name) and name not in words.values


def _declared_counter(entry: Entry, words: Vocabulary) -> Counter:
    counter = words.counters[_counter_name(entry)]
    if counter.by_character != ("who" in entry) or counter.by_skill or counter.texts:
        advice = 'Give it per = "character"' if "who" in entry else "Take out its per"
        raise entry.place.error(f"The counter {counter.name} counts the uses of this spend. {advice}, or rename it.")
    words.used.add(counter.name)
    return counter


def _new_counter(entry: Entry, words: Vocabulary) -> Counter:
    """Rules read and change it as `misty_step_spent`, unless that name means something else already."""
    name, per = _counter_name(entry), ["character"] if "who" in entry else []
    if not _is_free(name, words):
        name = f"{name} {len(words.counters)}"
    counter = words.counters[name] = Counter(name, entry.place, low=0).kept_per(per, ())
    title = entry["name"].replace("{", "{{").replace("}", "}}")
    counter.shown = f"Uses of {title}{' by {who}' if per else ''}: {{value}}"
    return counter
