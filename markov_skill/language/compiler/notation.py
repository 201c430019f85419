"""What follows a die in the notations of Roll20 and Foundry: `4d6dl1`, `5d10cs>=8`, `2d6ro<=2`.

What the two tools read alike is taken. Where they differ, it is refused with a spelling for each meaning: `r` rerolls
for ever in Roll20 and once in Foundry, and `>3` takes in the 3 only in Roll20. Modifiers apply from left to right.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from markov_skill.errors import InputError

DIE = re.compile(r"d([0-9]+|f(?![a-z_]{3})|%|(?=[({]))")
_POINT = r"(?:(?P<sign>[<>]=?|=)?(?P<face>[0-9]{1,9}))"
_KEEP = re.compile(r"(?:(?P<word>k[hl]?|d[hl])|\ (?P<apart>k[hl])(?=[0-9(]))(?P<amount>[0-9]*)(?![a-z_]{3})")
_BANG = re.compile(r"\ ?(?P<word>!!|!(?!=))(?P<face>[0-9]{1,9})?")
_WORD = re.compile(rf"(?P<word>r[or]?|x|cs)(?:{_POINT}|(?![a-z_]{{3}}|[oa]))")
_OTHER = re.compile(r"[a-z_][a-z_0-9]*")
_COMPARISON = re.compile(r"(?P<sign>[<>!]=|[<>=])(?P<face>[0-9]{1,9})(?![0-9]*[.%d])")
_FAR = 10**10
_REFUSED = {
    r"d[0-9]": "To drop the lowest die, write dl1.",
    r"p": "Dice that penetrate are not rolled here. For plain explosions, write !.",
    r"xo|o": "For one more die at most, write: let first = d6, let roll = first + (if first == 6 then d6 else 0).",
    r"m[ia]": "To hold a die within bounds, write as in copies(4, max(d6, 2)).",
    r"mt?\b|mt?[0-9]": "For dice that match, ask for matching.",
    r"s[ad]?\b": "The order of the dice changes nothing, so leave it out.",
}
_MIDDLE = "let middle = roll - roll.highest_die - roll.lowest_die."
_COUNT_THEM = "Roll the plain dice, and count faces as in showing(6..10) - showing(1)."


class Doubt(NamedTuple):
    """A dice roller would read this otherwise. It `is_likely` that its reading was meant if ours has little use."""

    text: str
    is_comparison: bool = True
    is_likely: bool = False


class Notation(NamedTuple):
    """`exploding` is "!", "!!" or "x", and `keeping` one of "kh", "kl", "dh" and "dl". The ranges are of faces."""

    fate: bool = False
    rerolling: range | None = None
    once: bool = False
    exploding: str = ""
    explodes_on: range | None = None
    keeping: str = ""
    keeps_first: bool = False
    """True if only the dice that are kept are rerolled or explode."""
    counting: range | None = None
    doubt: Doubt | None = None


def read_modifiers(text: str, at: int, notation: Notation) -> tuple[Notation, str, int]:
    """From an offset: the notation, the number of dice kept or dropped as it is written, and the offset after it."""
    amount = ""
    while found := _BANG.match(text, at) or _KEEP.match(text, at) or _WORD.match(text, at):
        word = found["word"] or found["apart"]
        if advice := _cannot_follow(word, notation):
            raise InputError(f"{found[0].strip()} cannot follow here. {advice}")
        notation = notation._replace(keeps_first=bool(notation.keeping))
        if found.re is _KEEP:
            if notation.exploding == "x":
                raise InputError("Dice that x adds cannot be kept one by one. To keep whole totals, write 4d6!!kh3.")
            notation, amount = notation._replace(keeping="kh" if word == "k" else word), found["amount"]
        elif word == "cs":
            if not found["sign"]:
                raise InputError("cs needs the faces that count, as in 5d10cs>=8 or 5d6cs=6.")
            notation = notation._replace(counting=_faces(found))
        elif word[0] == "r":
            notation = notation._replace(rerolling=_rerolled(found), once=word == "ro")
        elif notation.fate:
            raise InputError("A Fate die cannot explode. Use numbered dice.")
        else:
            notation = notation._replace(exploding=word, explodes_on=_faces(found) if found["face"] else None)
        at = found.end()
    if (other := _OTHER.match(text, at)) and other[0] not in ("and", "or", "in", "not", "mod", "then", "else"):
        advice = next((advice for start, advice in _REFUSED.items() if re.match(start, other[0])), _COUNT_THEM)
        raise InputError(f"Dice cannot be followed by {other[0][:30]!r}. {advice}")
    return notation, amount, at


def _cannot_follow(word: str, earlier: Notation) -> str | None:
    """The way out, if this modifier cannot come after the earlier ones."""
    keeps, rerolls, explodes = word[0] in "kd", word[0] == "r", word[0] in "!x"
    if earlier.counting:
        return "cs counts the dice as they lie at last, so it comes last, as in 5d10ro1cs>=8."
    if earlier.keeping and keeps:
        return "Dice are kept or dropped only once. For the middle of three: let roll = 3d20, " + _MIDDLE
    if earlier.keeping and word == "cs":
        return "Of 5d10kh3, the hits are min(3, hits(5d10, 8)). Of 5d10kl3, they are max(0, hits(5d10, 8) - 2)."
    if earlier.keeping and (earlier.rerolling or earlier.exploding):
        return "Dice are rerolled and explode before they are kept, as in 6d10ro1!!kh3, or do one of the two after it."
    if earlier.exploding and rerolls:
        return "To reroll before any die explodes, write as in 4d6ro1!. To reroll after, use the effect reroll(1)."
    if (earlier.rerolling and rerolls) or (earlier.exploding and explodes):
        return "Name all the faces at once, as in 4d6ro<=2 or 5d10x>=9."
    return None


def _rerolled(found: re.Match[str]) -> range:
    if not found["face"]:
        raise InputError("Say which faces are rerolled: 4d6ro1 rerolls 1s once, and 4d6rr1 until none is left.")
    if found["word"] == "r":
        point = {"<": "<=", ">": ">="}.get(found["sign"], found["sign"] or "") + found["face"]
        raise InputError(
            f"{found[0]} rerolls once in Foundry, and again and again in Roll20. "
            f"Write ro{point} for once, or rr{point} for again and again."
        )
    return _faces(found)


def _faces(found: re.Match[str]) -> range:
    word, sign, face = found["word"], found.groupdict().get("sign"), int(found["face"])
    if sign in ("<", ">"):
        beside = face + 1 if sign == ">" else face - 1
        raise InputError(
            f"In {found[0]}, Roll20 takes in the {face} and Foundry leaves it out. "
            f"Write {word}{sign}={face} or {word}{sign}={beside}."
        )
    return range(-_FAR if sign == "<=" else face, _FAR if sign == ">=" else face + 1)


def doubt(written: str, rest: str, notation: Notation, count: object, sides: object) -> Doubt | None:
    """For dice that are `written` so, with the `rest` of the formula after them. Counts and sides may be unknown."""
    if notation.exploding == "!" and notation.keeping and not notation.keeps_first and count != 1:
        return Doubt(
            f"{written} adds up each die's explosions before any is kept, which Roll20 does not. "
            "Write !! to say that this is meant.",
            is_comparison=False,
        )
    if notation.counting and count == 1 and not notation.exploding:
        return Doubt(
            f"{written} is 1 for a hit and otherwise 0, as in Foundry. In Roll20, cs only marks a critical: "
            "for that, leave it out and add a rule on natural.",
            is_comparison=False,
        )
    if not (found := _COMPARISON.match(rest)) or notation.counting:
        return None
    sign, face = found["sign"], int(found["face"])
    is_alike = count == 1 and sign in (">=", "<=", "=", "!=") and not notation.exploding
    if is_alike or (isinstance(sides, int) and face > sides):
        return None
    point = f"{'=' if sign in ('=', '!=') else sign[0] + '='}{face}"
    if notation.exploding or sign == "!=":
        theirs = f"to explode on those faces, as Roll20 would, write {written.rstrip('!')}x{point}"
    else:
        theirs = f"to count the dice that fit, as Roll20 would, write {written}cs{point}"
    text = f"{written}{found[0]} compares the total with {face}. For that, put spaces round the {sign}; {theirs}."
    is_many = not isinstance(count, int) or count > 2
    return Doubt(text, is_likely=is_many and isinstance(sides, int) and sign[0] == ">")
