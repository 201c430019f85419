"""Joins the engine to the solver: a setup in, numbers out."""
