"""The page's requests, as its script sends them."""

import base64
import json

from markov_skill.limits import Effort
from markov_skill.web.questions import reply

CLASSIC = 'format = 1\nextends = "classic"\n'


def replied(question, **body):
    return json.loads(json.dumps(reply(question, json.dumps(body).encode(), Effort())))


def ask(question, **body):
    event = replied(question, **body)
    assert "answer" in event, event
    return event["answer"]


def edited(file, *changes):
    return ask("edit", file=file, changes=changes)["file"]


def joining(*files):
    return {"join": [{"name": name, "content": base64.b64encode(text.encode()).decode()} for name, text in files]}
