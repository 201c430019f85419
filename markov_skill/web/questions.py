"""The page's requests: every registered question, and what the page needs beside them. It knows no server.

A request's name and JSON go in, and plain data comes out. Figures are rounded and labelled by each answer's own module.
"""

from types import ModuleType
from typing import Any

from markov_skill import language
from markov_skill.errors import LimitError, MarkovSkillError
from markov_skill.limits import Effort
from markov_skill.rules.text import settings_in_words
from markov_skill.web import FILE_NAME
from markov_skill.web.request import Request, cause_of

PAGE_REQUESTS = {
    "form": "form",
    "edit": "edits",
    "starters": "starters",
    "table": "views",
    "curve": "views",
    "before_and_after": "views",
    "claims": "views",
    "habits": "views",
    "words": "views",
    "scene_in": "views",
    "download": "views",
}
"""Each with the module here that has a function of its name, which is imported only when it is needed."""


class Cancelled(BaseException):
    """Raised by whoever hears of progress. No `except Exception` on its way up may take it for a fault."""


def reply(name: str, body: bytes, effort: Effort) -> dict[str, Any]:
    """An `answer`, or an `error`, which may have its `line` and `path` in the page's file, or be `large`."""
    try:
        request = Request(body, effort)
    except MarkovSkillError as error:
        return {"error": str(error)}
    with settings_in_words():
        return _reply(name, request)


def _reply(name: str, request: Request) -> dict[str, Any]:
    try:
        if name in PAGE_REQUESTS:
            return {"answer": getattr(_module_for(name), name)(request)}
        return {"answer": request.ask(name).to_page()}
    except language.Located as error:
        line, path = (error.line, error.path) if error.file == FILE_NAME else (None, ())
        return {"error": cause_of(error), "line": line, "path": path}
    except MarkovSkillError as error:
        is_large = isinstance(error, LimitError) and name not in ("edit", "scene_in")
        return {"error": cause_of(error), "large": is_large}
    except MemoryError:
        return {"error": "This is past the limit on memory. Ask for a smaller challenge or party.", "large": True}


def _module_for(name: str) -> ModuleType:
    match PAGE_REQUESTS[name]:
        case "form":
            from markov_skill.web import form

            return form
        case "edits":
            from markov_skill.web import edits

            return edits
        case "starters":
            from markov_skill.web import starters

            return starters
    from markov_skill.web import views

    return views


def warm_up() -> None:
    """Pays for the imports that the first answers need before anyone waits for them."""
    for name in ("solve", "form"):
        reply(name, b'{"challenge": "classic"}', Effort())
