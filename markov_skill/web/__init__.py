"""The web page: a thin front over the questions, served from this computer or run in the browser alone."""

FILE_NAME = "this challenge"
"""Messages call a challenge by its file's name."""
