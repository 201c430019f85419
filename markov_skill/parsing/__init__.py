"""Chances, counts, ranges and settings as people type them."""
