"""The local web page: a thin front over the questions and the views."""
