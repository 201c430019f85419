"""The challenge file that the page's form shows and changes. A change keeps the file's comments and layout."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, InlineTable, Item, Table, Trivia, Whitespace

from markov_skill import language
from markov_skill.errors import InputError
from markov_skill.language.format import VERSION, read_toml
from markov_skill.rules import Setup
from markov_skill.rules.text import name_key
from markov_skill.web import FILE_NAME

KeyPath = Sequence[str | int]
"""The way to a value in a file, as ("obstacle", 0, "needs")."""
PARTY_KEYS = ("party", "character", "party_level")
NO_PLACE = "The form has no place for what the file says there. Change it in the file itself."
STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|.)*?"{3,5}|"(?:\\.|[^"])*"|'{3}.*?'{3,5}|'[^']*'|(?P<comment>#[^\r\n]*)''', re.DOTALL
)


def keys_of(text: str) -> dict[str, Any]:
    """A file's keys as they stand, whatever mistakes their values hold."""
    return read_toml(language.Text(text, FILE_NAME))


def part_of(keys: Mapping[str, Any], kept: Collection[str]) -> language.Text:
    """A file of only some of these keys."""
    chosen = {key: value for key, value in keys.items() if key in kept}
    return language.Text(tomlkit.dumps(chosen | {"format": VERSION}), FILE_NAME)


def loaded(keys: Mapping[str, Any], without: Collection[str] = ()) -> Setup:
    return language.load(part_of(keys, keys.keys() - set(without)), paths=False)


def listed(value: object) -> list[Any]:
    """A key's list, of which a file may write a single item without brackets."""
    return value if isinstance(value, list) else [] if value is None else [value]


def value_at(keys: Any, path: KeyPath) -> Any:
    try:
        for key in path:
            keys = None if isinstance(keys, str) else keys[key]
    except (LookupError, TypeError):
        return None
    return keys


def settings_in(keys: Mapping[str, Any]) -> dict[str, Any]:
    return dict(keys["set"]) if isinstance(keys.get("set"), dict) else {}


class Draft:
    def __init__(self, text: str) -> None:
        keys_of(text)  # for its message, which names the line
        try:
            self._document = tomlkit.parse(text if text.endswith("\n") else text + "\n")
        except TOMLKitError:
            raise InputError(NO_PLACE) from None

    @property
    def text(self) -> str:
        return self._document.as_string()

    @property
    def keys(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError:
            raise InputError(NO_PLACE) from None

    def at(self, path: KeyPath) -> Any:
        """The plain value there, or None."""
        return value_at(self.keys, path)

    def put(self, path: KeyPath, value: object) -> None:
        """Sets the key at the end of `path`, or with None removes it."""
        *way, last = path
        if way and self.at(way) is None:
            if value is not None:
                self.put(way, tomlkit.table() if way == ["set"] else {})
                self.put(path, value)
            return
        with _in_place():
            table = self._item_at(way)
            if isinstance(table, InlineTable):  # written anew, so that it stays evenly spaced
                self.put(way, {key: each for key, each in {**table, last: value}.items() if each is not None})
                return
            remarks = _take_remarks(table)
            if value is not None:
                table[last] = _item(value)
            elif isinstance(last, int):
                below = _take_remarks(table[last])
                if last > 0 and any(isinstance(each, Comment) for each in below):
                    _add_remarks(table[last - 1], below)
                del table[last]
            elif last in table:
                del table[last]
            _add_remarks(table, remarks)

    def _item_at(self, path: KeyPath) -> Any:
        item: Any = self._document
        for key in path:
            item = item[key]
        return item

    def set(self, name: str, value: object) -> None:
        """Gives a parameter its value, however the file spells its name, or with None its default."""
        settings = settings_in(self.keys)
        spelled = next((key for key in settings if name_key(key) == name_key(name)), name)
        if value is not None or spelled in settings:
            self.put(["set", spelled], value)
        if not self.keys.get("set") and "#" not in tomlkit.dumps({"set": self._document.get("set", {})}):
            self.put(["set"], None)

    def set_party(self, party: object) -> None:
        """With None, the party is the game's own. The comments of [[character]] tables stay where those stood."""
        self.put(["party_level"], None)
        self.put(["party"], party)
        body = self._document.body
        comments = {
            place: _comments_in(item) for place, (key, item) in enumerate(body) if key and key.key == "character"
        }
        self.put(["character"], None)
        for place, lines in comments.items():
            if lines:
                body[place] = None, Comment(Trivia(indent="\n", comment="\n".join(lines)))
        self._document = tomlkit.parse(self.text)

    def add(self, path: KeyPath, entry: Mapping[str, object]) -> None:
        """One more table in the list at `path`. A new list gets headings, such as [[obstacle]], where it can."""
        *way, key = path
        present = listed(self.at(path))
        if not present:
            self.put(path, None)
        with _in_place():
            owner = self._item_at(way)
            if isinstance(owner, InlineTable) or (present and not isinstance(owner[key], AoT)):
                if not all(isinstance(each, dict) for each in present):
                    raise InputError(NO_PLACE)
                self.put(path, None)
                self.put(path, [*present, entry])
                return
            table = tomlkit.table()
            table.update({name: _item(value) for name, value in entry.items()})
            _add_remarks(table, _take_remarks(owner[key][-1] if present else owner))
            table.trivia.indent = "\n"
            owner.setdefault(key, tomlkit.aot()).append(table)
        self._document = tomlkit.parse(self.text)

    def remove(self, path: KeyPath, place: int) -> None:
        """One table of a list. With its last table, the list goes."""
        is_last = len(listed(self.at(path))) == 1
        self.put(path if is_last else [*path, place], None)

    def swap(self, path: KeyPath, first: int, second: int) -> None:
        with _in_place():
            tables = self._item_at(path)
            if min(first, second) < 0 or not isinstance(tables, list):
                raise InputError(NO_PLACE)
            remarks = {place: _take_remarks(tables[place]) for place in (first, second)}
            tables[first], tables[second] = tables[second], tables[first]
            for place, below in remarks.items():
                _add_remarks(tables[place], below)


@contextmanager
def _in_place() -> Iterator[None]:
    """These are what tomlkit raises where the file, or the change, has not the shape that the other expects."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, TOMLKitError):
        raise InputError(NO_PLACE) from None


def _comments_in(characters: Item) -> list[str]:
    """One that ends a line gets its character's name, since that line is going."""
    comments = []
    for character in characters.body if isinstance(characters, AoT) else []:
        text = f"[[character]] {character.trivia.comment}\n{character.as_string()}"
        name = " ".join(str(character.get("name", "")).split())
        for found in STRING_OR_COMMENT.finditer(text):
            if comment := found["comment"]:
                ends_a_line = text[: found.start()].rpartition("\n")[2].strip()
                comments.append(f"# {name}: {comment.lstrip('# ')}" if ends_a_line and name else comment)
    return comments


def _take_remarks(table: object) -> list[Item]:
    """Takes out the comments and blank lines that end a table. They speak of what follows it."""
    body, remarks = table.value.body if isinstance(table, Table) else [], []
    while body and isinstance(body[-1][1], Comment | Whitespace):
        remarks.append(body.pop()[1])
    return remarks[::-1]


def _add_remarks(table: object, remarks: list[Item]) -> None:
    if isinstance(table, Table):
        table.value.body.extend((None, remark) for remark in remarks)


def _item(value: Any) -> Item:
    """A sheet starts on a line of its own, and a table stays on one."""
    if isinstance(value, str) and "\n" in value:
        quoted = tomlkit.string(value.lstrip("\n"), multiline=True).as_string()
        return tomlkit.value('"""\n' + quoted.removeprefix('"""').lstrip("\n"))
    if isinstance(value, Table):
        return value
    if isinstance(value, Mapping):
        pairs = (f"{tomlkit.key(key).as_string()} = {_item(each).as_string()}" for key, each in value.items())
        return tomlkit.value(f"{{ {', '.join(pairs)} }}" if value else "{}")
    if isinstance(value, list):
        items = [_item(each).as_string() for each in value]
        has_tables = any(isinstance(each, Mapping) for each in value)
        lines = "".join(f"\n    {each}," for each in items) + "\n"
        return tomlkit.value(f"[{lines if has_tables else ', '.join(items)}]")
    item: Item = tomlkit.item(value)
    return item
