"""The schema and the manual's reference follow the declarations.

To bring them up to date: python -m tests.language.test_format
"""

import json
import re
import tomllib

import jsonschema
import pytest

from markov_skill.errors import InputError
from markov_skill.language import LIBRARY, Text, consequence_keys, format, load, starter
from markov_skill.language.compiler.functions import FUNCTIONS
from markov_skill.language.compiler.names import NAMES, OF_OBSTACLES
from markov_skill.language.compiler.syntax import GROUPS, VERBS
from markov_skill.language.shapes import TableShape
from markov_skill.output.document import listing
from tests.language.helpers import figures
from tests.test_docs import ROOT

PAGE, SCHEMA = ROOT / "docs" / "file-reference.md", ROOT / "docs" / "challenge.schema.json"
TABLES = {
    "The file": format.FILE,
    "`[[obstacle]]`": format.OBSTACLE,
    "`on_miss`, `on_pass` and `on_clear`": consequence_keys.CONSEQUENCE,
    "`[[threshold]]`, beside those keys": TableShape("a threshold", consequence_keys.THRESHOLD_COUNTS),
    "`[[outcome]]`": format.OUTCOME,
    "`[[spend]]`": format.SPEND,
    "`[[character]]`": format.CHARACTER,
    "`[parameters]`": format.PARAMETER,
    "`[counters]`": format.COUNTER,
    "`[[rule]]`": format.RULE,
    "A rule's `limit`": format.CHECK_LIMIT,
    "`[[action]]`": format.ACTION,
    "An action's `limit`": format.ACTION_LIMIT,
    "`[[attack]]`": format.ATTACK,
    "`[[ending]]`": format.ENDING,
    "`[for_obstacles]`": format.FOR_OBSTACLES,
    "A sentence of `reading`": format.READING,
}


def true_page():
    parts = []
    for heading, table in TABLES.items():
        rows = [
            f"| `{key}`{' (needed)' * (key in table.needs)} | {meaning[0].upper()}{meaning[1:]} |"
            for key, (_, meaning) in table.keys.items()
        ]
        note = f"A bare value stands for `{table.short}`.\n\n" if table.short else ""
        if table is format.OBSTACLE:
            own = [f"`{key}`" for key in table.keys if key not in format.WAY.keys]
            note = f"An `[[obstacle.way]]` takes the same keys, but for {listing(own)}.\n\n"
        parts.append(f"### {heading}\n\n{note}| Key | Meaning |\n| --- | --- |\n" + "\n".join(rows))
    events = "\n".join(f'| `"{event}"` | {meaning.capitalize()} |' for event, meaning in format.EVENTS.items())
    parts.append(f"### Events\n\n| `when` | It comes |\n| --- | --- |\n{events}")
    keys = "<!-- keys -->\n" + "\n\n".join(parts) + "\n<!-- end of keys -->"
    return re.sub("<!-- keys -->.*<!-- end of keys -->", lambda _: keys, PAGE.read_text("utf-8"), flags=re.DOTALL)


def test_the_manual_is_up_to_date():
    assert PAGE.read_text("utf-8") == true_page()
    assert json.loads(SCHEMA.read_text("utf-8")) == format.json_schema()


def test_the_page_on_claims_has_every_key():
    page = (ROOT / "docs" / "claims.md").read_text("utf-8")
    assert [key for key in format.CLAIM.keys if not re.search(f"`{key}[` ]", page)] == []


def test_the_reference_has_every_word():
    page = PAGE.read_text("utf-8")
    words = (*NAMES, *OF_OBSTACLES, *FUNCTIONS, *VERBS, *GROUPS)
    assert [word for word in words if not re.search(rf"`(a )?{word}[`(]", page)] == []


@pytest.mark.parametrize("path", sorted(LIBRARY.rglob("*.toml")), ids=lambda path: path.stem)
def test_shipped_files_fit_the_schema(path):
    schema = format.json_schema()
    jsonschema.validators.validator_for(schema)(schema).validate(tomllib.loads(path.read_text("utf-8")))


def test_the_schema_is_a_valid_one():
    schema = format.json_schema()
    jsonschema.validators.validator_for(schema).check_schema(schema)


@pytest.mark.parametrize("value", ["1", "1.5", "true", '"round"', "[]", "[1]", "{}", "{ x = 1 }", "[{}]", '[["a"]]'])
def test_the_schema_and_the_reader_agree_on_every_key(value):
    """Apart from what only the reader can know, such as whether text is a formula."""
    validator = jsonschema.Draft7Validator(format.json_schema())
    frames = {
        "": format.FILE, "[counters.x]": format.COUNTER, "[parameters.x]": format.PARAMETER, "[[rule]]": format.RULE,
        "[[action]]": format.ACTION, "[[ending]]": format.ENDING, "[[claim]]": format.CLAIM,
        "[[character]]": format.CHARACTER,
    }  # fmt: skip
    needed = {"when": '"success"', "do": '"skip"', "name": '"a"', "if": "true", "text": '"a"', "default": "1"}
    for heading, table in frames.items():
        for key in {*table.keys, "unknown"} - {"format"}:
            keys = {name: needed[name] for name in table.needs if name != "format"} | {key: value}
            text = f"format = 1\n{heading}\n" + "\n".join(f"{name} = {given}" for name, given in keys.items())
            try:
                format.read_document(Text(text))
                complaint = ""
            except InputError as error:
                complaint = str(error)
            assert validator.is_valid(tomllib.loads(text)) == (not complaint or "where it needs" in complaint), text


def test_the_starter_works_with_its_examples_switched_on():
    text = re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", starter())
    assert text.count("\n[[action]]") == 2
    assert 0 < figures(load(Text(text)))["win"] != figures(load(Text(starter())))["win"]


if __name__ == "__main__":
    PAGE.write_text(true_page(), "utf-8")
    SCHEMA.write_text(json.dumps(format.json_schema(), indent=1) + "\n", "utf-8")
