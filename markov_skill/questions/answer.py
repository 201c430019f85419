"""What every answer can do with itself: be printed, converted, saved, or shown in a notebook.

An answer holds figures only. How it looks is up to `views`, which is found by name when it is first needed.
"""

from importlib import import_module
from os import PathLike
from types import ModuleType
from typing import Any


def _views() -> ModuleType:
    return import_module("markov_skill.views")


class Answer:
    """The base of each question's frozen result."""

    def render(self, format: str) -> str | bytes:
        """In any format that `--format` takes for this answer. Only PNG is bytes."""
        rendered: str | bytes = _views().render(self, format)
        return rendered

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Writes a file, whole or not at all, in the format that its suffix names."""
        _views().save(self, path, format)

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` holds, as plain Python."""
        return dict(_views().data_of(self))

    def to_text(self) -> str:
        return str(self.render("text"))

    def to_json(self) -> str:
        return str(self.render("json"))

    def to_csv(self) -> str:
        return str(self.render("csv"))

    def to_markdown(self) -> str:
        return str(self.render("markdown"))

    def to_html(self) -> str:
        return str(self.render("html"))

    def to_latex(self) -> str:
        return str(self.render("latex"))

    def to_svg(self) -> str:
        return str(self.render("svg"))

    def to_png(self) -> bytes:
        picture = self.render("png")
        assert isinstance(picture, bytes)
        return picture

    def __repr__(self) -> str:
        return str(self.render(_views().formats_of(self)[0])).rstrip("\n")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return dict(_views().for_notebook(self))
